"""Claude Code transcripts. A line of type `user` is often not the user's."""

import json
from collections.abc import Iterator

from memvault.client.histories.happenings import Complain, Happening, Json, Records, text_of, tolerating
from memvault.client.histories.speaker import typed_by_owner
from memvault.domain.session import EventKind

_NOT_SAID = ("isSidechain", "isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage")
_EDITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")


def recognises(record: Json) -> bool:
    return "sessionId" in record and "type" in record


def read(records: Records, complain: Complain) -> Iterator[Happening]:
    calls: dict[str, Json] = {}
    turn = ""
    for where, record in records:
        with tolerating(where, complain):
            # The hooks' `prompt_id`. Replies and queued prompts do not repeat it.
            if isinstance(named := record.get("promptId"), str) and not record.get("isSidechain"):
                turn = named
            for fields in _fields(record, calls):
                yield Happening(
                    agent="claude",
                    session=record["sessionId"],
                    time=record["timestamp"],
                    directory=record["cwd"],
                    **{"mark": turn} | fields,
                )


def _fields(record: Json, calls: dict[str, Json]) -> Iterator[Json]:
    match record:
        case {"type": "attachment", "attachment": {"type": "queued_command"} as queued}:
            # Typed while the agent was at work.
            if queued.get("commandMode", "prompt") == "prompt" and _is_typed(record | queued):
                yield _prompt(queued["prompt"])
        case {"type": "user"}:
            content = record["message"]["content"]
            results = _blocks(content, "tool_result")
            yield from (_tool(result, calls.pop(result["tool_use_id"], {})) for result in results)
            if not results and _is_typed(record):
                yield _prompt(content)
        case {"type": "assistant"}:
            message = record["message"]
            calls.update((call["id"], call) for call in _blocks(message["content"], "tool_use"))
            if _is_said(record) and message.get("model") != "<synthetic>":
                yield {"kind": EventKind.REPLY, "text": text_of(message["content"])}


def _is_said(record: Json) -> bool:
    return not any(map(record.get, _NOT_SAID))


def _is_typed(record: Json) -> bool:
    origin: str = (record.get("origin") or {}).get("kind", "human")
    return _is_said(record) and origin == "human" and record.get("rowSource") != "harness"


def _blocks(content: str | list[Json], kind: str) -> list[Json]:
    return [] if isinstance(content, str) else [block for block in content if block["type"] == kind]


def _prompt(content: str | list[Json]) -> Json:
    texts = [content] if isinstance(content, str) else [block["text"] for block in _blocks(content, "text")]
    return {"kind": EventKind.PROMPT, "text": "\n".join(filter(None, map(typed_by_owner, texts)))}


def _tool(result: Json, call: Json) -> Json:
    given = call.get("input") or {}
    path = given.get("file_path") or given.get("notebook_path")
    command = given.get("command") or path or given
    return {
        "kind": EventKind.TOOL,
        "mark": result["tool_use_id"],
        "tool": call.get("name"),
        "command": command if isinstance(command, str) else json.dumps(command, ensure_ascii=False),
        "text": text_of(result.get("content")),
        "failed": bool(result.get("is_error")),
        "files": [path] if path and call["name"] in _EDITING_TOOLS else [],
    }
