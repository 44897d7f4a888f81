from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.memory_display import show_written
from memvault.cli.options import (
    ClaimType,
    ClaimValue,
    DomainOption,
    Json,
    Key,
    MemoryId,
    ReliabilityOption,
    SensitivityOption,
    Subject,
    ValidFrom,
    ValidTo,
    Workspace,
)
from memvault.cli.output import emit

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
