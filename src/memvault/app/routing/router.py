"""Asking the engines beside the local index. They work while it ranks."""

import threading
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from memvault.app.routing.lane import Answer, Lane
from memvault.app.vault import OpenVault
from memvault.app.views import Viewer
from memvault.domain.query import Effort, Engine, Proposal, Select
from memvault.protocol.recall import EngineOutcome, EngineReport

SECONDS_BY_EFFORT = {Effort.FAST: 1.0, Effort.DEEP: 5.0}
"""For working memory and the graph. Hindsight's deadline is a setting."""

Answers = Callable[[], dict[Engine, Sequence[str]]]
"""Waits for the ids that each engine proposes, best first."""

_lanes: weakref.WeakKeyDictionary[OpenVault, dict[Engine, Lane]] = weakref.WeakKeyDictionary()
_making_lanes = threading.Lock()


@dataclass(frozen=True)
class Question:
    workspace: str
    viewer: Viewer
    select: Select


@dataclass
class Router:
    """For one request."""

    vault: OpenVault
    reports: list[EngineReport] = field(default_factory=list)

    def ask(self, selection: int, question: Question) -> Answers:
        text, engines = question.select.text, question.select.engines
        chosen = [engine for engine in Engine if text is not None and engine in engines]
        return partial(
            self._collect, {engine: self._start(engine, question, text or "") for engine in chosen}
        )

    def _start(self, engine: Engine, question: Question, text: str) -> Callable[[], Answer]:
        vault, select = self.vault, question.select
        asked = (vault, question.viewer, question.workspace, text, select.limit)
        seconds = SECONDS_BY_EFFORT[select.effort]
        # Each engine is imported here, so that a plain recall loads none and no deadline pays for it.
        match engine:
            case Engine.LOCAL:
                return lambda: Answer(EngineOutcome.ANSWERED)  # It ranks in the caller's thread.
            case Engine.WORKING:
                from memvault.app.routing import working

                propose = partial(working.propose, *asked, select.working_set_id)
            case Engine.GRAPH:
                from memvault.app.graph import proposing as graph

                propose = partial(graph.propose, *asked)
            case Engine.HINDSIGHT:
                if vault.settings.hindsight.url is None:
                    return _skipped("the setting `hindsight.url` is empty")
                if select.effort is Effort.FAST:
                    return _skipped("only the effort `deep` waits for it")
                from memvault.app.hindsight import proposing as hindsight

                propose = partial(hindsight.propose, *asked)
                seconds = vault.settings.hindsight.deadline_seconds
        return lane_of(vault, engine).start(propose, seconds)

    def _collect(self, started: dict[Engine, Callable[[], Answer]]) -> dict[Engine, Sequence[str]]:
        answers = {engine: collect() for engine, collect in started.items()}
        self.reports += (
            EngineReport(engine=engine, outcome=answer.outcome, detail=answer.detail)
            for engine, answer in answers.items()
        )
        return {engine: answer.ids for engine, answer in answers.items() if answer.ids}


@dataclass
class Replay:
    """Stands in for the engines with what a receipt has pinned. The gate checks that again."""

    proposals: Sequence[Proposal] = ()

    def ask(self, selection: int, question: Question) -> Answers:
        return lambda: {each.engine: each.ids for each in self.proposals if each.selection == selection}


def lane_of(vault: OpenVault, engine: Engine) -> Lane:
    with _making_lanes:
        lanes = _lanes.setdefault(vault, {})
        if engine not in lanes:
            lanes[engine] = Lane(engine)
            vault.before_closing.callback(lambda: lanes.pop(engine).close())
        return lanes[engine]


def _skipped(reason: str) -> Callable[[], Answer]:
    return lambda: Answer(EngineOutcome.SKIPPED, detail=reason)
