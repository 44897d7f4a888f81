"""An open vault: the parts that operations work on. Each heavy part loads at first use."""

import logging
import os
import threading
import weakref
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from memvault.core.memory.catalogue import ClaimCatalogue
from memvault.core.sources.catalogue import SourceCatalogue
from memvault.core.vault.precedence import Precedence
from memvault.core.vault.settings import Settings, read_secret
from memvault.domain.classifying import FolderRule
from memvault.domain.clock import DRIFT, Clock, SteadyClock, system_clock
from memvault.domain.entry import Workspace
from memvault.domain.policy import HeldPolicy, Policy
from memvault.errors import MemvaultError
from memvault.models.catalogue import (
    MULTILINGUAL_VERSION,
    embedder_loader,
    entailment_loader,
    multilingual_loader,
    reranker_loader,
    session_model_loader,
    session_model_version,
)
from memvault.models.loader import ModelLoader
from memvault.models.providers.settings import open_provider
from memvault.readers.sandbox import Sandbox
from memvault.store.browser_sessions import Passes
from memvault.store.database import explained_storage_errors
from memvault.store.files import DIRECTORY_MODE, make_private_directory
from memvault.store.home import Home
from memvault.store.ledger import Ledger, Write
from memvault.store.policies import Policies
from memvault.store.store import Store
from memvault.store.timekeeping import lead

if TYPE_CHECKING:
    from memvault.core.memory.takeaways import TakeawayCatalogue
    from memvault.core.search.corpus import Corpus
    from memvault.core.search.index import SearchIndex
    from memvault.features.backups.api import RestoreRequest
    from memvault.features.graph.index import GraphIndex
    from memvault.features.graph.mirror import Mirror
    from memvault.models.embedder import Embedder

_EMBEDDER_MARKER = "embedder"

logger = logging.getLogger(__name__)


class _Catalogues:
    """The projections that are kept in memory alone, under one stamp of what damage withholds."""

    def __init__(self, ledger: Ledger, stamp: str) -> None:
        self._ledger = ledger
        self.stamp = stamp
        self.claims = ClaimCatalogue(ledger)
        self.sources = SourceCatalogue(ledger)

    @cached_property
    def takeaways(self) -> "TakeawayCatalogue":
        from memvault.core.memory.takeaways import TakeawayCatalogue

        return TakeawayCatalogue(self._ledger, session_model_version())


class OpenVault:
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
        self._catalogues = _Catalogues(self.ledger, "")
        self.sandbox = Sandbox(settings.limits)
        self.precedence = Precedence()
        self.work_waiting = threading.Event()
        """Wakes the job runner, where there is one."""
        self.has_runner = False
        self.restore_later: Callable[[RestoreRequest], None] | None = None
        """Set by a server, which must close the vault to restore it."""
        self.before_closing = ExitStack()
        """For whatever may still be reading the store in a thread of its own."""
        self.policies = Policies(self.store)
        self._untaken: dict[str, Any] = {}
        self._take_settings()
        if self.store.has_new_masks:
            from memvault.features.pages.home import clear_readable_copies  # It imports this module.

            for copy in clear_readable_copies(self):
                logger.warning("Secrets may still show. %s", copy)

    @property
    def policy(self) -> Policy:
        """Retention, classification and the pages' switches. Never read these from `settings`."""
        policy = self.policies.held().policy
        return policy.tightened(self._untaken) if self._untaken else policy

    def revise_policy(self, change: Callable[[HeldPolicy], HeldPolicy]) -> None:
        """New rules guard the files that are already here, from the same write on."""
        rules = self.policies.held().policy.rules
        self.policies.revise(change, self._apply_rules)
        if self.policies.held().policy.rules != rules:
            from memvault.features.pages.home import refresh_home

            refresh_home(self)

    def overruled_settings(self) -> tuple[str, ...]:
        policy, written = self.policy, self.settings.written_policy() or {}
        return tuple(name for name, value in written.items() if not policy.holds(name, value))

    def follow_the_clock(self) -> None:
        """If it is back from a leap. Nothing fails for want of this: time then stands at the last entry's."""
        with suppress(MemvaultError), explained_storage_errors():
            Passes(self.home).follow_the_clock(self.clock())
            if lead(self.ledger, self.clock()) > DRIFT:
                from memvault.core.memory.redating import follow_the_clock_back

                follow_the_clock_back(self)

    def _apply_rules(self, write: Write, rules: Sequence[FolderRule]) -> None:
        from memvault.core.sources.tightening import apply_rules

        apply_rules(self, write, rules)

    def _take_settings(self) -> None:
        """Keeps those that the ledger cannot take, as on a full disk. The vault must open all the same."""
        written = self.settings.written_policy()
        if written is None:
            return
        try:
            with explained_storage_errors():
                home = self.policies.home_mark()
                self.revise_policy(lambda held: held.following(written, home))
        except MemvaultError:
            self._untaken = written

    @cached_property
    def index(self) -> "SearchIndex":
        from memvault.core.search.index import SearchIndex

        return SearchIndex(self.store)

    @property
    def claims(self) -> ClaimCatalogue:
        return self._current_catalogues().claims

    @property
    def sources(self) -> SourceCatalogue:
        return self._current_catalogues().sources

    @property
    def takeaways(self) -> "TakeawayCatalogue":
        return self._current_catalogues().takeaways

    @cached_property
    def graphs(self) -> "GraphIndex":
        from memvault.features.graph.index import GraphIndex

        return GraphIndex(self.store, self.precedence.giving_way)

    @cached_property
    def graph_mirror(self) -> "Mirror | None":
        """The graphs' copy in Neo4j, where there is one."""
        graph = self.settings.graph
        if not graph.url:
            return None
        from memvault.features.graph.mirror import Graphd, Mirror

        def token() -> str:
            return (
                read_secret(graph.token_file, "graph.token_file").get_secret_value()
                if graph.token_file
                else ""
            )

        return Mirror(self.graphs, Graphd(graph.url, token, graph.timeout_seconds))

    def corpus(self, workspace: str) -> "Corpus":
        model = MULTILINGUAL_VERSION if self.is_multilingual(workspace) else self.vector_model()
        return self.index.corpus(workspace, model)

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

    def _current_catalogues(self) -> _Catalogues:
        if (stamp := self.store.damage.findings().stamp) != self._catalogues.stamp:
            self._catalogues = _Catalogues(self.ledger, stamp)
        return self._catalogues

    def close(self) -> None:
        self.before_closing.close()
        self.sandbox.close()
        self.store.close()
        self._release()
