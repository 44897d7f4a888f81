"""The slow part of each job: values in, values out, and no vault. Servers and workers run the same."""

import random
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from memvault.domain.admission import Verification
from memvault.domain.case import Case
from memvault.domain.exchange import (
    LASTING,
    VECTOR_BYTES,
    WEIGHT_MIN,
    Exchange,
    Mark,
    Pair,
    PairRelation,
    drafts_of,
    is_likely,
)
from memvault.domain.reading import PASSAGE_CHARS_MAX, Format, Reading, ReadLimits
from memvault.domain.value import Value
from memvault.errors import MemvaultError, Unreadable
from memvault.models.derivation import Statements
from memvault.models.extraction import Excerpt, Extraction, extract
from memvault.models.loader import ModelLoader
from memvault.models.providers.base import Prompt, Provider
from memvault.models.verifier import Verifier, follows_the_rules
from memvault.readers.sandbox import Sandbox
from memvault.text.secrets.finding import find_secrets

if TYPE_CHECKING:
    from memvault.models.embedder import Embedder
    from memvault.models.entailer import Entailer
    from memvault.models.session_model import SessionModel

SAME_VECTOR_COSINE_MIN = 0.95
"""Processors round int8 arithmetic differently."""
BULK_TEXTS_MIN = 16
"""Somebody is waiting for a shorter job, such as a note's."""

R = TypeVar("R", bound=BaseModel)


class WrongResult(MemvaultError):
    """A worker's result that its task cannot have had. The message quotes nothing of it."""


@dataclass(frozen=True)
class Models:
    """The models that a task may use."""

    embedder: "ModelLoader[Embedder]"
    multilingual: "ModelLoader[Embedder]"
    entailer: "ModelLoader[Entailer]"
    session_model: "ModelLoader[SessionModel]"
    provider: Callable[[], Provider]
    """Within the vault's budget. It raises `Unavailable` where there is none."""
    giving_way: Callable[[Iterable[Any]], Iterator[Any]] = iter
    """Pauses bulk work while this process answers a question."""


class Task(Value, Generic[R]):
    """The input of a job, and how to compute and check its result."""

    result_type: ClassVar[type[Any]]
    purpose: ClassVar[str]
    """Its name in a lease, and in the provider's usage."""

    @abstractmethod
    def compute(self, models: Models) -> R: ...

    def check(self, result: R, models: Models) -> None:
        """Raise `WrongResult` for what `compute` cannot have returned."""

    def received(self, text: str, models: Models) -> R:
        """A result that another process computed."""
        try:
            result: R = self.result_type.model_validate_json(text)
        except ValidationError as error:
            raise WrongResult(f"a worker's result was malformed ({error.errors()[0]['type']})") from None
        self.check(result, models)
        return result


class Read(Value):
    """What came of reading a file."""

    outcome: Reading | str
    """Or why the file is unreadable."""


class ReadTask(Task[Read]):
    """Reads a staged document."""

    result_type = Read
    purpose = "read"

    content: bytes
    format: Format
    limits: ReadLimits

    def compute(self, models: Models) -> Read:
        try:
            return Read(outcome=_sandbox(self.limits).read(self.content, self.format))
        except Unreadable as cause:
            return Read(outcome=str(cause))

    def check(self, result: Read, models: Models) -> None:
        """Only parsing the file again could confirm its text. The rest follows from that."""
        if isinstance(reading := result.outcome, str):
            return
        _require(reading.reader.startswith(f"{self.format}/"), "are of another format")
        reached = 0
        for passage in reading.passages:
            furthest = min(passage.start + PASSAGE_CHARS_MAX, len(reading.text))
            _require(reached <= passage.start < passage.end <= furthest, "are no passages of their text")
            reached = passage.end
        marked = [(secret.kind, secret.start, secret.end) for secret in reading.secrets]
        _require(marked == list(find_secrets(reading.text)), "do not mark the secrets in their text")


_sandbox = cache(Sandbox)
"""Its child serves file after file, and ends with this process."""


