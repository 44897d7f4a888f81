"""The way in: what changed in a folder goes to the vault, before any page is written."""

import hashlib
import time
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Protocol

from memvault.domain.errors import InvalidInput, TooLarge, Unreadable
from memvault.domain.fields import checked_input
from memvault.domain.limits import REQUEST_BYTES_MAX
from memvault.domain.reading import Format, format_of
from memvault.projections.pages.folder import FolderState, Found, OwnFile, PageFolder
from memvault.projections.pages.sealing import seal_of
from memvault.protocol.base import Operation, ReplyT, RequestT
from memvault.protocol.importing import Preview
from memvault.protocol.pages import EDIT_PAGE, KEEP_FILE, EditPageRequest, KeepFileRequest, Taken, TakenReply
from memvault.readers.decoding import decode

PAGE_BYTES_MAX = REQUEST_BYTES_MAX * 3 // 4


class Door(Protocol):
    """The vault, in this process or through its API."""

    def call(self, operation: Operation[RequestT, ReplyT], request: RequestT) -> ReplyT: ...

    def stage(self, content: bytes, file_format: Format) -> Preview: ...


@dataclass
class Intake:
    door: Door
    folder: PageFolder
    state: FolderState
    found: dict[str, Found]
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
            self.folder.prune(self.folder.path / path)
        for path, found in list(self.found.items()):
            known = self.state.pages.get(path) or self.state.files.get(path)
            if (known and known.signature == found.signature) or format_of(found.file) is None:
                continue
            if _shown(path) != path:
                self.problems.append(f"{_shown(path)} was skipped: its name is not UTF-8.")
                continue
            age_seconds = time.time() - found.signature[1] / 1e9
            self.untaken.add(path)
            if not 0 <= age_seconds < settle_seconds and time.monotonic() < deadline:
                self._try(path, found)
        if not self.untaken:  # One of those may be a vanished file under its new name.
            self.state.files = {path: own for path, own in self.state.files.items() if self._is_there(path)}

    def _try(self, path: str, found: Found) -> None:
        try:
            with checked_input():
                self._take(path, found)
        except (OSError, InvalidInput) as error:
            cause = error.strerror if isinstance(error, OSError) else str(error).rstrip(".")
            self.problems.append(f"{path} was left as it is: {cause}.")

    def _take(self, path: str, found: Found) -> None:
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

    def _take_edits(self, path: str, found: Found, page: str, text: str | None) -> None:
        if text is None:
            self._note(path, TakenReply(notices=("It is no longer text, and was moved to .trash.",)))
            self._put_away(path, found, keep=True)
            return
        if len(text.encode(errors="replace")) > PAGE_BYTES_MAX:
            raise InvalidInput("it is too long for a page; move what you added to a note of its own")
        marks = tuple(self.state.marks.get(page, "").split())
        request = EditPageRequest(
            path=path, page=page, text=text, marks=marks, restricted=self.state.restricted
        )
        reply = self._note(path, self.door.call(EDIT_PAGE, request))
        self._put_away(path, found, keep=not reply.holds_purged)

    def _take_file(self, path: str, found: Found, content: bytes) -> None:
        files, sha256 = self.state.files, hashlib.sha256(content).hexdigest()
        file_format = format_of(PurePosixPath(path))
        if file_format and content.strip() and (path not in files or files[path].sha256 != sha256):
            vanished = (
                each for each, own in files.items() if own.sha256 == sha256 and not self._is_there(each)
            )
            former_path = None if path in files else next(vanished, None)
            try:
                self.door.stage(content, file_format)
                request = KeepFileRequest(path=path, sha256=sha256, former_path=former_path)
                self._note(path, self.door.call(KEEP_FILE, request))
            except (Unreadable, TooLarge) as cause:
                self.notices.append(f"{path} was skipped: {str(cause).rstrip('.')}.")
            files.pop(former_path or "", None)
        files[path] = OwnFile(sha256, found.signature)

    def _is_there(self, own_file: str) -> bool:
        return own_file in self.found and own_file not in self.state.pages

    def _put_away(self, path: str, found: Found, *, keep: bool) -> None:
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


def _shown(path: str) -> str:
    return path.encode(errors="replace").decode()
