from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.memory_display import describe_standing, show_memory
from memvault.cli.options import Json, Key, KnownAt, MemoryId, Subject, Workspace
from memvault.cli.output import emit, one_line, say, show_table, when
from memvault.protocol.history import HistoryReply, InspectReply

commands = typer.Typer()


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
