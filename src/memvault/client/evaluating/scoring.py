"""Asking each question once, and counting the evidence that comes back."""

import json
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from memvault.app.settings import Settings
from memvault.app.vault import OpenVault
from memvault.client.evaluating.files import Golden, Trial
from memvault.client.library import Vault
from memvault.client.local import LocalBackend
from memvault.domain.query import Effort
from memvault.protocol.base import Reply
from memvault.protocol.recall import Result


class Miss(Reply):
    question: str
    missing: tuple[str, ...]
    """Empty where something came back that should not have."""


class Score(Reply):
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
        with Vault(settings.home, workspace="eval", backend=LocalBackend(OpenVault(settings))) as vault:
            vault.import_paths(conversation)
            yield vault


def _names(result: Result) -> set[str]:
    places = ((each.source, each.source_id, each.locator.message) for each in result.citations)
    return {result.id, *(name for place in places for name in place if name)}


def _mean(values: Sequence[float]) -> float | None:
    return round(statistics.fmean(values), 3) if values else None
