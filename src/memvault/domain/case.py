"""A claim beside its evidence: all that a verifier may see."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from memvault.domain.dialogue_excerpt import DialogueExcerpt
from memvault.text.prose import sentences

SURROUNDING_CHARS_MAX = 300


@dataclass(frozen=True)
class Case:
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
