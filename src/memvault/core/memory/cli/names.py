from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import Json, Workspace
from memvault.cli.output import emit, one_line, say, show_table
from memvault.core.memory.api import AuditReply, CensusReply, ReconcileReply, RulingView
from memvault.domain.names import Cardinality

commands = typer.Typer()
group = typer.Typer(
    name="names",
    help="Subjects and keys: match them, join them, and rule on proposals.",
    no_args_is_help=True,
)
commands.add_typer(group)

replacement = typer.Typer(
    name="replacement",
    help="Confirm or undo a link from a memory to the later one that replaces it. `audit` lists them.",
    no_args_is_help=True,
)
commands.add_typer(replacement)

EarlierId = Annotated[str, typer.Argument(metavar="ID", help="The earlier memory.")]
RulingId = Annotated[str, typer.Argument(metavar="ID", help="From `memvault audit`.")]


@commands.command()
def audit(workspace: Workspace = None, as_json: Json = False) -> None:
    """Propose aliases, cardinalities, splits and updates. It changes nothing."""
    with Vault(workspace=workspace) as vault:
        emit(vault.audit(), as_json, _show_audit)


@group.command()
def reconcile(
    subject: Annotated[str, typer.Argument(help="A subject that you mean to write.")],
    key: Annotated[str | None, typer.Argument(help="And a key.")] = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Say whether names are live already, resemble live ones, or are new."""
    with Vault(workspace=workspace) as vault:
        emit(vault.reconcile(subject, key), as_json, _show_matches)


@group.command()
def census(workspace: Workspace = None, as_json: Json = False) -> None:
    """List the live subjects and keys, and their near-duplicates."""
    with Vault(workspace=workspace) as vault:
        emit(vault.census(), as_json, _show_census)


@group.command()
def ratify(
    ruling_id: RulingId,
    name: Annotated[str | None, typer.Option(help="For a split, the new subject's name.")] = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Put a proposal into effect."""
    with Vault(workspace=workspace) as vault:
        emit(vault.ratify(ruling_id, name=name), as_json, _show_ruling)


@group.command()
def dismiss(ruling_id: RulingId, workspace: Workspace = None, as_json: Json = False) -> None:
    """Stop a proposal from being made again."""
    with Vault(workspace=workspace) as vault:
        emit(vault.dismiss(ruling_id), as_json, _show_ruling)


@group.command()
def revert(ruling_id: RulingId, workspace: Workspace = None, as_json: Json = False) -> None:
    """Undo a ruling."""
    with Vault(workspace=workspace) as vault:
        emit(vault.revert(ruling_id), as_json, _show_ruling)


@group.command()
def alias(
    name: Annotated[str, typer.Argument(help="A subject.")],
    target: Annotated[str, typer.Argument(help="The one it stands for.")],
    of_key: Annotated[bool, typer.Option("--of-key", help="They are keys, not subjects.")] = False,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Declare that two names are one."""
    with Vault(workspace=workspace) as vault:
        emit(vault.alias(name, target, of_key=of_key), as_json, _show_ruling)


@group.command()
def cardinality(
    key: Annotated[str, typer.Argument(help="A key.")],
    kind: Annotated[Cardinality, typer.Argument(help="With multi, its values coexist.")],
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Declare a key single or multi."""
    with Vault(workspace=workspace) as vault:
        emit(vault.cardinality(key, kind), as_json, _show_ruling)


@replacement.command()
def confirm(
    memory_id: EarlierId,
    by: Annotated[
        str | None, typer.Option(metavar="ID", help="The later one, where no link names it.")
    ] = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """End a memory that a later one replaces."""
    with Vault(workspace=workspace) as vault:
        emit(vault.confirm_replacement(memory_id, by=by), as_json, _show_ruling)


@replacement.command()
def undo(memory_id: EarlierId, workspace: Workspace = None, as_json: Json = False) -> None:
    """Let a memory stand again, beside the one that was taken to replace it."""
    with Vault(workspace=workspace) as vault:
        emit(vault.undo_replacement(memory_id), as_json, _show_ruling)


def _show_ruling(ruling: RulingView) -> None:
    score = f" {ruling.score:.2f}" if ruling.score else ""
    say(
        (f"{ruling.state}{score}  ", "bold"),
        one_line(f"{ruling.kind}: {ruling.name} -> {ruling.target}"),
        (f"  {ruling.id}", "dim"),
    )
    if ruling.why:
        say(one_line(ruling.why), indent=4)


def _show_audit(reply: AuditReply) -> None:
    for ruling in (*reply.proposals, *reply.ratified):
        _show_ruling(ruling)
    say(
        "Decide with `memvault names ratify ID` or `dismiss ID`."
        if reply.proposals
        else "Nothing to propose."
    )


def _show_matches(reply: ReconcileReply) -> None:
    for field, name in (("subject", reply.subject), ("key", reply.key)):
        if name:
            say(
                f"{field} {name.name}: ",
                (name.match, "bold"),
                f" (resembles {', '.join(name.similar)})" if name.similar else "",
            )


def _show_census(reply: CensusReply) -> None:
    for heading, counts, pairs in (
        ("Subject", reply.subjects, reply.similar_subjects),
        ("Key", reply.keys, reply.similar_keys),
    ):
        rows = (
            (name, count, ", ".join(pair.other for pair in pairs if pair.name == name))
            for name, count in counts.items()
        )
        show_table((heading, "Claims", "Resembles"), rows)
        say()
