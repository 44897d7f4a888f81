"""A claim beside its evidence: all that a verifier may see.

For what the owner told an agent, the evidence is the exchanges that bear on it, cut down. An agent's reply
counts only as what the owner's next turn answers. What the owner pasted does not count.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate, pairwise

from memvault.domain.exchange import Exchange, Turn, pasted_mail, sentences_of
from memvault.text import phrases as markers
from memvault.text.lexicon import FUNCTION_WORDS
from memvault.text.prose import folded, sentences, stem, words
from memvault.text.quantities import in_digits

TURN_CHARS_MAX = 400
OFFER_CHARS_MAX = 400
QUOTE_CHARS_MAX = 300
LATER_TURNS_MAX = 2
ON_THE_MATTER_MIN = 0.3
"""The share of a statement's words that a turn about the same thing holds."""
CHOOSING_WORDS = 6
TYPO_LIKENESS_MIN = 0.8

_PASTED = re.compile(
    r"""^[ \t]*```[^\n]*\n(?:[^\n]*[.!?]\n|[^\n]*\n[^`][^`]*)(?:```|\Z)  # One line of code is the owner's.
      | ^[ \t]*(?:>|\[?\d{4}-\d\d-\d\d[ T]\d\d:).*
      | ["«“](?=\s?\w)(?:[^"«»“”\s]+\s+){8,}[^"«»“”\s]*["»”]""",
    re.VERBOSE | re.MULTILINE,
)
_LABEL = re.compile(r"(?:^|(?<=\s))[-*]*(?:option\s)?\(?([1-9]|[a-e])(?:\)|\s?:|\.)\**\s", re.IGNORECASE)
_OR = re.compile(r",?\s(?:or|ou)\s")
_PLACES = {
    word: place
    for place, names in enumerate(
        ("first former premier premiere", "second seconde deuxieme", "third troisieme", "fourth quatrieme")
    )
    for word in names.split()
} | dict.fromkeys(("last", "latter", "dernier", "derniere"), -1)

SURROUNDING_CHARS_MAX = 300


@dataclass(frozen=True)
class OwnerTurn:
    """A prompt with what it answers."""

    said: str
    """The owner's own words."""
    offer: str = ""
    """The agent's reply before them."""
    chosen: str = ""
    """The option of that reply which the owner named by its number, letter or place."""

    @property
    def can_accept(self) -> bool:
        """Whether a plain yes would make the offer the owner's: not if it names one side of an "or"."""
        asks_which = _OR.search(self.offer) and shared_words(content_words(self.said), self.offer)
        return bool(self.offer) and not self.chosen and not asks_which


@dataclass(frozen=True)
class DialogueExcerpt:
    """The turns of a session that bear on one statement."""

    project: str
    turns: tuple[OwnerTurn, ...]

    @property
    def said(self) -> str:
        return "\n".join(f"{turn.chosen} {turn.said}".strip() for turn in self.turns)

    @property
    def heard(self) -> str:
        """With all that the owner was answering."""
        return "\n".join(f"{turn.offer} {turn.chosen} {turn.said}" for turn in self.turns)


@dataclass(frozen=True)
class Case:
    """A claim, its quote, and the passage around that."""

    statement: str
    subject: str
    key: str
    value: str
    quote: str
    passage: str
    """The whole passage that holds the quote."""
    context: tuple[str, ...] = ()
    """The passage's title and headings."""
    speaker: str | None = None
    dialogue: DialogueExcerpt | None = None
    """For what an agent says that the owner told it: the turns around the passage."""

    @property
    def fields(self) -> str:
        """Subject, key and value as one line of text."""
        return f"{self.subject} {self.key.replace('_', ' ')}: {self.value}"

    @property
    def quotes_its_passage(self) -> bool:
        return bool(self.quote.strip()) and self.quote in self.passage

    @property
    def quoted_sentences(self) -> str:
        """The quote grown to whole sentences, since a quote can stop just short of a "not" or an "if"."""
        start, end = self._sentence_span
        return self.passage[start:end]

    @property
    def before(self) -> str:
        start, _ = self._sentence_span
        first = min(cut for cut in self._cuts if cut >= start - SURROUNDING_CHARS_MAX)
        return self.passage[first:start]

    @property
    def after(self) -> str:
        _, end = self._sentence_span
        last = max(cut for cut in self._cuts if cut <= end + SURROUNDING_CHARS_MAX)
        return self.passage[end:last]

    @property
    def window(self) -> str:
        return self.before + self.quoted_sentences + self.after

    @cached_property
    def _cuts(self) -> list[int]:
        return list(accumulate(map(len, sentences(self.passage)), initial=0))

    @cached_property
    def _sentence_span(self) -> tuple[int, int]:
        quote = self.quote.strip()
        start = self.passage.index(quote)
        return (
            max(cut for cut in self._cuts if cut <= start),
            min(cut for cut in self._cuts if cut >= start + len(quote)),
        )


