"""The plans of `memvault setup`. Making one writes nothing.

Besides the hooks, set-up offers the owner's Codex login as provider, and an import of past sessions.
"""

import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from shutil import which
from urllib.parse import urlsplit

from memvault.client.library import Vault
from memvault.client.setup import agents, services, toml_text
from memvault.client.setup.agents import Agent, Installed, files_of, load_record, note
from memvault.client.setup.plan import Step, file_steps, program
from memvault.core.vault.identity import client_id
from memvault.core.vault.settings import CONFIG_NAME, Settings
from memvault.domain.contract import Right
from memvault.domain.operation import DEFAULT_WORKSPACE
from memvault.errors import Forbidden, InvalidInput, NotFound, Unauthenticated
from memvault.features.histories.api import HistoryReport
from memvault.features.histories.client.importing import import_history
from memvault.hook.connection import AgentsConnection, load_connection, save_connection
from memvault.models.providers.codex import login_file
from memvault.models.providers.settings import ProviderKind
from memvault.store.home import Home

_TABLE = ("provider",)
_HISTORY_FOLDERS = {Agent.CODEX: ("sessions", "archived_sessions"), Agent.CLAUDE: ("projects",)}

CONNECTION_NAME = "agents.json"
PROGRAMS_NAME = "programs"
"""Names the folder of memvault's programs, for a plugin whose agent has no shell's PATH."""


@dataclass(frozen=True)
class Choices:
    """What the owner wants set up, besides the connection."""

    share_default: bool = False
    service: bool = False
    plugin: bool = False
    port: int = services.DEFAULT_PORT
    codex_provider: bool = False


def plan_setup(settings: Settings, agent: Agent, choices: Choices) -> list[Step]:
    home = settings.home
    installed = Installed(files=agents.files_of(agent), by_plugin=choices.plugin)
    known = load_record(home).agents
    steps = _connecting(settings, choices.port)
    if known.get(agent) != installed:
        remember = partial(note, home, agents=known | {agent: installed})
        steps.append(Step(f"Note what is set up for {agent.label}, for rollback", remember))
    folder = f"{program('memvault').parent}\n"
    steps += file_steps("Note where the programs are", home / PROGRAMS_NAME, lambda _: folder)
    if choices.plugin:
        steps += agents.removing(agent, installed.files)
    else:
        steps += agents.installing(agent, installed.files, home)
    if choices.share_default and not default_is_shared(settings):
        steps.append(Step("Share the workspace `default` with every session", partial(_share, home, True)))
    if choices.codex_provider:  # Before the service, which reads its settings as it starts.
        steps += choosing_provider(settings)
    if choices.service:
        steps += _serving(settings, choices.port)
    return steps


def plan_rollback(settings: Settings, agent: Agent) -> list[Step]:
    """What both agents use goes with the last of them. Memories and the spool stay."""
    home = settings.home
    record = load_record(home)
    installed = record.agents.get(agent)
    steps = agents.removing(agent, installed.files if installed else agents.files_of(agent))
    others = {other: entry for other, entry in record.agents.items() if other is not agent}
    if not others:
        if record.installed_service:
            steps += services.removing(services.SERVER)
        steps += dropping_provider(home)
        if record.shared_default or record.token_id:
            _require_saved_server(settings)
        if record.shared_default:
            steps.append(Step("Stop sharing the workspace `default`", partial(_share, home, False)))
        if record.token_id:
            steps.append(Step("Revoke the agents' token", partial(_revoke, home, record.token_id)))
        steps += file_steps("Forget the connection", home / CONNECTION_NAME, lambda _: "")
        steps += file_steps("Forget where the programs are", home / PROGRAMS_NAME, lambda _: "")
    if installed:
        service = record.installed_service and bool(others)
        forget = partial(note, home, agents=others, installed_service=service)
        steps.append(Step(f"Note that {agent.label} is not set up", forget))
    return steps


def provider_obstacle(settings: Settings) -> str | None:
    """Why the Codex login cannot become the provider, and the way out."""
    provider = settings.provider
    if settings.url:
        return "The server calls the provider. Set `provider.kind` there."
    if provider.kind not in (ProviderKind.NONE, ProviderKind.CODEX) or provider.url:
        return f"Another provider is set. Remove its settings from {settings.home / CONFIG_NAME} first."
    if not which(provider.program or "codex"):
        return "The program codex was not found. Put it on the PATH, or set `provider.program`."
    if not login_file().is_file():
        return f"Codex has no login in {login_file()}. Run `codex login` first."
    return None


def provider_terms(settings: Settings) -> str:
    budget = f"{settings.provider.daily_tokens:,}"
    return f"what is said in them goes to OpenAI, for up to {budget} tokens a day of your plan"


def choosing_provider(settings: Settings) -> list[Step]:
    if obstacle := provider_obstacle(settings):
        raise InvalidInput(obstacle)
    if settings.provider.kind is ProviderKind.CODEX:
        return []
    steps = file_steps(
        f"Use your Codex login as provider for sessions: {provider_terms(settings)}",
        settings.home / CONFIG_NAME,
        lambda text: toml_text.set_values(text, _TABLE, {"kind": ProviderKind.CODEX.value}),
    )
    remember = partial(note, settings.home, chose_provider=True)
    return steps and [Step("Note the provider, for rollback", remember), *steps]


