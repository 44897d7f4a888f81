"""Showing memories, and the replies that hold them."""

from collections.abc import Iterable

from memvault.cli.output import counted, one_line, say, warn, when
from memvault.core.memory.api import WriteOutcome, WriteReply
from memvault.core.recall.api import EngineOutcome, RecallReply, RecallState, Result, ScoreBreakdown
from memvault.domain.engines import Engine
from memvault.domain.freshness import Freshness
from memvault.domain.memory_view import Citation, MemoryView, Verdict

MARGIN = 4
_HEADLINES = {
    WriteOutcome.WAITING: "It waits for the owner's review.",
    WriteOutcome.PENDING_VERIFICATION: "It waits for the verifier.",
    WriteOutcome.REJECTED: "It was not admitted.",
}


def show_recall(reply: RecallReply) -> None:
    if reply.state is RecallState.NO_EVIDENCE:
        say("No evidence: nothing in memory bears on this.")
    for number, result in enumerate(reply.results, start=1):
        _show_result(result, number)
    for each in reply.considered or ():
        if each.verdict is not Verdict.SERVED:
            say(
                (f"{each.verdict.replace('_', ' ')}: ", "yellow"),
                one_line(each.text[:70]),
                (f"  {each.id}: {each.reason}", "dim"),
            )
    if reply.withheld:
        say(("Withheld: ", "yellow"), one_line(", ".join(reply.withheld)))
    if reply.unmentioned:
        say(("Nothing mentions: ", "dim"), ", ".join(reply.unmentioned))
    answered = [report.engine for report in reply.engines if report.outcome is EngineOutcome.ANSWERED]
    if answered and answered != [Engine.LOCAL]:
        say((f"Answered by: {', '.join(answered)}", "dim"))
    warn(reply.notices)


def _show_result(result: Result, number: int) -> None:
    show_memory(result, f"{number}.")
    if result.engine is not Engine.LOCAL:
        say((f"proposed by: {result.engine}", "dim"), indent=MARGIN)
    if result.seems_to_update:
        say((f"seems to update {result.seems_to_update}", "yellow"), indent=MARGIN)
    if result.usefulness:
        say((str(result.usefulness), "dim"), indent=MARGIN)
    if result.explanation:
        _show_breakdown(result.score, result.explanation)
    say()


def show_written(reply: WriteReply, done: str) -> None:
    admitted = reply.outcome is WriteOutcome.ADMITTED
    say((done, "green") if admitted else (f"{_HEADLINES[reply.outcome]} {' '.join(reply.reasons)}", "yellow"))
    for memory in reply.memories:
        show_memory(memory)
    for memory in reply.superseded:
        say(("It supersedes: ", "bold"), one_line(memory.text), (f"  {memory.id}", "dim"))
    warn(reply.notices)


def show_memory(memory: MemoryView, marker: str = "-") -> None:
    speaker = f"{one_line(memory.speaker)}: " if memory.speaker else ""
    say((marker.ljust(MARGIN), "bold"), (speaker, "bold"), memory.text.replace("\n", "\n" + " " * MARGIN))
    if claim := memory.claim:
        belief = f"{memory.reliability}, confidence {claim.confidence.mean:.2f}"
        witnesses = counted(claim.confidence.witnesses, "witness", "witnesses")
        say(
            one_line(f"{claim.subject} · {claim.key} = {claim.value}"),
            (f"  {belief} from {witnesses}", "dim"),
            indent=MARGIN,
        )
        for citation in memory.citations if memory.speaker else ():  # Another's wording of what was said.
            if citation.quote not in memory.text:
                say(f"“{one_line(citation.quote)}”", indent=MARGIN)
    show_places(memory.citations, MARGIN, memory.id)
    if memory.status is not Freshness.FRESH or memory.claim:
        flag = "" if memory.status is Freshness.FRESH else f"{memory.status}  "
        say((flag, "yellow"), (describe_standing(memory), "dim"), indent=MARGIN)
    for rival in memory.conflicts:
        preferred = "that side" if rival.preferred else "this side"
        say(
            ("conflicts with: ", "yellow"),
            one_line(rival.text),
            (f"  {preferred} is preferred: {rival.rule}", "dim"),
            indent=MARGIN,
        )
        show_places(rival.citations, 2 * MARGIN, rival.id)


def describe_standing(memory: MemoryView) -> str:
    if withdrawal := memory.withdrawal:
        fate = f"corrected by {withdrawal.corrected_by}" if withdrawal.corrected_by else "retracted"
        return f"{fate}: {one_line(withdrawal.reason)}" if withdrawal.reason else fate
    claim = memory.claim
    parts = (
        f"valid from {when(memory.valid_from)}"
        + (f" until {when(memory.valid_to)}" if memory.valid_to else ""),
        memory.replaced_by
        and f"{'superseded' if memory.valid_to else 'earlier: likely replaced'} by {memory.replaced_by}",
        claim and claim.merged_into and f"supports {claim.merged_into}",
        claim and claim.expires_at and f"expires {when(claim.expires_at)}",
    )
    return ", ".join(str(part) for part in parts if part)


def show_places(citations: Iterable[Citation], indent: int, memory_id: str, marker: str = "") -> None:
    places = dict.fromkeys(
        (citation.source, str(citation.locator), citation.snapshot) for citation in citations
    )
    for index, (source, locator, snapshot) in enumerate(places):
        trailer = f"  snapshot {snapshot[:12]}" + ("" if index else f"  {memory_id}")
        say(
            marker,
            (one_line(source), "cyan"),
            f", {one_line(locator)}" if locator else "",
            (trailer, "dim"),
            indent=indent,
        )


def _show_breakdown(score: float, breakdown: ScoreBreakdown) -> None:
    parts = " + ".join(f"{name} {value:.3f}" for name, value in breakdown.parts.items() if value)
    signals = ", ".join(f"{name} {value:.2f}" for name, value in breakdown.signals.items())
    matched = ", ".join(breakdown.matched) or "no word"
    say((f"score {score:.3f} = {parts}  ({signals}; matched {matched})", "dim"), indent=MARGIN)
