"""Recovering what can be recovered, as someone with the master key and every byte of the files would."""

import re
from contextlib import suppress

from memvault.features.backups.folder import BackupDirectory
from memvault.store.chain import HEADER_COLUMNS, Header
from memvault.store.sealing import BrokenSeal, Key
from tests.support.folders import bytes_if_there

WRAPPED_BYTES = 60
SUBJECT = re.compile(rb"(?:mem|snap|src|evt|rule|jrn)_[0-9a-f]{16}")


def recoverable_text(store, home, *backup_folders):
    master = store.keyring.master
    files = [path for place in (home, *backup_folders) for path in place.rglob("*") if path.is_file()]
    raw = [bytes_if_there(path) for path in files if not path.name.endswith("-shm")]
    wrapped = {
        (m[0].decode(), blob[m.end() : m.end() + WRAPPED_BYTES])
        for blob in raw
        for m in SUBJECT.finditer(blob)
    }
    for folder in backup_folders:
        wrapped |= {
            (row.subject, row.wrapped)
            for row in BackupDirectory(folder, store.recovery_key).keys().keys
            if row.wrapped
        }
    keys = {}
    for subject, blob in wrapped:
        with suppress(BrokenSeal):
            keys.setdefault(subject, []).append(Key(master.unseal(blob, f"key {subject}")))
    sealed = [
        (header.subject, header.identity, body)
        for *columns, body in store.database.execute(f"SELECT {HEADER_COLUMNS}, body FROM entries")
        for header in [Header(*columns)]
    ]
    for path in home.glob("vault/snapshots/*/*"):
        subject, _, part = path.name.partition(".")
        sealed.append((subject, f"{part} {subject}", path.read_bytes()))
    found = []
    for subject, identity, body in sealed:
        for key in keys.get(subject, ()):
            with suppress(BrokenSeal):
                found.append(key.unseal(body, identity))
    return b"\n".join(raw + found).lower()
