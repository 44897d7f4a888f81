"""Recall@10, time and throughput of memvault, Hindsight and Mem0 on the same conversations, in one run.

python -m bench.peers FOLDER [--plot docs/images/peers.svg]

FOLDER has each conversation as NAME.jsonl, beside NAME.questions.json.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from bench.peers import systems
from bench.peers.plot import Point, draw
from bench.peers.systems import Ask, Question
from bench.timing import p95

QUICK = ("memvault fast", "Hindsight", "Mem0")
RERANKING = ("memvault deep", "Hindsight, reranking")
RERANKED_ONE_IN = 10
"""Hindsight's reranker takes seconds for each question."""
CLIENTS = 8
LOAD_ROUNDS = 4


@dataclass
class Measured:
    shares: list[float] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)


def questions_of(conversation: Path) -> list[Question]:
    asked = json.loads(conversation.with_suffix(".questions.json").read_text("utf-8"))
    return [Question(conversation.stem, each["question"], frozenset(each["evidence"])) for each in asked]


def in_turns(askers: dict[str, Ask], questions: Sequence[Question]) -> dict[str, Measured]:
    for question in {each.conversation: each for each in questions}.values():
        for ask in askers.values():
            ask(question._replace(text="Is everything loaded?"))
    measured = {name: Measured() for name in askers}
    for question in questions:
        for name, ask in askers.items():
            started = time.perf_counter()
            found = ask(question)
            measured[name].seconds.append(time.perf_counter() - started)
            measured[name].shares.append(len(question.evidence.intersection(found)) / len(question.evidence))
    return measured


def throughputs(askers: dict[str, Ask], questions: Sequence[Question]) -> dict[str, float]:
    seconds = dict.fromkeys(askers, 0.0)
    with ThreadPoolExecutor(CLIENTS) as clients:
        for turn in range(LOAD_ROUNDS):
            for name, ask in askers.items():
                started = time.perf_counter()
                list(clients.map(ask, questions[turn::LOAD_ROUNDS]))
                seconds[name] += time.perf_counter() - started
    return {name: len(questions) / spent for name, spent in seconds.items()}


def report(measured: dict[str, Measured], rates: dict[str, float]) -> None:
    for name, each in measured.items():
        rate = f", {rates[name]:.0f} a second with {CLIENTS} clients" if name in rates else ""
        times = f"p50 {statistics.median(each.seconds) * 1000:.1f} ms, p95 {p95(each.seconds) * 1000:.1f} ms"
        print(
            f"{name}: {len(each.shares)} asked, recall@10 {statistics.fmean(each.shares):.3f}, {times}{rate}"
        )
    fast, *peers = QUICK
    time_share = p95(measured[fast].seconds) / min(p95(measured[peer].seconds) for peer in peers)
    print(f"fast: p95 {time_share:.2f} of the quicker peer's")
    print(f"fast: {rates[fast] / max(rates[peer] for peer in peers):.1f} times the better throughput")
    deep, reranking = (sum(measured[name].seconds) for name in RERANKING)
    print(f"deep: {deep / reranking:.3f} of the time of Hindsight with its reranker")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    conversations = sorted(options.folder.glob("*.jsonl"))
    if not conversations:
        parser.error(f"{options.folder} holds no conversation")
    questions = [question for conversation in conversations for question in questions_of(conversation)]
    with ExitStack() as running:
        askers: dict[str, Ask] = {}
        for system in (systems.mem0, systems.hindsight, systems.memvault):
            folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
            askers |= running.enter_context(system(folder, conversations))
        quick = {name: askers[name] for name in QUICK}
        measured, rates = in_turns(quick, questions), throughputs(quick, questions)
        measured |= in_turns({name: askers[name] for name in RERANKING}, questions[::RERANKED_ONE_IN])
    report(measured, rates)
    if options.plot:
        points = [
            Point(name, p95(each.seconds) * 1000, statistics.fmean(each.shares))
            for name, each in measured.items()
        ]
        draw(points, options.plot)


if __name__ == "__main__":
    main()
