"""Recall on real documents, against its own two signals alone. No weight was fitted to these questions.

python -m bench.documents

It imports the guides of Debian's `python3-doc`. The questions are model-written and model-labelled: a result
is right if it comes from the named file and holds the named phrase.
"""

import json
import statistics
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from bench.importing import PYTHON_DOCS
from memvault import Vault
from memvault.core.search.gate import Gate
from memvault.core.search.index import corpus_of
from memvault.core.search.signals import match_keywords, match_meaning
from memvault.domain.contract import OWNER_CONTRACT
from memvault.domain.memory import Memory
from memvault.domain.source import Source
from memvault.text.terms import query_terms

GUIDES = ("faq", "howto", "reference", "tutorial", "using")
CASES = [
    json.loads(line) for line in (Path(__file__).parent / "data/documents.jsonl").read_text().splitlines()
]
TOP = 10

Found = list[tuple[str, str]]
"""Each result's source and text."""


def searchers(vault: Vault) -> dict[str, Callable[[str], Found]]:
    opened = vault.backend.vault
    ledger, embed = opened.ledger, opened.embedder.get().embed_query
    gate = Gate(corpus_of(opened, opened.store.workspace_id("default")), OWNER_CONTRACT, ledger.now())
    allowed = gate.allow(ledger.head().position, ledger.now())
    print(f"{allowed.count:,} passages, {len(CASES)} questions")

    def best_by(score: np.ndarray) -> Found:
        memories = (ledger.at(Memory, allowed.entry_position(row)).record for row in np.argsort(-score)[:TOP])
        return [(ledger.latest(Source, each.evidence[0].source).record.label, each.text) for each in memories]

    def recalled(question: str, effort: str) -> Found:
        return [
            (each.citations[0].source, each.text) for each in vault.recall(question, effort=effort).results
        ]

    return {
        "keywords alone": lambda question: best_by(match_keywords(allowed, query_terms(question)).strength),
        "meaning alone": lambda question: best_by(match_meaning(allowed, embed(question))),
        "fast": lambda question: recalled(question, "fast"),
        "deep": lambda question: recalled(question, "deep"),
    }


def verdicts(case: dict[str, str], found: Found) -> Sequence[bool]:
    return [source == case["file"] and case["phrase"] in " ".join(text.split()) for source, text in found]


def main() -> None:
    with tempfile.TemporaryDirectory() as home, Vault(home, workspace="default") as vault:
        for guide in GUIDES:
            vault.import_paths(PYTHON_DOCS / guide)
        for name, search in searchers(vault).items():
            judged = [verdicts(case, search(case["question"])) for case in CASES]
            among, first = (statistics.fmean(any(each[:top]) for each in judged) for top in (TOP, 1))
            silent = sum(not each for each in judged)
            print(f"{name}: among the first ten {among:.2f}, first {first:.2f}, {silent} with no result")


if __name__ == "__main__":
    main()
