"""Filing a thought or a meeting note. However it is split, every passage is a slice of what was given.

A note whose passages follow its topics.

Finding where a long note changes topic. Only cut points and titles are chosen: the text is untouched.
"""

from memvault.core.memory.api import WriteReply
from memvault.core.memory.notes import Byline, record_staged_note
from memvault.core.memory.passages import record_passages
from memvault.core.memory.write_requests import write_memories
from memvault.core.memory.writer import MemoryWriter
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.classification import Reliability
from memvault.domain.contract import Caller
from memvault.domain.entry import Written
from memvault.domain.ids import IdKind, new_id
from memvault.errors import Unavailable
from memvault.features.journal.api import INJECT, InjectRequest
from memvault.features.journal.topics import by_topic, find_topics
from memvault.models.providers.base import BadReply
from memvault.readers.outline import read_note
from memvault.store.staging import Staged


def file_note(writer: MemoryWriter, source_id: str, staged: Staged, name: str, byline: Byline) -> Written:
    note = record_staged_note(writer, source_id, staged, name, byline, writer.write.now)
    added, _ = record_passages(writer, source_id, note.passages)
    return Written(memories=tuple(passage.subject for passage in added), secrets=note.secrets)


@handles(INJECT)
def inject(vault: OpenVault, caller: Caller, request: InjectRequest) -> WriteReply:
    sensitivity = request.sensitivity or vault.policy.default_sensitivity
    reading, notices = read_note(request.text), []
    if len(reading.passages) > 1:
        try:
            reading = by_topic(reading, find_topics(vault, reading, sensitivity))
        except (Unavailable, BadReply) as failure:
            notices.append(f"It was kept verbatim, not split by topic: {str(failure).rstrip('.')}.")

    def act(writer: MemoryWriter) -> Written:
        name = "meeting note" if request.meeting else "note"
        reliability = Reliability.MEETING_NOTE if request.meeting else Reliability.DIRECT_NOTE
        staged = Staged(request.text.encode(), reading)
        return file_note(
            writer, new_id(IdKind.SOURCE), staged, name, Byline(caller.name, reliability, sensitivity)
        )

    return write_memories(vault, caller, request, act, notices)
