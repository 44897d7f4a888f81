"""What an export holds in place of a snapshot with secrets: the same words at the same places, masked."""

import hashlib
import json
import re
from bisect import bisect_left
from contextlib import suppress
from typing import NamedTuple

from memvault.core.memory.dialogue.archive import READER
from memvault.core.vault.vault import OpenVault
from memvault.domain.reading import Format, Reading
from memvault.domain.source import Snapshot
from memvault.domain.statements import canonical_json
from memvault.errors import Damaged
from memvault.store.secret_records import KnownSecrets, masked_record
from memvault.text.secrets.finding import MASK, mask_secrets

_JSON_STRING = re.compile(r'"(?:[^"\\\n]++|\\.)*+"')


class MaskedSnapshot(NamedTuple):
    """What stands in for a snapshot with secrets, where it is given out."""

    content: bytes
    sha256: str
    format: Format
    readings: tuple[Reading, Reading]
    """As stored, and as exported."""

    def moved(self, offset: int) -> int:
        return _moved(offset, *self.readings)


def masked_snapshot(vault: OpenVault, snapshot_id: str, position: int) -> MaskedSnapshot | None:
    """`None` for one that holds no secret, or is not there."""
    files = vault.store.snapshots
    with suppress(Damaged):
        versions = vault.ledger.history(Snapshot, snapshot_id, position)
        for source, snapshot in {e.record.reader: (e.parent or "", e.record) for e in versions}.values():
            reading = files.reading(source, snapshot.sha256, snapshot.reader)
            if reading.secrets or snapshot.format is Format.CONVERSATION:
                original = files.original(source, snapshot.sha256)
                content, file_format = _masked(original, snapshot.format, reading)
                if content != original:
                    sha256 = hashlib.sha256(content).hexdigest()
                    return MaskedSnapshot(content, sha256, file_format, (reading, without_secrets(reading)))
    return None


def without_secrets(reading: Reading) -> Reading:
    """With a mask for each line of each secret. It shows the same, and everything keeps its line."""
    parts, secrets, cursor, length = [], [], 0, 0
    for secret in reading.secrets:
        mask = "\n".join([MASK] * (reading.text.count("\n", secret.start, secret.end) + 1))
        start = length + secret.start - cursor
        parts += [reading.text[cursor : secret.start], mask]
        cursor, length = secret.end, start + len(mask)
        secrets.append(secret.model_copy(update={"start": start, "end": length}))
    masked = reading.model_copy(
        update={"text": "".join(parts) + reading.text[cursor:], "secrets": (*secrets,)}
    )
    passages = (
        each.model_copy(
            update={"start": _moved(each.start, reading, masked), "end": _moved(each.end, reading, masked)}
        )
        for each in reading.passages
    )
    return masked.model_copy(update={"passages": tuple(each for each in passages if each.start < each.end)})


def _moved(offset: int, reading: Reading, masked: Reading) -> int:
    """Where an offset of `reading` lies in `masked`. One within a secret lies within its mask."""
    index = bisect_left(reading.secrets, offset, key=lambda each: each.start) - 1
    if index < 0:
        return offset
    beyond, mask = offset - reading.secrets[index].end, masked.secrets[index]
    return mask.end + max(beyond, -1)


def _masked(original: bytes, file_format: Format, reading: Reading) -> tuple[bytes, Format]:
    """Words cannot be cut out of a PDF's or a DOCX's bytes, so what is left of one is its text."""
    if file_format is not Format.CONVERSATION:
        kept_format = file_format if file_format is Format.MARKDOWN else Format.TEXT
        return without_secrets(reading).text.encode(), kept_format
    known = KnownSecrets()
    known.learn(reading.model_copy(update={"secrets": ()}), reading)
    if reading.reader == READER:
        return b"".join(
            _masked_event(line, known) for line in original.splitlines(keepends=True)
        ), file_format
    text = original.decode(json.detect_encoding(original), "replace")  # It has fields that no reading shows.
    masked = mask_secrets(_JSON_STRING.sub(lambda string: _masked_string(string[0], known), text))
    return (original if masked == text and not reading.secrets else masked.encode()), file_format


def _masked_event(line: bytes, known: KnownSecrets) -> bytes:
    masked = masked_record(event := json.loads(line), known)
    return line if masked == event else canonical_json(masked) + b"\n"


def _masked_string(literal: str, known: KnownSecrets) -> str:
    try:
        text = json.loads(literal, strict=False)
    except ValueError:
        return known.mask(literal)
    return literal if (masked := known.mask(text)) == text else json.dumps(masked)
