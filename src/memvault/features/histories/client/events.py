"""What a format's reader finds, and the cleaned events that it becomes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated, Any

from memvault.domain.agents import event_id
from memvault.domain.fields import WELL_FORMED, Moment, Name
from memvault.domain.session import EventKind
from memvault.domain.value import Value
from memvault.hook.cleaning import clean
from memvault.hook.speakers import Rewind, Utterance, message_events, prompt_events

Json = dict[str, Any]
Records = Iterable[tuple[str, Json]]
"""Each with its place in the file, such as `line 3`."""
Complain = Callable[[str], None]
Text = Annotated[str, WELL_FORMED]

_COMMAND_CHARS_MAX = 2_000
_FILES_PER_EVENT_MAX = 200


class RecordedEvent(Value):
    """A message or a tool call as it was recorded, secrets and all."""

    agent: str
    session: Name
    kind: EventKind
    time: Moment
    mark: Text
    """A tool call's id, or a message's turn."""
    text: Text = ""
    is_submitted: bool = False
    """`text` is a prompt as the hook sees it, with whatever its program added."""
    tool: Name | None = None
    command: Text | None = None
    failed: bool = False
    files: tuple[Text, ...] = ()
    directory: Text | None = None
    undone: bool = False
    undone_as_of: Moment | None = None
    rewind: Rewind | None = None

    @property
    def is_message(self) -> bool:
        return self.kind in (EventKind.PROMPT, EventKind.REPLY)


def prompt_fields(submitted: str, turn: str) -> Json:
    return {"kind": EventKind.PROMPT, "mark": turn, "text": submitted, "is_submitted": True}


def rewind_fields(rewind: Rewind) -> Json:
    return {"kind": EventKind.REWIND, "mark": "", "rewind": rewind}


def as_events(recorded: RecordedEvent, **place: str | None) -> list[Json]:
    """Usually one. None for an empty message, and more for a prompt with context or a very wide patch."""
    shared = recorded.model_dump(mode="json", include={"agent", "session", "kind", "tool", "failed"})
    shared |= recorded.model_dump(mode="json", include={"undone", "undone_as_of"}, exclude_defaults=True)
    shared |= place | {"time": _local(recorded.time).isoformat(), "directory": _short(recorded.directory)}
    return [shared | {"command": None, "files": []} | event for event in _contents(recorded)]


def _contents(recorded: RecordedEvent) -> list[Json]:
    session, mark = recorded.session, recorded.mark
    if recorded.rewind:
        return [recorded.rewind.as_event(session)]
    if recorded.is_submitted:
        return prompt_events(recorded.agent, session, mark, recorded.text)
    if recorded.is_message:
        return message_events(session, Utterance(recorded.kind.value, mark, recorded.text))
    text, cut_chars = clean(recorded.text)
    identity, call = event_id(session, EventKind.TOOL, mark), {"command": _short(recorded.command)}
    files = [_short(file) for file in recorded.files]
    first, *others = [
        files[start : start + _FILES_PER_EVENT_MAX]
        for start in range(0, len(files) or 1, _FILES_PER_EVENT_MAX)
    ]
    return [
        call | {"id": identity, "text": text, "cut_chars": cut_chars, "files": first},
        *(call | {"id": f"{identity}-{n}", "files": more} for n, more in enumerate(others, 1)),
    ]


def complain_of_unknown(counts: Mapping[str, int], complain: Complain) -> None:
    for kind, count in counts.items():
        records = "1 record" if count == 1 else f"{count:,} records"
        complain(f"{records} of the unknown type `{_short(str(kind)[:60])}` could not be read")


def text_of(content: str | list[Json] | None, separator: str = "\n") -> str:
    """Of a message or a result. Pictures, thoughts and calls are no text."""
    if content is None or isinstance(content, str):
        return content or ""
    return separator.join(block["text"] for block in content if block["type"].lower().endswith("text"))


@contextmanager
def tolerating(where: str, complain: Complain) -> Iterator[None]:
    """These formats are nobody's promise, so a record of another shape costs only itself."""
    try:
        yield
    except KeyError as missing:
        complain(f"{where} lacks the field {missing}")
    except (AttributeError, TypeError, ValueError):
        complain(f"{where} has a field that cannot be read")


def _local(time: datetime) -> datetime:
    """The files hold UTC, but "yesterday" meant the speaker's yesterday."""
    try:
        return time.astimezone()
    except (OverflowError, ValueError):
        return time


def _short(text: str | None) -> str | None:
    return text and clean(text, _COMMAND_CHARS_MAX)[0]
