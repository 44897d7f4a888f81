"""A question as a list of steps that can be stored and run again, and the receipt of one run."""

from datetime import date, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, Field, PositiveInt, model_validator

from memvault.domain.contract import Contract
from memvault.domain.engines import Effort, Engine
from memvault.domain.fields import RESULTS_MAX, Moment, Name, Position, QueryText, checked_input
from memvault.domain.freshness import Freshness
from memvault.domain.value import Value
from memvault.text.secrets.finding import mask_name, mask_secrets

STEPS_MAX = 32
HalfLife = Annotated[float, Field(ge=0.001, le=1e6)]


Engines = Annotated[tuple[Engine, ...], Field(min_length=1, max_length=len(Engine))]


class Select(Value):
    """By `text`, ranked by relevance; by `ids`, in their order; or all claims. The rest narrows that down."""

    step: Literal["select"] = "select"
    text: QueryText | None = None
    ids: tuple[Name, ...] | None = Field(None, min_length=1, max_length=RESULTS_MAX)
    subject: Name | None = None
    key: Name | None = None
    type: Name | None = None
    limit: int = Field(RESULTS_MAX, ge=1, le=RESULTS_MAX)
    effort: Effort = Effort.FAST
    engines: Engines = (Engine.LOCAL,)
    """Which ones `text` is put to."""
    working_set_id: Name | None = None
    """The session whose working memory is meant. Defaults to the one that was last active."""
    statuses: tuple[Freshness, ...] | None = Field(None, max_length=len(Freshness))
    """Unlike `require`, this holds before `limit` does."""
    usefulness: bool = True
    """Whether reported outcomes move the ranking."""


class At(Value):
    """Ask as of a valid time, or as known at a recorded time."""

    step: Literal["at"] = "at"
    as_of: Moment | None = None
    known_at: Moment | None = None


class Decay(Value):
    """Let confidence fade with the age of its evidence."""

    step: Literal["decay"] = "decay"
    half_life_days: HalfLife


class Rank(Value):
    """Put the results in another order."""

    step: Literal["rank"] = "rank"
    by: Literal["relevance", "confidence", "recency", "reliability"]


class Combine(Value):
    """Join the results with another query's."""

    step: Literal["combine"] = "combine"
    how: Literal["union", "intersection", "difference"]
    other: "Query"


class Resolve(Value):
    """Of each conflict, keep the side that the rules prefer."""

    step: Literal["resolve"] = "resolve"


class Require(Value):
    """Keep what has one of these statuses."""

    step: Literal["require"] = "require"
    statuses: tuple[Freshness, ...] = Field(max_length=len(Freshness))


class Compose(Value):
    """Keep the first whole results that fit."""

    step: Literal["compose"] = "compose"
    budget_tokens: PositiveInt


Step = Annotated[
    Select | At | Decay | Rank | Combine | Resolve | Require | Compose, Field(discriminator="step")
]


class Query(Value):
    """A list of steps.

    `at` and `decay` hold for the whole query, wherever they stand. The other steps run in order.
    """

    steps: tuple[Step, ...] = Field(min_length=1, max_length=STEPS_MAX)

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if [isinstance(step, Select) for step in self.steps] != [True] + [False] * (len(self.steps) - 1):
            raise ValueError("a query has one select, as its first step")
        if self.size > STEPS_MAX:
            raise ValueError(f"a query has at most {STEPS_MAX} steps, those it combines with included")
        return self

    @property
    def size(self) -> int:
        return sum(1 + (step.other.size if isinstance(step, Combine) else 0) for step in self.steps)

    @classmethod
    def select(
        cls,
        text: str | None = None,
        *,
        subject: str | None = None,
        key: str | None = None,
        type: str | None = None,
        limit: int = RESULTS_MAX,
    ) -> Self:
        with checked_input():
            return cls(steps=(Select(text=text, subject=subject, key=key, type=type, limit=limit),))

    def at(
        self, *, as_of: datetime | date | str | None = None, known_at: datetime | date | str | None = None
    ) -> Self:
        return self._then(step="at", as_of=as_of, known_at=known_at)

    def decay(self, half_life_days: float) -> Self:
        return self._then(step="decay", half_life_days=half_life_days)

    def rank(self, by: str) -> Self:
        return self._then(step="rank", by=by)

    def combine(self, other: "Query", how: str = "union") -> Self:
        return self._then(step="combine", how=how, other=other)

    def resolve(self) -> Self:
        return self._then(step="resolve")

    def compose(self, budget_tokens: int) -> Self:
        return self._then(step="compose", budget_tokens=budget_tokens)

    @property
    def is_deep(self) -> bool:
        return any(
            step.other.is_deep
            if isinstance(step, Combine)
            else isinstance(step, Select) and step.effort is Effort.DEEP
            for step in self.steps
        )

    def masked(self) -> Self:
        """For a query that will be stored."""
        steps: list[Step] = []
        for step in self.steps:
            if isinstance(step, Combine):
                step = step.model_copy(update={"other": step.other.masked()})
            words = {name: mask_secrets(value) for name, value in step if type(value) is str}
            if isinstance(step, Select) and step.ids:
                step = step.model_copy(update={"ids": tuple(map(mask_name, step.ids))})
            steps.append(step.model_copy(update=words))
        return self.model_copy(update={"steps": tuple(steps)})

    def requiring(self, statuses: frozenset[Freshness]) -> Self:
        """In each select, so that neither its limit nor a later budget is spent on what is then left out."""
        if statuses == frozenset(Freshness):
            return self
        steps: list[Step] = []
        for step in self.steps:
            if isinstance(step, Combine):
                step = step.model_copy(update={"other": step.other.requiring(statuses)})
            elif isinstance(step, Select):
                both = statuses if step.statuses is None else statuses.intersection(step.statuses)
                step = step.model_copy(update={"statuses": tuple(sorted(both))})
            steps.append(step)
        return self.model_copy(update={"steps": tuple(steps)})

    def _then(self, **step: Any) -> Self:
        with checked_input():
            return self.model_validate({"steps": (*self.steps, step)})


class Proposal(Value):
    """What an engine put forward and the gate allowed. Asked again, it might say something else."""

    selection: Position
    """Counts the query's select steps as they run, each once for every workspace."""
    engine: Engine
    ids: tuple[Name, ...] = Field(max_length=RESULTS_MAX)


class Receipt(Value):
    """What is needed to run a query again and get the same answer. Only the caller keeps it."""

    workspace: Name
    shared: tuple[Name, ...] = Field((), max_length=1_000)
    query: Query
    position: Position
    chain_hash: Name
    clock: AwareDatetime
    contract: Contract
    ranker: Name
    embedder: Name | None = None
    reranker: Name | None = None
    proposals: tuple[Proposal, ...] = Field((), max_length=10_000)
    results: tuple[Name, ...] = Field(max_length=RESULTS_MAX * STEPS_MAX)
