"""Learning from how tasks went, and drawing on what is already known."""

from memvault.client.mcp.tool import NoArguments, Tool, ToolCall, lines_of, notes, served
from memvault.domain.agents import frame, quoted
from memvault.domain.contract import Right
from memvault.domain.outcomes import EpisodeOutcome
from memvault.domain.value import Value
from memvault.features.outcomes.api import InferredReply

MEMORIES_SHOWN = 20


class OpenEpisodeArguments(Value):
    """The arguments of the tool `open_episode`."""

    task: str
    """In a line."""


def open_episode(call: ToolCall, arguments: OpenEpisodeArguments) -> str:
    """Start a task whose success you can tell. Give its id to each `recall`, then `report_outcome`."""
    return f"open [{call.vault.open_episode(arguments.task).id}]: give this id to `recall` as `episode`."


class ReportArguments(Value):
    """The arguments of the tool `report_outcome`."""

    episode: str
    """From `open_episode`."""
    outcome: EpisodeOutcome
    """How the task went."""
    used: tuple[str, ...] | None = None
    """Ids of the memories relied on."""


def report_outcome(call: ToolCall, arguments: ReportArguments) -> str:
    """End an episode, once. Memories that helped then rank higher."""
    reply = call.vault.report_outcome(**arguments.model_dump())
    lines = [f"[{memory.id}] {memory.usefulness}" for memory in reply.served if memory.credited]
    heading = f"Reported as a {reply.outcome}; {len(lines)} memories gained or lost."
    return frame(heading, [*lines[:MEMORIES_SHOWN], *notes(reply.notices)])


def consolidate(call: ToolCall, arguments: NoArguments) -> str:
    """Fold this project's duplicate passages, so that one is recalled for all, and promote the memories that
    keep helping. Nothing is deleted.
    """
    reply = call.vault.consolidate()
    promoted = reply.promoted[:MEMORIES_SHOWN]
    heading = f"Folded {len(reply.folded)} group(s) of duplicates, and promoted {len(reply.promoted)}."
    return served(heading, lines_of(promoted), promoted)


class SummarizeArguments(Value):
    """The arguments of the tool `summarize`."""

    topic: str
    """What to sum up."""


def summarize(call: ToolCall, arguments: SummarizeArguments) -> str:
    """Propose claims that sum up a topic. It spends the user's budget: only when asked."""
    return _inferred(call.vault.summarize(arguments.topic))


def dream(call: ToolCall, arguments: NoArguments) -> str:
    """Propose claims that link memories. It spends the user's budget: only when asked."""
    return _inferred(call.vault.dream())


def _inferred(reply: InferredReply) -> str:
    lines = [
        line
        for claim in reply.claims
        for line in (
            f"[{claim.id}] {claim.outcome}: {quoted(claim.text)} [{' '.join(claim.derived_from)}]",
            *(f"  Reason: {quoted(reason)}" for reason in claim.reasons),
        )
    ]
    admitted = [memory for claim in reply.claims for memory in claim.memories]
    return served(f"{len(reply.claims)} claim(s) proposed.", [*lines, *notes(reply.notices)], admitted)


OUTCOME_TOOLS = (
    Tool(open_episode, "Open an episode", read_only=False, idempotent=False, needs=Right.WRITE),
    Tool(report_outcome, "Report an outcome", read_only=False, idempotent=False, needs=Right.WRITE),
    Tool(consolidate, "Consolidate memory", read_only=False, needs=Right.CURATE),
    Tool(
        summarize,
        "Summarize a topic",
        read_only=False,
        idempotent=False,
        needs=Right.WRITE,
        asks_provider=True,
    ),
    Tool(dream, "Link memories", read_only=False, idempotent=False, needs=Right.WRITE, asks_provider=True),
)
