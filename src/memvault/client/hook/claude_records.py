"""What only Claude Code's transcript shows: rewinds, and the words typed on rejecting a tool."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from memvault.client.hook.speakers import Said, words_on_rejecting
from memvault.domain.typed import TYPED, parts_of

Json = dict[str, Any]

_NOT_SAID = ("isSidechain", "isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage")


def is_said(record: Json) -> bool:
    return not any(map(record.get, _NOT_SAID))


def is_from_owner(record: Json) -> bool:
    origin: str = (record.get("origin") or {}).get("kind", "human")
    return is_said(record) and origin == "human" and record.get("rowSource") != "harness"


def blocks_of(content: str | list[Json] | None, kind: str) -> list[Json]:
    return [block for block in content if block["type"] == kind] if isinstance(content, list) else []


def text_in(content: str | list[Json] | None) -> str:
    return content if isinstance(content, str) else "\n".join(b["text"] for b in blocks_of(content, "text"))


def rejection_in(record: Json, result: Json, call: Json) -> list[Said]:
    """An MCP server words its own errors, so there the record must say that the call was refused."""
    if decision := record.get("permissionDecision"):
        by_owner = decision.get("source") in ("user_reject", "user_abort")
    else:
        by_owner = "toolDenialKind" in record or not call.get("name", "mcp__").startswith("mcp__")
    if not (by_owner and result.get("is_error")):
        return []
    return words_on_rejecting(result["tool_use_id"], call.get("input"), text_in(result.get("content")))


class Branches:
    """A transcript's records as the tree that they form. A rewind gives one message a second next prompt.

    Parallel calls, hooks and local commands branch too, which undoes nothing.
    """

    def __init__(self, records: Sequence[Json]) -> None:
        self._records: dict[str, Json] = {}
        for record in records:
            if isinstance(record.get("uuid"), str) and isinstance(record.get("parentUuid", 0), str | None):
                self._records.setdefault(record["uuid"], record)
        self.replaced_by = self._replacements()
        """For each prompt that was rewound, the one that took its place."""

    def undone(self) -> set[str]:
        """Those prompts, and all that followed from them."""
        undone = set(self.replaced_by)
        for uuid, record in self._records.items():
            if _parent(record) in undone:
                undone.add(uuid)
        return undone

    def _replacements(self) -> dict[str, Json]:
        prompts = {uuid: n for n, (uuid, record) in enumerate(self._records.items()) if _is_prompt(record)}
        last_prompt_under: dict[str | None, int] = {}
        for uuid, record in reversed(self._records.items()):
            last = max(last_prompt_under.get(uuid, -1), prompts.get(uuid, -1))
            last_prompt_under[_parent(record)] = max(last_prompt_under.get(_parent(record), -1), last)
        follows: dict[str | None, str | None] = {}
        rivals: defaultdict[tuple[str, str | None], list[str]] = defaultdict(list)
        for uuid, record in self._records.items():
            message = follows.get(_parent(record), _parent(record))
            if record.get("type") not in ("user", "assistant") and "logicalParentUuid" not in record:
                follows[uuid] = message
            # Versions from before `promptId` also begin a new chain where nothing was undone.
            elif uuid in prompts and (message or "promptId" in record):
                rivals[str(record.get("sessionId")), message].append(uuid)
        replaced_by: dict[str, Json] = {}
        for uuids in rivals.values():
            kept = max(uuids, key=lambda uuid: max(prompts[uuid], last_prompt_under.get(uuid, -1)))
            replaced_by |= {uuid: self._records[kept] for uuid in uuids if uuid != kept}
        return replaced_by


def _parent(record: Json) -> str | None:
    """A compaction starts a new chain, and names where the old one ended."""
    parent = record["parentUuid"] or record.get("logicalParentUuid")
    return parent if isinstance(parent, str) else None


def _is_prompt(record: Json) -> bool:
    """One that went to the model. A local command's record begins with its name."""
    try:
        content = record["message"]["content"]
        if record["type"] != "user" or not is_from_owner(record) or blocks_of(content, "tool_result"):
            return False
        origins = [part.origin for part in parts_of(text_in(content))]
    except (AttributeError, KeyError, TypeError):
        return False
    return origins[:1] == ["command-message"] or (TYPED in origins and origins[0] != "command-name")
