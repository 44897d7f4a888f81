"""SSH to a server: the command that holds the tunnel, and those that run the server's script.

Only SSH can tell a locked server from a cut tunnel, so an outage is explained here too.
"""

import re
import shlex
import subprocess
from shutil import which

from pydantic import ValidationError

from memvault.core.vault.saved_server import Port, SavedServer, SshTarget
from memvault.domain.operation import Reply
from memvault.errors import Unavailable
from memvault.features.access.api import TokensReply

STACK_SCRIPT = "~/.local/bin/memvault-stack"
COMMAND_SECONDS = 120
UNLOCK_SECONDS = 900
_SSH_FAILED, _NO_SUCH_PROGRAM = 255, 127

# On the command line, these outrank the owner's own SSH configuration.
_OPTIONS = {
    "StrictHostKeyChecking": "yes",
    "BatchMode": "yes",
    "ConnectTimeout": "10",
    "ServerAliveInterval": "15",
    "ServerAliveCountMax": "3",
    "ControlPath": "none",  # A shared connection would take the forwards, and this process would end.
    "ForwardAgent": "no",
    "RemoteCommand": "none",
}

PATIENCE_SECONDS = 12


class StackState(Reply):
    """What the server's script says of its volume and its containers."""

    locked: bool
    running: bool
    ports: dict[str, Port | None]


def tunnel_command(server: SavedServer) -> tuple[str, ...]:
    forwards = (f"-L127.0.0.1:{each.local}:127.0.0.1:{each.remote}" for each in server.forwards.values())
    return _ssh(server.ssh, "-N", "-oExitOnForwardFailure=yes", *forwards)


class Stack:
    """The server's stack, as its script shows it."""

    def __init__(self, target: SshTarget) -> None:
        self._target = target

    def state(self, seconds: float = COMMAND_SECONDS) -> StackState:
        try:
            return StackState.model_validate_json(_last_line(self._run("status", seconds=seconds)))
        except ValidationError:
            raise Unavailable(
                f"{self._target.destination} did not answer as this version of memvault does."
            ) from None

    def unlock(self, passphrase: str) -> None:
        """On standard input: an argument would show in both machines' lists of processes."""
        self._run("unlock", given=f"{passphrase}\n", seconds=UNLOCK_SECONDS)

    def create_token(self, name: str, *flags: str) -> str:
        token = _last_line(self._run("token", name, *flags))
        if not token.startswith("mv_"):
            raise Unavailable(f"{STACK_SCRIPT} on {self._target.destination} printed no token.")
        return token

    def live_tokens(self) -> set[str]:
        printed = _last_document(self._run("memvault", "token", "list", "--json"))
        try:
            listed = TokensReply.model_validate_json(printed)
        except ValidationError:
            raise Unavailable(f"{self._target.destination} did not list its tokens.") from None
        return {token.name for token in listed.tokens if not token.revoked}

    def revoke_token(self, name: str) -> None:
        self._run("memvault", "token", "revoke", name)

    def recovery_key(self) -> str:
        key = _last_line(self._run("memvault", "key", "export", "-"))
        if not re.fullmatch("[0-9a-f]{64}", key):
            raise Unavailable(f"{self._target.destination} printed no recovery key.")
        return key

    def compose_configuration(self) -> str:
        return _last_document(self._run("compose", "config", "--format", "json"))

    def _run(self, *arguments: str, given: str = "", seconds: float = COMMAND_SECONDS) -> str:
        destination = self._target.destination
        command = (
            *_ssh(self._target, "-oClearAllForwardings=yes"),
            f"{STACK_SCRIPT} {shlex.join(arguments)}",
        )
        try:
            done = subprocess.run(
                command, input=given, capture_output=True, encoding="utf-8", errors="replace", timeout=seconds
            )
        except subprocess.TimeoutExpired:
            raise Unavailable(f"{destination} did not answer within {seconds:g} seconds.") from None
        if done.returncode:
            raise Unavailable(_failure(destination, done.returncode, done.stderr))
        return done.stdout


def _ssh(target: SshTarget, *flags: str) -> tuple[str, ...]:
    program = which("ssh")
    if not program:
        raise Unavailable("The program ssh was not found. Install OpenSSH's client.")
    chosen = {"-F": target.config, "-i": target.identity, "-p": target.port}
    return (
        program,
        "-T",
        *(word for flag, value in chosen.items() if value for word in (flag, str(value))),
        *(f"-o{name}={value}" for name, value in _OPTIONS.items()),
        *(["-oIdentitiesOnly=yes"] if target.identity else []),  # Or an agent's keys use up the tries first.
        *flags,
        "--",
        target.destination,
    )


def _failure(destination: str, status: int, complaint: str) -> str:
    said = _last_line(complaint).rstrip(".") or f"exit status {status}"
    if status == _NO_SUCH_PROGRAM and "memvault-stack" in said:
        return f"{destination} has no {STACK_SCRIPT}. Set the server up first: see docs/operate/server.md."
    if status != _SSH_FAILED:
        return f"{destination} says: {said}."
    if "HOST IDENTIFICATION HAS CHANGED" in complaint:
        return (
            f"The host key of {destination} has changed, so nothing was sent. "
            "If you reinstalled it, check the new key's fingerprint and replace the old one in known_hosts."
        )
    if "Host key verification failed" in complaint:
        return (
            f"The host key of {destination} is not known. "
            f"Run `ssh {destination}` once, and accept it only if its fingerprint is the server's."
        )
    if "Too many authentication failures" in complaint:
        return f"{destination} hung up before all your keys were tried. Name the right one with --identity."
    if "Permission denied" in complaint:
        return (
            f"{destination} takes none of your keys, and a tunnel cannot ask for a password. "
            f"Run `ssh-copy-id {destination}`, or name a key with --identity."
        )
    return f"SSH cannot reach {destination} ({said})."


def _last_line(text: str) -> str:
    """A login script may print a greeting first."""
    return text.strip().rpartition("\n")[2].strip()


def _last_document(text: str) -> str:
    return text[text.rfind("\n{") + 1 :]


def why_silent(server: SavedServer) -> str:
    name = server.ssh.destination
    try:
        state = Stack(server.ssh).state(PATIENCE_SECONDS)
    except Unavailable as cause:
        return f"The server cannot be reached. {cause}"
    if state.locked:
        return f"The server {name} is locked, as it is after a reboot. Run `memvault unlock`."
    if not state.running:
        return f"The server {name} is unlocked, but its stack is not running. `memvault unlock` starts it."
    if state.ports.get("api") != server.forwards["api"].remote:
        return f"The server {name} has moved to other ports. Run `memvault connect` again."
    return (
        f"The server {name} runs, but cannot be reached through the tunnel. "
        "`memvault connect` starts the tunnel, and `memvault tunnel` shows why it fails."
    )
