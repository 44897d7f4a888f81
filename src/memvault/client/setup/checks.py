"""What `doctor` says about the agents of this machine."""

import os
import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path

import httpx2

from memvault.client.backend import Backend
from memvault.client.contact import history_watch, servers
from memvault.client.setup import agents as trust
from memvault.client.setup import json_text
from memvault.client.setup.agents import RECORD_NAME, Agent, Installed, hook_groups, is_our_hook, load_record
from memvault.client.setup.plan import read_text
from memvault.errors import MemvaultError
from memvault.features.access.api import WHOAMI
from memvault.features.health.api import Check
from memvault.hook.connection import is_tunnelled, load_connection
from memvault.hook.spool import Spool
from memvault.hook.witness import Witness
from memvault.text.secrets.finding import mask_secrets

SERVER_SECONDS = 5

Finding = tuple[bool, str]


def client_checks(home: Path) -> list[Check]:
    """Empty when no agent is set up."""
    try:
        agents = load_record(home).agents
    except MemvaultError as error:
        return [Check(name=RECORD_NAME, ok=False, detail=str(error))]
    if not agents:
        return []
    return [
        *(_check(f"{agent} hooks", partial(_hooks, agent, entry)) for agent, entry in agents.items()),
        _check("agents' server", partial(_server, home)),
        _check("spool", partial(_spool, home)),
        _check("last hook failure", partial(_last_failure, home)),
    ]


def history_checks(home: Path, backend: Backend) -> list[Check]:
    """One for each server that this home talks to."""
    return [
        _check("server's history", partial(_history, home, url, server))
        for url, server in servers(home, backend)
    ]


def _check(name: str, examine: Callable[[], Finding]) -> Check:
    try:
        ok, detail = examine()
    except (MemvaultError, OSError) as error:
        ok, detail = False, f"It cannot be checked: {error}"
    return Check(name=name, ok=ok, detail=detail)


def _hooks(agent: Agent, installed: Installed) -> Finding:
    files = installed.files
    if not installed.by_plugin and (missing := _missing_events(agent, files.hooks)):
        return False, f"{files.hooks} has no working hook for {missing}. Run `memvault setup {agent}`."
    if agent is Agent.CLAUDE:
        if json_text.parse(read_text(files.hooks)).get("disableAllHooks"):
            return False, f"`disableAllHooks` is set in {files.hooks}."
        return True, "Left to the plugin." if installed.by_plugin else "Installed."
    untrusted = trust.untrusted_plugin_events(files) if installed.by_plugin else trust.untrusted_events(files)
    if untrusted:
        return False, f"Not trusted: {', '.join(untrusted)}. {trust.HOW_TO_TRUST}"
    return True, "Installed and trusted."


def _missing_events(agent: Agent, path: Path) -> str:
    working = {
        event
        for event, groups in hook_groups(json_text.parse(read_text(path))).items()
        for group in groups
        for handler in group.get("hooks", [])
        if is_our_hook(handler) and os.access(shlex.split(handler["command"])[0], os.X_OK)
    }
    return ", ".join(event for event in agent.events if event not in working)


def _server(home: Path) -> Finding:
    saved = load_connection(str(home))
    if saved is None:
        return False, "No connection is saved. Run `memvault setup` again."
    try:
        status = httpx2.get(
            saved.url + WHOAMI.path,
            headers={"Authorization": f"Bearer {saved.token}"},
            timeout=SERVER_SECONDS,
            trust_env=False,
        ).status_code
    except (httpx2.TransportError, httpx2.InvalidURL):
        silence = f"{saved.url} does not answer: events wait in the spool, and prompts get no memories."
        remedy = " For a local vault, run `memvault service install` or `memvault serve`."
        return False, silence if is_tunnelled(str(home)) else silence + remedy
    if status == httpx2.codes.UNAUTHORIZED:
        return False, f"{saved.url} refuses the saved token. Run `memvault setup` again."
    if status != httpx2.codes.OK:
        return False, f"{saved.url} answered {status}, not as memvault does."
    return True, f"{saved.url} answers, and takes the token."


def _history(home: Path, url: str, server: Backend) -> Finding:
    witness = Witness(str(home), url)
    try:
        history_watch(home, server).keep_up()
    except MemvaultError as error:
        if not witness.warning():  # An alarm stands whether or not the server answers now.
            return False, f"It cannot be checked. {error}"
    if warning := witness.warning():
        return False, f"{mask_secrets(url)}: {warning}"
    return True, f"{mask_secrets(url)} agrees with the checkpoint that this client kept."


def _spool(home: Path) -> Finding:
    status = Spool(str(home)).status()
    depth = f"Events waiting: {status.events:,} ({status.bytes:,} bytes)."
    if status.set_aside:
        return False, f"{depth} Set aside: {status.set_aside:,}. See `memvault spool status`."
    return True, depth


def _last_failure(home: Path) -> Finding:
    """It is history, so it does not fail the check-up: what is still wrong shows above."""
    return True, str(Spool(str(home)).status().last_failure or "None.")
