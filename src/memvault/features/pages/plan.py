"""Which pages a vault has now. Planning them reads no passage, and is skipped while nothing changes."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from itertools import chain

from memvault.core.vault.state import per_vault
from memvault.core.vault.vault import OpenVault
from memvault.domain.classification import Sensitivity
from memvault.domain.contract import reading_up_to
from memvault.domain.entry import Workspace
from memvault.domain.forgetting import Purge
from memvault.domain.names import Ruling
from memvault.domain.operation import DEFAULT_WORKSPACE
from memvault.domain.recovery import Restoration
from memvault.domain.source import SourceKind
from memvault.features.journal.summaries import summary_zone
from memvault.features.pages.api import Page
from memvault.features.pages.layout import (
    ITEMS_A_PAGE,
    Paragraphs,
    PlacedPassage,
    PlannedPage,
    WorkspaceLayout,
)
from memvault.features.pages.markup import (
    ID_CHARS,
    PageNames,
    essence,
    flat,
    inline,
    read_page,
    sealed_page,
    workspace_folder_of,
)
from memvault.features.pages.memory_pages import note_blocks
from memvault.features.pages.overview_pages import system_pages, workspace_pages
from memvault.store.keyring import NAMES
from memvault.store.markers import REVOKED_MARKER
from memvault.store.sealing import Key
from memvault.text.secrets.finding import RULES_VERSION

MARK_BYTES = 4
_QUOTING_KINDS = ("source", "notes")
"""All that these say is in their own inputs, so no purge or ruling elsewhere makes them stale."""


@dataclass(frozen=True)
class PagePlan:
    """The pages at one ledger position."""

    cursor: str
    position: int
    withheld: str
    purged: bytes
    key: Key
    pages: dict[str, PlannedPage]
    stamps: dict[str, str]

    def fetched(self, path: str) -> Page:
        text = self.text(path)
        read = read_page(text)
        written = (*read.other_lines, *(block.whole for block in read.blocks))
        marks = dict.fromkeys(self.mark(each) for each in written if each)
        return Page(path=path, stamp=self.stamps[path], text=text, marks=tuple(marks))

    def text(self, path: str) -> str:
        page = self.pages[path]
        place = {"workspace": workspace_folder_of(path), "domain": page.domain and page.domain.value}
        properties = {"tags": [f"memvault/{page.kind}"], **place, **page.properties}
        body = "\n\n".join(filter(None, (f"# {inline(page.title)}", *page.body())))
        return sealed_page(page_id(self.key, path), {k: v for k, v in properties.items() if v}, body)

    def mark(self, line: str) -> str:
        return self.key.fingerprint("line", essence(line))[:MARK_BYTES].hex()

    def page_with_id(self, wanted: str, path: str) -> PlannedPage | None:
        """`path` is where it is likely to be."""
        paths = (each for each in (path, *self.pages) if page_id(self.key, each) == wanted)
        return self.pages.get(next(paths, ""))


class PagePlanner:
    """Makes a vault's plan, and holds it for as long as it is true."""

    def __init__(self, vault: OpenVault) -> None:
        self._vault = vault
        self._lock = threading.Lock()
        self._plans: dict[bool, PagePlan] = {}
        self._product = version("memvault"), RULES_VERSION

    def cursor(self, restricted: bool) -> str:
        """The hour is part of it, since a memory can end with no entry written."""
        vault = self._vault
        hour, zone = f"{vault.ledger.now():%F %H}", summary_zone(vault.store.markers)
        shown_settings = vault.settings.model_dump(exclude={"home", "url", "token", "client"})
        return _digest(
            vault.ledger.head().hash,
            vault.store.damage.findings().stamp,
            hour,
            str(zone),
            restricted,
            shown_settings,
            self._product,
        )

    def plan(self, restricted: bool, listed: str | None = None) -> PagePlan:
        """The one with the cursor `listed`, if that is still held. A purge drops it."""
        with self._lock:
            cursor, held = self.cursor(restricted), self._plans.get(restricted)
            if held is None or held.cursor not in (cursor, listed):
                held = self._planned(cursor, restricted)
            while held.purged != self._last_purge():  # Planning can meet damage.
                held = self._planned(self.cursor(restricted), restricted)
            self._plans[restricted] = held
            return held

    def discard(self) -> None:
        with self._lock:
            self._plans.clear()

    def workspace_of(self, path: str) -> str:
        """A folder that is no workspace's yet names a new one."""
        folder = workspace_folder_of(path)
        names = (name for name, its_folder in self._folders().items() if its_folder == folder)
        return next(names, folder or DEFAULT_WORKSPACE)

    def _planned(self, cursor: str, restricted: bool) -> PagePlan:
        vault, store = self._vault, self._vault.store
        position, zone = vault.ledger.head().position, summary_zone(store.markers)
        restored, purged = store.outline.hash_of_last([Restoration]), self._last_purge()
        contract = reading_up_to(Sensitivity.RESTRICTED if restricted else Sensitivity.HIGH)
        folders = self._folders().items()
        workspaces = [WorkspaceLayout(vault, contract, name, folder, zone) for name, folder in folders]
        key = store.keyring.naming_key(NAMES)
        planned = [page for layout in workspaces for page in workspace_pages(layout)]
        pages = list(_with_notes([*system_pages(vault, workspaces, zone), *planned], workspaces, key))
        revoked = [layout.viewer.revoked.standing() for layout in workspaces]  # Any heading may repeat one.
        salt = (
            self._product,
            restricted,
            restored,
            sorted(chain(*revoked)),
            str(zone),
            store.damage.findings().stamp,
        )
        wider_salt = salt, purged, store.outline.hash_of_last([Ruling])
        restricted_at = 0 if restricted else max((s.outline.restricted_at for s in workspaces), default=0)
        return PagePlan(
            cursor=cursor,
            position=position,
            withheld=_digest(
                restored, purged, store.markers.get(REVOKED_MARKER), restricted, restricted_at, RULES_VERSION
            ),
            purged=purged,
            key=key,
            pages={page.path: page for page in pages},
            stamps={s.path: s.stamp(salt if s.kind in _QUOTING_KINDS else wider_salt) for s in pages},
        )

    def _last_purge(self) -> bytes:
        """Damage that is met or mended changes the past, as a purge does."""
        store = self._vault.store
        return store.outline.hash_of_last([Purge]) + store.damage.findings().stamp.encode()

    def _folders(self) -> dict[str, str]:
        """By workspace name."""
        names, entries = PageNames(), self._vault.ledger.everywhere(Workspace)
        return {entry.record.name: names.of(entry.subject, flat(entry.record.name)) for entry in entries}


