"""What the hook does about one payload: spool its event first, then whatever time allows."""

import os
import time
from contextlib import suppress
from typing import Any

from memvault.domain.agents import OFFLOAD_TOKENS_MIN, OUTSIDE_WORKSPACE
from memvault.domain.statements import Epoch
from memvault.hook import failures
from memvault.hook.cleaning import Event, as_name
from memvault.hook.connection import is_tunnelled, load_connection
from memvault.hook.payloads import (
    SHORT_CHARS_MAX,
    brief_served,
    can_replace_output,
    captured,
    local_time,
    replacing_output,
)
from memvault.hook.project import Project, ensure_project, find_project
from memvault.hook.spool import Spool
from memvault.text.strings import estimate_tokens, without_surrogates

Reply = dict[str, Any]

CONTEXT_BYTES_MAX = 10_000
"""Both agents' limit."""

_PROMPT_CHARS_MAX = 8_000
_LAST_BATCH_SECONDS = 0.25
_REVIEW_SECONDS_IN_A_TURN = 0.1
_IN_A_TURN = ("UserPromptSubmit", "PostToolUse", "PostToolUseFailure")
_WAITING = "Events wait in the spool."
_LOCKED = "The tunnel is up, but the server is locked or stopped. Run `memvault unlock`."


def handle(agent: str, home: str, payload: dict[str, Any], deadline: float) -> Reply:
    """What to print; nothing if it is empty."""
    given = payload.get("cwd")
    directory = os.path.abspath(given if given and isinstance(given, str) else os.curdir)
    project = _project_of_session(agent, directory)
    if project and project.is_damaged:
        message = "A project's marker (memvault.json in Git's directory) cannot be read; it was not captured."
        failures.Failures(home).note(failures.CAPTURE, message)
        return _warning(home) if payload["hook_event_name"] == "SessionStart" else {}
    if project and project.excluded:
        return {}
    return _Hook(agent, home, payload, directory, project).run(deadline)


def _project_of_session(agent: str, directory: str) -> Project | None:
    """Claude Code's directory follows its shell. A session stays with the project where it started."""
    started_in = os.environ.get("CLAUDE_PROJECT_DIR") if agent == "claude" else None
    if not started_in or started_in == directory:
        return ensure_project(directory)
    visited = find_project(directory)
    return visited if visited and visited.excluded else ensure_project(started_in)


