"""Filing a thought or a meeting note. However it is split, every passage is a slice of what was given."""

from memvault.app.claims.book import ClaimBook
from memvault.app.dispatch import handles
from memvault.app.journal.filing import by_topic, file_note
from memvault.app.journal.topics import find_topics
from memvault.app.notes import Byline
from memvault.app.vault import OpenVault
from memvault.app.writing import write_memories
from memvault.domain.classification import Reliability
from memvault.domain.contract import Caller
from memvault.domain.entry import Written
from memvault.domain.errors import Unavailable
from memvault.domain.ids import IdKind, new_id
from memvault.models.providers.base import BadReply
from memvault.protocol.journal import INJECT, InjectRequest
from memvault.protocol.remembering import WriteReply
from memvault.readers.notes import read_note
from memvault.store.staging import Staged


@handles(INJECT)
def inject(vault: OpenVault, caller: Caller, request: InjectRequest) -> WriteReply:
    sensitivity = request.sensitivity or vault.policy.default_sensitivity
    reading, notices = read_note(request.text), []
    if len(reading.passages) > 1:
        try:
            reading = by_topic(reading, find_topics(vault, reading, sensitivity))
        except (Unavailable, BadReply) as failure:
            notices.append(f"It was kept verbatim, not split by topic: {str(failure).rstrip('.')}.")

    def act(book: ClaimBook) -> Written:
        name = "meeting note" if request.meeting else "note"
        reliability = Reliability.MEETING_NOTE if request.meeting else Reliability.DIRECT_NOTE
        staged = Staged(request.text.encode(), reading)
        return file_note(
            book, new_id(IdKind.SOURCE), staged, name, Byline(caller.name, reliability, sensitivity)
        )

    return write_memories(vault, caller, request, act, notices)
