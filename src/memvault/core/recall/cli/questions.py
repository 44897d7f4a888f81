"""The commands that answer in sentences, run composed queries and replay receipts."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from memvault import Query, Receipt, Vault
from memvault.cli.display import show_memory, show_places, show_recall, show_written
from memvault.cli.options import (
    AsOf,
    ClaimType,
    ClaimValue,
    EpisodeOption,
    Explain,
    Json,
    Key,
    KnownAt,
    Subject,
    UseOption,
    Workspace,
)
from memvault.cli.output import emit, one_line, print_json, say, warn
from memvault.core.recall.api import Angle, Answer, RecallState, ReplayOutcome, ReplayReply
from memvault.domain.entry import IdKind
from memvault.domain.fields import checked_input
from memvault.errors import InvalidInput, Unreadable
from memvault.text.decoding import decode

commands = typer.Typer()


@commands.command()
def ask(
    question: Annotated[str, typer.Argument(help="A question.")],
    use: UseOption = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Answer in sentences that each cite memory."""
    with Vault(workspace=workspace) as vault:
        emit(vault.ask(question, use=use, as_of=as_of, known_at=known_at), as_json, _show)


@commands.command()
def reflect(
    topic: Annotated[str, typer.Argument(help="What to reflect on.")],
    angle: Annotated[Angle, typer.Option(help="What to bring out.")] = Angle.SUMMARY,
    use: UseOption = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Give a topic's summary, decisions, risks or timeline, with citations."""
    with Vault(workspace=workspace) as vault:
        emit(vault.ask(topic, angle=angle, use=use), as_json, _show)


def _show(answer: Answer) -> None:
    if answer.state is not RecallState.CURRENT:
        withheld = f": {', '.join(answer.withheld)} withheld" if answer.withheld else ""
        say((one_line(answer.state.replace("_", " ").capitalize() + withheld), "yellow"))
    citations = {rival.id: rival.citations for memory in answer.memories for rival in memory.conflicts}
    citations |= {memory.id: memory.citations for memory in answer.memories}
    numbers = {
        cite: n
        for n, cite in enumerate(dict.fromkeys(c for each in answer.sentences for c in each.cites), start=1)
    }
    for sentence in answer.sentences:
        say(
            " ".join(sentence.text.split()),
            ("".join(f" [{numbers[cite]}]" for cite in sentence.cites), "bold"),
        )
    for cite, number in numbers.items():
        show_places(citations[cite], 2, cite, f"[{number}] ")
    rules = {rival.rule for memory in answer.memories for rival in memory.conflicts}
    warn((*(f"They conflict: {rule}." for rule in sorted(rules)), *answer.notices))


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
        reply = vault.query(_query_in(file), explain=explain, episode=episode).model_dump(mode="json")
    print_json(reply) if as_json else show_recall(reply)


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
