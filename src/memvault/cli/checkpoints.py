import json
from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import Json
from memvault.cli.output import counted, emit, say
from memvault.domain.errors import InvalidInput
from memvault.protocol.checkpoints import Acceptance, Checkpoint

commands = typer.Typer()


@commands.command()
def checkpoint(
    since: Annotated[
        typer.FileBinaryRead | None,
        typer.Option(help="An earlier checkpoint, saved with --json. Fails unless the ledger only grew."),
    ] = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Trust a server that was rolled back or rewritten, as it is now.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Sign the ledger's state, to keep elsewhere and check against later."""
    if accept and since:
        raise InvalidInput("--accept: it cannot be combined with --since.")
    if accept:
        with Vault() as vault:
            emit(vault.accept_history(), as_json, _show_accepted)
        return
    earlier = _parsed(since.read()) if since else None
    with Vault() as vault:
        now = vault.checkpoint(since=earlier)
    emit(now, as_json, lambda shown: _show(shown, earlier))


def _parsed(content: bytes) -> Checkpoint:
    try:
        return Checkpoint.model_validate(json.loads(content))  # `json` also takes UTF-16 and a BOM.
    except (ValueError, RecursionError):
        raise InvalidInput("--since: this is not the output of `memvault checkpoint --json`.") from None


def _show_accepted(reply: Acceptance) -> None:
    if not reply.accepted:
        say("There is nothing to accept: no server contradicts what this client saw.")
    for each in reply.accepted:
        say(f"{each.problem} From now on, {each.server} is trusted as it is.")
        if each.events_to_resend:
            events = counted(each.events_to_resend, "event")
            say(f"{events} that it lost will go again, with the next hook or `memvault spool drain`.")


def _show(now: Checkpoint, earlier: Checkpoint | None) -> None:
    if earlier:
        say(f"Consistent: the first {earlier.size:,} entries are as they were.")
    say(f"Entries: {now.size:,}")
    say(f"Root: {now.root}")
    say(f"Public key: {now.public_key}")
