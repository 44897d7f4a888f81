"""The virtual shell. No state is kept between calls, since the HTTP endpoint keeps none."""

import threading

from memvault.client.mcp.tool import Tool, ToolCall
from memvault.client.shell.shell import Shell, ShellArguments, ShellResult
from memvault.client.shell.wire import ShellLimits
from memvault.domain.agents import frame
from memvault.domain.contract import Right
from memvault.errors import Unavailable

LIMITS = ShellLimits(output_chars=20_000)
SHELLS_AT_ONCE = 4
"""Each is a process, and on a server any token can start one."""
WAIT_SECONDS = 5

_places = threading.BoundedSemaphore(SHELLS_AT_ONCE)


def shell(call: ToolCall, arguments: ShellArguments) -> str:
    """Run bash over the user's memory as files, not this machine's. Start with `cat /profile.md`. `sgrep
    "a question"` searches by meaning. Files that you write last. Each call starts anew, in /.
    """
    read_only = Right.WRITE not in call.caller.contract.rights
    if not _places.acquire(timeout=WAIT_SECONDS):
        raise Unavailable(f"{SHELLS_AT_ONCE} shell commands are running already. Try again in a moment.")
    try:
        return _shown(Shell(call.vault, LIMITS, read_only=read_only, as_agent=True).run(arguments.command))
    finally:
        _places.release()


def _shown(result: ShellResult) -> str:
    streams = {"stdout": result.stdout, "stderr": result.stderr}
    parts = (f"{name}:\n{text}".removesuffix("\n") for name, text in streams.items() if text)
    ids = f"\nMemory ids: {' '.join(result.memory_ids)}" if result.memory_ids else ""
    return frame(f"Exit code {result.exit_code}, {len(result.changes)} change(s) saved.", parts) + ids


SHELL_TOOLS = (Tool(shell, "Shell over memory's files", read_only=False, idempotent=False),)