def owner_turn(exchange: Exchange, statement: str) -> OwnerTurn:
    """Cut to what bears on `statement`, where it is long."""
    said = narrowed(own_words(exchange.prompt), statement, TURN_CHARS_MAX)
    lead_in, options = _options(exchange.before)
    if (chosen := _choice(said, options)) is not None:
        return OwnerTurn(
            said, narrowed(lead_in, statement, OFFER_CHARS_MAX), chosen[:OFFER_CHARS_MAX].strip()
        )
    return OwnerTurn(said, narrowed(exchange.before, statement, OFFER_CHARS_MAX))


def bearing_on(statement: str, turns: Sequence[OwnerTurn]) -> list[int]:
    """The places of the turn that most likely says it, of what that answers, and of what may undo it."""
    wanted = content_words(statement)
    own = [shared_words(wanted, f"{turn.chosen} {turn.said}") for turn in turns]
    answered = [each | shared_words(wanted, turn.offer) for each, turn in zip(own, turns, strict=True)]
    best = max(range(len(turns)), key=lambda at: (len(own[at]) + len(answered[at]), at))
    if len(answered[best]) < ON_THE_MATTER_MIN * len(wanted):  # It may be in another language.
        best = len(turns) - 1
    earlier = [best - 1] if best and own[best - 1] - own[best] else []
    later = [at for at in range(best + 2, len(turns)) if len(own[at]) >= ON_THE_MATTER_MIN * len(wanted)]
    return [*earlier, *range(best, len(turns))[:2], *later[-LATER_TURNS_MAX:]]


def quoted_turns(statement: str, turns: Sequence[OwnerTurn]) -> list[tuple[int, bool]]:
    """The places of those that add something to it, each with whether that lies in what it answers."""
    lacking, places = content_words(statement), list[tuple[int, bool]]()
    for at, turn in enumerate(turns):
        own = shared_words(lacking, turn.said)
        is_bare = bool(turn.chosen) or len(words(turn.said)) <= CHOOSING_WORDS or not (places or own)
        lent = shared_words(lacking - own, f"{turn.offer} {turn.chosen}") if is_bare else frozenset()
        if own or lent:
            places.append((at, bool(lent or turn.chosen)))
            lacking -= own | lent
    return places or [(len(turns) - 1, len(words(turns[-1].said)) <= CHOOSING_WORDS)]


def closest_words(text: str, statement: str) -> list[str]:
    """What to quote, best first: all of a short text, then each sentence by what it shares."""
    wanted = content_words(statement)
    pieces = [sentence.text for sentence in sentences_of(Turn.PROMPT, text)]
    pieces.sort(key=lambda piece: -len(shared_words(wanted, piece)))
    return [text] * (len(text) <= QUOTE_CHARS_MAX) + pieces


def own_words(typed: str) -> str:
    mail = pasted_mail(typed)
    return _PASTED.sub("", typed[: mail.start] + typed[mail.stop :]).strip()