class Embedded(Value):
    """The vectors of some texts."""

    windows: tuple[tuple[bytes, ...], ...]
    """For each text."""


class EmbedTask(Task[Embedded]):
    """Embeds texts."""

    result_type = Embedded
    purpose = "embed"

    texts: tuple[str, ...]
    multilingual: bool = False

    def compute(self, models: Models) -> Embedded:
        texts = models.giving_way(self.texts) if len(self.texts) >= BULK_TEXTS_MIN else self.texts
        return Embedded(windows=tuple(self._embedder(models).embed_passages(texts)))

    def check(self, result: Embedded, models: Models) -> None:
        """One text is embedded again, which shows another model or another order."""
        _require_one_each(result.windows, self.texts)
        sample = random.randrange(len(self.texts))
        own = self._embedder(models).embed_passages([self.texts[sample]])[0][0]
        for windows in result.windows:
            _require(bool(windows) and all(len(w) == len(own) and any(w) for w in windows), "are no vectors")
        _require(_cosine(own, result.windows[sample][0]) >= SAME_VECTOR_COSINE_MIN, "are of another text")

    def _embedder(self, models: Models) -> "Embedder":
        return (models.multilingual if self.multilingual else models.embedder).fetch()


class VerifyQuestion(Value):
    """One claim to verify."""

    case: Case
    ask_provider: bool


class Verified(Value):
    """A verification for each question."""

    verifications: tuple[Verification, ...]


class VerifyTask(Task[Verified]):
    """Judges claims against their evidence."""

    result_type = Verified
    purpose = "verify"

    questions: tuple[VerifyQuestion, ...]

    def compute(self, models: Models) -> Verified:
        def verify(question: VerifyQuestion) -> Verification:
            provider = models.provider() if question.ask_provider else None
            return Verifier(models.entailer, provider, models.session_model).verify(question.case)

        return Verified(verifications=tuple(map(verify, self.questions)))

    def check(self, result: Verified, models: Models) -> None:
        _require_one_each(result.verifications, self.questions)
        for question, verification in zip(self.questions, result.verifications, strict=True):
            _require(follows_the_rules(question.case, verification), "break the verifier's rules")


class ExtractTask(Task[Extraction]):
    """Has the provider propose claims. It needs no check: the commit looks for each quote in its passage."""

    result_type = Extraction
    purpose = "extract"

    excerpts: tuple[Excerpt, ...]
    known_names: dict[str, list[str]]
    standing: tuple[str, ...] = ()
    """The rulings that a session's new ones may replace."""

    def compute(self, models: Models) -> Extraction:
        return extract(models.provider(), self.excerpts, self.known_names, self.standing).value


class ReadExchange(Value):
    """What the session model made of one exchange."""

    marks: tuple[Mark, ...]
    vectors: tuple[bytes, ...]
    """For each takeaway that the marks come to."""


class Distilled(Value):
    """What it made of each."""

    exchanges: tuple[ReadExchange, ...]


class DistilTask(Task[Distilled]):
    """Marks the sentences that last in a session's exchanges."""

    result_type = Distilled
    purpose = "distil"

    exchanges: tuple[Exchange, ...]

    def compute(self, models: Models) -> Distilled:
        model, read = models.session_model.fetch(), []
        for exchange in models.giving_way(self.exchanges):
            marks = tuple(model.marks(exchange))
            vectors = tuple(model.stored_vector(draft.text) for draft in drafts_of(exchange, marks))
            read.append(ReadExchange(marks=marks, vectors=vectors))
        return Distilled(exchanges=tuple(read))

    def check(self, result: Distilled, models: Models) -> None:
        """These are admitted with no verifier, so half a sentence must not pass for one."""
        _require_one_each(result.exchanges, self.exchanges)
        for exchange, read in zip(self.exchanges, result.exchanges, strict=True):
            spans = [(each.turn, each.start, each.end) for each in exchange.sentences()]
            marked = [(mark.turn, mark.start, mark.end) for mark in read.marks]
            _require(marked == [span for span in spans if span in marked], "are not the exchange's sentences")
            _require_vectors(read.vectors, drafts_of(exchange, read.marks))


