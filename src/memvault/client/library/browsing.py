from collections.abc import Sequence

from memvault.client.library.connection import Connection, Time
from memvault.protocol import browsing, passes
from memvault.protocol.memories import Citation


class Browsing(Connection):
    def browse(
        self,
        *,
        words: str | None = None,
        kind: browsing.MemoryKind | str | None = None,
        type: str | None = None,
        source_id: str | None = None,
        ended: bool = False,
        as_of: Time | None = None,
        known_at: Time | None = None,
        offset: int = 0,
        limit: int = 25,
    ) -> browsing.BrowseReply:
        """A page of memories, the most recently written first. `ended` gives those that recall leaves out."""
        filters = {"words": words, "kind": kind, "type": type, "source_id": source_id, "ended": ended}
        return self._call(
            browsing.BROWSE, **filters, as_of=as_of, known_at=known_at, offset=offset, limit=limit
        )

    def find_sources(
        self,
        label: str | None = None,
        *,
        standing: browsing.SourceStanding | str | None = None,
        offset: int = 0,
        limit: int = 50,
    ) -> browsing.FindSourcesReply:
        """A page of the sources whose label holds `label`."""
        return self._call(browsing.FIND_SOURCES, label=label, standing=standing, offset=offset, limit=limit)

    def read_source(
        self,
        source: str,
        snapshot: str | None = None,
        *,
        cited: Sequence[Citation] = (),
        offset: int | None = None,
        limit: int = 200,
    ) -> browsing.SourceText:
        """A page of a snapshot's text, with secrets masked and these citations marked."""
        marks = [{"locator": each.locator, "quote": each.quote} for each in cited]
        return self._call(
            browsing.READ_SOURCE, source=source, snapshot=snapshot, cited=marks, offset=offset, limit=limit
        )

    def draw_page(
        self, source: str, page: int, snapshot: str | None = None, *, quotes: Sequence[str] = ()
    ) -> bytes:
        """A page of a PDF as a PNG, with these quotes highlighted."""
        return self._call(browsing.PICTURE, source=source, snapshot=snapshot, page=page, quotes=quotes).png

    def diff(
        self, source: str, earlier: str, snapshot: str | None = None, *, offset: int = 0, limit: int = 400
    ) -> browsing.DiffReply:
        """The lines that differ between two snapshots. `snapshot` defaults to the current one."""
        return self._call(
            browsing.DIFF, source=source, earlier=earlier, snapshot=snapshot, offset=offset, limit=limit
        )

    def create_pass(self, *, once: bool = False) -> passes.Pass:
        """A stand-in for this token, for a browser. With `once`, for a sign-in link."""
        return self._call(passes.CREATE_PASS, once=once)

    def end_pass(self, secret: str) -> None:
        """Sign a browser out."""
        self._call(passes.END_PASS, secret=secret)
