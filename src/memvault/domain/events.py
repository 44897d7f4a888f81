"""What the hook and the vault agree on about a captured event. Standard library only."""

from hashlib import sha256

PROJECT_WORKSPACE_PREFIX = "project-"
OUTSIDE_WORKSPACE = "sessions"
"""For sessions outside any project."""

ATTACHED_TOOL = "attached"
"""The `tool` of an event that holds what an agent program sent along with a prompt."""

CONTEXT_OPENING = "<memvault-context>"
CONTEXT_CLOSING = "</memvault-context>"
TEXT_CHARS_MAX = 1_000_000
OFFLOAD_TOKENS_MIN = 12_000


def event_id(session: str, kind: str, *marks: str) -> str:
    """The same for one event however it arrives: by hook, App Server or transcript.

    `marks` are a tool call's id; or a message's turn id, where every path knows it, and its cleaned text.
    """
    return sha256("\0".join((session, kind, *marks)).encode(errors="replace")).hexdigest()[:32]
