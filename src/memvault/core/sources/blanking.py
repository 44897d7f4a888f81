"""A reading without its forgotten words. All else keeps its line and its locator."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, filterfalse
from pathlib import PurePosixPath
from typing import NamedTuple

from memvault.domain.reading import Format, Locator, Passage, Reading
from memvault.domain.session import SessionEvent
from memvault.store.staging import Staged
from memvault.text.copies import HIDDEN, Occurrence, QuoteFinder, spelling

BLANK = "[forgotten]"
_REST_OF_SENTENCE = re.compile(rf"""(?:[ \t"'`:=]*{HIDDEN}+)?[.!?。]*""")


class Cut(NamedTuple):
    """A stretch of text that is blanked."""

    start: int
    end: int


def place_of(file_name: str, locator: Locator) -> str:
    """Where a passage stands, in terms that outlast an edit of its file and the renaming of a folder."""
    return "\n".join((PurePosixPath(file_name).name, locator.section or "", locator.message or ""))


def found_in(reading: Reading, file_name: str, phrases: QuoteFinder) -> list[Occurrence]:
    """In each passage, and in what lies between them."""
    text, found = _without_secrets(reading), list[Occurrence]()
    for start, end, passage in _stretches(reading):
        stretch = text[start:end]
        own = list(phrases.find(stretch, place_of(file_name, passage.locator) if passage else None))
        for cut in _cuts(stretch, own):
            marks = (each.mark for each in own if cut.start <= each.start < cut.end)
            found += (Occurrence(start + cut.start, start + cut.end, mark) for mark in marks)
    return found


def blanked_text(text: str, found: Iterable[Occurrence]) -> str:
    return _blanked(text, _cuts(text, list(found)))


def blanked(reading: Reading, found: Iterable[Occurrence]) -> Reading:
    """`found` is from `found_in`."""
    cuts = sorted({Cut(each.start, each.end) for each in found})
    growth = [0, *accumulate(len(_blank(reading.text, cut)) - (cut.end - cut.start) for cut in cuts)]

    def moved(start: int, end: int) -> dict[str, int]:
        before = (sum(cut.end <= offset for cut in cuts) for offset in (start, end))
        return {"start": start + growth[next(before)], "end": end + growth[next(before)]}

    passages = (each for each in reading.passages if Cut(each.start, each.end) not in cuts)
    secrets = (s for s in reading.secrets if not any(c.start <= s.start and s.end <= c.end for c in cuts))
    text = _blanked(reading.text, cuts)
    is_kept = survivors(reading.text, text)

    def kept(passage: Passage) -> Passage:
        headings = tuple(each if is_kept(each) else BLANK for each in passage.headings)
        section = passage.locator.section
        locator = passage.locator.model_copy(update={} if is_kept(section or "") else {"section": BLANK})
        return passage.model_copy(
            update={**moved(passage.start, passage.end), "headings": headings, "locator": locator}
        )

    return reading.model_copy(
        update={
            "text": text,
            "passages": tuple(map(kept, passages)),
            "title": reading.title if is_kept(reading.title or "") else None,
            "secrets": tuple(each.model_copy(update=moved(each.start, each.end)) for each in secrets),
            "properties": {
                key: value if is_kept(value) else BLANK for key, value in reading.properties.items()
            },
            "tags": tuple(filter(is_kept, reading.tags)),
            "links": tuple(filter(is_kept, reading.links)),
        }
    )


def survivors(before: str, after: str) -> Callable[[str], bool]:
    """Whether a title, a tag or the like outlived the blanking. A title lacks its heading's markup."""
    spelt_before, spelt_after = spelling(before), spelling(after)

    @cache
    def is_kept(name: str) -> bool:
        if name in before:
            return name in after
        return spelling(name) in spelt_after or spelling(name) not in spelt_before

    return is_kept


def _cuts(text: str, found: list[Occurrence]) -> list[Cut]:
    """In order, without overlap. Where no word would be left, all of it goes."""
    cuts: list[Cut] = []
    for start, end, _ in sorted(found):
        rest = _REST_OF_SENTENCE.match(text, end)
        end = rest.end() if rest else end
        if cuts and start <= cuts[-1].end:
            cuts[-1] = Cut(cuts[-1].start, max(end, cuts[-1].end))
        else:
            cuts.append(Cut(start, end))
    if cuts and not spelling(_blanked(text, cuts).replace(BLANK, "")):
        return [Cut(len(text) - len(text.lstrip()), len(text.rstrip()))]
    return cuts


def _blanked(text: str, cuts: list[Cut]) -> str:
    parts, cursor = [], 0
    for cut in cuts:
        parts += [text[cursor : cut.start], _blank(text, cut)]
        cursor = cut.end
    return "".join(parts) + text[cursor:]


def _blank(text: str, cut: Cut) -> str:
    """One for each line."""
    return "\n".join([BLANK] * (text.count("\n", cut.start, cut.end) + 1))


def _without_secrets(reading: Reading) -> str:
    parts, cursor = [], 0
    for secret in reading.secrets:
        parts += [reading.text[cursor : secret.start], HIDDEN * (secret.end - secret.start)]
        cursor = secret.end
    return "".join(parts) + reading.text[cursor:]


def _stretches(reading: Reading) -> Iterator[tuple[int, int, Passage | None]]:
    cursor = 0
    for passage in reading.passages:
        yield cursor, passage.start, None
        yield passage.start, passage.end, passage
        cursor = passage.end
    yield cursor, len(reading.text), None


@dataclass(frozen=True)
class StandIn:
    """What takes the place of a snapshot that holds forgotten words."""

    staged: Staged
    format: Format
    events: dict[str, SessionEvent] = field(default_factory=dict)
    """The other events of a delivery, as they lie in this one."""
    lost_titles: frozenset[str] = frozenset()

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.staged.content).hexdigest()


def blanked_file(reading: Reading, file_format: Format, found: list[Occurrence]) -> StandIn:
    """Words cannot be cut out of a PDF's or a DOCX's bytes, so what is kept of one is its text."""
    rest = blanked(reading, found)
    kept_format = file_format if file_format is Format.MARKDOWN else Format.TEXT
    titles = {reading.title or "", *(h for each in reading.passages for h in each.headings)}
    lost = frozenset(filterfalse(survivors(reading.text, rest.text), titles))
    return StandIn(Staged(rest.text.encode(), rest), kept_format, lost_titles=lost)