class _Hook:
    """One run, for one payload."""

    def __init__(
        self, agent: str, home: str, payload: dict[str, Any], directory: str, project: Project | None
    ) -> None:
        self._agent, self._home, self._payload = agent, home, payload
        self._name = payload["hook_event_name"]
        self._connection = load_connection(home)
        self._epoch: Epoch | None = None
        """Known once the server has answered."""
        self._warnings: list[str] = []
        """About the server. Unlike a failure, each is shown at every start for as long as it holds."""
        self._spool, self._failures = Spool(home), failures.Failures(home)
        self._workspace = project.workspace if project else OUTSIDE_WORKSPACE
        self._session = {"workspace": self._workspace, "session": payload["session_id"], "agent": agent}
        self._place = self._session | {
            "time": local_time(),
            "directory": without_surrogates(directory[:SHORT_CHARS_MAX]),
            "project": as_name(project.name) if project else None,
            "client": as_name(self._connection.client) if self._connection else None,
        }

    def run(self, deadline: float) -> Reply:
        reply = self._answer(deadline)
        if self._epoch and self._connection:
            self._check_history(self._connection.url, self._epoch, deadline)
        return reply | _warning(self._home, *self._warnings) if self._name == "SessionStart" else reply

    def _answer(self, deadline: float) -> Reply:
        events = captured(self._payload, self._place)
        if self._name.startswith("PostToolUse"):
            self._spool_events(events, deadline)
            return self._offloading(events[0], deadline) if events[0]["kind"] == "tool" else {}
        if self._name == "Stop" and not self._payload.get("agent_id"):
            events[:0] = self._missed()
        if events:
            self._spool_events(events, _halfway_to(deadline))
        if self._name == "SessionStart":
            return self._at_start(deadline)
        if self._name == "UserPromptSubmit":
            typed = "\n".join(event["text"] for event in events if event["kind"] == "prompt")
            return self._at_prompt(typed, deadline) if typed else {}
        self._drain(deadline)
        return {}

    def _missed(self) -> list[Event]:
        from memvault.hook.agent_records import missed_events  # No other hook needs its imports.

        missed = missed_events(self._agent, self._session["session"], self._payload.get("transcript_path"))
        return [self._place | event for event in missed]

    def _offloading(self, event: Event, deadline: float) -> Reply:
        is_long = estimate_tokens(event["text"]) > OFFLOAD_TOKENS_MIN
        if not is_long or event["cut_chars"] or not can_replace_output(self._agent, self._payload):
            return {}
        self._drain(_halfway_to(deadline))  # What came before it must be stored before it.
        stored = self._ask("/v1/sessions/offload", {"event": event}, deadline)
        receipt = _text(stored, "receipt")
        return replacing_output(self._agent, self._payload, receipt) if receipt else {}

    def _at_start(self, deadline: float) -> Reply:
        from memvault.hook.contact import keep_brief, last_brief  # A tool call's hook needs none of that.

        self._drain(_halfway_to(deadline))
        occasion = "compaction" if self._payload.get("source") == "compact" else "start"
        context = self._ask("/v1/sessions/context", self._session | {"occasion": occasion}, deadline)
        if context is None:
            brief = last_brief(self._home, self._workspace)
            if brief:
                self._spool_events([brief_served(brief, self._place)], deadline)
            return self._injecting(brief)
        if isinstance(warnings := context.get("warnings"), list):
            self._warnings += (without_surrogates(each) for each in warnings if isinstance(each, str))
        if occasion == "start" and self._epoch:
            keep_brief(self._home, self._workspace, _text(context, "offline_text"), self._epoch)
        return self._injecting(_text(context, "text"))

    def _at_prompt(self, typed: str, deadline: float) -> Reply:
        request = self._session | {"occasion": "prompt", "prompt": typed[:_PROMPT_CHARS_MAX]}
        return self._injecting(_text(self._ask("/v1/sessions/context", request, deadline), "text"))

    def _injecting(self, text: str) -> Reply:
        if not text or len(text.encode()) > CONTEXT_BYTES_MAX:  # To cut it would be to open its frame.
            return {}
        return {"hookSpecificOutput": {"hookEventName": self._name, "additionalContext": text}}

    def _spool_events(self, events: list[Event], deadline: float) -> None:
        try:
            self._spool.append(events)
        except OSError as error:  # This disk may be full while the server's is not.
            reply = self._ask("/v1/capture", {"events": events}, deadline)
            if reply is None or any(each["outcome"] == "rejected" for each in reply["events"]):
                self._failures.note(failures.CAPTURE, f"An event was not captured: {error.strerror}.")

    def _drain(self, deadline: float) -> None:
        def send(events: list[Event]) -> list[dict[str, Any]]:
            return list(self._post("/v1/capture", {"events": events}, deadline)["events"])

        try:
            self._spool.drain(send, deadline - _LAST_BATCH_SECONDS)
        except TimeoutError:
            if self._name != "SessionEnd":  # There, even a sound server may be too slow.
                self._failures.note(failures.DELIVERY, f"The server did not answer in time. {_WAITING}")
        except OSError as error:
            self._failures.note(failures.DELIVERY, f"{error.strerror or error} {_WAITING}")
        except (LookupError, TypeError, ValueError):
            self._failures.note(failures.DELIVERY, f"The server's answer made no sense. {_WAITING}")

    def _check_history(self, url: str, epoch: Epoch, deadline: float) -> None:
        """Within a turn, where the owner waits, the server is asked only if its epoch is new."""
        from memvault.hook.contact import Contact

        contact = Contact(self._home, url, lambda path, request: self._post(path, request, deadline))
        until, in_a_turn = deadline - _LAST_BATCH_SECONDS, self._name in _IN_A_TURN
        if in_a_turn:
            until = min(until, time.monotonic() + _REVIEW_SECONDS_IN_A_TURN)
        is_due = self._name == "SessionStart" or (not in_a_turn and contact.witness.is_due())
        try:
            missing = contact.check(until) if is_due else contact.follow(epoch, until)
        except TimeoutError:
            return  # The next hook takes it up.
        except (OSError, LookupError, TypeError, ValueError):
            self._failures.note(failures.CONTACT, "The server's history could not be checked.")
            return
        if is_due:
            self._failures.resolve(failures.CONTACT)
        if missing and not in_a_turn:
            self._drain(deadline)

    def _ask(self, path: str, request: dict[str, Any], deadline: float) -> Reply | None:
        try:
            return self._post(path, request, deadline)
        except OSError:
            return None  # The next drain reports an outage.

    def _post(self, path: str, request: dict[str, Any], deadline: float) -> Reply:
        from memvault.hook.server import HungUp, post  # Most hooks need no socket.

        try:
            reply = post(self._connection, path, request, deadline)
        except HungUp:
            if not is_tunnelled(self._home):
                raise
            self._warnings = [_LOCKED]
            raise HungUp(_LOCKED) from None
        with suppress(ValueError):
            self._epoch = Epoch.of(_text(reply, "era"))
        return reply


def _warning(home: str, *standing: str) -> Reply:
    """For the owner's eyes; the model does not get it."""
    from memvault.hook.witness import Witness

    messages = failures.Failures(home).take_unseen()
    if messages:
        messages.append("See `memvault spool status`.")
    messages[:0] = [each for each in standing if not any(each in message for message in messages)]
    if connection := load_connection(home):
        witness = Witness(home, connection.url)
        messages[:0] = filter(None, (witness.warning(), witness.take_news()))
    return {"systemMessage": f"memvault: {' '.join(messages)}"} if messages else {}


def _text(reply: Reply | None, key: str) -> str:
    value = reply.get(key) if reply else None
    return without_surrogates(value) if isinstance(value, str) else ""


def _halfway_to(deadline: float) -> float:
    return (time.monotonic() + deadline) / 2
