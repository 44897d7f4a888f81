"""Finding a conversation, for a caller who may read it."""

from dataclasses import dataclass

from memvault.app.provider import MeteredProvider, may_send
from memvault.app.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.conversation import UNRATED, Conversation, Progress, Rating, WorldState, own_workspace
from memvault.domain.entry import Entry
from memvault.domain.errors import NotFound
from memvault.domain.ids import IdKind
from memvault.domain.source import Source
from memvault.projections.search.gate import permits_source
from memvault.protocol.conversations import ConversationRequest, ConversationView


@dataclass(frozen=True)
class Chat:
    """An open conversation."""

    vault: OpenVault
    caller: Caller
    entry: Entry[Conversation]
    source: Entry[Source]

    @property
    def id(self) -> str:
        return self.entry.subject

    @property
    def workspace_name(self) -> str:
        return own_workspace(self.id)

    @property
    def workspace(self) -> str:
        assert self.source.workspace is not None
        return self.source.workspace

    def progress(self) -> Progress:
        entry = self.vault.ledger.latest(Progress, self.id)
        return entry.record if entry else Progress()

    def world_state(self) -> Entry[WorldState] | None:
        """Where the last one was purged, the one before it."""
        ledger = self.vault.ledger
        last = ledger.at(WorldState, ledger.last_of_kind(WorldState, self.workspace))
        return last or next(reversed(list(ledger.current(WorldState, self.workspace))), None)

    def rating(self, memory_id: str) -> Rating:
        entry = self.vault.ledger.latest(Rating, memory_id)
        return entry.record if entry else UNRATED

    def provider(self, purpose: str) -> MeteredProvider | None:
        is_usable = self.vault.provider and may_send(self.vault, self.source.record.sensitivity)
        return MeteredProvider(self.vault, purpose) if is_usable else None

    def again(self) -> "Chat":
        """For use inside a write: it may have been changed or deleted since it was opened."""
        chat = chat_of(self.vault, self.caller, self.vault.ledger.latest(Conversation, self.id))
        if chat is None:
            raise unknown_conversation(self.entry.record.name)
        return chat

    def view(self) -> ConversationView:
        progress, state = self.progress(), self.world_state()
        return ConversationView(
            **dict(self.entry.record),
            own_workspace=self.workspace_name,
            messages=progress.messages,
            world=state and state.record.world,
            time=progress.time,
            sensitivity=self.source.record.sensitivity,
            domain=self.source.record.domain,
        )


def open_chat(vault: OpenVault, caller: Caller, request: ConversationRequest) -> Chat:
    chat = chat_of(vault, caller, conversation_named(vault, request.workspace, request.conversation))
    if chat is None:
        raise unknown_conversation(request.conversation)
    return chat


def chat_of(vault: OpenVault, caller: Caller, entry: Entry[Conversation] | None) -> Chat | None:
    """What the caller may not read looks like what does not exist."""
    source = vault.ledger.latest(Source, entry.subject) if entry else None
    if entry and source and permits_source(caller.contract.for_use(None), source.record):
        return Chat(vault, caller, entry, source)
    return None


def conversation_named(vault: OpenVault, workspace_name: str, name: str) -> Entry[Conversation] | None:
    return next(vault.ledger.children(Conversation, place_of(vault, workspace_name, name)), None)


def place_of(vault: OpenVault, workspace_name: str, name: str) -> str:
    return vault.store.id_for(IdKind.PLACE, vault.store.workspace_id(workspace_name), "conversation", name)


def unknown_conversation(name: str) -> NotFound:
    return NotFound(f"conversation: this workspace has none called {name!r}. Create it first.")
