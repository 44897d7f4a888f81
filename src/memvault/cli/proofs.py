from pathlib import Path
from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import AsOf, Json, KnownAt, Workspace
from memvault.cli.output import counted, emit, one_line, say, warn, when
from memvault.client.proofs import check_proof
from memvault.domain.errors import InvalidInput
from memvault.protocol.proofs import CheckedProof
from memvault.store.files import replace_file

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
