"""Sending a planned file's bytes to be staged."""

import hashlib

from memvault.client.backend import Backend
from memvault.client.importing.locations import path_of
from memvault.client.importing.plan import Action, PlannedFile
from memvault.client.importing.scan import describe_failure
from memvault.domain.errors import TooLarge, Unreadable
from memvault.protocol.importing import DISCARD, DiscardRequest, Preview, StagedKey

CHANGED_MEANWHILE = "it changed since the plan was made; import it again"


def stage_file(backend: Backend, file: PlannedFile) -> PlannedFile:
    assert file.format is not None
    try:
        with path_of(file.location).open("rb") as stream:
            content = stream.read(file.size_bytes + 1)
        if hashlib.sha256(content).hexdigest() != file.sha256:
            return file.turned(Action.REFUSED, CHANGED_MEANWHILE)
        return previewed(backend, file, backend.stage(content, file.format))
    except OSError as error:
        return file.turned(Action.UNAVAILABLE, describe_failure(error), writes=file.source_id is not None)
    except (Unreadable, TooLarge) as cause:
        return unreadable(file, str(cause))


def unreadable(file: PlannedFile, cause: str) -> PlannedFile:
    is_known = file.source_id is not None
    return file.turned(Action.UNAVAILABLE if is_known else Action.SKIPPED, cause, writes=is_known)


def previewed(backend: Backend, file: PlannedFile, preview: Preview) -> PlannedFile:
    assert file.format is not None
    if (
        preview.passages or file.source_id
    ):  # A note that was emptied is a change: its old text becomes history.
        return file.model_copy(update={"preview": preview})
    backend.call(DISCARD, DiscardRequest(files=(StagedKey(sha256=preview.sha256, format=file.format),)))
    cause_text = "nothing but secrets" if preview.secret_count else "no text"
    return file.turned(Action.SKIPPED, "; ".join((f"it has {cause_text}", *preview.warnings)))
