"""Claude Code transcripts. A line of type `user` is often not the user's."""

import json
from collections import Counter
from collections.abc import Iterator

from memvault.domain.session import EventKind
from memvault.features.histories.client.events import (
    Complain,
    Json,
    RecordedEvent,
    Records,
    complain_of_unknown,
    prompt_fields,
    text_of,
    tolerating,
)
from memvault.hook.agent_records import Branches, blocks_of, is_from_owner, is_said, rejection_in, text_in
from memvault.hook.speakers import answers_to
from memvault.text.typed import parts_of, typed_text

_EDITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_KNOWN_TYPES = frozenset(
    """
    user assistant attachment system summary progress queue-operation last-prompt custom-title ai-title tag
    task-summary agent-name agent-color agent-setting mode permission-mode worktree-state cost-state pr-link
    frame-link file-history-snapshot file-history-delta attribution-snapshot content-replacement relocated
    speculation-accept fork-context-ref bridge-session atis-latch isolation-latch tools-used
    api-request api-request-route api-request-shape api-request-blob
    """.split()  # noqa: SIM905
)


def recognises(record: Json) -> bool:
    return "sessionId" in record and "type" in record


def read(records: Records, complain: Complain, _path: str) -> Iterator[RecordedEvent]:
    lines = list(records)
    undone = Branches([record for _, record in lines]).undone()
    transcript, recordings = _Transcript(), list[RecordedEvent]()
    unknown: Counter[str] = Counter()
    for where, record in lines:
        with tolerating(where, complain):
            if record["type"] not in _KNOWN_TYPES:
                unknown[record["type"]] += 1
            recordings.extend(transcript.take(record, undone=record.get("uuid") in undone))
    complain_of_unknown(unknown, complain)
    # Without a turn's id, what is said again after a rewind is the same event, and stands.
    standing = {(each.kind, each.mark, each.text) for each in recordings if not each.undone}
    return (
        each for each in recordings if not (each.undone and (each.kind, each.mark, each.text) in standing)
    )


class _Transcript:
    def __init__(self) -> None:
        self._calls: dict[str, Json] = {}
        self._turn = ""
        self._shell_input = ""
        """Of a `!` command, whose output is the next record."""

    def take(self, record: Json, *, undone: bool) -> Iterator[RecordedEvent]:
        # The hooks' `prompt_id`. Replies and queued prompts do not repeat it.
        if isinstance(named := record.get("promptId"), str) and not record.get("isSidechain"):
            self._turn = named
        for fields in self._fields(record):
            yield RecordedEvent(
                agent="claude",
                session=record["sessionId"],
                time=record["timestamp"],
                directory=record["cwd"],
                undone=undone,
                **{"mark": self._turn} | fields,
            )

    def _fields(self, record: Json) -> Iterator[Json]:
        match record:
            case {"type": "attachment", "attachment": {"type": "queued_command"} as queued}:
                # Typed while the agent was at work.
                if queued.get("commandMode", "prompt") == "prompt" and is_from_owner(record | queued):
                    yield from self._prompt(queued["prompt"])
            case {"type": "user"}:
                content = record["message"]["content"]
                results = blocks_of(content, "tool_result")
                for result in results:
                    yield from _result(record, result, self._calls.pop(result["tool_use_id"], {}))
                if not results and is_from_owner(record):
                    yield from self._prompt(content)
            case {"type": "assistant"}:
                message = record["message"]
                self._calls.update((call["id"], call) for call in blocks_of(message["content"], "tool_use"))
                if is_said(record) and message.get("model") != "<synthetic>":
                    yield {"kind": EventKind.REPLY, "text": text_of(message["content"])}

    def _prompt(self, content: str | list[Json]) -> Iterator[Json]:
        if not isinstance(content, str | list):
            raise TypeError
        text, shell_input, self._shell_input = text_in(content), self._shell_input, ""
        if text.startswith("<bash-input>") and text.endswith("</bash-input>"):
            self._shell_input = text
        elif text.startswith(("<command-name>", "<command-message>")):
            yield prompt_fields(_slash_command(text), self._turn)
        else:
            yield prompt_fields(shell_input + text if text.startswith("<bash-") else text, self._turn)


def _slash_command(text: str) -> str:
    """As it was typed, which is how the hook gets it. A local command with one word only sets something."""
    name = next((text[start:end] for origin, start, end in parts_of(text) if origin == "command-name"), "")
    arguments = typed_text(text)
    is_setting = text.startswith("<command-name>") and len(arguments.split()) < 2
    return "" if is_setting else f"/{name.removeprefix('/')} {arguments}"


def _result(record: Json, result: Json, call: Json) -> list[Json]:
    given, mark = call.get("input") or {}, result["tool_use_id"]
    if answers := answers_to(call.get("name"), mark, given, record.get("toolUseResult")):
        return [said._asdict() for said in answers]
    path = given.get("file_path") or given.get("notebook_path")
    command = given.get("command") or path or given
    tool = {
        "kind": EventKind.TOOL,
        "mark": mark,
        "tool": call.get("name"),
        "command": command if isinstance(command, str) else json.dumps(command, ensure_ascii=False),
        "text": text_of(result.get("content")),
        "failed": bool(result.get("is_error")),
        "files": [path] if path and call["name"] in _EDITING_TOOLS else [],
    }
    words = rejection_in(record, result, call)
    # The owner's words are held once, so that forgetting them leaves no copy.
    return (
        [tool | {"text": "The owner refused this call."}, *(s._asdict() for s in words)] if words else [tool]
    )
