"""The real Codex and Claude Code programs, with a scratch home, a dummy key and a scripted model.

    with scripted_model(reply) as model, scratch_codex(model, tmp_path) as codex:
        subprocess.run([codex.program, "exec", ...])

`program` is a launcher. Whatever its caller's environment, the agent gets only its scratch one, and
where the machine allows it, a network with nothing in it but the model and the test's own `ports`.
"""

import json
import os
import select
import shlex
import shutil
import socket
import socketserver
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest.mock import patch

from tests.support.needs import lacking
from tests.support.npm import npm_package

CLAUDE_VERSION = "2.1.358"
DUMMY_KEY = "dummy"
TOKEN_PATH = "/oauth/token"

_UNSHARE = ["unshare", "--map-root-user", "--net"]
_HOLD_NETWORK = """
import fcntl, socket, struct, sys
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
listeners = [socket.create_server(("127.0.0.1", int(port))) for port in sys.argv[1:]]
parent = socket.socket(fileno=0)
socket.send_fds(parent, [b"!"], [listener.fileno() for listener in listeners])
parent.recv(1)
"""
_CODEX_CONFIG = """\
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.apps = false
features.plugins = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}"
wire_api = "responses"
"""


@dataclass
class Agent:
    program: Path
    home: Path
    """Its CODEX_HOME or CLAUDE_CONFIG_DIR."""


def codex_binary():
    if chosen := os.environ.get("TEST_CODEX_BINARY"):  # To try a release that PyPI does not have yet.
        return Path(chosen)
    try:
        from codex_cli_bin import bundled_codex_path
    except ImportError:
        lacking("Codex: pip install openai-codex-cli-bin")
    return bundled_codex_path()


@cache
def claude_binary():
    folder = npm_package("@anthropic-ai/claude-code", CLAUDE_VERSION)
    return min(folder.glob("node_modules/@anthropic-ai/claude-code-*/claude"))


@contextmanager
def scratch_codex(model, folder, ports=()):
    home = folder / ".codex"
    home.mkdir(parents=True)
    (home / "config.toml").write_text(_CODEX_CONFIG.format(url=model.url))
    (home / "auth.json").write_text(json.dumps({"auth_mode": "apikey", "OPENAI_API_KEY": DUMMY_KEY}))
    # memvault's provider makes a home of its own, with this login lent to it and a `memvault` entry.
    choose_home = f'case "$CODEX_HOME" in */memvault-codex-*) ;; *) CODEX_HOME={_quoted(home)} ;; esac'
    start = _clean_start(folder, CODEX_REFRESH_TOKEN_URL_OVERRIDE=model.origin + TOKEN_PATH)
    overrides = _quoted(
        f'--config=model_providers.memvault={{name="OpenAI",base_url="{model.url}"}}',
        f'--config=chatgpt_base_url="{model.origin}"',
        "--config=features.enable_request_compression=false",
    )
    with _network_of(model, ports) as entering, patch.dict(os.environ, CODEX_HOME=str(home)):
        command = f'{start} CODEX_HOME="$CODEX_HOME" {_quoted(*entering, codex_binary())} "$@" {overrides}'
        yield Agent(_launcher(folder / "codex", f"{choose_home}\n{command}"), home)


@contextmanager
def scratch_claude(model, folder, ports=()):
    home = folder / ".claude"
    home.mkdir(parents=True)
    environment = {
        "CLAUDE_CONFIG_DIR": home,
        "ANTHROPIC_BASE_URL": model.origin,
        "ANTHROPIC_AUTH_TOKEN": DUMMY_KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        # On a busy machine, its first request would go out before our MCP server has started.
        **dict.fromkeys(
            ("CLAUDE_CODE_MCP_STARTUP_WAIT_MS", "MCP_CONNECT_TIMEOUT_MS", "MCP_TIMEOUT"), "120000"
        ),
        "DISABLE_AUTOUPDATER": "1",
    }
    with _network_of(model, ports) as entering:
        script = f'{_clean_start(folder, **environment)} {_quoted(*entering, claude_binary())} "$@"'
        yield Agent(_launcher(folder / "claude", script), home)


def _clean_start(folder, **environment):
    variables = {"HOME": folder, "PATH": os.defpath, **environment}
    return _quoted("exec", "env", "-i", *(f"{name}={value}" for name, value in variables.items()))


def _quoted(*words):
    return shlex.join(map(str, words))


def _launcher(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


@contextmanager
def _network_of(model, ports):
    """A command prefix that enters a loopback-only network, where the model answers on its usual port."""
    if not _has_namespaces():
        yield []
        return
    ours, theirs = socket.socketpair()
    command = [*_UNSHARE, sys.executable, "-I", "-S", "-c", _HOLD_NETWORK, *map(str, (model.port, *ports))]
    with subprocess.Popen(command, stdin=theirs) as holder, ours:
        theirs.close()
        listener, *others = (socket.socket(fileno=fd) for fd in socket.recv_fds(ours, 1, 1 + len(ports))[1])
        with model.serving(listener), ExitStack() as relays:
            for other in others:
                relays.enter_context(_relaying(other))
            yield [
                shutil.which("nsenter"),
                f"--target={holder.pid}",
                "--user",
                "--net",
                "--preserve-credentials",
            ]


@contextmanager
def _relaying(listener):
    """Passes connections on to the same port in the test's network, and drops them if it is closed there."""
    with socketserver.ThreadingTCPServer(listener.getsockname(), _Relay, bind_and_activate=False) as relay:
        relay.socket.close()
        relay.socket, relay.daemon_threads = listener, True
        threading.Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield
        finally:
            relay.shutdown()


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(self.server.server_address) as outside:
            peers = {self.request: outside, outside: self.request}
            while True:
                for ready in select.select(list(peers), [], [])[0]:
                    if not (data := ready.recv(65_536)):
                        return
                    peers[ready].sendall(data)


@cache
def _has_namespaces():
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        return False
    return subprocess.run([*_UNSHARE, "true"], capture_output=True).returncode == 0
