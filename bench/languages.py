"""Recall across English and French, on model-written, model-labelled notes and PDFs.

python -m bench.languages

Each case is a note and its question in both languages; one with no note is off topic. English recall is
measured in a workspace of English alone. Two mixed ones hold, between them, every note in each language.
"""

import json
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from memvault import Vault
from tests.support.documents import make_pdf

CASES = [
    json.loads(line) for line in (Path(__file__).parent / "data/bilingual.jsonl").read_text().splitlines()
]
NOTES = [case for case in CASES if "text" in case]
OFF_TOPIC = [case for case in CASES if "text" not in case]
PDF_EVERY = 5
LANGUAGES_BY_WORKSPACE = {"english": ("en", "en"), "mixed-1": ("en", "fr"), "mixed-2": ("fr", "en")}


def write_notes(folder: Path, languages: tuple[str, str]) -> None:
    folder.mkdir()
    for number, case in enumerate(NOTES):
        title, text = (case[part][languages[number % 2]] for part in ("title", "text"))
        if number % PDF_EVERY:
            (folder / f"{number}.md").write_text(f"# {title}\n\n{text}\n")
        else:
            (folder / f"{number}.pdf").write_bytes(make_pdf([text], title=title))


def measure(scratch: Path) -> dict[str, dict[str, float]]:
    """By direction, such as `fr to en` for French questions on English notes."""
    outcomes: defaultdict[str, defaultdict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    with Vault(scratch / "home") as vault:
        for vault.workspace, languages in LANGUAGES_BY_WORKSPACE.items():
            write_notes(scratch / vault.workspace, languages)
            vault.import_paths(scratch / vault.workspace)
            is_mixed = len(set(languages)) > 1
            for asked in sorted(set(languages)):
                silent = [not vault.recall(case["question"][asked]).results for case in OFF_TOPIC]
                for number, case in enumerate(NOTES):
                    results = vault.recall(case["question"][asked]).results
                    found = [Path(result.citations[0].source).stem for result in results]
                    own = outcomes[f"{asked} to {languages[number % 2]}" if is_mixed else "English alone"]
                    own["recall_at_10"].append(str(number) in found)
                    own["first"].append(found[:1] == [str(number)])
                    own["silence"] += silent
    return {name: {k: statistics.fmean(v) for k, v in each.items()} for name, each in outcomes.items()}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        figures = measure(Path(scratch))
    print(f"{len(NOTES)} notes, {len(OFF_TOPIC)} questions off topic")
    for name, each in figures.items():
        share = each["recall_at_10"] / figures["English alone"]["recall_at_10"]
        print(
            f"{name:<14}", *(f"{key} {value:.3f} " for key, value in each.items()), f"of English {share:.2f}"
        )


if __name__ == "__main__":
    main()
