"""The data exports of ChatGPT and Claude: what the owner and the assistant said, and on which branch."""

import re
from collections.abc import Collection, Iterator

from memvault.domain.session import EventKind
from memvault.features.histories.client.events import (
    Complain,
    Json,
    RecordedEvent,
    Records,
    text_of,
    tolerating,
)

_KINDS = {"user": EventKind.PROMPT, "human": EventKind.PROMPT, "assistant": EventKind.REPLY}
_HIDDEN = ("is_visually_hidden_from_conversation", "is_user_system_message")
_CITATION_MARK = re.compile("\ue200(?:file)?cite\ue202[^\ue200\ue201]*\ue201")


def recognises_chatgpt(record: Json) -> bool:
    return isinstance(record.get("mapping"), dict) and ("current_node" in record or "create_time" in record)


def recognises_claude(record: Json) -> bool:
    return "chat_messages" in record


def read_chatgpt(records: Records, complain: Complain, _path: str) -> Iterator[RecordedEvent]:
    for where, chat in records:
        with tolerating(where, complain):
            session, time = chat.get("conversation_id") or chat["id"], chat.get("create_time")
            nodes, (shown, hidden) = chat["mapping"], _chatgpt_branches(chat, where, complain)
            messages = {
                name: nodes[name]["message"] for name in (*shown, *hidden) if nodes[name].get("message")
            }
            times = (chat.get("update_time"), time, *(each.get("create_time") for each in messages.values()))
            as_of = (
                max((each for each in times if isinstance(each, int | float)), default=None)
                if hidden
                else None
            )
            for number, (node, message) in enumerate(messages.items(), 1):
                with tolerating(f"{where}, message {number}", complain):
                    time = message.get("create_time") or time
                    if text := _chatgpt_text(message):
                        yield RecordedEvent(
                            agent="chatgpt",
                            session=session,
                            kind=_KINDS[message["author"]["role"]],
                            time=time,
                            mark=node,
                            text=text,
                            undone=node in hidden,
                            undone_as_of=as_of,
                        )


def read_claude(records: Records, complain: Complain, _path: str) -> Iterator[RecordedEvent]:
    for where, chat in records:
        with tolerating(where, complain):
            session, (shown, hidden) = chat["uuid"], _claude_branches(chat)
            as_of = (
                (chat.get("updated_at") or chat["chat_messages"][-1].get("created_at")) if hidden else None
            )
            for number, message in enumerate((*shown, *hidden), 1):
                with tolerating(f"{where}, message {number}", complain):
                    if kind := _KINDS.get(message["sender"]):
                        yield RecordedEvent(
                            agent="claude.ai",
                            session=session,
                            kind=kind,
                            time=message.get("created_at") or chat["created_at"],
                            mark=message["uuid"],
                            # Where there are blocks, `text` also holds thoughts and placeholders.
                            text=text_of(message.get("content") or message["text"]),
                            undone=number > len(shown),
                            undone_as_of=as_of,
                        )
                    else:
                        complain(f"{where}, message {number} has an unknown sender, and was left out")


def _chatgpt_branches(chat: Json, where: str, complain: Complain) -> tuple[list[str], Collection[str]]:
    """The nodes that are shown, and those that were edited away or regenerated."""
    nodes, leaf = chat["mapping"], chat.get("current_node")
    parents = {name: node.get("parent") for name, node in nodes.items()}
    if nodes and leaf not in nodes:
        complain(f"{where} does not say which branch is shown, so its newest was taken")
        leaf = max(
            reversed(nodes), key=lambda name: (nodes[name].get("message") or {}).get("create_time") or 0
        )
    branch = _path_to(leaf, parents)
    if branch and parents[branch[0]] and len(branch) < len(nodes):
        complain(f"{where} has a broken link, and the messages before it were left out")
        return branch, ()
    shown = set(branch)
    return branch, dict.fromkeys(name for name in nodes if name not in shown)


def _chatgpt_text(message: Json) -> str:
    is_shown = not any(map((message.get("metadata") or {}).get, _HIDDEN))
    is_said = message["author"]["role"] in _KINDS and message.get("recipient") in (None, "all")
    if not (is_shown and is_said and message["content"]["content_type"] in ("text", "multimodal_text")):
        return ""
    # A part is a string, a picture, or speech with its transcription.
    parts = (part.get("text") if isinstance(part, dict) else part for part in message["content"]["parts"])
    return _CITATION_MARK.sub("", "\n".join(filter(None, parts)))


def _claude_branches(chat: Json) -> tuple[list[Json], list[Json]]:
    """Those shown, and the others. Older exports are plain lists, which link no message to another."""
    messages: list[Json] = chat["chat_messages"]
    if not messages or not all(
        isinstance(message, dict) and message.get("uuid") and message.get("parent_message_uuid")
        for message in messages
    ):
        return messages, []
    by_id = {message["uuid"]: message for message in messages}
    parents = {name: message["parent_message_uuid"] for name, message in by_id.items()}
    if len(set(parents.values()) - set(parents)) > 1:  # With a link missing, all is better than the end.
        return messages, []
    leaf = chat.get("current_leaf_message_uuid")
    shown = [by_id.pop(name) for name in _path_to(leaf if leaf in by_id else messages[-1]["uuid"], parents)]
    return shown, list(by_id.values())


def _path_to(leaf: str | None, parents: dict[str, str | None]) -> list[str]:
    path: dict[str, None] = {}
    while leaf is not None and leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = parents[leaf]
    return list(reversed(path))
