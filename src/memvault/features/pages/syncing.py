"""Keeping a folder in step with a vault: first its edits go in, then the pages come out.

Only a file that is still as a sync wrote it is ever replaced or removed.
"""

import hashlib
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from memvault.core.sources.api import Preview
from memvault.domain.fields import REQUEST_BYTES_MAX, checked_input
from memvault.domain.operation import Call
from memvault.domain.reading import Format, format_of
from memvault.errors import InvalidInput, TooLarge, Unreadable
from memvault.features.pages import api
from memvault.features.pages.api import (
    FETCH_PAGES_MAX,
    Contents,
    Page,
    PageListing,
    SyncReport,
    Taken,
    TakenReply,
)
from memvault.features.pages.folder import (
    FileOnDisk,
    FolderState,
    OwnFile,
    PageFolder,
    WrittenPage,
    signature_of,
    unused,
)
from memvault.features.pages.markup import seal_of
from memvault.folders import explained_file_errors, remove_emptied_folders
from memvault.text.decoding import decode
from memvault.text.strings import without_surrogates

PAGE_BYTES_MAX = REQUEST_BYTES_MAX * 3 // 4

MARKS_KEPT = 3_000
SETTLE_SECONDS = 15
"""An editor saves every few seconds while the owner types."""


Stage = Callable[[bytes, Format], Preview]
"""Hands a file's bytes to the vault."""


@dataclass
class Intake:
    """The first half of a sync, in which what changed in a folder goes to the vault."""

    call: Call
    stage: Stage
    folder: PageFolder
    state: FolderState
    found: dict[str, FileOnDisk]
    """It is kept true as files are moved away."""
    taken: list[Taken] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    untaken: set[str] = field(default_factory=set)
    """Changed files that were not read. Nothing may replace them."""

    def run(self, settle_seconds: float, deadline: float) -> None:
        """A file that changed within `settle_seconds` may be in the middle of a sentence, and waits."""
        for path in self.state.pages.keys() - self.found.keys():  # A deleted page is only written again.
            self._forget_page(path)
            remove_emptied_folders(self.folder.path, self.folder.path / path)
        for path, found in list(self.found.items()):
            known = self.state.pages.get(path) or self.state.files.get(path)
            if (known and known.signature == found.signature) or format_of(found.file) is None:
                continue
            if without_surrogates(path) != path:
                self.problems.append(f"{without_surrogates(path)} was skipped: its name is not UTF-8.")
                continue
            age_seconds = time.time() - found.signature[1] / 1e9
            self.untaken.add(path)
            if not 0 <= age_seconds < settle_seconds and time.monotonic() < deadline:
                self._try(path, found)
        if not self.untaken:  # One of those may be a vanished file under its new name.
            self.state.files = {path: own for path, own in self.state.files.items() if self._is_there(path)}

    def _try(self, path: str, found: FileOnDisk) -> None:
        try:
            with checked_input():
                self._take(path, found)
        except (OSError, InvalidInput) as error:
            cause = error.strerror if isinstance(error, OSError) else str(error).rstrip(".")
            self.problems.append(f"{path} was left as it is: {cause}.")

    def _take(self, path: str, found: FileOnDisk) -> None:
        content, written = found.file.read_bytes(), self.state.pages.get(path)
        text = _text_of(content) if found.file.suffix.lower() == ".md" else None
        seal = seal_of(text) if text else None
        if seal and seal.is_intact and written and written.checksum == seal.checksum:
            self.state.pages[path] = written._replace(signature=found.signature)
        elif seal and seal.is_intact:  # An older version or a copy, which holds nothing of the owner's.
            self._put_away(path, found, keep=False)
        elif seal and text:
            self._take_edits(path, found, seal.page, text)
        elif written:
            self._take_edits(path, found, written.page, text)
        else:
            self._take_file(path, found, content)
        if path not in self.found or found.is_unchanged:
            self.untaken.discard(path)

    def _take_edits(self, path: str, found: FileOnDisk, page: str, text: str | None) -> None:
        if text is None:
            self._note(path, TakenReply(notices=("It is no longer text, and was moved to .trash.",)))
            self._put_away(path, found, keep=True)
            return
        if len(text.encode(errors="replace")) > PAGE_BYTES_MAX:
            raise InvalidInput("it is too long for a page; move what you added to a note of its own")
        marks = tuple(self.state.marks.get(page, "").split())
        request = api.EditPageRequest(
            path=path, page=page, text=text, marks=marks, restricted=self.state.restricted
        )
        reply = self._note(path, self.call(api.EDIT_PAGE, request))
        self._put_away(path, found, keep=not reply.holds_purged)

    def _take_file(self, path: str, found: FileOnDisk, content: bytes) -> None:
        files, sha256 = self.state.files, hashlib.sha256(content).hexdigest()
        file_format = format_of(PurePosixPath(path))
        if file_format and content.strip() and (path not in files or files[path].sha256 != sha256):
            vanished = (
                each for each, own in files.items() if own.sha256 == sha256 and not self._is_there(each)
            )
            former_path = None if path in files else next(vanished, None)
            try:
                self.stage(content, file_format)
                request = api.KeepFileRequest(path=path, sha256=sha256, former_path=former_path)
                self._note(path, self.call(api.KEEP_FILE, request))
            except (Unreadable, TooLarge) as cause:
                self.notices.append(f"{path} was skipped: {str(cause).rstrip('.')}.")
            files.pop(former_path or "", None)
        files[path] = OwnFile(sha256, found.signature)

    def _is_there(self, own_file: str) -> bool:
        return own_file in self.found and own_file not in self.state.pages

    def _put_away(self, path: str, found: FileOnDisk, *, keep: bool) -> None:
        if found.is_unchanged:  # Else it was saved again meanwhile, and is read at the next sync.
            self.folder.remove(found.file, to_trash=keep)
            del self.found[path]
            self._forget_page(path)

    def _forget_page(self, path: str) -> None:
        self.state.pages.pop(path, None)
        self.state.cursor = None

    def _note(self, path: str, reply: TakenReply) -> TakenReply:
        self.taken += reply.taken
        self.notices += (f"{path}: {notice}" for notice in reply.notices)
        return reply


