from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.memory_display import show_places
from memvault.cli.options import AsOf, Json, KnownAt, UseOption, Workspace
from memvault.cli.output import emit, one_line, say, warn
from memvault.protocol.answers import Angle, Answer
from memvault.protocol.recall import RecallState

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
