"""A workspace with one of everything, each marked with a word of its own."""

from datetime import UTC, datetime

from memvault.features.conversations.api import (
    ADD_MESSAGES,
    CREATE_CONVERSATION,
    AddMessagesRequest,
    CreateConversationRequest,
)

QUESTION = "where is the kiln?"


def furnish(owner, folder, word):
    """Every workspace gets the same names, and the same file's path, so that only the boundary parts them.

    Returns values that name what it holds, by the request field that takes them.
    """
    workspace = owner.workspace
    owner.import_paths(folder.write("kiln.md", f"# Pottery\n\nThe kiln stands behind [[{word}]].\n"))
    claim = owner.remember(f"The kiln is at {word}.", subject="kiln", key="place", value=word)
    owner.write_file("/kiln.md", f"The kiln is fired at {word}.\n".encode())
    chat = {"workspace": workspace, "conversation": "chat"}
    owner.backend.call(CREATE_CONVERSATION, CreateConversationRequest(**chat))
    owner.backend.call(
        ADD_MESSAGES, AddMessagesRequest(**chat, messages=[{"text": f"My kiln is in {word}."}])
    )
    event = {"workspace": workspace, "session": "s1", "agent": "codex", "time": datetime.now(UTC).isoformat()}
    owner.capture([event | {"id": "1", "kind": "reply", "text": f"I found the kiln at {word}."}])
    session = owner.list_sessions().sessions[0].working_set_id
    source = owner.show_source(claim.memories[0].citations[0].source_id)
    return {
        "id": claim.id,
        "ids": [claim.id],
        "memories": [claim.id],
        "edges": [f"{claim.id}.0"],
        "target": claim.id,
        "source": source.source.id,
        "source_id": source.source.id,
        "earlier": source.snapshots[0].sha256,
        "episode": owner.open_episode(f"Move the kiln to {word}.").id,
        "working_set_id": session,
        "event": owner.working_search(session).events[0].id,
    }


COMMON = {
    **dict.fromkeys(("query", "question", "prompt"), QUESTION),
    **dict.fromkeys(("entity", "subject", "start", "topic", "task"), "kiln"),
    "goal": "Pottery",
    "key": "place",
    "value": "the yard",
    "text": "The kiln is in the yard.",
    "content": "kiln",
    "conversation": "chat",
    "path": "/kiln.md",
    "page": 1,
    "session": "s1",
    "agent": "codex",
    "occasion": "prompt",
    "outcome": "success",
    "verdict": "reject",
}
"""The like, for what all workspaces have in common."""
