"""Who was served a memory."""

from memvault.app.dispatch import handles
from memvault.app.vault import OpenVault
from memvault.app.viewing import unknown_memory
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.contract import Caller, Token
from memvault.protocol.governing import READERS, Reader, ReadersReply, ReadersRequest


@handles(READERS)
def readers(vault: OpenVault, caller: Caller, request: ReadersRequest) -> ReadersReply:
    if not any(
        vault.ledger.has(kind, request.id) for kind in MEMORY_KINDS
    ):  # A purged one can still be asked about.
        raise unknown_memory(request.id)

    def name_of(reader: str) -> str:
        token = vault.ledger.latest(Token, reader)
        return token.record.name if token else reader

    return ReadersReply(
        readers=tuple(
            Reader(name=name_of(r.reader), times=r.times, first=r.first, last=r.last)
            for r in vault.store.reads.of(request.id)
        )
    )
