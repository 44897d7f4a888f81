"""The stories as examples for each of the model's tasks."""

import random
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

from memvault.domain.exchange import LABELS_BY_TURN, LASTING, Exchange, Label, Turn, TurnSentence
from training import stories
from training.stories import Mark, Story

HELD_OUT_ONE_IN = 8
WITHOUT_ECHO_ONE_IN = 5
RELATION_MARKS = "|>~="


@dataclass(frozen=True)
class Tagged:
    """An exchange. `joins` says, for a lasting sentence after another, whether the two are one statement."""

    exchange: Exchange
    sentences: list[TurnSentence]
    labels: list[Label]
    joins: list[bool | None]


@dataclass(frozen=True)
class Statement:
    text: str
    matters: frozenset[str]
    """More than one where a sentence settles several."""
    turn: int
    repeats: bool

    def relation_to(self, earlier: "Statement") -> int:
        """0 if both stand; else the place of its field in `Relation`, from 1."""
        if self.matters.isdisjoint(earlier.matters):
            return 0
        return 3 if self.repeats else 1 if earlier.matters <= self.matters else 2


@dataclass(frozen=True)
class Contrast:
    earlier: str
    later: str
    relation: int
    """As `Statement.relation_to` numbers them."""
    kind: str
    """Its file's name."""


def all_stories() -> tuple[list[Story], list[Story]]:
    """Those to train on, and those held out. A story's name decides, so a new file moves no other."""
    read = [story for path in sorted(stories.FOLDER.glob("*.txt")) for story in stories.read_stories(path)]
    held_out = [story for story in read if _one_in(HELD_OUT_ONE_IN, story.name)]
    return [story for story in read if not _one_in(HELD_OUT_ONE_IN, story.name)], held_out


def all_contrasts() -> tuple[list[Contrast], list[Contrast]]:
    """Those to train on, and those held out."""
    files = sorted((stories.FOLDER.parent / "contrasts").glob("*.txt"))
    read = [
        Contrast(earlier, line[1:].strip(), RELATION_MARKS.index(line[0]), path.stem)
        for path in files
        for earlier, *lines in map(str.splitlines, path.read_text("utf-8").strip().split("\n\n"))
        for line in lines
    ]
    held_out = [each for each in read if _one_in(HELD_OUT_ONE_IN, each.earlier)]
    return [each for each in read if not _one_in(HELD_OUT_ONE_IN, each.earlier)], held_out


def tagged(story: Story) -> Iterator[Tagged]:
    for turn in story.turns:
        messages = {Turn.BEFORE: turn.before, Turn.PROMPT: turn.prompt, Turn.REPLY: turn.reply}
        exchange = Exchange(before=turn.before.text, prompt=turn.prompt.text, reply=turn.reply.text)
        sentences = exchange.sentences()
        marks = [_mark_of(sentence, messages[sentence.turn].marks) for sentence in sentences]
        labels = [Label(mark.label) if mark else Label.NONE for mark in marks]
        joins = [
            marks[index].matter == marks[index - 1].matter
            if index
            and sentences[index].turn is sentences[index - 1].turn
            and {labels[index], labels[index - 1]} <= set(LASTING)
            else None
            for index in range(len(sentences))
        ]
        yield Tagged(exchange, sentences, labels, joins)


def restyled(example: Tagged) -> Tagged:
    """The prompt typed carefully, carelessly, or as it was. Polish must not pass for a sign of pasting."""
    style = random.choice((_careful, _careful, _careless, str))
    return replace(
        example,
        sentences=[
            each._replace(text=style(each.text)) if each.turn is Turn.PROMPT else each
            for each in example.sentences
        ],
    )


def _careful(text: str) -> str:
    text = re.sub(r"\bi\b", "I", text[:1].upper() + text[1:])
    return f"{text}." if text[-1].isalnum() else text


def _careless(text: str) -> str:
    return text.lower().removesuffix(".") or text


def statements(story: Story) -> list[Statement]:
    """Worded as the product words them: the offer, the owner's sentences, the echo."""
    found = []
    for number, (turn, example) in enumerate(zip(story.turns, tagged(story), strict=True)):
        messages = {Turn.BEFORE: turn.before, Turn.PROMPT: turn.prompt, Turn.REPLY: turn.reply}
        marked = [
            (sentence, mark)
            for sentence in example.sentences
            for mark in messages[sentence.turn].marks
            if mark.matter and mark.label in LABELS_BY_TURN[sentence.turn] and _overlap(sentence, mark)
        ]
        lasting = [(sentence, mark) for sentence, mark in marked if mark.label in LASTING]
        groups = {
            frozenset(other.matter for same, other in lasting if same is sentence): mark.repeats
            for sentence, mark in lasting
        }
        for matters in (each for each in groups if not any(each < other for other in groups)):
            parts = (
                sentence.text
                for sentence, mark in marked
                if mark.matter in matters
                and not (mark.label == Label.ECHO and _one_in(WITHOUT_ECHO_ONE_IN, sentence.text))
            )
            found.append(Statement(" ".join(dict.fromkeys(parts)), matters, number, groups[matters]))
    return found


def _mark_of(sentence: TurnSentence, marks: tuple[Mark, ...]) -> Mark | None:
    """What lasts goes first, however little of the sentence it is."""
    fitting = [m for m in marks if _overlap(sentence, m) and m.label in LABELS_BY_TURN[sentence.turn]]
    return max(fitting, key=lambda mark: (mark.label in LASTING, _overlap(sentence, mark)), default=None)


def _overlap(sentence: TurnSentence, mark: Mark) -> int:
    return max(0, min(sentence.end, mark.end) - max(sentence.start, mark.start))


def _one_in(count: int, text: str) -> bool:
    return zlib.crc32(text.encode()) % count == 0
