"""The commands that make and check proofs and checkpoints."""

import json
from pathlib import Path
from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import AsOf, Json, KnownAt, Workspace
from memvault.cli.output import counted, emit, one_line, say, warn, when
from memvault.disk import replace_file
from memvault.errors import InvalidInput
from memvault.features.proofs.api import Acceptance, CheckedProof, Checkpoint
from memvault.features.proofs.checking import check_proof

commands = typer.Typer()


@commands.command()
def prove(
    question: Annotated[str, typer.Argument(help="A question.")],
    output: Annotated[Path, typer.Option(metavar="FILE", dir_okay=False, help="Where to write the bundle.")],
    snapshots: Annotated[bool, typer.Option(help="Put the cited files into it, whole.")] = True,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Answer, and write a bundle that proves the answer offline."""
    if output.exists():
        raise InvalidInput(f"--output: {output} exists already. Choose another name.")
    with Vault(workspace=workspace) as vault:
        proof = vault.prove(question, snapshots=snapshots, as_of=as_of, known_at=known_at)
    bundle = f"{proof.model_dump_json(indent=1)}\n".encode()
    checked = check_proof(bundle, proof.checkpoint.public_key)
    if not output.absolute().parent.is_dir():
        raise InvalidInput(f"--output: the folder {output.parent} does not exist.")
    try:
        replace_file(output.absolute(), bundle)
    except OSError as error:
        raise InvalidInput(f"--output: {output} cannot be written: {error.strerror}.") from None
    emit(checked, as_json, _show)
    if not as_json:
        whole = sum(snapshot.content is not None for snapshot in proof.snapshots)
        path = one_line(str(output))
        say(f"Wrote {path}, which shows its reader {counted(whole, 'whole file')}. To check it:")
        say(f"memvault check-proof {path} --public-key {checked.public_key}", indent=2)


@commands.command("check-proof")
def check(
    bundle: Annotated[typer.FileBinaryRead, typer.Argument(help="A bundle from `memvault prove`.")],
    public_key: Annotated[str, typer.Option(help="The vault's, as `memvault checkpoint` shows it.")],
    as_json: Json = False,
) -> None:
    """Check a bundle. This needs no vault and no network."""
    emit(check_proof(bundle.read(), public_key), as_json, _show)


def _show(checked: CheckedProof) -> None:
    say((one_line(checked.question), "bold"), f"  ({checked.state}, as known at {when(checked.known_at)})")
    for sentence in checked.sentences:
        say(" ".join(sentence.text.split()), indent=2)
    say(
        ("The proof holds: ", "green"),
        f"{counted(checked.quotes_in_ledger, 'quote')} in the ledger, ",
        f"{checked.quotes_in_snapshots:,} also found in the cited bytes; ",
        f"{counted(checked.attestations, 'attestation')}.",
    )
    warn(map(one_line, checked.notices))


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
    emit(now, as_json, lambda shown: _show_checkpoint(shown, earlier))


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


def _show_checkpoint(now: Checkpoint, earlier: Checkpoint | None) -> None:
    if earlier:
        say(f"Consistent: the first {earlier.size:,} entries are as they were.")
    say(f"Entries: {now.size:,}")
    say(f"Root: {now.root}")
    say(f"Public key: {now.public_key}")
