"""The commands that write, correct and inspect memories, review them, and rule on their names."""

from functools import partial
from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.display import describe_standing, show_memory, show_written
from memvault.cli.options import (
    ClaimType,
    ClaimValue,
    DomainOption,
    Json,
    Key,
    KnownAt,
    MemoryId,
    ReliabilityOption,
    SensitivityOption,
    Subject,
    ValidFrom,
    ValidTo,
    Workspace,
)
from memvault.cli.output import counted, emit, one_line, say, show_table, when
from memvault.core.memory.api import (
    AuditReply,
    CensusReply,
    DecideReply,
    HistoryReply,
    InspectReply,
    Queue,
    ReconcileReply,
    ReviewReply,
    RulingView,
    TypesReply,
)
from memvault.domain.names import Cardinality, TypeStage

Reason = Annotated[str | None, typer.Option(help="Why.")]
Ids = Annotated[
    list[str], typer.Argument(metavar="ID...", help="Ids of items or groups, or the name of a queue.")
]
EarlierId = Annotated[str, typer.Argument(metavar="ID", help="The earlier memory.")]
RulingId = Annotated[str, typer.Argument(metavar="ID", help="From `memvault audit`.")]

commands = typer.Typer()
types = typer.Typer(
    name="type", help="List types of claim, and move them between stages.", no_args_is_help=True
)
commands.add_typer(types)
review = typer.Typer(name="review", help="See and decide what waits for you.", no_args_is_help=True)
names = typer.Typer(
    name="names",
    help="Subjects and keys: match them, join them, and rule on proposals.",
    no_args_is_help=True,
)
replacement = typer.Typer(
    name="replacement",
    help="Confirm or undo a link from a memory to the later one that replaces it. `audit` lists them.",
    no_args_is_help=True,
)
commands.add_typer(review)
commands.add_typer(names)
commands.add_typer(replacement)


@commands.command()
def remember(
    text: Annotated[str, typer.Argument(help="What to remember, in your own words.")],
    subject: Subject = None,
    key: Key = None,
    value: ClaimValue = None,
    claim_type: ClaimType = None,
    valid_from: ValidFrom = None,
    valid_to: ValidTo = None,
    said_at: Annotated[str | None, typer.Option(metavar="TIME", help="When it was said, if not now.")] = None,
    cites: Annotated[
        str | None, typer.Option(metavar="ID", help="A passage that the claim rests on.")
    ] = None,
    quote: Annotated[str | None, typer.Option(help="The part of that passage.")] = None,
    replaces: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A memory that it supersedes. Repeatable.")
    ] = None,
    reliability: ReliabilityOption = None,
    sensitivity: SensitivityOption = None,
    domain: DomainOption = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Keep a note or, with a subject, key and value, a claim."""
    with Vault(workspace=workspace) as vault:
        reply = vault.remember(
            text,
            subject=subject,
            key=key,
            value=value,
            type=claim_type,
            valid_from=valid_from,
            valid_to=valid_to,
            said_at=said_at,
            cites=cites,
            quote=quote,
            replaces=replaces or (),
            reliability=reliability,
            sensitivity=sensitivity,
            domain=domain,
        )
    emit(reply, as_json, lambda shown: show_written(shown, "Remembered."))


@commands.command()
def correct(
    memory_id: MemoryId,
    text: Annotated[str | None, typer.Argument(help="The right text or statement.")] = None,
    value: ClaimValue = None,
    valid_from: ValidFrom = None,
    valid_to: ValidTo = None,
    reason: Reason = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Replace a memory that was wrong. The old one stays in history."""
    with Vault(workspace=workspace) as vault:
        reply = vault.correct(
            memory_id, text=text, value=value, valid_from=valid_from, valid_to=valid_to, reason=reason
        )
    emit(reply, as_json, lambda shown: show_written(shown, "Corrected."))


@commands.command()
def retract(
    memory_id: MemoryId, reason: Reason = None, workspace: Workspace = None, as_json: Json = False
) -> None:
    """Say that a memory never was true. It stays in history."""
    with Vault(workspace=workspace) as vault:
        emit(
            vault.retract(memory_id, reason=reason), as_json, lambda shown: show_written(shown, "Retracted.")
        )


