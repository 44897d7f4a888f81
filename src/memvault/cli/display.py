"""Showing memories, and the replies that hold them.

The work is done on JSON documents, since `memvault recall` gets its reply without loading the models.
A field that has a default may be absent from an older server's.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING, Any

from memvault.cli.output import counted, one_line, say, warn, when
from memvault.domain.captions import locator_caption, usefulness_caption
from memvault.domain.engines import Engine
from memvault.domain.freshness import Freshness

if TYPE_CHECKING:
    from memvault.core.memory.api import WriteReply
    from memvault.domain.memory_view import Citation, MemoryView

Document = dict[str, Any]

MARGIN = 4
_HEADLINE_BY_OUTCOME = {
    "waiting": "It waits for the owner's review.",
    "pending_verification": "It waits for the verifier.",
    "rejected": "It was not admitted.",
}


def show_recall(reply: Document) -> None:
    if reply["state"] == "no_evidence":
        say("No evidence: nothing in memory bears on this.")
    for number, result in enumerate(reply["results"], start=1):
        _show_result(result, number)
    for each in reply.get("considered") or ():
        if each["verdict"] != "served":
            say(
                (f"{each['verdict'].replace('_', ' ')}: ", "yellow"),
                one_line(each["text"][:70]),
                (f"  {each['id']}: {each['reason']}", "dim"),
            )
    if withheld := reply.get("withheld"):
        say(("Withheld: ", "yellow"), one_line(", ".join(withheld)))
    if unmentioned := reply.get("unmentioned"):
        say(("Nothing mentions: ", "dim"), ", ".join(unmentioned))
    answered = [each["engine"] for each in reply.get("engines", ()) if each["outcome"] == "answered"]
    if answered and answered != [Engine.LOCAL]:
        say((f"Answered by: {', '.join(answered)}", "dim"))
    warn(reply.get("notices", ()))


def show_written(reply: "WriteReply", done: str) -> None:
    headline = _HEADLINE_BY_OUTCOME.get(reply.outcome)
    say((f"{headline} {' '.join(reply.reasons)}", "yellow") if headline else (done, "green"))
    for memory in reply.memories:
        show_memory(memory)
    for memory in reply.superseded:
        say(("It supersedes: ", "bold"), one_line(memory.text), (f"  {memory.id}", "dim"))
    warn(reply.notices)


def show_memory(memory: "MemoryView", marker: str = "-") -> None:
    _show_memory(memory.model_dump(mode="json"), marker)


def show_places(citations: Iterable["Citation"], indent: int, memory_id: str, marker: str = "") -> None:
    _show_places([each.model_dump(mode="json") for each in citations], indent, memory_id, marker)


def describe_standing(memory: "MemoryView") -> str:
    return _standing(memory.model_dump(mode="json"))


def _show_result(result: Document, number: int) -> None:
    _show_memory(result, f"{number}.")
    if (engine := result.get("engine", Engine.LOCAL)) != Engine.LOCAL:
        say((f"proposed by: {engine}", "dim"), indent=MARGIN)
    if updated := result.get("seems_to_update"):
        say((f"seems to update {updated}", "yellow"), indent=MARGIN)
    if usefulness := result.get("usefulness"):
        record = (usefulness[field] for field in ("score", "successes", "failures", "promoted"))
        say((usefulness_caption(*record), "dim"), indent=MARGIN)
    if breakdown := result.get("explanation"):
        parts = " + ".join(f"{name} {value:.3f}" for name, value in breakdown["parts"].items() if value)
        signals = ", ".join(f"{name} {value:.2f}" for name, value in breakdown["signals"].items())
        matched = ", ".join(breakdown["matched"]) or "no word"
        say((f"score {result['score']:.3f} = {parts}  ({signals}; matched {matched})", "dim"), indent=MARGIN)
    say()


def _show_memory(memory: Document, marker: str) -> None:
    text, speaker, claim = memory["text"], memory.get("speaker"), memory.get("claim")
    said_by = f"{one_line(speaker)}: " if speaker else ""
    say((marker.ljust(MARGIN), "bold"), (said_by, "bold"), text.replace("\n", "\n" + " " * MARGIN))
    if claim:
        belief = f"{memory['reliability']}, confidence {claim['confidence']['mean']:.2f}"
        witnesses = counted(claim["confidence"]["witnesses"], "witness", "witnesses")
        say(
            one_line(f"{claim['subject']} · {claim['key']} = {claim['value']}"),
            (f"  {belief} from {witnesses}", "dim"),
            indent=MARGIN,
        )
        for citation in memory["citations"] if speaker else ():  # Another's wording of what was said.
            if citation["quote"] not in text:
                say(f"“{one_line(citation['quote'])}”", indent=MARGIN)
    _show_places(memory["citations"], MARGIN, memory["id"])
    flag = "" if memory["status"] == Freshness.FRESH else f"{memory['status']}  "
    if flag or claim:
        say((flag, "yellow"), (_standing(memory), "dim"), indent=MARGIN)
    for rival in memory.get("conflicts", ()):
        preferred = "that side" if rival["preferred"] else "this side"
        say(
            ("conflicts with: ", "yellow"),
            one_line(rival["text"]),
            (f"  {preferred} is preferred: {rival['rule']}", "dim"),
            indent=MARGIN,
        )
        _show_places(rival["citations"], 2 * MARGIN, rival["id"])


def _standing(memory: Document) -> str:
    if withdrawal := memory.get("withdrawal"):
        corrected_by, reason = withdrawal.get("corrected_by"), withdrawal.get("reason")
        fate = f"corrected by {corrected_by}" if corrected_by else "retracted"
        return f"{fate}: {one_line(reason)}" if reason else fate
    claim, end, later = memory.get("claim") or {}, memory.get("valid_to"), memory.get("replaced_by")
    parts = (
        f"valid from {_when(memory['valid_from'])}" + (f" until {_when(end)}" if end else ""),
        later and f"{'superseded' if end else 'earlier: likely replaced'} by {later}",
        claim.get("merged_into") and f"supports {claim['merged_into']}",
        claim.get("expires_at") and f"expires {_when(claim['expires_at'])}",
    )
    return ", ".join(part for part in parts if part)


def _when(moment: str) -> str:
    return when(datetime.fromisoformat(moment))


def _show_places(citations: Iterable[Document], indent: int, memory_id: str, marker: str = "") -> None:
    places = dict.fromkeys((each["source"], _place_in_source(each), each["snapshot"]) for each in citations)
    for index, (source, locator, snapshot) in enumerate(places):
        trailer = f"  snapshot {snapshot[:12]}" + ("" if index else f"  {memory_id}")
        say(
            marker,
            (one_line(source), "cyan"),
            f", {one_line(locator)}" if locator else "",
            (trailer, "dim"),
            indent=indent,
        )


def _place_in_source(citation: Document) -> str:
    return locator_caption(*map(citation["locator"].get, ("lines", "page", "section", "message")))
