from collections.abc import Mapping, Sequence
from typing import Any

from memvault.client.connection import Connection
from memvault.features.access.api import (
    SHARE,
    WHOAMI,
    WORKSPACE,
    WORKSPACES,
    CallerReply,
    WorkspacesReply,
    WorkspaceView,
)
from memvault.features.sessions.api import (
    CAPTURE,
    CONTEXT,
    SESSIONS,
    WORKING_MAP,
    WORKING_OPEN,
    WORKING_PIN,
    WORKING_SEARCH,
    ActiveMapReply,
    CaptureReply,
    ContextReply,
    EventView,
    Occasion,
    SessionsReply,
    WorkingSearchReply,
)


class Sessions(Connection):
    def capture(self, events: Sequence[Mapping[str, Any]]) -> CaptureReply:
        """Store up to 500 events, each of which names its own workspace. Returns once they are durable."""
        return self._call(CAPTURE, events=events)

    def session_context(
        self, session: str, *, agent: str, occasion: Occasion | str, prompt: str | None = None
    ) -> ContextReply:
        """What to inject at a session's start, after a compaction, or for a prompt."""
        return self._call(CONTEXT, session=session, agent=agent, occasion=occasion, prompt=prompt)

    def list_sessions(self, *, session: str | None = None, limit: int = 20) -> SessionsReply:
        """Captured sessions, the most recently active first."""
        return self._call(SESSIONS, session=session, limit=limit)

    def working_search(
        self, working_set_id: str, query: str | None = None, *, offset: int = 0, limit: int = 8
    ) -> WorkingSearchReply:
        """Search a session's working set or, without a query, page through it."""
        return self._call(
            WORKING_SEARCH, working_set_id=working_set_id, query=query, offset=offset, limit=limit
        )

    def working_open(self, working_set_id: str, event: str, *, offset: int = 0) -> EventView:
        """One page of an event's text."""
        return self._call(WORKING_OPEN, working_set_id=working_set_id, event=event, offset=offset)

    def working_pin(self, working_set_id: str, event: str, *, pinned: bool = True) -> EventView:
        """Keep an event in the working set, whatever comes after it."""
        return self._call(WORKING_PIN, working_set_id=working_set_id, event=event, pinned=pinned)

    def working_map(self, working_set_id: str) -> ActiveMapReply:
        """The session's goal, constraints, progress, decisions, files, errors and next steps."""
        return self._call(WORKING_MAP, working_set_id=working_set_id)

    def whoami(self) -> CallerReply:
        """The caller's name and contract."""
        return self._call(WHOAMI)

    def list_workspaces(self) -> WorkspacesReply:
        """The workspaces that the caller can read."""
        return self._call(WORKSPACES)

    def show_workspace(self) -> WorkspaceView:
        """This workspace, as the caller sees it."""
        return self._call(WORKSPACE)

    def share(self, shared: bool = True) -> WorkspaceView:
        """Let every session recall from this workspace too."""
        return self._call(SHARE, shared=shared)
