"""Who said what. Agents send much in the owner's name, and some of the owner's words as a tool's result."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from memvault.domain.agents import ATTACHED_TOOL, event_id
from memvault.hook.cleaning import Event, clean
from memvault.text.secrets.finding import MASK
from memvault.text.typed import EDITOR, PLAN, TYPED, parts_of

QUESTION_TOOLS = ("AskUserQuestion", "request_user_input")

_COMMAND_CHARS_MAX = 2_000
_SHELL_OUTPUTS = ("bash-stdout", "bash-stderr")
_WORTH_KEEPING = (
    *(EDITOR, PLAN, "ide_selection", "ide_opened_file", "ide_diagnostics", "user_shell_command"),
    *("user_action", "task-notification", "subagent_notification", "teammate-message"),
)
_LATE_ANSWERS = "send_user_message_question_reply"
_REJECTION = (
    r"(?s)(?:The user doesn't want to proceed with this tool use|Permission for this tool use was denied)\."
    r"[^\n]*? [Tt]he user said:\s(.*?)(?:\n\nNote: The user's next message [^\n]*)?\s*"
)
_WRITTEN_FOR_THE_OWNER = "The user wants to clarify these questions."


class Utterance(NamedTuple):
    """One message of the owner's or of the agent's, not yet cleaned."""

    kind: str
    """`prompt` for the owner, `reply` for the agent."""
    mark: str
    text: str


class Rewind(NamedTuple):
    """The turns between two times, as the agent wrote them, no longer stand."""

    start: str
    end: str

    def as_event(self, session: str) -> Event:
        identity = event_id(session, "rewind", self.start, self.end)
        text = "The owner went back to an earlier turn."
        return {"id": identity, "kind": "rewind", "text": text, "undoes_from": self.start}


def message_events(session: str, said: Utterance) -> list[Event]:
    """One, or none if cleaning leaves nothing."""
    text, cut_chars = clean(said.text)
    text = text.strip()
    identity = event_id(session, said.kind, said.mark, text)
    return [{"id": identity, "kind": said.kind, "text": text, "cut_chars": cut_chars}] if text else []


def prompt_events(agent: str, session: str, turn: str, submitted: str) -> list[Event]:
    """What came with a prompt as `tool` events, and then what was typed."""
    text, cut_chars = clean(submitted)
    parts = [(part.origin, text[part.start : part.end]) for part in parts_of(text)]
    events = [
        _attached(session, turn, origin, content) for origin, content in parts if origin in _WORTH_KEEPING
    ]
    by_origin = dict(parts)
    if by_origin.keys() & {"bash-input", *_SHELL_OUTPUTS}:
        output = "\n".join(content for origin, content in parts if origin in _SHELL_OUTPUTS)
        command = clean(by_origin.get("bash-input", ""), _COMMAND_CHARS_MAX)[0]
        events.append(_attached(session, turn, command, output) | {"tool": "Bash"})
    if late := by_origin.get(_LATE_ANSWERS):
        answers = [event for said in _late_answers(turn, late) for event in message_events(session, said)]
        events += answers or [_attached(session, turn, _LATE_ANSWERS, late)]
    if typed := "\n".join(content for origin, content in parts if origin == TYPED):
        # Codex's three channels agree on the whole text. Claude Code's two agree on what was typed.
        identity = event_id(session, "prompt", turn, text.strip() if agent == "codex" else typed)
        events.append({"id": identity, "kind": "prompt", "text": typed})
    if events and cut_chars:
        max(events, key=lambda event: len(event["text"]))["cut_chars"] = cut_chars
    return events


def answers_to(tool: str | None, call: str, given: Any, response: Any) -> list[Utterance]:
    """Each question that the owner answered through one of `QUESTION_TOOLS`, and then its answer."""
    if tool not in QUESTION_TOOLS:
        return []
    said = []
    with suppress(AttributeError, LookupError, TypeError, ValueError):  # It is then kept as a tool's output.
        given, response = (json.loads(each) if isinstance(each, str) else each for each in (given, response))
        questions = given.get("questions") or response["questions"]
        for number, question in enumerate(questions):
            if answer := _answer(question, response):
                said += _exchange(f"{call}/{number}", _asked(question), answer)
        if free := response.get("response"):
            said += _exchange(call, "\n".join(map(_asked, questions)), str(free))
    return said


def words_on_rejecting(call: str, given: Any, result: str) -> list[Utterance]:
    """What the owner typed on refusing a call of Claude Code's, after the plan if it was one."""
    words = re.fullmatch(_REJECTION, result)
    if words is None or words[1].startswith(_WRITTEN_FOR_THE_OWNER):
        return []
    plan = given.get("plan") if isinstance(given, dict) else None
    return _exchange(call, plan if isinstance(plan, str) else "", words[1])


def _attached(session: str, turn: str, origin: str, text: str) -> Event:
    identity = event_id(session, ATTACHED_TOOL, turn, origin, text)
    return {"id": identity, "kind": "tool", "tool": ATTACHED_TOOL, "command": origin, "text": text}


def _exchange(mark: str, question: str, answer: str) -> list[Utterance]:
    return [Utterance("reply", mark, question), Utterance("prompt", mark, answer)]


def _asked(question: dict[str, Any]) -> str:
    """With its options, since an answer may only point at one."""
    lines = [question["question"]]
    for number, option in enumerate(question.get("options") or (), 1):
        lines.append(f"{number}. " + ": ".join(filter(None, (option["label"], option.get("description")))))
    return "\n".join(lines)


def _answer(question: dict[str, Any], response: dict[str, Any]) -> str:
    answers = response.get("answers") or {}
    answer = answers.get(question["question"]) or answers.get(question.get("id")) or []
    pieces = (
        answer["answers"] if isinstance(answer, dict) else [answer] if isinstance(answer, str) else answer
    )
    notes = ((response.get("annotations") or {}).get(question["question"]) or {}).get("notes")
    chosen = (piece for piece in (*pieces, notes) if piece and piece != "(notes only)")
    text = "\n".join(piece.removeprefix("user_note: ") for piece in chosen)
    return MASK if text and question.get("isSecret") else text


def _late_answers(turn: str, content: str) -> list[Utterance]:
    """Codex sends the answers to questions that it did not wait for as a prompt."""
    with suppress(LookupError, TypeError, ValueError, RecursionError):
        replies = json.loads(content)
        return [
            said
            for number, reply in enumerate(replies if isinstance(replies, list) else [replies])
            for said in _exchange(f"{turn}/{number}", str(reply["question"]), str(reply["answer"]))
        ]
    return []
