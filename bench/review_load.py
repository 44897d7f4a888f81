"""How many decisions an ordinary import leaves: 2,000 generated notes, then 100 of them edited.

The extractor's replies are scripted, one claim a note. The verifier, the policy and the ledger are real.

python -m bench.review_load
"""

import json
import os
import random
import tempfile
from pathlib import Path

from memvault import Query, Vault
from tests.support.extraction import Extractor, provider_environment
from tests.support.scripted_model import scripted_model

NOTES, EDITS = 2_000, 100
FIRST = "amber birch cedar delta ember fjord grove hazel iris jade kelp larch maple nova onyx pine quartz"
SECOND = (
    "atlas beacon compass dune falcon garden heron island lantern meadow orchard prairie river summit willow"
)
FACTS = (
    ("release_day", "The {} project releases on {}.", ("Monday", "Tuesday", "Wednesday", "Thursday")),
    ("database", "The {} project stores its data in {}.", ("PostgreSQL", "SQLite", "MySQL", "Redis")),
    ("lead", "The {} project is led by {}.", ("Ana", "Bo", "Chidi", "Dana", "Emre")),
    ("office", "The {} project is run from {}.", ("Lyon", "Oslo", "Porto", "Leeds")),
    ("language", "The {} project is written in {}.", ("Python", "Rust", "Java", "Kotlin")),
    ("review_room", "The {} project holds its reviews in the {}.", ("library", "attic", "canteen")),
    ("team_size", "The {} project has {}.", ("4 engineers", "6 engineers", "9 engineers")),
    ("log_retention", "The {} project keeps its logs for {}.", ("14 days", "30 days", "60 days")),
)


def main() -> None:
    chance, extractor = random.Random(1), Extractor()
    projects = [f"{first} {second}".title() for first in FIRST.split() for second in SECOND.split()]
    facts = [(project, *fact) for project in projects for fact in FACTS][:NOTES]
    values = [chance.choice(choices) for *_, choices in facts]
    with tempfile.TemporaryDirectory() as scratch, scripted_model(extractor) as model:
        os.environ.update(provider_environment(model))
        folder = Path(scratch, "notes")
        folder.mkdir()

        def write(number: int, value: str, lead_in: str = "") -> None:
            project, key, sentence, _ = facts[number]
            statement = sentence.format(project, value)
            if statement not in extractor.proposals:
                extractor.knows(statement, f"{project} project", key, value)
            (folder / f"note-{number}.md").write_text(f"{lead_in}{statement}\n")

        for number, value in enumerate(values):
            write(number, value)
        with Vault(Path(scratch, "home")) as vault:
            vault.import_paths(folder, extract=True)
            edited = chance.sample(range(NOTES), EDITS)
            for number in edited[::2]:
                values[number] = next(each for each in facts[number][3] if each != values[number])
                write(number, values[number])
            for number in edited[1::2]:
                write(number, values[number], "Checked again this week. ")
            vault.import_paths(folder)
            served = (
                vault.query(Query.select(subject=f"{facts[n][0]} project", key=facts[n][1])).results
                for n in edited
            )
            groups = vault.review().groups
            figures = {
                "claims": sum(vault.census().subjects.values()),
                "edited_now_right": sum(
                    [r.claim.value for r in results if r.claim] == [values[n]]
                    for n, results in zip(edited, served, strict=True)
                ),
                "decisions": len(groups),
                "items": sum(group.count for group in groups),
            }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
