"""What a reader finds, and the cleaned events that it becomes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated, Any

from memvault.client.hook.cleaning import clean
from memvault.domain.events import event_id
from memvault.domain.fields import WELL_FORMED, Moment, Name
from memvault.domain.session import EventKind
from memvault.domain.value import Value

Json = dict[str, Any]
Records = Iterable[tuple[str, Json]]
"""Each with its place in the file, such as `line 3`."""
Complain = Callable[[str], None]
Text = Annotated[str, WELL_FORMED]

_COMMAND_CHARS_MAX = 2_000
_FILES_PER_EVENT_MAX = 200


class Happening(Value):
    """A message or a tool call as it was recorded, secrets and all."""

    agent: str
    session: Name
    kind: EventKind
    time: Moment
    mark: Text
    """A tool call's id, or a message's turn."""
    text: Text = ""
    submitted: Text | None = None
    """A prompt as the hook saw it, with what an editor wrapped around `text`."""
    tool: Name | None = None
    command: Text | None = None
    failed: bool = False
    files: tuple[Text, ...] = ()
    directory: Text | None = None

    @property
    def is_message(self) -> bool:
        return self.kind in (EventKind.PROMPT, EventKind.REPLY)


def as_events(happening: Happening, **place: str | None) -> list[Json]:
    """Usually one. None for a message with nothing left in it, and more for a very wide patch."""
    text, cut_chars = clean(happening.text)
    if not happening.is_message:
        identity = event_id(happening.session, EventKind.TOOL, happening.mark)
    elif text := text.strip():
        hooked = clean(happening.submitted)[0].strip() if happening.submitted else text
        identity = event_id(happening.session, happening.kind, happening.mark, hooked)
    else:
        return []
    event = happening.model_dump(mode="json", include={"agent", "session", "kind", "tool", "failed"})
    event["time"] = _local(happening.time).isoformat()
    event |= place | {"command": _short(happening.command), "directory": _short(happening.directory)}
    files = [_short(file) for file in happening.files]
    first, *others = [
        files[start : start + _FILES_PER_EVENT_MAX]
        for start in range(0, len(files) or 1, _FILES_PER_EVENT_MAX)
    ]
    return [
        event | {"id": identity, "text": text, "cut_chars": cut_chars, "files": first},
        *(event | {"id": f"{identity}-{n}", "files": more} for n, more in enumerate(others, 1)),
    ]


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
