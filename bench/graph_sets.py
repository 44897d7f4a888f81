"""Generated vaults for the graph's benchmarks. Each holds the same text on every run."""

import random
from collections.abc import Iterable, Iterator
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from memvault import Vault
from memvault.core.memory.drafts import ClaimDraft
from memvault.core.memory.notes import Byline, record_note
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import ensure_workspace
from memvault.domain.classification import Reliability
from memvault.domain.entry import IdKind, new_id
from memvault.domain.job import Priority

CLAIMS_A_WRITE = 100
QUESTIONS_A_KIND = 30

_SYLLABLES = [consonant + vowel for consonant in "bdklmnrt" for vowel in "aio"]
_SENTENCES = {
    "reports_to": "{} reports to {}.",
    "lives_in": "{} lives in {}.",
    "member_of": "{} is a member of the team {}.",
    "owns": "The team {} owns the service {}.",
    "stores_data_in": "The service {} stores its data in {}.",
    "hosted_in": "The database {} is hosted in {}.",
    "located_in": "The city of {} is in the country of {}.",
}
# The keys that lead from the named entity to the answer; the question in the facts' words; and in others.
_QUESTIONS = (
    (("lives_in",), "Where does {} live?", "What is the home town of {}?"),
    (
        ("reports_to", "lives_in"),
        "Where does the person that {} reports to live?",
        "What is the home town of {}'s boss?",
    ),
    (("member_of", "owns"), "Which service does {}'s team own?", "What is {}'s squad responsible for?"),
    (
        ("stores_data_in", "hosted_in"),
        "Where is the database of {} hosted?",
        "In what region are {}'s records kept?",
    ),
    (
        ("reports_to", "lives_in", "located_in"),
        "In which country does the person that {} reports to live?",
        "What nation is home to {}'s boss?",
    ),
    (
        ("member_of", "owns", "stores_data_in"),
        "Where does the service owned by {}'s team store its data?",
        "Which database is behind the product of {}'s squad?",
    ),
)


class Fact(NamedTuple):
    subject: str
    key: str
    value: str

    @property
    def sentence(self) -> str:
        return _SENTENCES[self.key].format(self.subject, self.value)


class Question(NamedTuple):
    text: str
    is_paraphrased: bool
    chain: tuple[Fact, ...]
    """The last one holds the answer."""


def names(seed: int) -> Iterator[str]:
    every = ["".join(parts).capitalize() for parts in product(_SYLLABLES, repeat=4)]
    random.Random(seed).shuffle(every)
    return iter(dict.fromkeys(every))


def random_facts(edges: int, entities: int) -> list[Fact]:
    """No subject has one key twice, so that none supersedes another."""
    rng, named = random.Random(1), list(islice(names(1), entities))
    slots = rng.sample(list(product(range(entities), _SENTENCES)), edges)
    return [Fact(named[one], key, named[(one + rng.randrange(1, entities)) % entities]) for one, key in slots]


def company(seed: int, people: int) -> tuple[list[Fact], list[Question]]:
    rng, unused = random.Random(seed), names(seed)
    counts = (people, people // 6, people // 6, people // 12, people // 10, 12)
    staff, teams, services, databases, cities, countries = (list(islice(unused, count)) for count in counts)
    facts = [Fact(team, "owns", service) for team, service in zip(teams, services, strict=True)]
    facts += [Fact(each, "reports_to", staff[rng.randrange(n // 5 + 1)]) for n, each in enumerate(staff) if n]
    for subjects, key, values in (
        (staff, "lives_in", cities),
        (staff, "member_of", teams),
        (services, "stores_data_in", databases),
        (databases, "hosted_in", cities),
        (cities, "located_in", countries),
    ):
        facts += [Fact(subject, key, rng.choice(values)) for subject in subjects]
    rng.shuffle(facts)
    return facts, list(_questions(rng, facts))


def _questions(rng: random.Random, facts: list[Fact]) -> Iterator[Question]:
    by_slot = {(fact.subject, fact.key): fact for fact in facts}
    for keys, *wordings in _QUESTIONS:
        for first in rng.sample([fact for fact in facts if fact.key == keys[0]], QUESTIONS_A_KIND):
            chain = [first]
            for key in keys[1:]:
                chain.append(by_slot[chain[-1].value, key])
            for is_paraphrased, wording in enumerate(wordings):
                yield Question(wording.format(first.subject), bool(is_paraphrased), tuple(chain))


def write_claims(vault: OpenVault, workspace_name: str, facts: Iterable[Fact]) -> None:
    """Many to a write, each citing its line of one note. Their embedding is left to the jobs."""
    remaining = iter(facts)
    while batch := list(islice(remaining, CLAIMS_A_WRITE)):
        with vault.ledger.writing(new_id(IdKind.WRITE)) as write:
            workspace = ensure_workspace(vault, write, workspace_name)
            with memory_writer(vault, write, workspace, Priority.AWAITED) as writer:
                _put(writer, batch)


def _put(writer: MemoryWriter, facts: list[Fact]) -> None:
    now, text = writer.write.now, "\n\n".join(fact.sentence for fact in facts)
    note = record_note(writer, text, Byline("owner", Reliability.DIRECT_NOTE), now)
    places = note.evidence
    for fact in facts:
        place = next(each for each in places if fact.sentence in (each.excerpt or ""))
        evidence = place.model_copy(update={"excerpt": fact.sentence})
        draft = ClaimDraft(statement=fact.sentence, **fact._asdict())
        writer.put(new_id(IdKind.MEMORY), draft.as_claim((evidence,), note.source.record, now, now))


def import_notes(vault: Vault, folder: Path, facts: Iterable[Fact]) -> None:
    """The same facts as an Obsidian vault: a note for each subject, with wikilinks, and no claims."""
    folder.mkdir()
    for fact in facts:
        with (folder / f"{fact.subject}.md").open("a") as note:
            note.write(f"{linked(fact)}\n\n")
    vault.import_paths(folder)


def linked(fact: Fact) -> str:
    return fact._replace(value=f"[[{fact.value}]]").sentence
