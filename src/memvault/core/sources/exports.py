"""Telling the folder of an export, which an import passes over and only a load reads."""

import json
from contextlib import suppress
from pathlib import Path

from memvault.errors import Damaged

MANIFEST = "manifest.json"
UNFINISHED = "memvault-export.unfinished"
"""By either of these two, a folder is an export, which is loaded and not imported."""
_MANIFEST_BYTES_MAX = 65_536


def is_export(folder: Path) -> bool:
    with suppress(OSError, Damaged):
        return (folder / UNFINISHED).exists() or manifest_document(folder) is not None
    return False


def manifest_document(folder: Path) -> dict[str, object] | None:
    path = folder / MANIFEST
    if not path.is_file() or path.stat().st_size > _MANIFEST_BYTES_MAX:
        return None
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        raise Damaged(f"{path} is damaged: it is not JSON.") from None
    is_ours = isinstance(document, dict) and document.get("format") == "memvault export"
    return document if is_ours else None