class Labelled(Value):
    """What the session model made of some notes or claims."""

    marks: tuple[Mark | None, ...]
    """For each text, the sentence that is likeliest to last."""
    vectors: tuple[bytes, ...]


class LabelTask(Task[Labelled]):
    """Finds what lasts in notes and claims."""

    result_type = Labelled
    purpose = "label"

    texts: tuple[str, ...]

    def compute(self, models: Models) -> Labelled:
        model, marks = models.session_model.fetch(), []
        for text in self.texts:
            lasting = (mark for mark in model.marks(Exchange(prompt=text)) if mark.label in LASTING)
            marks.append(max(lasting, key=lambda mark: mark.weight, default=None))
        return Labelled(marks=tuple(marks), vectors=tuple(map(model.stored_vector, self.texts)))

    def check(self, result: Labelled, models: Models) -> None:
        _require_one_each(result.marks, self.texts)
        _require(all(mark.label in LASTING for mark in result.marks if mark), "are labels that do not last")
        _require_vectors(result.vectors, self.texts)


class Linked(Value):
    """A relation for each pair."""

    relations: tuple[PairRelation, ...]


class LinkTask(Task[Linked]):
    """Judges whether later statements replace earlier ones."""

    result_type = Linked
    purpose = "link"

    rivalries: tuple[tuple[Pair, ...], ...]
    """For each new statement, the pairs that it is in."""

    def compute(self, models: Models) -> Linked:
        model, rivalries = models.session_model.fetch(), models.giving_way(self.rivalries)
        return Linked(relations=tuple(each for pairs in rivalries for each in _links(model, pairs)))

    def check(self, result: Linked, models: Models) -> None:
        _require_one_each(result.relations, [pair for pairs in self.rivalries for pair in pairs])


def _links(model: "SessionModel", pairs: Sequence[Pair]) -> list[PairRelation]:
    """Mere talk is linked to nothing. Most of a chat is talk, and is spared the comparison."""

    @cache
    def is_talk(text: str) -> bool:
        marks = model.marks(Exchange(prompt=text))
        return not any(mark.label in LASTING and mark.weight >= WEIGHT_MIN for mark in marks)

    unlinked = PairRelation(replaces=0, amends=0, repeats=0)
    if all(pair.unread and is_talk(pair.unread[-1]) for pair in pairs):
        return [unlinked] * len(pairs)
    return [
        unlinked if is_likely(relation) and any(map(is_talk, pair.unread)) else relation
        for pair, relation in zip(pairs, model.relations(pairs), strict=True)
    ]


class SummariseTask(Task[Statements]):
    """Has the provider summarise a period. The commit drops each statement that cites no line."""

    result_type = Statements
    purpose = "summarise"

    prompt: Prompt

    def compute(self, models: Models) -> Statements:
        return models.provider().generate(self.prompt, Statements).value


TASK_BY_PURPOSE: dict[str, type[Task[Any]]] = {
    task.purpose: task
    for task in (ReadTask, EmbedTask, VerifyTask, ExtractTask, DistilTask, LabelTask, LinkTask, SummariseTask)
}


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise WrongResult(f"a worker's results {otherwise}")


def _require_one_each(results: Sized, inputs: Sized) -> None:
    _require(len(results) == len(inputs), "are too few or too many")


def _require_vectors(vectors: tuple[bytes, ...], inputs: Sized) -> None:
    _require_one_each(vectors, inputs)
    _require(all(len(vector) == VECTOR_BYTES and any(vector) for vector in vectors), "are no vectors")


def _cosine(first: bytes, second: bytes) -> float:
    import numpy as np  # Commands that embed nothing skip NumPy.

    one, other = (np.frombuffer(vector, np.int8).astype(np.float32) for vector in (first, second))
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other)))
