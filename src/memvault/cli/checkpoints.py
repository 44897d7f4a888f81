import json
from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import Json
from memvault.cli.output import emit, say
from memvault.domain.errors import InvalidInput
from memvault.protocol.checkpoints import Checkpoint

commands = typer.Typer()


@commands.command()
def checkpoint(
    since: Annotated[
        typer.FileBinaryRead | None,
        typer.Option(help="An earlier checkpoint, saved with --json. Fails unless the ledger only grew."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Sign the ledger's state, to keep elsewhere and check against later."""
    earlier = _parsed(since.read()) if since else None
    with Vault() as vault:
        now = vault.checkpoint(since=earlier)
    emit(now, as_json, lambda shown: _show(shown, earlier))


def _parsed(content: bytes) -> Checkpoint:
    try:
        return Checkpoint.model_validate(json.loads(content))  # `json` also takes UTF-16 and a BOM.
    except (ValueError, RecursionError):
        raise InvalidInput("--since: this is not the output of `memvault checkpoint --json`.") from None


def _show(now: Checkpoint, earlier: Checkpoint | None) -> None:
    if earlier:
        say(f"Consistent: the first {earlier.size:,} entries are as they were.")
    say(f"Entries: {now.size:,}")
    say(f"Root: {now.root}")
    say(f"Public key: {now.public_key}")
