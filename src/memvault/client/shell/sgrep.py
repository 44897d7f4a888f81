"""`sgrep`: search by meaning, with grep's output and exit codes."""

import posixpath
from collections.abc import Sequence
from getopt import GetoptError, gnu_getopt
from typing import TYPE_CHECKING

from memvault.client.shell.files import CommandFiles
from memvault.domain.errors import MemvaultError
from memvault.protocol.files import Match

if TYPE_CHECKING:
    from memvault.client.library.files import Files

USAGE = "usage: sgrep [-n LIMIT] QUERY [PATH]...  (quote a query of several words)\n"
_USUAL_LIMIT = 10
_FOUND, _NOT_FOUND, _FAILED = range(3)


class Sgrep:
    def __init__(self, vault: "Files", files: CommandFiles) -> None:
        self._vault, self._files = vault, files
        self.served: list[Match] = []

    def __call__(self, arguments: Sequence[str], directory: str) -> tuple[str, str, int]:
        """Its stdout, stderr and exit code."""
        try:
            options, (query, *paths) = gnu_getopt(list(arguments), "n:", ["limit="])
            limit = int(options[-1][1]) if options else _USUAL_LIMIT
        except (GetoptError, ValueError):
            return (USAGE, "", _FOUND) if "--help" in arguments else ("", USAGE, _FAILED)
        self._files.save()
        try:
            places = (posixpath.normpath(posixpath.join(directory, path)) for path in paths or ["."])
            found = [self._vault.search_files(query, place, limit=limit) for place in places]
        except MemvaultError as error:
            return "", f"sgrep: {error}\n", _FAILED
        matches = {match.memory_id: match for each in found for match in each.matches}.values()
        best = sorted(matches, key=lambda match: -match.score)[:limit]
        notices = dict.fromkeys(notice for each in found for notice in each.notices)
        self.served += best
        return (
            "".join(f"{match}\n" for match in best),
            "".join(f"sgrep: {notice}\n" for notice in notices),
            _FOUND if best else _NOT_FOUND,
        )
