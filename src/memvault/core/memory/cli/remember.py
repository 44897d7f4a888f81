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
from memvault.cli.output import emit, one_line, say, show_table, when
from memvault.core.memory.api import HistoryReply, InspectReply

commands = typer.Typer()

Reason = Annotated[str | None, typer.Option(help="Why.")]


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
