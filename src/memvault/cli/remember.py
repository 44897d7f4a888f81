from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import Json, SensitivityOption, Workspace
from memvault.cli.output import emit, say, warn
from memvault.cli.recall import show_memory
from memvault.protocol.remembering import RememberReply

commands = typer.Typer()


@commands.command()
def remember(
    text: Annotated[str, typer.Argument(help="What to remember, in your own words.")],
    valid_from: Annotated[str | None, typer.Option(metavar="TIME", help="Since when it is true.")] = None,
    sensitivity: SensitivityOption = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Keep a note."""
    with Vault(workspace=workspace) as vault:
        emit(vault.remember(text, valid_from=valid_from, sensitivity=sensitivity), as_json, _show)


def _show(reply: RememberReply) -> None:
    say(("Remembered.", "green"))
    for memory in reply.memories:
        show_memory(memory)
    warn(reply.notices)
