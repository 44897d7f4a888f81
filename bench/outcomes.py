"""A seeded simulation: does reporting outcomes raise the rank of the memories that help?

python -m bench.outcomes

Each fault has several notes that offer a remedy, in like words, and one of them works. A simulated agent
recalls the first few. It mostly succeeds if that one is among them, and mostly fails if not. The vault, the
embedder and the ranker are real. Ranks are measured with a wording that no episode used.
"""

import random
import statistics
import tempfile
from dataclasses import dataclass
from enum import StrEnum
from itertools import product
from pathlib import Path
from typing import NamedTuple

from memvault import Vault

SERVICES = ("checkout", "billing", "search", "mailer", "inventory")
SYMPTOMS = ("times out", "runs out of memory", "returns stale data", "drops connections")
REMEDIES = (
    "restart the workers",
    "clear the cache",
    "roll back the last release",
    "raise the pool size",
    "rotate the certificates",
    "rebuild the index",
    "drain the queue",
    "switch to the replica",
)
NOTES_PER_FAULT = 6
SERVED = 3
RANKED = 20
NOISE = 0.1
"""How often the agent fails with the right note, or succeeds without it."""
SEEDS = (1, 2, 3)
ROUNDS = 10


class Feedback(StrEnum):
    NONE = "none"
    RANDOM = "random outcomes"
    OUTCOME = "outcome"
    USED = "outcome and used"


@dataclass(frozen=True)
class Fault:
    name: str
    notes: dict[str, str]
    """Remedies, by id."""
    helping: str


class Figures(NamedTuple):
    mean_rank: float
    """Of the note that helps."""
    served: float
    """How often that one is among the first few."""
    direct: float
    """How often a question about one remedy, helpful or not, still finds its note first."""


def simulate(vault: Vault, feedback: Feedback, seed: int, faults: int, rounds: int) -> Figures:
    """In an empty workspace. A seed gives the same notes whatever the feedback."""
    chance = random.Random(seed)
    names = [f"{service} {symptom}" for service, symptom in product(SERVICES, SYMPTOMS)]
    world = [_fault(vault, name, chance) for name in chance.sample(names, faults)]
    for link in vault.audit().proposals:  # A later remedy can pass for the replacement of an earlier one.
        vault.undo_replacement(link.name)
    for _ in range(0 if feedback is Feedback.NONE else rounds):
        for fault in chance.sample(world, len(world)):
            _attempt(vault, fault, feedback, chance)
    return _measure(vault, world)


def _fault(vault: Vault, name: str, chance: random.Random) -> Fault:
    remedies = chance.sample(REMEDIES, NOTES_PER_FAULT)
    notes = {vault.remember(f"When {name}, {remedy}.").id: remedy for remedy in remedies}
    return Fault(name, notes, chance.choice(list(notes)))


def _attempt(vault: Vault, fault: Fault, feedback: Feedback, chance: random.Random) -> None:
    episode = vault.open_episode(f"Mend it: {fault.name}").id
    served = [
        each.id
        for each in vault.recall(f"what to do when {fault.name}", limit=SERVED, episode=episode).results
    ]
    succeeds = (fault.helping in served) != (chance.random() < NOISE)
    if feedback is Feedback.RANDOM:
        succeeds = chance.random() < 0.5
    used = None  # An agent that fails has tried them all. One that succeeds by luck credits any.
    if feedback is Feedback.USED and succeeds:
        used = [fault.helping if fault.helping in served else chance.choice(served)]
    vault.report_outcome(episode, "success" if succeeds else "failure", used=used)


def _measure(vault: Vault, world: list[Fault]) -> Figures:
    def rank(question: str, memory: str) -> int:
        found = [each.id for each in vault.recall(question, limit=RANKED).results]
        return found.index(memory) + 1 if memory in found else RANKED + 1

    ranks = [rank(f"{fault.name}: how do we fix that?", fault.helping) for fault in world]
    direct = [
        rank(f"should we {remedy} if {fault.name}?", note) == 1
        for fault in world
        for note, remedy in fault.notes.items()
    ]
    return Figures(
        statistics.fmean(ranks), statistics.fmean(r <= SERVED for r in ranks), statistics.fmean(direct)
    )


def main() -> None:
    faults = len(SERVICES) * len(SYMPTOMS)
    print(f"{faults} faults of {NOTES_PER_FAULT} notes, {ROUNDS} episodes each, seeds {SEEDS}")
    with tempfile.TemporaryDirectory() as scratch, Vault(Path(scratch) / "home") as vault:
        for feedback in Feedback:
            runs = []
            for seed in SEEDS:
                vault.workspace = f"{feedback} {seed}"
                runs.append(simulate(vault, feedback, seed, faults, ROUNDS))
            means = Figures(*map(statistics.fmean, zip(*runs, strict=True)))
            print(
                f"{feedback:<18}",
                *(f"{name} {value:.2f} " for name, value in means._asdict().items()),
                flush=True,
            )


if __name__ == "__main__":
    main()
