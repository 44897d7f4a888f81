"""An agent's turns in the virtual shell, on a vault of its own: `python examples/shell.py`."""

import asyncio
from tempfile import TemporaryDirectory

from memvault import Vault

COMMANDS = (
    "mkdir notes && cd notes",
    r"printf '# Releases\n\nDeploys are frozen on Fridays.\n' > ops.md",
    "sgrep 'when can we not deploy?'",
    "sed -i s/Fridays/Mondays/ ops.md && sgrep 'when can we not deploy?'",
    "cat /profile.md",
    "echo draft > draft.md; while true; do :; done",
)


async def main() -> None:
    with TemporaryDirectory() as home, Vault(home, workspace="shell-example") as vault:
        shell = vault.shell(commands=10_000)
        print(shell.tool_description)  # Give a model `shell.tool`, and pass on the commands that it sends.
        for command in COMMANDS:
            result = await shell.exec(command)
            print(f"\n$ {command}\n{result.stdout}{result.stderr}[exit code {result.exit_code}]")


asyncio.run(main())
