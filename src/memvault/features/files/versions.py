"""One version of a file, read and ready to be recorded."""

import hashlib
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Self

from memvault.core.sources.catalogue import find_snapshot
from memvault.core.vault.vault import OpenVault
from memvault.domain.entry import Entry
from memvault.domain.files import PROFILE_MARK
from memvault.domain.reading import Format, Reading, format_of
from memvault.domain.source import Source
from memvault.errors import Unreadable
from memvault.features.files.tree import content_of, is_partly_purged
from memvault.store.staging import Staged

UNREAD = "unread/1"


@dataclass(frozen=True)
class Version:
    sha256: str
    format: Format
    staged: Staged

    @classmethod
    def read(cls, vault: OpenVault, path: str, content: bytes) -> Self:
        """Any bytes can be stored. Even those that are not memory are read, so that secrets are found."""
        sha256, warnings = hashlib.sha256(content).hexdigest(), tuple[str, ...]()
        named = _named_format(path)
        for file_format in dict.fromkeys((named, Format.TEXT)) if content else ():
            try:
                reading = vault.sandbox.read(content, file_format)
            except Unreadable as cause:
                warnings = warnings or (f"not read as {named}: {cause}",)
            else:
                reading = reading.model_copy(update={"warnings": (*warnings, *reading.warnings)})
                return cls(sha256, file_format, Staged(content, reading))
        unread = Reading(reader=UNREAD, text="", passages=(), warnings=warnings)
        return cls(sha256, Format.TEXT, Staged(content, unread))

    @classmethod
    def of(cls, vault: OpenVault, file: Entry[Source], path: str) -> Self:
        """The file's current version, as it would be read at `path`."""
        content, source = content_of(vault, file), file.record
        if is_partly_purged(vault, file) or _named_format(path) is not source.format:
            return cls.read(vault, path, content)
        reading = vault.store.snapshots.reading(
            file.subject, source.snapshot, find_snapshot(vault, file, None).reader
        )
        return cls(source.snapshot, source.format, Staged(content, reading))

    @property
    def can_be_memory(self) -> bool:
        """A copy of the profile is what was recalled, and no new evidence."""
        return self.staged.reading.reader != UNREAD and not self.staged.content.startswith(PROFILE_MARK)


def _named_format(path: str) -> Format:
    return format_of(PurePosixPath(path)) or Format.TEXT
