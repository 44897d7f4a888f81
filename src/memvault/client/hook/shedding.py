"""What gives way when the spool is full, and the gaps that say so."""

from typing import Any

from memvault.domain.events import event_id

Event = dict[str, Any]

_SHED = "[memvault shed this output: the spool was full]"
_OUTPUT_CHARS_KEPT = 200  # Shedding less would save less than its gap takes.
_PLACE = ("workspace", "session", "agent", "time", "via", "project", "client")


def without_tool_output(events: list[Event]) -> list[Event]:
    """The calls stay, with their commands and files. Each session that lost output gains one gap."""
    kept, gaps = [], {}
    for event in events:
        text = event.get("text")
        if event.get("kind") == "tool" and isinstance(text, str) and len(text) > _OUTPUT_CHARS_KEPT:
            kept.append(event | {"text": _SHED, "cut_chars": event.get("cut_chars", 0) + len(text)})
            reason = "Tool output was shed, because the spool was full."
            gaps[event.get("workspace"), event.get("session")] = gap(event, reason, str(event.get("id")))
        else:
            kept.append(event)
    return [*kept, *gaps.values()]


def gap(beside: Event, reason: str, mark: str) -> Event:
    place = {name: beside[name] for name in _PLACE if name in beside}
    return place | {"id": event_id(str(beside.get("session")), "gap", mark), "kind": "gap", "text": reason}