def _text_of(content: bytes) -> str | None:
    try:
        return decode(content).text
    except Unreadable:
        return None


@dataclass(frozen=True)
class SyncOptions:
    """What a sync includes, and how long it may take."""

    restricted: bool | None = None
    """`None` leaves the folder's earlier choice."""
    is_home: bool = False
    settle_seconds: float = 0
    seconds_max: float = math.inf
    """What is left then is for the next sync. A purge is carried out whole, whatever it takes."""
    keep_none: bool = False


def sync_folder(call: Call, stage: Stage, path: Path, options: SyncOptions) -> SyncReport:
    folder = PageFolder(path)
    with explained_file_errors(path):
        if path.exists() and not path.is_dir():
            raise InvalidInput(f"{path} is a file, and pages need a folder.")
        if folder.is_foreign and not options.is_home:
            raise InvalidInput(
                f"{path} holds other files. Name a new folder, or see `memvault pages adopt` and `migrate`."
            )
        with folder.locked():
            state = folder.load()
            before = state.model_dump_json()
            try:
                return _Sync(call, stage, folder, state, options).run()
            finally:
                if state.model_dump_json() != before:
                    folder.save(state)


class _Sync:
    def __init__(
        self, call: Call, stage: Stage, folder: PageFolder, state: FolderState, options: SyncOptions
    ) -> None:
        self._call = call
        self._folder = folder
        self._state = state
        self._options = options
        self._intake = Intake(call, stage, folder, state, folder.scan())
        self._written = self._removed = 0
        self._pending: set[str] = set()
        self._is_cleared = True

    def run(self) -> SyncReport:
        state, options, intake = self._state, self._options, self._intake
        if options.restricted is not None:
            state.restricted = options.restricted
        if options.keep_none:
            state.cursor = None
        listing = self._list()
        is_urgent = listing.contents is not None and state.withheld not in (None, listing.contents.withheld)
        seconds_max = math.inf if is_urgent else options.seconds_max
        intake.run(0 if is_urgent else options.settle_seconds, time.monotonic() + seconds_max)
        if intake.taken or (listing.contents is None and state.cursor is None):
            listing = self._list()
        self._pending.update(intake.untaken)
        if listing.contents:
            self._follow(listing.contents, listing.cursor, seconds_max)
        state.notices = intake.problems
        return SyncReport(
            folder=str(self._folder.path),
            pages=len(state.pages),
            written=self._written,
            removed=self._removed,
            remaining=len(self._pending),
            is_cleared=self._is_cleared,
            taken=tuple(intake.taken),
            notices=(*intake.notices, *intake.problems),
        )

    def _list(self) -> PageListing:
        state = self._state
        request = api.ListPagesRequest(
            restricted=state.restricted, known=state.cursor, for_home=self._options.is_home
        )
        listing = self._call(api.LIST_PAGES, request)
        if state.vault not in (None, listing.vault):
            raise InvalidInput(f"{self._folder.path} holds the pages of another vault. Move it away.")
        state.vault = listing.vault
        return listing

    def _follow(self, contents: Contents, cursor: str, seconds_max: float) -> None:
        state, keep_none = self._state, self._options.keep_none
        wanted = {} if keep_none else contents.stamps
        leaves_no_copy = keep_none or state.withheld != contents.withheld
        if leaves_no_copy:
            self._folder.empty_trash()
        state.cursor, state.withheld = None, state.withheld or contents.withheld
        unwanted = state.pages.keys() - wanted.keys()
        stale = [path for path in wanted if self._stamp_of(path) != wanted[path]]
        self._pending.update(unwanted, stale)
        for path in sorted(unwanted):
            self._remove(path, to_trash=not leaves_no_copy)
        self._fetch([path for path in stale if path not in self._intake.untaken], cursor, seconds_max)
        if leaves_no_copy:
            self._folder.make_removals_last()
        self._is_cleared = state.withheld == contents.withheld or not self._pending
        if not self._pending:
            state.cursor = None if keep_none else cursor
            state.position, state.withheld = contents.position, contents.withheld
            state.synced_at = datetime.now(UTC)

    def _fetch(self, paths: list[str], cursor: str, seconds_max: float) -> None:
        deadline = time.monotonic() + seconds_max
        for first in range(0, len(paths), FETCH_PAGES_MAX):
            batch = tuple(paths[first : first + FETCH_PAGES_MAX])
            request = api.FetchPagesRequest(restricted=self._state.restricted, paths=batch, cursor=cursor)
            for page in self._call(api.FETCH_PAGES, request).pages:
                try:
                    self._write(page)
                except OSError as error:
                    self._intake.problems.append(f"{page.path} could not be written: {error.strerror}.")
            if time.monotonic() > deadline:
                return

    def _write(self, page: Page) -> None:
        state, seal = self._state, seal_of(page.text)
        assert seal is not None
        if page.path in state.files and page.path not in state.pages:
            self._make_way(page.path)
        written, on_disk = state.pages.get(page.path), signature_of(self._folder.path / page.path)
        if on_disk is not None and (written is None or written.signature != on_disk):
            self._intake.problems.append(f"{page.path} was not written, since another file is in its place.")
            return
        if on_disk is None or written is None or written.checksum != seal.checksum:
            on_disk = self._folder.write(page.path, page.text).signature
            self._written += 1
        state.pages[page.path] = WrittenPage(seal.page, seal.checksum, page.stamp, on_disk)
        self._pending.discard(page.path)
        marks = dict.fromkeys((*page.marks, *state.marks.get(seal.page, "").split()))
        state.marks[seal.page] = " ".join(list(marks)[: len(page.marks) + MARKS_KEPT])

    def _make_way(self, path: str) -> None:
        """The next sync finds the owner's file under its new name, as after any renaming."""
        file = self._folder.path / path
        if file.exists():
            aside = file.rename(unused(file.with_stem(f"{file.stem} (yours)")))
            self._intake.notices.append(f"{path} is now a page, and your note is beside it as {aside.name}.")

    def _remove(self, path: str, *, to_trash: bool) -> None:
        file = self._intake.found[path].file
        if signature_of(file) == self._state.pages[path].signature:
            self._folder.remove(file, to_trash=to_trash)
            del self._state.pages[path]
            self._pending.discard(path)
            self._removed += 1

    def _stamp_of(self, path: str) -> str | None:
        written = self._state.pages.get(path)
        return written.stamp if written else None
