"""The training stories, parsed. `stories/README.md` has their format. Run it to check files."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

FOLDER = Path(__file__).parent / "stories"
WITH_MATTER = {"decision", "rule", "personal", "fact", "gotcha", "offer", "echo"}
LABELS = {
    "U": {"decision", "rule", "personal", "fact", "gotcha", "handoff", "once", "idea", "pasted"},
    "A": {"fact", "gotcha", "handoff", "offer", "echo", "idea"},
}
_LINE = re.compile(r"^(===|---$|U:|A:|\?\?(?= )|\?(?= .*->)) ?", re.MULTILINE)
_MARK = re.compile(r"\[\[([a-z]+)(?::([\w.-]+)(=)?)?\|(.*?)\]\](?!\])", re.DOTALL)


@dataclass(frozen=True)
class Mark:
    start: int
    end: int
    label: str
    matter: str | None
    repeats: bool


@dataclass(frozen=True)
class Message:
    text: str = ""
    marks: tuple[Mark, ...] = ()


@dataclass
class Turn:
    session: int
    before: Message
    prompt: Message
    reply: Message = field(default_factory=Message)


@dataclass(frozen=True)
class Probe:
    prompt: str
    matters: frozenset[str] = frozenset()
    resumes: bool = False


@dataclass
class Story:
    name: str
    kind: str
    """The first word of its file's name."""
    turns: list[Turn] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)

    def marks(self) -> Iterator[Mark]:
        return (mark for turn in self.turns for mark in (*turn.prompt.marks, *turn.reply.marks))


def read_stories(path: Path) -> list[Story]:
    stories: list[Story] = []
    session, parts = 0, _LINE.split(path.read_text("utf-8"))[1:]
    for marker, body in zip(parts[::2], map(str.strip, parts[1::2]), strict=True):
        if marker == "===":
            stories.append(Story(body.partition("|")[0].strip(), path.name.partition("-")[0]))
        turns, probes = stories[-1].turns, stories[-1].probes
        if marker in ("===", "---"):
            session += 1
        elif marker == "U:":
            before = turns[-1].reply if turns and turns[-1].session == session else Message()
            turns.append(Turn(session, before, _message(body, "U")))
        elif marker == "A:":
            turns[-1].reply = _message(body, "A")
        elif marker == "??":
            probes.append(Probe(body, resumes=True))
        else:
            prompt, _, matters = body.rpartition("->")
            probes.append(Probe(prompt.strip(), frozenset(matters.replace(",", " ").split())))
    for story in stories:
        known = {mark.matter for mark in story.marks()}
        if unknown := {matter for probe in story.probes for matter in probe.matters} - known:
            raise ValueError(f"{story.name}: no statement has the matter {sorted(unknown)}")
    return stories


def _message(marked: str, speaker: str) -> Message:
    text, marks, done = "", [], 0
    for match in _MARK.finditer(marked):
        label, matter, repeats, words = match.groups()
        if (
            label not in LABELS[speaker]
            or (label in WITH_MATTER) != bool(matter)
            or _MARK.search(f"{words}]]")
        ):
            raise ValueError(f"{speaker}: cannot have the mark {match[0][:80]!r}")
        text += marked[done : match.start()]
        marks.append(Mark(len(text), len(text) + len(words), label, matter, bool(repeats)))
        text, done = text + words, match.end()
    text += marked[done:]
    if broken := re.search(rf"\[\[(?:{'|'.join(LABELS['U'] | LABELS['A'])})\b.{{0,60}}", text):
        raise ValueError(f"A broken mark: {broken[0]!r}")
    return Message(text, tuple(marks))


if __name__ == "__main__":
    read = [story for name in sys.argv[1:] for story in read_stories(Path(name))]
    turns, probes = sum(len(story.turns) for story in read), sum(len(story.probes) for story in read)
    print(f"{len(read)} stories, {turns} exchanges, {probes} prompts")
    print(dict(Counter(mark.label for story in read for mark in story.marks()).most_common()))
