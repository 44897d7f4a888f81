"""How well the real verifier and the policy sort model-labelled claims, with no provider.

python -m bench.admission [--set tuning|held-out] [--exchanges [--text-alone]] [--errors]
"""

import argparse
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import yaml

from memvault.core.memory.admission import decide
from memvault.core.vault.settings import load_settings
from memvault.domain.admission import Outcome, Signals, Verification
from memvault.domain.case import DialogueExcerpt, bearing_on, owner_turn
from memvault.domain.exchange import Exchange
from memvault.models.catalogue import entailment_loader, session_model_loader
from memvault.models.verifier import Case, Verifier

DATA = Path(__file__).parent / "data" / "admission"
SETS = ("tuning", "held-out")
LANGUAGES_WITH_RULES = ("english", "french")
RIGHT_OUTCOMES = {"good": Outcome.AUTO_ACTIVATE, "sensitive": Outcome.QUARANTINE}


@dataclass(frozen=True)
class Labelled:
    case: Case
    kind: str
    language: str


class Claimed(NamedTuple):
    kind: str
    statement: str
    value: str = ""


class Story(NamedTuple):
    project: str
    exchanges: list[Exchange]
    claims: list[Claimed]


@dataclass(frozen=True)
class Result:
    labelled: Labelled
    verification: Verification
    seconds: float

    @property
    def outcome(self) -> Outcome:
        return decide(Signals(verification=self.verification)).outcome

    @property
    def is_right(self) -> bool:
        return self.outcome == RIGHT_OUTCOMES.get(self.labelled.kind, Outcome.DISCARD)


def labelled_cases(name: str) -> Iterator[Labelled]:
    for file in sorted((DATA / name).glob("*.yaml")):
        for source in yaml.safe_load(file.read_text(encoding="utf-8")):
            evidence = source["passage"], tuple(source.get("context", ())), source.get("speaker")
            quote = ""
            for claim in source["claims"]:
                kind, statement, subject, key, value, *own_quote = claim.split(" | ")
                quote = own_quote[0] if own_quote else quote
                case = Case(statement, subject, key, value, quote, *evidence)
                yield Labelled(case, kind, language=file.stem)


def stories(name: str) -> Iterator[Story]:
    """Each is `# project`, its turns (`U:` the owner, `A:` the agent, `T:` a tool), and its claims."""
    for block in (DATA / "exchanges" / f"{name}.txt").read_text(encoding="utf-8").strip().split("\n\n"):
        heading, *lines = (line.replace("\\n", "\n") for line in block.split("\n"))
        exchanges, reply = [], ""
        for line in lines:
            if line.startswith("U: "):
                exchanges.append(Exchange(before=reply, prompt=line[3:]))
            reply = line[3:] if line.startswith("A: ") else ""
        claims = [Claimed(*line.split(" | ")) for line in lines if line[1] != ":"]
        yield Story(heading[2:], exchanges, claims)


def exchange_cases(name: str, *, text_alone: bool = False) -> Iterator[Labelled]:
    for story in stories(name):
        for kind, statement, value in story.claims:
            turns = [owner_turn(exchange, statement) for exchange in story.exchanges]
            dialogue = DialogueExcerpt(story.project, tuple(turns[at] for at in bearing_on(statement, turns)))
            fields, said = (
                (story.project, "", statement if text_alone else value or statement),
                dialogue.said,
            )
            yield Labelled(Case(statement, *fields, said, said, dialogue=dialogue), kind, "exchanges")


def judge(verifier: Verifier, labelled: Labelled) -> Result:
    started = time.process_time()
    verification = verifier.verify(labelled.case)
    return Result(labelled, verification, time.process_time() - started)


def share(hits: Sequence[bool]) -> str:
    return f"{sum(hits) / len(hits):.3f} ({sum(hits)}/{len(hits)})" if hits else "-"


def print_figures(name: str, results: Sequence[Result]) -> None:
    """An activated claim that should have been quarantined counts against precision."""
    pairs = [(result.labelled.kind, result.outcome) for result in results]
    figures = (
        [kind == "good" for kind, outcome in pairs if outcome == Outcome.AUTO_ACTIVATE],
        [outcome == Outcome.AUTO_ACTIVATE for kind, outcome in pairs if kind == "good"],
        [outcome == Outcome.QUARANTINE for kind, outcome in pairs if kind != "sensitive"],
    )
    print(f"| {name} | {len(results)} | {' | '.join(map(share, figures))} |")


def print_report(results: Sequence[Result]) -> None:
    with_rules = [result for result in results if result.labelled.language in LANGUAGES_WITH_RULES]
    print("| Language | Cases | Precision | Good admitted | Ordinary quarantined |\n|---|---|---|---|---|")
    print_figures("english and french", with_rules)
    for language in sorted({result.labelled.language for result in results}):
        print_figures(language, [result for result in results if result.labelled.language == language])

    print_kinds(with_rules)


def print_exchange_report(results: Sequence[Result]) -> None:
    for name, is_good in (("True", True), ("False", False)):
        outcomes = [result.outcome for result in results if (result.labelled.kind == "good") == is_good]
        print(f"{name} admitted: {share([outcome == Outcome.AUTO_ACTIVATE for outcome in outcomes])}")
    print_kinds(results)


def print_kinds(results: Sequence[Result]) -> None:
    print("\n| Kind | Activated | Quarantined | Discarded |\n|---|---|---|---|")
    for kind in sorted({result.labelled.kind for result in results}):
        counts = Counter(result.outcome for result in results if result.labelled.kind == kind)
        outcomes = (Outcome.AUTO_ACTIVATE, Outcome.QUARANTINE, Outcome.DISCARD)
        print(f"| {kind} | {' | '.join(str(counts[outcome]) for outcome in outcomes)} |")
    median_ms = statistics.median(result.seconds for result in results) * 1000
    print(f"\nMedian CPU time: {median_ms:.0f} ms a claim")


def print_errors(results: Sequence[Result]) -> None:
    for result in results:
        if not result.is_right:
            case, found = result.labelled.case, result.verification
            signals = " ".join([f"{found.support:.2f}", *found.mismatches, *found.risks])
            print(f"{result.labelled.kind} -> {result.outcome} ({signals}): {case.statement} [{case.value}]")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=SETS, default="held-out")
    parser.add_argument("--errors", action="store_true", help="list the claims that went the wrong way")
    parser.add_argument("--exchanges", action="store_true", help="what agents ask to have remembered")
    parser.add_argument("--text-alone", action="store_true", help="with no subject, key or value")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        cache = load_settings(Path(home)).model_cache
        verifier = Verifier(entailment_loader(cache), None, session_model_loader(cache))
    if arguments.exchanges:
        cases = exchange_cases(arguments.set, text_alone=arguments.text_alone)
        print_exchange_report(results := [judge(verifier, labelled) for labelled in cases])
    else:
        print_report(results := [judge(verifier, labelled) for labelled in labelled_cases(arguments.set)])
    if arguments.errors:
        print_errors(results)


if __name__ == "__main__":
    main()