@commands.command()
def history(
    memory_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="A memory's id; or give --subject.")
    ] = None,
    subject: Subject = None,
    key: Key = None,
    known_at: KnownAt = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Show every value that a fact has had."""
    with Vault(workspace=workspace) as vault:
        emit(vault.history(memory_id, subject=subject, key=key, known_at=known_at), as_json, _show_history)


@commands.command()
def inspect(memory_id: MemoryId, workspace: Workspace = None, as_json: Json = False) -> None:
    """Show one memory in full: its quotes, versions and attestations."""
    with Vault(workspace=workspace) as vault:
        emit(vault.inspect(memory_id), as_json, _show_inspection)


def _show_history(reply: HistoryReply) -> None:
    if not reply.memories:
        return say("No claim has that subject and key. `memvault names census` lists them.")
    rows = (
        (
            memory.claim.key if memory.claim else "",
            memory.claim.value if memory.claim else memory.text,
            memory.status,
            describe_standing(memory),
            when(memory.recorded_at),
            memory.id,
        )
        for memory in reply.memories
    )
    return show_table(("Key", "Value", "Status", "Valid time", "Learned", "Id"), rows)


def _show_inspection(reply: InspectReply) -> None:
    show_memory(reply.memory)
    for citation in reply.memory.citations:
        say(("quote: ", "dim"), one_line(citation.quote), indent=4)
    claim = reply.memory.claim
    facts = {
        "Admission": reply.admission,
        "Derived from": claim and ", ".join(claim.derived_from),
        "Rested on by": ", ".join(reply.dependants),
    }
    for name, fact in facts.items():
        if fact:
            say((f"{name}: ", "bold"), str(fact))
    if reply.versions:
        say()
        show_table(
            ("Recorded", "Status", "Valid time"),
            ((when(v.recorded_at), v.status, describe_standing(v)) for v in reply.versions),
        )
    if reply.attestations:
        say()
        rows = (
            (
                when(a.decided_at),
                a.outcome,
                a.decided_by,
                a.signals and a.signals.verification.support,
                ", ".join(a.reasons),
                ", ".join(a.models),
            )
            for a in reply.attestations
        )
        show_table(("Decided", "Outcome", "By", "Support", "Reasons", "Models"), rows)


@review.command("list")
def list_items(
    queue: Annotated[Queue | None, typer.Option(help="Only this queue.")] = None,
    group_id: Annotated[str | None, typer.Option("--group", help="Only this group.")] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="Items to show of each group.")] = 5,
    offset: Annotated[int, typer.Option(help="Items to pass over in each group.")] = 0,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """List what waits, grouped by cause."""
    with Vault(workspace=workspace) as vault:
        emit(vault.review(queue, group=group_id, offset=offset, limit=limit), as_json, _show_groups)


@review.command()
def approve(ids: Ids, workspace: Workspace = None, as_json: Json = False) -> None:
    """Admit candidates, confirm doubted claims, or let the new side of a conflict win."""
    with Vault(workspace=workspace) as vault:
        emit(vault.approve(*ids), as_json, partial(_show_decided, "Approved"))


@review.command()
def reject(ids: Ids, workspace: Workspace = None, as_json: Json = False) -> None:
    """Turn candidates down, end doubted claims, or keep the old side of a conflict."""
    with Vault(workspace=workspace) as vault:
        emit(vault.reject(*ids), as_json, partial(_show_decided, "Rejected"))


@review.command()
def edit(
    ids: Ids,
    text: Annotated[str | None, typer.Option(help="A new statement.")] = None,
    subject: Subject = None,
    key: Key = None,
    value: ClaimValue = None,
    claim_type: ClaimType = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Admit items with your changes, as your own word."""
    with Vault(workspace=workspace) as vault:
        reply = vault.edit(*ids, text=text, subject=subject, key=key, value=value, type=claim_type)
    emit(reply, as_json, partial(_show_decided, "Edited"))


def _show_decided(verb: str, reply: DecideReply) -> None:
    say(f"{verb} {counted(len(reply.decided), 'item')}.")


def _show_groups(reply: ReviewReply) -> None:
    for each in reply.groups:
        say((f"{each.queue}: {counted(each.count, 'item')}", "bold"), (f"  {each.id}", "dim"))
        say(f"{each.blocked_by} {each.question}")
        for item in each.items:
            show_memory(item)
            quotes = " … ".join(citation.quote for citation in item.citations)
            say(("quote: ", "dim"), one_line(quotes), indent=4)
        if each.count > len(each.items) and each.queue is not Queue.ONTOLOGY:
            more = f"and {each.count - len(each.items):,} more, which this id does not decide"
            say((f"{more}; see --limit and --offset", "dim"), indent=4)
        say()
    if not reply.groups:
        say("Nothing waits for you.")
    if reply.pending_verification:
        say(f"Waiting for the verifier: {reply.pending_verification:,}. See `memvault status`.")


@commands.command()
def audit(workspace: Workspace = None, as_json: Json = False) -> None:
    """Propose aliases, cardinalities, splits and updates. It changes nothing."""
    with Vault(workspace=workspace) as vault:
        emit(vault.audit(), as_json, _show_audit)


@names.command()
def reconcile(
    subject: Annotated[str, typer.Argument(help="A subject that you mean to write.")],
    key: Annotated[str | None, typer.Argument(help="And a key.")] = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Say whether names are live already, resemble live ones, or are new."""
    with Vault(workspace=workspace) as vault:
        emit(vault.reconcile(subject, key), as_json, _show_matches)


@names.command()
def census(workspace: Workspace = None, as_json: Json = False) -> None:
    """List the live subjects and keys, and their near-duplicates."""
    with Vault(workspace=workspace) as vault:
        emit(vault.census(), as_json, _show_census)


@names.command()
def ratify(
    ruling_id: RulingId,
    name: Annotated[str | None, typer.Option(help="For a split, the new subject's name.")] = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Put a proposal into effect."""
    with Vault(workspace=workspace) as vault:
        emit(vault.ratify(ruling_id, name=name), as_json, _show_ruling)


@names.command()
def dismiss(ruling_id: RulingId, workspace: Workspace = None, as_json: Json = False) -> None:
    """Stop a proposal from being made again."""
    with Vault(workspace=workspace) as vault:
        emit(vault.dismiss(ruling_id), as_json, _show_ruling)


@names.command()
def revert(ruling_id: RulingId, workspace: Workspace = None, as_json: Json = False) -> None:
    """Undo a ruling."""
    with Vault(workspace=workspace) as vault:
        emit(vault.revert(ruling_id), as_json, _show_ruling)


@names.command()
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


@names.command()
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


@types.command("list")
def list_types(workspace: Workspace = None, as_json: Json = False) -> None:
    """List types and their stages."""
    with Vault(workspace=workspace) as vault:
        emit(vault.list_types(), as_json, _show_types)


@types.command("stage")
def stage_type(
    name: Annotated[str, typer.Argument(help="A type.")],
    stage: Annotated[TypeStage, typer.Argument(help="Its new stage.")],
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Move a type to a stage."""
    with Vault(workspace=workspace) as vault:
        emit(vault.stage_type(name, stage), as_json, _show_types)


def _show_types(reply: TypesReply) -> None:
    show_table(("Type", "Stage"), reply.types.items())
