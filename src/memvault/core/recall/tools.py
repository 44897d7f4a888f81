"""An agent's tools for finding memories, and for reflecting on a topic."""

from pydantic import Field

from memvault.client.mcp.tool import Tool, ToolCall, lines_of, notes, served, withheld
from memvault.core.recall.api import Angle
from memvault.domain.agents import quoted
from memvault.domain.engines import Effort
from memvault.domain.freshness import Use
from memvault.domain.query import Engines
from memvault.domain.value import Value


class RecallArguments(Value):
    """The arguments of the tool `recall`."""

    query: str
    """A question or keywords."""
    limit: int = Field(5, ge=1, le=50)
    """5 by default."""
    effort: Effort = Effort.FAST
    """Try `deep` when `fast` misses."""
    as_of: str | None = None
    """What was true at this date."""
    known_at: str | None = None
    """What was believed at this date."""
    use: Use | None = None
    """Its purpose: `status` lists yours."""
    type: str | None = None
    """Only claims of this type."""
    episode: str | None = None
    """From `open_episode`."""
    engines: Engines | None = None
    """Only these."""
    working_set_id: str | None = None
    """A session to search too."""


def recall(call: ToolCall, arguments: RecallArguments) -> str:
    """Search this project's decisions, facts, lessons and past sessions, and the user's shared notes. Each
    result is cited. `no_evidence` means that nothing is known.
    """
    call.catch_up()
    reply = call.vault.recall(**arguments.model_dump(), include_shared=True)
    lines = [*lines_of(reply.results), *withheld(reply.withheld), *notes(reply.notices)]
    return served(f"Recall: {reply.state}, {len(reply.results)} result(s).", lines, reply.results)


class ReflectArguments(Value):
    """The arguments of the tool `reflect`."""

    topic: str
    """With `answer`, a question."""
    angle: Angle = Angle.SUMMARY
    """What to pull together."""
    use: Use | None = None
    """Its purpose: `status` lists yours."""


def reflect(call: ToolCall, arguments: ReflectArguments) -> str:
    """Pull together all that memory holds on a topic, in cited sentences."""
    call.catch_up()
    answer = call.vault.ask(arguments.topic, angle=arguments.angle, use=arguments.use, include_shared=True)
    said = (f"{quoted(sentence.text)} [{' '.join(sentence.cites)}]" for sentence in answer.sentences)
    grounds = ["From:", *lines_of(answer.memories)] if answer.memories else []
    lines = [*said, *grounds, *withheld(answer.withheld), *notes(answer.notices)]
    return served(f"Reflection: {answer.state}.", lines, answer.memories)


RECALL_TOOLS = (Tool(recall, "Recall memories"), Tool(reflect, "Reflect on a topic"))