def dropping_provider(home: Path) -> list[Step]:
    """Only one that set-up chose, and that the owner has not changed since."""
    if not load_record(home).chose_provider:
        return []
    return [
        *file_steps("Stop using your Codex login as provider", home / CONFIG_NAME, _without_codex),
        Step("Note that set-up chose no provider", partial(note, home, chose_provider=False)),
    ]


def past_sessions(agent: Agent) -> list[Path]:
    """The agent's own files of them."""
    folders = (files_of(agent).hooks.parent / name for name in _HISTORY_FOLDERS[agent])
    files = (file for folder in folders for file in folder.rglob("*.jsonl*"))
    return sorted(file for file in files if file.is_file() and file.stat().st_size)


def importing_past(home: Path, agent: Agent, report_to: Callable[[HistoryReport], object]) -> list[Step]:
    def take() -> None:
        with Vault(home, workspace=DEFAULT_WORKSPACE) as vault:
            report_to(import_history(vault, files))

    files = past_sessions(agent)
    count = "1 file" if len(files) == 1 else f"{len(files):,} files"
    summary = f"Import {count} of past sessions into their projects"
    return [Step(summary, take, files_of(agent).hooks.parent)] if files else []


def _without_codex(text: str) -> str:
    is_codex = (toml_text.table(text, _TABLE) or {}).get("kind") == ProviderKind.CODEX
    return toml_text.remove_value(text, _TABLE, "kind") if is_codex else text


def default_is_shared(settings: Settings) -> bool:
    if not _has_vault(settings):
        return False
    with _open(settings.home) as vault:
        return DEFAULT_WORKSPACE in vault.whoami().shared_workspaces


def saved_port(settings: Settings) -> int:
    saved = load_connection(str(settings.home))
    is_local = saved and saved.url.startswith("http://127.0.0.1:")
    return (urlsplit(saved.url).port if saved and is_local else None) or services.DEFAULT_PORT


def _connecting(settings: Settings, port: int) -> list[Step]:
    url = _server_url(settings, port)
    saved = load_connection(str(settings.home))
    path = settings.home / CONNECTION_NAME
    if saved and _is_live(settings, saved.token):
        save = partial(_save, settings, url, saved.token)
        return [] if saved.url == url else [Step(f"Point the agents at {url}", save, path)]
    if settings.url and settings.token:
        with _open(settings.home) as vault:
            rights = vault.whoami().contract.rights
        if Right.MANAGE not in rights:
            if Right.CAPTURE not in rights:
                raise Forbidden("Set-up needs an owner's token, or one from `token create NAME --agent`.")
            save = partial(_save, settings, url, settings.token.get_secret_value())
            return [Step(f"Save the given agent's token with {url}", save, path)]
    return [Step(f"Create an agent's token, and save it with {url}", partial(_enrol, settings, url), path)]


def _serving(settings: Settings, port: int) -> list[Step]:
    steps = services.installing(services.server_service(settings, port))
    if services.path_of(services.SERVER).exists():
        return steps
    remember = partial(note, settings.home, installed_service=True)
    return [Step("Note the service, for rollback", remember), *steps]


def _server_url(settings: Settings, port: int) -> str:
    url = settings.url or f"127.0.0.1:{port}"
    return (url if "://" in url else f"http://{url}").rstrip("/")


def _require_saved_server(settings: Settings) -> None:
    """Or the token would be looked for in another vault, and stay alive in its own."""
    saved = load_connection(str(settings.home))
    if saved and not _has_vault(settings):
        raise InvalidInput(
            f"The agents' token is revoked at {saved.url}. Set MEMVAULT_URL and an owner's MEMVAULT_TOKEN."
        )


def _is_live(settings: Settings, token: str) -> bool:
    if not _has_vault(settings):
        return False
    if not settings.url:
        with _open(settings.home) as vault:
            live = (info.id.partition("_")[2] for info in vault.list_tokens().tokens if not info.revoked)
            return any(token.startswith(f"mv_{token_id}_") for token_id in live)
    try:
        with Vault(settings.home, workspace=DEFAULT_WORKSPACE, token=token) as vault:
            vault.whoami()
    except Unauthenticated:
        return False
    return True


def _enrol(settings: Settings, url: str) -> None:
    with _open(settings.home) as vault:
        name = f"agents-{client_id(settings)[:16]}-{secrets.token_hex(2)}"
        created = vault.create_token(name, agent=True)
    note(settings.home, token_id=created.id)
    _save(settings, url, created.token)


def _save(settings: Settings, url: str, token: str) -> None:
    save_connection(str(settings.home), AgentsConnection(url, token, client_id(settings)))


def _revoke(home: Path, token_id: str) -> None:
    with _open(home) as vault, suppress(NotFound):  # The owner revoked it first.
        vault.revoke_token(token_id)
    note(home, token_id=None)


def _share(home: Path, shared: bool) -> None:
    with _open(home) as vault:
        vault.share(shared)
    note(home, shared_default=shared)


def _has_vault(settings: Settings) -> bool:
    """Opening a local one would create it."""
    return bool(settings.url) or Home(settings.home).vault.exists()


def _open(home: Path) -> Vault:
    return Vault(home, workspace=DEFAULT_WORKSPACE)
