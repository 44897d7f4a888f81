"""The process that parses files for a `Sandbox`. Its one argument is the `ReadLimits`, as JSON."""

import json
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from memvault import children
from memvault.children import receive, send
from memvault.domain.reading import Format, Reading, ReadLimits
from memvault.errors import Unreadable
from memvault.readers import dispatch
from memvault.readers.sandbox import DRAW_PAGE, ReplyLabel

Reader = Callable[[bytes, Format, ReadLimits], Reading]

_PARENT_CHECK_SECONDS = 0.25


def serve(read: Reader) -> None:
    """Answer requests on standard input until it closes."""
    limits = ReadLimits.model_validate_json(sys.argv[1])
    replies = children.take_standard_output()
    children.forbid_core_dumps()
    children.cap_address_space(limits.parse_memory_mib)
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()
    with suppress(EOFError, BrokenPipeError):
        send(replies, ReplyLabel.READY)
        while True:
            send(replies, *_answer(read, *receive(sys.stdin.buffer), limits))


def _answer(read: Reader, label: str, content: bytes, limits: ReadLimits) -> tuple[ReplyLabel, bytes]:
    try:
        with children.killed_after(limits.parse_seconds):
            if label == DRAW_PAGE:
                return ReplyLabel.PICTURE, _draw_page(content)
            return ReplyLabel.READING, read(content, Format(label), limits).model_dump_json().encode()
    except Unreadable as error:
        return ReplyLabel.UNREADABLE, str(error).encode(errors="replace")
    except MemoryError:
        return ReplyLabel.OUT_OF_MEMORY, b""
    except Exception as error:
        return ReplyLabel.FAILED, type(error).__name__.encode()  # The message may quote the file.


def _draw_page(request: bytes) -> bytes:
    from memvault.readers.pdf_glyphs import draw_page

    wanted, _, pdf = request.partition(b"\n")
    return draw_page(pdf, *json.loads(wanted))


def _exit_with_parent(parent_id: int) -> None:
    # Linux's parent-death signal will not do: it fires when the *thread* that started us ends.
    while os.getppid() == parent_id:
        time.sleep(_PARENT_CHECK_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    serve(dispatch.read)
