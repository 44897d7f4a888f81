import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from memvault import Query, Receipt, Vault
from memvault.cli.memory_display import show_memory, show_recall, show_written
from memvault.cli.options import ClaimType, ClaimValue, EpisodeOption, Explain, Json, Key, Subject, Workspace
from memvault.cli.output import emit, say
from memvault.domain.errors import InvalidInput, Unreadable
from memvault.domain.fields import checked_input
from memvault.domain.ids import IdKind
from memvault.protocol.recall import ReplayOutcome, ReplayReply
from memvault.readers.decoding import decode

commands = typer.Typer()


@commands.command()
def query(
    file: Annotated[str, typer.Argument(help="A query as JSON, or - for standard input.")],
    explain: Explain = False,
    episode: EpisodeOption = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Run a composed query."""
    with Vault(workspace=workspace) as vault:
        emit(vault.query(_query_in(file), explain=explain, episode=episode), as_json, show_recall)


@commands.command()
def derive(
    text: Annotated[str, typer.Argument(help="The statement.")],
    question: Annotated[
        str | None, typer.Option("--from", help="A question whose answers it rests on.")
    ] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="How many of those answers.")] = 3,
    query_file: Annotated[
        str | None, typer.Option("--query", metavar="FILE", help="Or a query as JSON.")
    ] = None,
    subject: Subject = None,
    key: Key = None,
    value: ClaimValue = None,
    claim_type: ClaimType = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Keep a claim that rests on other memories, and is marked when they change."""
    if (question is None) == (query_file is None):
        raise InvalidInput("Give either --from or --query.")
    inputs = _query_in(query_file) if query_file else Query.select(question, limit=limit)
    with Vault(workspace=workspace) as vault:
        reply = vault.derive(
            inputs, text, subject=subject or "", key=key or "", value=value or "", type=claim_type
        )
    emit(reply, as_json, lambda shown: show_written(shown, "Derived."))


@commands.command()
def replay(
    what: Annotated[
        str, typer.Argument(help="A saved `recall --json`, - for standard input, or a derived claim's id.")
    ],
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Run a receipt again. Exits with 1 unless the answer is the same."""
    is_id = what.startswith(f"{IdKind.MEMORY}_") and not Path(what).exists()
    with Vault(workspace=workspace) as vault:
        reply = vault.replay(what if is_id else _receipt_in(what))
    emit(reply, as_json, _show_replay)
    raise typer.Exit(0 if reply.outcome is ReplayOutcome.EXACT else 1)


def _query_in(file: str) -> Query:
    with checked_input():
        return Query.model_validate(_json_in(file))


def _receipt_in(file: str) -> Receipt:
    document = _json_in(file)
    with checked_input():
        return Receipt.model_validate(
            document.get("receipt", document) if isinstance(document, dict) else document
        )


def _json_in(file: str) -> Any:
    try:
        return json.loads(decode(sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()).text)
    except OSError as error:
        raise InvalidInput(f"{file} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError, Unreadable) as error:
        raise InvalidInput(f"{file} is not JSON: {error}.") from None


def _show_replay(reply: ReplayReply) -> None:
    say(
        (reply.outcome, "bold green" if reply.outcome is ReplayOutcome.EXACT else "bold red"),
        f": {reply.detail}",
    )
    for number, result in enumerate(reply.results, start=1):
        show_memory(result, f"{number}.")
