"""The pages of projects, people, decisions, lessons, preferences and topics: claims, with their citations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial

from memvault.app.pages.sheet import ITEMS_A_PAGE, Paragraphs, Sheet, bullets, dotted, in_parts
from memvault.app.pages.shelves import Place, Shelf, Shelves
from memvault.domain.claim import Claim
from memvault.domain.freshness import Freshness
from memvault.domain.ids import id_number
from memvault.domain.names import SENTENCE_KEYS
from memvault.projections.pages.edits import VALUE_LABEL
from memvault.projections.pages.markup import block_id, escaped, inline, link, quoted, words
from memvault.protocol.memories import Citation, MemoryView

EARLIER_SHOWN = 50

_KIND_BY_SHELF = {Shelf.PROJECTS: "project", Shelf.PEOPLE: "person", Shelf.TOPICS: "topic"}


def subject_sheets(shelves: Shelves) -> Iterator[Sheet]:
    """Call once the sources have their pages, which these link to."""
    outline, places_by_name = shelves.outline, defaultdict(list)
    for place in shelves.subjects:
        places_by_name[place.name].append(place)
    for place, subject in shelves.subjects.items():
        about = outline.titles[place.name]
        header = dotted(
            shelves.up, *(_link(shelves, each) for each in places_by_name[place.name] if each != place)
        )
        sessions = [link(path) for path in map(shelves.path_of, subject.sessions[-ITEMS_A_PAGE:]) if path]
        for part, claims in in_parts(shelves.stem(place), subject.claims):
            shelves.paths.update(dict.fromkeys(map(id_number, claims), part.path))
            earlier = subject.earlier[-EARLIER_SHOWN:] if part.number == 1 else []
            listed = ("## Sessions", bullets(sessions)) if sessions and part.number == 1 else ()
            footer = (*listed, *part.neighbours())
            yield Sheet(
                part.path,
                part.titled(about if place.shelf in _KIND_BY_SHELF else f"{place.shelf}: {about}"),
                _KIND_BY_SHELF.get(place.shelf, place.shelf.lower()),
                partial(_body, shelves, header, claims, earlier, footer),
                (
                    header,
                    footer,
                    outline.reclassified_at,
                    [_inputs(shelves, each) for each in (*claims, *earlier)],
                ),
                shelves.name,
                place.domain,
                about,
            )


def cited(shelves: Shelves, citation: Citation, passage: str | None = None) -> str:
    if path := shelves.path_of(passage):
        source = link(path, passage)
    elif path := shelves.path_of(citation.source_id):
        source = link(path)
    else:  # A note that only backs a claim has no page.
        return inline(citation.source)
    return ", ".join(filter(None, (source, inline(str(citation.locator)))))


def _link(shelves: Shelves, place: Place) -> str:
    return link(shelves.stem(place), shown=f"{place.shelf} ({place.domain})")


def _inputs(shelves: Shelves, claim_id: str) -> tuple[int, int, bool]:
    claim = shelves.outline.claims[claim_id]
    has_expired = claim.expires_at is not None and claim.expires_at <= shelves.now
    return claim.position, shelves.sources[claim.source].position, has_expired


def _body(
    shelves: Shelves, header: str, claims: Sequence[str], earlier: Sequence[str], footer: Paragraphs
) -> Paragraphs:
    yield header
    key = None
    for claim, view in sorted(_views(shelves, claims), key=lambda pair: _key(pair[1]).casefold()):
        if _key(view) and _key(view) != key:
            key = _key(view)
            yield f"## {inline(key)}"
        value = "" if claim.is_a_sentence else f"{VALUE_LABEL} {inline(claim.value)}\n\n"
        yield quoted(value + escaped(claim.text))
        yield block_id(view.id)
        yield bullets(_grounds(shelves, claim, view))
    if lines := [_earlier(shelves, claim, view) for claim, view in _views(shelves, earlier)]:
        yield from ("## Earlier", bullets(lines))
    yield from footer


def _views(shelves: Shelves, ids: Sequence[str]) -> Iterator[tuple[Claim, MemoryView]]:
    for entry in filter(None, map(shelves.viewer.find, ids)):
        if isinstance(entry.record, Claim):
            yield entry.record, shelves.viewer.view(entry)


def _key(view: MemoryView) -> str:
    key = "" if view.claim is None or view.claim.key in SENTENCE_KEYS else words(view.claim.key)
    return key[:1].upper() + key[1:]


def _grounds(shelves: Shelves, claim: Claim, view: MemoryView) -> Iterator[str]:
    status = view.status is not Freshness.FRESH and f"**{words(view.status)}**"
    yield dotted(
        _period(shelves, view.valid_from, view.valid_to).capitalize(), words(view.reliability), status
    )
    passages = {evidence.source: evidence.passage for evidence in claim.evidence}
    for citation in view.citations:
        quote = "" if citation.quote == claim.text else f": “{inline(citation.quote)}”"
        yield f"From {cited(shelves, citation, passages.get(citation.source_id))}{quote}"
    if view.replaced_by and (later := shelves.viewer.find(view.replaced_by)):
        yield f"Earlier: likely replaced by “{inline(later.record.text)}”."
    for rival in view.conflicts:
        yield f"Disputed by “{inline(rival.text)}”. See {link(f'{shelves.folder}/Review.md')}."


def _earlier(shelves: Shelves, claim: Claim, view: MemoryView) -> str:
    said = inline(claim.text) if claim.is_a_sentence else f"{inline(_key(view))}: {inline(claim.value)}"
    return dotted(said, _period(shelves, view.valid_from, view.valid_to))


def _period(shelves: Shelves, start: datetime, end: datetime | None) -> str:
    day_of = shelves.outline.day_of
    return f"from {day_of(start)} to {day_of(end)}" if end else f"since {day_of(start)}"
