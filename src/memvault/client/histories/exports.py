"""The data exports of ChatGPT and Claude: what the owner and the assistant said, on the branch shown."""

import re
from collections.abc import Iterator

from memvault.client.histories.happenings import Complain, Happening, Json, Records, text_of, tolerating
from memvault.domain.session import EventKind

_KINDS = {"user": EventKind.PROMPT, "human": EventKind.PROMPT, "assistant": EventKind.REPLY}
_HIDDEN = ("is_visually_hidden_from_conversation", "is_user_system_message")
_CITATION_MARK = re.compile("\ue200(?:file)?cite\ue202[^\ue200\ue201]*\ue201")


def recognises_chatgpt(record: Json) -> bool:
    return isinstance(record.get("mapping"), dict) and ("current_node" in record or "create_time" in record)


def recognises_claude(record: Json) -> bool:
    return "chat_messages" in record


def read_chatgpt(records: Records, complain: Complain) -> Iterator[Happening]:
    for where, chat in records:
        with tolerating(where, complain):
            session, time = chat.get("conversation_id") or chat["id"], chat.get("create_time")
            for number, (node, message) in enumerate(_chatgpt_branch(chat, where, complain), 1):
                with tolerating(f"{where}, message {number}", complain):
                    time = message.get("create_time") or time
                    if text := _chatgpt_text(message):
                        kind = _KINDS[message["author"]["role"]]
                        yield Happening(
                            agent="chatgpt", session=session, kind=kind, time=time, mark=node, text=text
                        )


def read_claude(records: Records, complain: Complain) -> Iterator[Happening]:
    for where, chat in records:
        with tolerating(where, complain):
            session = chat["uuid"]
            for number, message in enumerate(_claude_branch(chat), 1):
                with tolerating(f"{where}, message {number}", complain):
                    if kind := _KINDS.get(message["sender"]):
                        yield Happening(
                            agent="claude.ai",
                            session=session,
                            kind=kind,
                            time=message.get("created_at") or chat["created_at"],
                            mark=message["uuid"],
                            # Where there are blocks, `text` also holds thoughts and placeholders.
                            text=text_of(message.get("content") or message["text"]),
                        )
                    else:
                        complain(f"{where}, message {number} has an unknown sender, and was left out")


def _chatgpt_branch(chat: Json, where: str, complain: Complain) -> list[tuple[str, Json]]:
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
    return [(name, nodes[name]["message"]) for name in branch if nodes[name].get("message")]


def _chatgpt_text(message: Json) -> str:
    is_shown = not any(map((message.get("metadata") or {}).get, _HIDDEN))
    is_said = message["author"]["role"] in _KINDS and message.get("recipient") in (None, "all")
    if not (is_shown and is_said and message["content"]["content_type"] in ("text", "multimodal_text")):
        return ""
    # A part is a string, a picture, or speech with its transcription.
    parts = (part.get("text") if isinstance(part, dict) else part for part in message["content"]["parts"])
    return _CITATION_MARK.sub("", "\n".join(filter(None, parts)))


def _claude_branch(chat: Json) -> list[Json]:
    """Older exports are plain lists. Newer ones link each message to the one that it answers."""
    messages: list[Json] = chat["chat_messages"]
    if not messages or not all(
        isinstance(message, dict) and message.get("uuid") and message.get("parent_message_uuid")
        for message in messages
    ):
        return messages
    by_id = {message["uuid"]: message for message in messages}
    parents = {name: message["parent_message_uuid"] for name, message in by_id.items()}
    if len(set(parents.values()) - set(parents)) > 1:  # With a link missing, all is better than the end.
        return messages
    leaf = chat.get("current_leaf_message_uuid")
    return [by_id[name] for name in _path_to(leaf if leaf in by_id else messages[-1]["uuid"], parents)]


def _path_to(leaf: str | None, parents: dict[str, str | None]) -> list[str]:
    path: dict[str, None] = {}
    while leaf is not None and leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = parents[leaf]
    return list(reversed(path))
