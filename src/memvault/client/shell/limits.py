"""How much one command may take, and how it ends when it takes more."""

from pydantic import Field

from memvault.domain.value import Value

COMMAND_CHARS_MAX = 1_000_000
OVER_LIMIT_EXIT_CODE = 124
"""As `timeout` gives."""


class ShellLimits(Value):
    """For each call."""

    seconds: float = Field(30, gt=0, le=3_600)
    memory_mib: int = Field(512, ge=64, le=65_536)
    commands: int = Field(100_000, ge=1, le=10**9)
    """Simple commands run, and turns of one loop."""
    changes: int = Field(1_000, ge=1)
    """Files and folders written, made, moved or removed."""
    written_mib: int = Field(1, ge=1)
    """The size of the files written. Saving waits for their text to be indexed, so this bounds that time."""
    output_chars: int = Field(100_000, ge=1, le=1_000_000)
    """Of stdout, and of stderr. The rest is cut, and the command goes on."""


class Stopped(Exception):
    """The command cannot go on. The message says why."""

    def __init__(self, reason: str, exit_code: int = OVER_LIMIT_EXIT_CODE) -> None:
        super().__init__(reason)
        self.exit_code = exit_code
