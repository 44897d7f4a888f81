"""Reading golden questions or a benchmark's file, asking each question once, and counting what comes back."""

import json
import re
import statistics
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from memvault.client.library import Vault
from memvault.client.local import LocalBackend
from memvault.core.recall.api import Result
from memvault.core.vault.opening import open_vault
from memvault.core.vault.settings import Settings
from memvault.domain.engines import Effort
from memvault.domain.fields import QueryText, describe_problems
from memvault.domain.operation import Reply
from memvault.errors import InvalidInput, Unreadable
from memvault.text.dates import parse_time
from memvault.text.decoding import decode

T = TypeVar("T")

_UNANSWERABLE_CATEGORY = 5
_VISIBLE = re.compile(r"\S")
_TURN_ID = re.compile(r"D\d+:\d+")
_Evidence = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]


class Golden(BaseModel):
    """A question, and the evidence that answers it."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    question: QueryText
    evidence: _Evidence
    """Labels of sources, or ids of messages or memories. With none, the right answer is nothing."""


class _Lenient(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _LocomoTurn(_Lenient):
    dia_id: str
    speaker: str
    text: str
    blip_caption: str | None = None


class _LocomoQuestion(_Lenient):
    question: str
    evidence: _Evidence
    category: int


class _LongMemEvalTurn(_Lenient):
    role: str
    content: str
    has_answer: bool | None = None


@dataclass(frozen=True)
class Trial:
    """Questions that are asked of one vault."""

    questions: list[Golden]
    messages: list[dict[str, str]] | None = None
    """In memvault's conversation format. Without them, the questions are about the owner's own workspace."""
    left_out: int = 0
    """Questions that name no evidence to look for."""


def read_trials(path: Path) -> list[Trial]:
    records = _records(path)
    if "haystack_sessions" in records[0]:
        return list(_each(path, records, _longmemeval))
    if "conversation" in records[0] and "qa" in records[0]:
        return list(_each(path, records, _locomo))
    return [Trial(list(_each(path, records, Golden.model_validate)))]


def _records(path: Path) -> list[dict[str, Any]]:
    try:
        text = decode(path.read_bytes()).text
        records, end = [], 0
        while start := _VISIBLE.search(text, end):  # One JSON document, or one on each line.
            document, end = json.JSONDecoder().raw_decode(text, start.start())
            records += document if isinstance(document, list) else [document]
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read: {error.strerror}.") from None
    except (Unreadable, ValueError, RecursionError) as error:
        raise InvalidInput(f"{path} is not JSON or JSON Lines: {error}.") from None
    if not records or not all(isinstance(record, dict) for record in records):
        raise InvalidInput(f"{path} must hold objects with a `question` and its `evidence`.")
    return records


def _each(path: Path, records: list[dict[str, Any]], read: Callable[[dict[str, Any]], T]) -> Iterator[T]:
    for number, record in enumerate(records, start=1):
        try:
            yield read(record)
        except ValidationError as error:
            raise InvalidInput(f"{path}, record {number}: {describe_problems(error.errors())}") from None
        except KeyError as error:
            raise InvalidInput(f"{path}, record {number}: it has no {error}.") from None
        except (AttributeError, TypeError, ValueError, OverflowError, InvalidInput) as error:
            raise InvalidInput(f"{path}, record {number} is malformed: {error}") from None


def _locomo(record: dict[str, Any]) -> Trial:
    conversation, messages = record["conversation"], []
    for session in filter(re.compile(r"session_\d+").fullmatch, conversation):
        start = parse_time(conversation[f"{session}_date_time"])
        for number, turn in enumerate(map(_LocomoTurn.model_validate, conversation[session])):
            photo = f" [photo: {turn.blip_caption}]" if turn.blip_caption else ""
            messages.append(_message(turn.dia_id, session, turn.speaker, start, number, turn.text + photo))
    ids, questions = {message["id"] for message in messages}, []
    for asked in map(_LocomoQuestion.model_validate, record["qa"]):
        evidence = [each for each in _TURN_ID.findall(" ".join(asked.evidence)) if each in ids]
        if evidence and asked.category != _UNANSWERABLE_CATEGORY:
            questions.append(Golden(question=asked.question, evidence=evidence))
    return Trial(questions, messages, len(record["qa"]) - len(questions))


def _longmemeval(record: dict[str, Any]) -> Trial:
    messages, evidence = [], []
    sessions = zip(record["haystack_dates"], record["haystack_sessions"], strict=True)
    for session, (date, turns) in enumerate(sessions):
        start = parse_time(re.sub(r"\(\w+\) ", "", date))
        for number, turn in enumerate(map(_LongMemEvalTurn.model_validate, turns)):
            messages.append(
                _message(f"{session}:{number}", str(session), turn.role, start, number, turn.content)
            )
            evidence += [messages[-1]["id"]] if turn.has_answer else []
    if not evidence or str(record["question_id"]).endswith("_abs"):
        return Trial([], messages, left_out=1)
    return Trial([Golden(question=record["question"], evidence=evidence)], messages)


def _message(
    name: str, session: str, speaker: str, start: datetime, number: int, text: str
) -> dict[str, str]:
    time = start + timedelta(seconds=number)  # Only sessions are dated, and the turns must keep their order.
    return {"id": name, "session": session, "speaker": speaker, "time": time.isoformat(), "text": text}


class Miss(Reply):
    """A question that was not fully answered."""

    question: str
    missing: tuple[str, ...]
    """Empty where something came back that should not have."""


class Score(Reply):
    """How recall did on all questions."""

    questions: int
    left_out: int
    limit: int
    recall: float | None
    """The share of a question's evidence among its results, averaged over questions."""
    first: float | None
    """The share of questions whose first result is evidence."""
    silence: float | None
    """Of the questions without evidence, the share that got nothing."""
    misses: tuple[Miss, ...]
    notices: tuple[str, ...]


