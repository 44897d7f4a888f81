"""An open vault: the parts that operations work on. Each heavy part loads at first use."""

import math
import os
import threading
import time
import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from memvault.core.vault.settings import Settings
from memvault.disk import DIRECTORY_MODE, make_private_directory
from memvault.domain.clock import Clock, SteadyClock, system_clock
from memvault.domain.entry import Workspace
from memvault.domain.policy import Policy
from memvault.models.catalogue import (
    embedder_loader,
    entailment_loader,
    multilingual_loader,
    reranker_loader,
    session_model_loader,
)
from memvault.models.loader import ModelLoader
from memvault.models.providers.opening import open_provider
from memvault.readers.sandbox import Sandbox
from memvault.store.database import explained_storage_errors
from memvault.store.home import Home
from memvault.store.policies import Policies
from memvault.store.store import Store

if TYPE_CHECKING:
    from memvault.models.embedder import Embedder


T = TypeVar("T")

LINGER_SECONDS = 0.01
"""A reply has yet to be sent, and another question often follows."""
LATELY_SECONDS = 10
PAUSE_SECONDS_MAX = 2
TURN_SECONDS = 0.25
"""Under constant load, background work still gets this much after each pause."""
QUEUE_SECONDS_MAX = 0.2
"""After this a question goes out of turn, so that a slow one holds up no other."""


_EMBEDDER_MARKER = "embedder"


class Precedence:
    """Questions go first: Python runs one thread at a time, and sharing is ten times slower."""

    def __init__(self) -> None:
        self._askers: set[int] = set()
        self._lingers_until = -math.inf
        self._turn = threading.Lock()
        self._whose_turn: int | None = None

    @property
    def was_taken_lately(self) -> bool:
        return time.monotonic() < self._lingers_until + LATELY_SECONDS

    @contextmanager
    def taken(self) -> Iterator[None]:
        self._askers.add(threading.get_ident())
        try:
            yield
        finally:
            self._lingers_until = time.monotonic() + LINGER_SECONDS
            self._askers.discard(threading.get_ident())

    @contextmanager
    def in_turn(self) -> Iterator[None]:
        """Questions that interleave spend their time handing Python over, so they go one by one."""
        with self.taken():
            self._await_turn()
            try:
                yield
            finally:
                self._end_turn()

    @contextmanager
    def standing_aside(self) -> Iterator[None]:
        """A model runs outside Python, so the next question can have the turn meanwhile."""
        had_turn = self._end_turn()
        try:
            yield
        finally:
            if had_turn:
                self._await_turn()

    def giving_way(self, steps: Iterable[T]) -> Iterator[T]:
        turn_ends = 0.0
        for step in steps:
            if self._is_taken() and time.monotonic() > turn_ends:
                pause_ends = time.monotonic() + PAUSE_SECONDS_MAX
                while self._is_taken() and time.monotonic() < pause_ends:
                    time.sleep(LINGER_SECONDS)
                if self._is_taken():
                    turn_ends = time.monotonic() + TURN_SECONDS
            yield step

    def _is_taken(self) -> bool:
        return bool(self._askers) or time.monotonic() < self._lingers_until

    def _await_turn(self) -> None:
        if self._turn.acquire(timeout=QUEUE_SECONDS_MAX):
            self._whose_turn = threading.get_ident()

    def _end_turn(self) -> bool:
        if self._whose_turn != threading.get_ident():
            return False
        self._whose_turn = None
        self._turn.release()
        return True


class OpenVault:
    """The store, the settings and the models of one vault. `opening.open_vault` makes one."""

    def __init__(self, settings: Settings, clock: Clock = system_clock) -> None:
        with explained_storage_errors():
            self.home = Home(settings.home)
            if not self.home.key_file.exists():
                make_private_directory(settings.home).chmod(DIRECTORY_MODE)
            self._release = weakref.finalize(self, os.close, self.home.hold_open())
            try:
                self.store = Store(self.home, settings.passphrase_text, clock)
            except BaseException:
                self._release()
                raise
        self.settings = settings
        self.clock = clock
        self.steady_clock = SteadyClock(clock)
        self.ledger = self.store.ledger
        self.embedder = embedder_loader(settings.embedder, settings.model_cache)
        self.multilingual = multilingual_loader(settings.model_cache)
        self.reranker = reranker_loader(settings.model_cache)
        self.entailer = entailment_loader(settings.model_cache)
        self.session_model = session_model_loader(settings.model_cache)
        self.provider = open_provider(settings.provider)
        self.sandbox = Sandbox(settings.limits)
        self.precedence = Precedence()
        self.work_waiting = threading.Event()
        """Wakes the job runner, where there is one."""
        self.has_runner = False
        self.before_closing = ExitStack()
        """For whatever may still be reading the store in a thread of its own."""
        self.policies = Policies(self.store)
        self.untaken_policy: dict[str, Any] = {}
        """Settings that the ledger could not take, as on a full disk. They hold all the same."""
        self.parts: dict[object, Any] = {}
        """What capabilities keep in memory. See `state.per_vault`."""
        self.making_parts = threading.RLock()
        self.weak: OpenVault = weakref.proxy(self)

    @property
    def policy(self) -> Policy:
        """Retention, classification and the pages' switches. Never read these from `settings`."""
        policy = self.policies.held().policy
        return policy.tightened(self.untaken_policy) if self.untaken_policy else policy

    def overruled_settings(self) -> tuple[str, ...]:
        policy, written = self.policy, self.settings.written_policy() or {}
        return tuple(name for name, value in written.items() if not policy.holds(name, value))

    def is_multilingual(self, workspace: str) -> bool:
        entry = self.ledger.latest(Workspace, workspace)
        return entry is not None and entry.record.multilingual and self.settings.embedder is None

    def embedder_of(self, workspace: str) -> "ModelLoader[Embedder]":
        return self.multilingual if self.is_multilingual(workspace) else self.embedder

    def vector_model(self) -> str | None:
        """The version of the embedder whose vectors are in use, in all but multilingual workspaces."""
        marker = self.store.markers.get(_EMBEDDER_MARKER)
        return marker.decode() if marker else None

    def set_vector_model(self, version: str) -> None:
        self.store.markers.set(_EMBEDDER_MARKER, version.encode())

    def close(self) -> None:
        self.before_closing.close()
        self.sandbox.close()
        self.store.close()
        self._release()
