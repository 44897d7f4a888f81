"""Deleting a conversation is a purge of all that its workspace holds, and of the workspace."""

from memvault.app.claims.book import claim_book
from memvault.app.conversations.chat import Chat, open_chat
from memvault.app.dispatch import handles
from memvault.app.exporting.kinds import CARRIED
from memvault.app.forgetting.cleaning import clean_up_now
from memvault.app.forgetting.erasing import erase
from memvault.app.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.errors import Forbidden
from memvault.domain.forgetting import Bar, Certificate, Purge
from memvault.domain.ids import IdKind, new_id
from memvault.domain.job import Priority
from memvault.domain.source import Source
from memvault.protocol.conversations import DELETE_CONVERSATION, ConversationWrite

_FORGOTTEN_KINDS = [kind for kind in CARRIED.values() if kind not in (Purge, Bar, Certificate)]


@handles(DELETE_CONVERSATION)
def delete_conversation(vault: OpenVault, caller: Caller, request: ConversationWrite) -> Certificate:
    key = (caller.name, request.workspace, request.conversation, request.idempotency_key)
    with vault.ledger.writing("delete conversation", *key) as write:
        if not write.is_repeat:
            chat = open_chat(vault, caller, request)
            _require_deletable(chat)
            subjects = {entry.subject for entry in vault.ledger.follow(_FORGOTTEN_KINDS, chat.workspace)}
            purge = Purge(
                target=chat.id, subjects=tuple(sorted({chat.workspace, *subjects})), decided_by=caller.name
            )
            with claim_book(vault, write, chat.workspace, Priority.SESSION) as book:
                erase(book, new_id(IdKind.PURGE), purge)
        (entry,) = vault.ledger.written_with(Purge, write)
    certificate = clean_up_now(vault, entry)
    return certificate if caller.contract.is_owner else _without_paths(vault, certificate)


def _require_deletable(chat: Chat) -> None:
    if not chat.caller.contract.is_owner and chat.caller.name != chat.entry.record.creator:
        raise Forbidden("Only the owner, or the token that created a conversation, deletes it.")
    if any(source.record.on_hold for source in chat.vault.ledger.current(Source, chat.workspace)):
        raise Forbidden("A legal hold blocks this. `memvault hold --release` lifts it.")


def _without_paths(vault: OpenVault, certificate: Certificate) -> Certificate:
    """Where the owner keeps copies is not for a token to know."""
    if not certificate.outstanding:
        return certificate
    note = (
        f"{len(certificate.outstanding)} copies are still to be cleared. The owner's certificate names them."
    )
    told = certificate.but(outstanding=(note,))
    return told.but(signature=vault.store.signer.sign(told.signed_bytes()))