class _Outcome(NamedTuple):
    golden: Golden
    found: list[set[str]]
    """For each result, every name that it answers to."""
    notices: tuple[str, ...]

    @property
    def missing(self) -> tuple[str, ...]:
        return tuple(
            each for each in dict.fromkeys(self.golden.evidence) if not any(each in n for n in self.found)
        )


def score(trials: Sequence[Trial], vault: Vault, effort: Effort, limit: int) -> Score:
    outcomes = [
        outcome for trial in trials if trial.questions for outcome in _run(trial, vault, effort, limit)
    ]
    answerable = [each for each in outcomes if each.golden.evidence]
    missed = (each for each in outcomes if each.missing or (each.found and not each.golden.evidence))
    return Score(
        questions=len(outcomes),
        left_out=sum(trial.left_out for trial in trials),
        limit=limit,
        recall=_mean([1 - len(each.missing) / len(set(each.golden.evidence)) for each in answerable]),
        first=_mean(
            [any(names & set(each.golden.evidence) for names in each.found[:1]) for each in answerable]
        ),
        silence=_mean([not each.found for each in outcomes if not each.golden.evidence]),
        misses=tuple(Miss(question=each.golden.question, missing=each.missing) for each in missed),
        notices=tuple(dict.fromkeys(notice for each in outcomes for notice in each.notices)),
    )


def _run(trial: Trial, own: Vault, effort: Effort, limit: int) -> Iterator[_Outcome]:
    with (
        nullcontext(own) if trial.messages is None else _scratch_vault(trial.messages, own.settings) as vault
    ):
        for golden in trial.questions:
            reply = vault.recall(golden.question, effort=effort, limit=limit)
            yield _Outcome(golden, list(map(_names, reply.results)), reply.notices)


@contextmanager
def _scratch_vault(messages: list[dict[str, str]], own: Settings) -> Iterator[Vault]:
    """It has the owner's models and nothing else of theirs: no provider, server or outside engine."""
    with tempfile.TemporaryDirectory(prefix="memvault-eval-") as scratch:
        conversation = Path(scratch, "conversation.jsonl")
        conversation.write_text("".join(f"{json.dumps(message)}\n" for message in messages))
        settings = Settings.model_construct(
            home=Path(scratch, "home"), model_cache=own.model_cache, embedder=own.embedder
        )
        with Vault(settings.home, workspace="eval", backend=LocalBackend(open_vault(settings))) as vault:
            vault.import_paths(conversation)
            yield vault


def _names(result: Result) -> set[str]:
    places = ((each.source, each.source_id, each.locator.message) for each in result.citations)
    return {result.id, *(name for place in places for name in place if name)}


def _mean(values: Sequence[float]) -> float | None:
    return round(statistics.fmean(values), 3) if values else None
