"""The operations on episodes, and those that consolidate and infer."""

from pydantic import AwareDatetime, Field

from memvault.core.memory.api import WriteReply
from memvault.domain.contract import Right
from memvault.domain.fields import Name, Position, QueryText, ValueText
from memvault.domain.memory_view import MemoryView
from memvault.domain.operation import Operation, Reply, WorkspaceRequest, WriteRequest
from memvault.domain.outcomes import EpisodeOutcome, Usefulness


class OpenEpisodeRequest(WriteRequest):
    """A task that is about to be attempted."""

    task: ValueText
    """What is being attempted. It is a label: it never becomes memory, and changes no rank."""


class ReportRequest(WriteRequest):
    """How an episode went."""

    episode: Name
    outcome: EpisodeOutcome
    used: tuple[Name, ...] | None = Field(None, max_length=1_000)
    """The served memories that were relied on. Left out, all of them gain or lose."""


class EpisodeRequest(WorkspaceRequest):
    """The episode to show."""

    episode: Name


class EpisodesRequest(WorkspaceRequest):
    """Which page of episodes to list."""

    limit: int = Field(20, ge=1, le=1_000)
    offset: Position = 0


class EpisodeView(Reply):
    """One attempt at a task."""

    id: str
    task: str
    opened_by: str
    opened_at: AwareDatetime
    outcome: EpisodeOutcome | None = None
    """Absent while it is open."""


class ServedMemory(MemoryView):
    """A memory that an episode was served, with its usefulness."""

    usefulness: Usefulness | None = None
    """As it is now."""
    credited: bool
    """It gained or lost by this episode."""


class EpisodeReply(EpisodeView):
    """An episode, and the memories served in it."""

    served: tuple[ServedMemory, ...]
    notices: tuple[str, ...] = ()


class EpisodesReply(Reply):
    """A page of episodes."""

    episodes: tuple[EpisodeView, ...]
    """The newest first."""


class ConsolidateRequest(WorkspaceRequest):
    """The workspace to consolidate, or only to look at."""

    dry_run: bool = False


class ConsolidateReply(Reply):
    """What was folded, and what was promoted."""

    folded: tuple[tuple[MemoryView, ...], ...]
    """Each group of duplicates that is new, or has grown."""
    promoted: tuple[MemoryView, ...]


class SummarizeRequest(WriteRequest):
    """The topic to sum up."""

    topic: QueryText


class InferredClaim(WriteReply):
    """A claim that the provider proposed, and the memories that it rests on."""

    text: str
    derived_from: tuple[str, ...]


class InferredReply(Reply):
    """The claims that the provider proposed."""

    claims: tuple[InferredClaim, ...] = ()
    """Each with what admission made of it."""
    notices: tuple[str, ...] = ()


_EPISODES, _INFERRING = "features.outcomes.episodes", "features.outcomes.inference"
OPEN_EPISODE = Operation(
    _EPISODES, "POST", "/v1/episodes/open", Right.WRITE, OpenEpisodeRequest, EpisodeView, "Open an episode"
)
REPORT_OUTCOME = Operation(
    _EPISODES,
    "POST",
    "/v1/episodes/report",
    Right.WRITE,
    ReportRequest,
    EpisodeReply,
    "Report how an episode went",
)
SHOW_EPISODE = Operation(
    _EPISODES,
    "GET",
    "/v1/episodes/show",
    Right.READ,
    EpisodeRequest,
    EpisodeReply,
    "What an episode was served",
)
LIST_EPISODES = Operation(
    _EPISODES, "GET", "/v1/episodes", Right.READ, EpisodesRequest, EpisodesReply, "List episodes"
)
CONSOLIDATE = Operation(
    _EPISODES,
    "POST",
    "/v1/consolidate",
    Right.CURATE,
    ConsolidateRequest,
    ConsolidateReply,
    "Fold duplicates, and promote what keeps helping",
)
SUMMARIZE = Operation(
    _INFERRING,
    "POST",
    "/v1/summarize",
    Right.WRITE,
    SummarizeRequest,
    InferredReply,
    "Propose a topic's summary",
)
DREAM = Operation(
    _INFERRING,
    "POST",
    "/v1/dream",
    Right.WRITE,
    WriteRequest,
    InferredReply,
    "Propose links between memories",
)