def narrowed(text: str, statement: str, chars_max: int) -> str:
    """Whole sentences in their order: the closest to `statement`, their neighbours and the last."""
    if len(text) <= chars_max:
        return text
    wanted, pieces = content_words(statement), sentences(text)
    shares = [0, *(len(shared_words(wanted, piece)) for piece in pieces), 0]
    merit = [3 * shares[at + 1] + shares[at] + shares[at + 2] for at in range(len(pieces))]
    merit[-1] += 3
    kept, room = dict[int, str](), chars_max
    for at in sorted(range(len(pieces)), key=lambda at: -merit[at]):
        if len(pieces[at]) <= room or not kept:
            kept[at] = pieces[at][:room]
            room -= len(kept[at])
    return "".join(kept[at] for at in sorted(kept)).strip()


def content_words(text: str) -> frozenset[str]:
    found = (word for word in words(in_digits(text)) if word not in FUNCTION_WORDS)
    return frozenset(word for word in found if stem(word) not in markers.ANYONE and word != "s")


def shared_words(wanted: Iterable[str], text: str) -> frozenset[str]:
    """Those that the text holds, though it be inflected, misspelt or cut short there."""
    held = content_words(text)
    held |= {part for word in held for part in re.findall(r"\d+|\D{2,}", word)}
    return frozenset(word for word in wanted if word in held or any(_is_like(word, each) for each in held))


def share_said(statement: str, project: str, text: str) -> float:
    """How much of the statement's wording the text holds. The project's name goes without saying."""
    wanted = content_words(statement) - content_words(project)
    return len(shared_words(wanted, text)) / max(len(wanted), 1)


def _is_like(word: str, other: str) -> bool:
    if word[0] != other[0] or not (word.isalpha() and other.isalpha()):
        return False
    if stem(word) == stem(other) or (len(other) >= 3 and word.startswith(other)):
        return True
    return min(len(word), len(other)) > 4 and SequenceMatcher(None, word, other).ratio() >= TYPO_LIKENESS_MIN


def _options(reply: str) -> tuple[str, dict[str, str]]:
    """What introduces the reply's last list of alternatives, and each of them by its label."""
    labels: list[re.Match[str]] = []
    for label in _LABEL.finditer(reply):
        if label[1].lower() in "1a":
            labels = [label]
        elif labels and ord(label[1].lower()) == ord(labels[-1][1].lower()) + 1:
            labels.append(label)
    if len(labels) > 1:
        listed = [reply[label.end() : after.start()] for label, after in pairwise(labels)]
        listed.append(reply[labels[-1].end() :].partition("\n")[0])
        return reply[: labels[0].start()], {
            m[1].lower(): text for m, text in zip(labels, listed, strict=True)
        }
    for sentence in reversed(sentences(reply)[-3:]):
        if len(sides := _OR.split(sentence)) > 1:
            lead_in, _, first = sides[0].rpartition(": ")
            sides[:1] = re.split(r", (?!which|qui|mais|but)", first)
            return lead_in, {f"#{place}": side for place, side in enumerate(sides)}
    return "", {}


def _choice(said: str, options: dict[str, str]) -> str | None:
    """By the answer's first clause, or its second after a word such as "ok"."""
    first, second, *_ = *re.split(r"[,.;:!\n]| - ", folded(said), maxsplit=2), ""
    chosen = _choice_in(first, options)
    opens_with_a_word = len(words(first)) == 1 and not markers.DENIAL.are_in(first)
    return _choice_in(second, options) if chosen is None and opens_with_a_word else chosen


def _choice_in(clause: str, options: dict[str, str]) -> str | None:
    """A label counts where it opens the clause or ends it: "2 days is fine" names none."""
    found, listed = words(clause), list(options.values())
    if not options or not 0 < len(found) <= CHOOSING_WORDS or "?" in clause or markers.DENIAL.are_in(clause):
        return None
    for at, word in enumerate(found):
        is_set_apart = at == len(found) - 1 or found[at - 1 : at] == ["option"]
        if word in options and (is_set_apart or (at == 0 and len(found) == 2 and word != "a")):
            return options[word]
        if word in _PLACES and found[at - 1 : at] in ([], ["the"], ["le"], ["la"]):
            return listed[_PLACES[word]] if _PLACES[word] < len(listed) else None
    return None
