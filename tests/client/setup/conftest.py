import json
import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from memvault.core.vault.settings import load_settings
from tests.support.agents import scratch_claude, scratch_codex
from tests.support.scripted_model import ToolCall, scripted_model
from tests.support.servers import PATIENCE_SECONDS, free_port

REPOSITORY = Path(__file__).parents[3]


class Desk:
    """One owner's machine: a project, the real agents, and `memvault setup` for each of them."""

    def __init__(self, cli, folder, model, stack):
        self.cli, self.folder, self.model, self.stack = cli, folder, model, stack
        self.port = free_port()
        self.agents = {}
        self.project = folder / "shop"
        subprocess.run(["git", "init", "-q", self.project], check=True)

    def set_up(self, name, *options):
        if name not in self.agents:
            scratch = {"codex": scratch_codex, "claude": scratch_claude}[name]
            self.agents[name] = self.stack.enter_context(scratch(self.model, self.folder / name, [self.port]))
        variable = {"codex": "CODEX_HOME", "claude": "CLAUDE_CONFIG_DIR"}[name]
        environment = {"HOME": str(self.folder / name), variable: str(self.agents[name].home)}
        environment["MEMVAULT_MODEL_CACHE"] = str(load_settings().model_cache)  # It would follow HOME.
        self.cli("setup", name, "--yes", "--port", str(self.port), *options, env=environment)

    def install(self, name, *options):
        self.set_up(name, *options)
        if name == "codex":
            self.trust_codex_hooks()

    def install_plugin(self, name):
        self.set_up(name, "--plugin")
        (self.folder / name / ".memvault").symlink_to(os.environ["MEMVAULT_HOME"])  # The usual place.
        if name == "codex":
            config = self.agents[name].home / "config.toml"
            config.write_text(config.read_text().replace("plugins = false", "plugins = true"))
        self.run(name, "plugin", "marketplace", "add", REPOSITORY)
        self.run(name, "plugin", "add" if name == "codex" else "install", "memvault@memvault")
        if name == "codex":
            self.trust_codex_hooks()

    def run(self, name, *arguments):
        done = subprocess.run(
            [self.agents[name].program, *arguments],
            cwd=self.project,
            input="",
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        print(done.stdout, done.stderr)  # Shown when a test fails: it tells how each hook went.
        assert done.returncode == 0

    def session(self, name, prompt, recall=None, claude_server="memvault"):
        """Returns the last request that the model got. With `recall`, the model first calls that tool."""
        if name == "codex":
            call = ToolCall("recall", {"query": recall}, "mcp__memvault")
            # Codex otherwise starts without a server that is slow to come up, as on a busy machine.
            patience = f"--config=mcp_optional_startup_grace_ms={PATIENCE_SECONDS * 1000}"
            arguments = ["exec", "--model", "gpt-5.5", patience, prompt]
        else:
            call = ToolCall(f"mcp__{claude_server}__recall", {"query": recall})
            arguments = ["--print", prompt, "--allowedTools", call.name]
        self.model.reply = lambda request: call if recall and not request.tool_results else "Understood."
        self.model.requests.clear()
        self.run(name, *arguments)
        return [request for request in self.model.requests if request.tools][-1]

    def trust_codex_hooks(self):
        """What the owner does with /hooks."""
        with (self.agents["codex"].home / "config.toml").open("a") as config:
            for hook in self.codex_hooks():
                if hook["trustStatus"] == "untrusted":
                    print(f'\n[hooks.state."{hook["key"]}"]', file=config)
                    # A plugin's hook has a second hash, of the plugin's files.
                    hashes = hook["currentHash"].split("/")
                    for name, value in zip(("trusted_hash", "trusted_content_hash"), hashes, strict=False):
                        print(f'{name} = "{value}"', file=config)

    def codex_hooks(self):
        command = [self.agents["codex"].program, "app-server"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
            _ask(server, "initialize", {"clientInfo": {"name": "tests", "version": "0"}})
            return _ask(server, "hooks/list", {"cwds": [str(self.project)]})["data"][0]["hooks"]


def _ask(server, method, params):
    print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
    return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == method)["result"]


@pytest.fixture
def desk(cli, loaded_models, tmp_path):
    with scripted_model() as model, ExitStack() as stack:
        yield Desk(cli, tmp_path, model, stack)