@per_vault
def planner_of(vault: OpenVault) -> PagePlanner:
    return PagePlanner(vault)


def page_id(key: Key, path: str) -> str:
    return key.fingerprint("page", path).hex()[:ID_CHARS]


def anchor_of(page: str) -> str:
    """What a note links to when it was typed on this page. It gives the page's name away to nobody."""
    return f"page:{page}"


def _with_notes(
    pages: list[PlannedPage], workspaces: list[WorkspaceLayout], key: Key
) -> Iterator[PlannedPage]:
    """A note that was typed on a page is shown there too."""
    typed: defaultdict[str, list[tuple[WorkspaceLayout, list[PlacedPassage]]]] = defaultdict(list)
    for layout in workspaces:
        for source_id, entry in layout.sources.items():
            if entry.record.kind is SourceKind.NOTE and entry.record.links and source_id in layout.passages:
                typed[entry.record.links[0]].append((layout, layout.passages[source_id]))
    for page in pages:
        notes = typed.get(anchor_of(page_id(key, page.path)), [])[-ITEMS_A_PAGE:] if typed else []
        inputs = [passages for _, passages in notes]
        yield page.followed_by(partial(_your_notes, notes), inputs) if notes else page


def _your_notes(notes: list[tuple[WorkspaceLayout, list[PlacedPassage]]]) -> Paragraphs:
    yield "## Your notes"
    for layout, passages in notes:
        yield from note_blocks(layout, passages)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
