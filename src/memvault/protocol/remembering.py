from typing import Annotated

from pydantic import StringConstraints

from memvault.domain.classification import Sensitivity
from memvault.domain.contract import Right
from memvault.domain.limits import NOTE_CHARS_MAX
from memvault.protocol.base import NOT_BLANK, WELL_FORMED, Moment, Operation, Reply, WriteRequest
from memvault.protocol.recall import MemoryView


class RememberRequest(WriteRequest):
    text: Annotated[str, StringConstraints(max_length=NOTE_CHARS_MAX), WELL_FORMED, NOT_BLANK]
    valid_from: Moment | None = None
    sensitivity: Sensitivity | None = None


class RememberReply(Reply):
    source_id: str
    memories: tuple[MemoryView, ...]
    notices: tuple[str, ...] = ()


REMEMBER = Operation(
    "remembering", "POST", "/v1/remember", Right.MANAGE, RememberRequest, RememberReply, "Keep a typed note"
)
