"""All of one workspace's pages, with its overview, its lists and what waits for review."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from memvault.app.pages.journal_pages import JournalPages
from memvault.app.pages.passage_pages import note_sheets, source_sheets
from memvault.app.pages.sheet import Paragraphs, Sheet, bullets, dotted, in_parts, written_sheet
from memvault.app.pages.shelves import Place, Shelf, Shelves
from memvault.app.pages.subject_pages import cited, subject_sheets
from memvault.app.review_items import Item, open_items
from memvault.domain.action import Action, ActionState
from memvault.domain.classification import Domain
from memvault.domain.journal import Span
from memvault.domain.phrasing import counted
from memvault.projections.pages.markup import inline, link, words
from memvault.projections.pages.places import HOME

LINKS_IN_OVERVIEW = 12
ITEMS_A_GROUP = 20


def workspace_sheets(shelves: Shelves) -> list[Sheet]:
    """A page is planned after those that it links to. The overview is last."""
    files, notes = list(shelves.files()), shelves.notes()
    sheets = [sheet for place, source_id in files for sheet in source_sheets(shelves, place, source_id)]
    sheets += (sheet for place, passages in notes.items() for sheet in note_sheets(shelves, place, passages))
    sheets += subject_sheets(shelves)
    journal = JournalPages(shelves)
    sheets += journal.sheets()
    links = _links_by_shelf(shelves, [*(place for place, _ in files), *notes, *shelves.subjects])
    for (domain, shelf), its_links in links.items():
        sheets += _list_sheets(shelves, domain, shelf, its_links)
    waiting = [item for item in open_items(shelves.vault, shelves.name) if _may_show(shelves, item)]
    review = written_sheet(
        f"{shelves.folder}/Review.md", "Review", "review", _review(shelves, waiting), shelves.name
    )
    overview = _overview(shelves, links, journal, dotted(link(HOME), _to_review(review, waiting)))
    return [
        *sheets,
        review,
        written_sheet(shelves.overview, shelves.name, "workspace", overview, shelves.name),
    ]


def _links_by_shelf(shelves: Shelves, places: list[Place]) -> dict[tuple[Domain, Shelf], list[str]]:
    links: dict[tuple[Domain, Shelf], list[str]] = {
        (domain, shelf): [] for domain in Domain for shelf in Shelf
    }
    for place in sorted(places, key=lambda place: (place.name.casefold(), place.name)):
        links[place.domain, place.shelf].append(link(f"{shelves.stem(place)}.md", shown=place.name))
    return {shelf: its_links for shelf, its_links in links.items() if its_links}


def _list_sheets(shelves: Shelves, domain: Domain, shelf: Shelf, links: list[str]) -> Iterator[Sheet]:
    for part, its_links in in_parts(f"{shelves.folder}/{domain}/{shelf}", links):
        body = shelves.up, bullets(its_links), *part.neighbours()
        yield replace(written_sheet(part.path, part.titled(shelf), "list", body, shelves.name), domain=domain)


def _overview(
    shelves: Shelves, links: dict[tuple[Domain, Shelf], list[str]], journal: JournalPages, header: str
) -> Paragraphs:
    yield header
    for domain in dict.fromkeys(domain for domain, _ in links):
        yield f"## {domain.capitalize()}"
        for shelf in Shelf:
            if its_links := links.get((domain, shelf)):
                yield f"### {link(f'{shelves.folder}/{domain}/{shelf}')}"
                is_short = len(its_links) <= LINKS_IN_OVERVIEW
                yield bullets(its_links) if is_short else f"{counted(len(its_links), 'page')}."
    if days := journal.links(Span.DAY):
        yield "## Journal"
        yield bullets(
            (
                f"Days: {dotted(*days[:7])}",
                f"Weeks: {dotted(*journal.links(Span.WEEK)[:6])}",
                f"Months: {dotted(*journal.links(Span.MONTH))}",
            )
        )


def _to_review(review: Sheet, waiting: list[Item]) -> str:
    return link(review.path, shown=f"Review: {len(waiting):,} waiting" if waiting else "Review")


def _may_show(shelves: Shelves, item: Item) -> bool:
    return all(evidence.source in shelves.sources for evidence in item.entry.record.evidence)


def _review(shelves: Shelves, waiting: list[Item]) -> Paragraphs:
    yield shelves.up
    yield "Decide in the web app, or with `memvault review`." if waiting else "No memory waits for you."
    groups = defaultdict(list)
    for item in waiting:
        groups[item.cause.queue, item.cause.blocked_by].append(item)
    for (queue, blocked_by), items in sorted(groups.items()):
        yield from (f"## {words(queue).capitalize()}: {counted(len(items), 'item')}", inline(blocked_by))
        yield bullets(_item(shelves, item) for item in items[:ITEMS_A_GROUP])
    actions = shelves.vault.ledger.current(Action, shelves.outline.workspace)
    # An action's content has no sensitivity of its own, so it is not shown.
    if lines := [
        dotted(words(entry.record.use), f"asked by {inline(entry.record.requested_by)}", f"`{entry.subject}`")
        for entry in actions
        if entry.record.state is ActionState.WAITING
    ]:
        yield from ("## Actions", "See `memvault action list`.", bullets(lines))


def _item(shelves: Shelves, item: Item) -> str:
    memory = item.entry.record
    sources = dict.fromkeys(cited(shelves, citation) for citation in shelves.viewer.citations(memory))
    return dotted(f"“{inline(memory.text)}”", *sources, f"`{item.entry.subject}`")
