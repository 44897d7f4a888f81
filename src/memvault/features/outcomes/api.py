from pydantic import AwareDatetime, Field

from memvault.core.memory.api import WriteReply
from memvault.domain.contract import Right
from memvault.domain.fields import Name, Position, QueryText, ValueText
from memvault.domain.memory_view import MemoryView
from memvault.domain.operation import Operation, Reply, WorkspaceRequest, WriteRequest
from memvault.domain.outcomes import EpisodeOutcome, Usefulness


class OpenEpisodeRequest(WriteRequest):
    task: ValueText
    """What is being attempted. It is a label: it never becomes memory, and changes no rank."""


class ReportRequest(WriteRequest):
    episode: Name
    outcome: EpisodeOutcome
    used: tuple[Name, ...] | None = Field(None, max_length=1_000)
    """The served memories that were relied on. Left out, all of them gain or lose."""


class EpisodeRequest(WorkspaceRequest):
    episode: Name


class EpisodesRequest(WorkspaceRequest):
    limit: int = Field(20, ge=1, le=1_000)
    offset: Position = 0


class EpisodeView(Reply):
    id: str
    task: str
    opened_by: str
    opened_at: AwareDatetime
    outcome: EpisodeOutcome | None = None
    """Absent while it is open."""


class ServedMemory(MemoryView):
    usefulness: Usefulness | None = None
    """As it is now."""
    credited: bool
    """It gained or lost by this episode."""


class EpisodeReply(EpisodeView):
    served: tuple[ServedMemory, ...]
    notices: tuple[str, ...] = ()


class EpisodesReply(Reply):
    episodes: tuple[EpisodeView, ...]
    """The newest first."""


class ConsolidateRequest(WorkspaceRequest):
    dry_run: bool = False


class ConsolidateReply(Reply):
    folded: tuple[tuple[MemoryView, ...], ...]
    """Each group of duplicates that is new, or has grown."""
    promoted: tuple[MemoryView, ...]


class SummarizeRequest(WriteRequest):
    topic: QueryText


class InferredClaim(WriteReply):
    text: str
    derived_from: tuple[str, ...]


class InferredReply(Reply):
    claims: tuple[InferredClaim, ...] = ()
    """Each with what admission made of it."""
    notices: tuple[str, ...] = ()


_EPISODES, _INFERRING = "features.outcomes.episodes", "features.outcomes.inference"
OPEN_EPISODE = Operation(
    _EPISODES, "POST", "/v1/episodes/open", Right.WRITE, OpenEpisodeRequest, EpisodeView, "Open an episode"
)
REPORT_OUTCOME = Operation(
    _EPISODES, "POST", "/v1/episodes/report", Right.WRITE, ReportRequest, EpisodeReply, "Report how it went"
)
SHOW_EPISODE = Operation(
    _EPISODES, "GET", "/v1/episodes/show", Right.READ, EpisodeRequest, EpisodeReply, "What it was served"
)
LIST_EPISODES = Operation(
    _EPISODES, "GET", "/v1/episodes", Right.READ, EpisodesRequest, EpisodesReply, "List episodes"
)
CONSOLIDATE = Operation(
    "features.outcomes.episodes",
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
