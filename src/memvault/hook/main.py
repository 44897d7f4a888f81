"""`memvault-hook codex|claude [--home PATH]`: one event on standard input.

Whatever happens, it exits 0 within its deadline, and prints one JSON document or nothing.
"""

import _thread
import gc
import json
import os
import select
import sys
import time
from typing import Any, NoReturn

from memvault.hook import connection, failures

AGENTS = ("codex", "claude")
SECONDS_BY_EVENT = {
    "SessionStart": 3.0,
    "UserPromptSubmit": 2.0,
    "PostToolUse": 3.0,
    "PostToolUseFailure": 3.0,
    "PreCompact": 2.0,
    "PostCompact": 2.0,
    "Stop": 2.0,
    "SessionEnd": 0.6,
}
GRACE_SECONDS = 0.25
"""Past its deadline a hook only writes its answer. Past this too, it is ended."""

_SILENCE_SECONDS = 0.7
_INPUT_SECONDS = 2.0
_INPUT_BYTES_MAX = 64 * 2**20
_USAGE = "Usage: memvault-hook codex|claude [--home PATH]\nAn agent runs this, with one event on its input.\n"


class _BadPayload(Exception):
    pass


def main() -> NoReturn:
    gc.disable()  # It would only go through what was just imported, in a process that is about to end.
    try:
        agent, home = _parse_arguments(sys.argv[1:])
        if agent in AGENTS:
            _run(agent, home)
        else:
            os.write(2, _USAGE.encode())
    finally:
        os._exit(0)  # Also spares the interpreter's teardown. All that matters has been synced.


def _run(agent: str, home: str) -> None:
    started = time.monotonic()
    try:
        payload = _read_payload(started + _INPUT_SECONDS)
        if payload["hook_event_name"] not in SECONDS_BY_EVENT:
            return
        deadline = started + SECONDS_BY_EVENT[payload["hook_event_name"]]
        _thread.start_new_thread(_end_at, (deadline + GRACE_SECONDS, home))

        from memvault.hook.handling import handle  # In here, a broken install is reported too.

        if reply := handle(agent, home, payload, deadline):
            print(json.dumps(reply), flush=True)
    except Exception as error:
        failures.Failures(home).note(failures.CAPTURE, f"An event may be missing: {_cause(error)}.")


def _parse_arguments(arguments: list[str]) -> tuple[str | None, str]:
    words = [part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])]
    home = connection.home()
    if "--home" in words[:-1]:
        position = words.index("--home")
        home = os.path.expanduser(words[position + 1]) or home
        del words[position : position + 2]
    return words[0] if len(words) == 1 else None, home


def _read_payload(deadline: float) -> dict[str, Any]:
    try:
        payload = json.loads(_read_input(deadline).decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        raise _BadPayload("a hook's payload was not JSON") from None
    for key in ("hook_event_name", "session_id"):
        if not (isinstance(payload, dict) and isinstance(payload.get(key), str) and payload[key]):
            raise _BadPayload(f"a hook's payload had no {key}")
    return dict(payload)


def _read_input(deadline: float) -> bytearray:
    """Until it ends or falls silent: a caller may never close it."""
    content = bytearray()
    while time.monotonic() < deadline and select.select([0], [], [], _SILENCE_SECONDS)[0]:
        if not (chunk := os.read(0, 2**20)):
            break
        content += chunk
        if len(content) > _INPUT_BYTES_MAX:
            raise _BadPayload(f"a hook's payload was larger than {_INPUT_BYTES_MAX // 2**20} MiB")
    return content


def _end_at(moment: float, home: str) -> None:
    """For what no timeout covers, such as a stuck name lookup, lock or disk."""
    time.sleep(max(moment - time.monotonic(), GRACE_SECONDS))
    note = failures.Failures(home).note
    _thread.start_new_thread(note, (failures.CAPTURE, "An event may be missing: a hook ran out of time."))
    time.sleep(0.05)  # The disk may be what is stuck, so the note is not waited for.
    os._exit(0)


def _cause(error: Exception) -> str:
    """Another error's message could hold content."""
    if isinstance(error, _BadPayload):
        return str(error)
    return (isinstance(error, OSError) and error.strerror) or f"unexpected {type(error).__name__}"
