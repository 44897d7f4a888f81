import pytest

from memvault import Query
from memvault.core.memory.names import LIKENESS_MIN, likeness
from memvault.domain.names import plain_name
from memvault.errors import InvalidInput
from tests.support.vaults import ledger_length, texts, values


def say(vault, subject, key, value, **options):
    return vault.remember(f"{subject} {key} {value}.", subject=subject, key=key, value=value, **options)


def current(vault, subject=None):
    return sorted(values(vault.query(Query.select(subject=subject))))


def proposal(vault, kind):
    (found,) = [each for each in vault.audit().proposals if each.kind == kind]
    return found


@pytest.mark.parametrize(
    ("first", "second", "same", "alike"),
    [
        ("The API-Team", "api team", True, True),
        ("Équipe", "l'equipe", True, True),
        ("C", "C++", False, True),
        ("v1.2", "v12", False, False),
        ("Server 1", "Server 2", False, False),
        ("API team", "web team", False, False),
        ("Postgres", "PostgreSQL", False, True),
        ("Ana", "Ana Silva", False, True),
        ("CI", "continuous integration", False, True),
    ],
)
def test_which_names_are_surely_one_and_which_only_alike(first, second, same, alike):
    assert (plain_name(first) == plain_name(second), likeness(first, second) >= LIKENESS_MIN) == (same, alike)


def test_only_a_sure_match_is_remapped_and_an_alias_is_reversible(either_vault):
    vault = either_vault
    say(vault, "PostgreSQL", "version", "15")
    say(vault, "PostgreSQL", "host", "db1")
    matches = [vault.reconcile(name).subject.match for name in ("postgresql", "Postgres", "Redis")]
    assert matches == ["reuse", "uncertain", "new"]
    assert "resembles 'PostgreSQL'" in say(vault, "Postgres", "version", "16").notices[0]
    length, alias = ledger_length(vault), proposal(vault, "subject_alias")
    assert (alias.name, alias.target, ledger_length(vault)) == ("Postgres", "PostgreSQL", length)
    assert current(vault) == ["15", "16", "db1"]
    vault.ratify(alias.id)
    assert (current(vault, "postgres"), vault.census().subjects) == (["16", "db1"], {"PostgreSQL": 3})
    with pytest.raises(InvalidInput, match="already one"):
        vault.alias("PostgreSQL", "Postgres")
    vault.revert(alias.id)
    assert current(vault) == ["15", "16", "db1"]
    vault.dismiss(alias.id)
    assert vault.audit().proposals == ()
    assert vault.verify().ok


def test_a_key_in_another_language_joins_by_alias(vault):
    say(vault, "shop", "package_manager", "npm")
    vault.alias("gestionnaire de paquets", "package_manager", of_key=True)
    assert say(vault, "shop", "gestionnaire_de_paquets", "pnpm").superseded[0].claim.value == "npm"


def test_a_key_whose_values_go_back_and_forth_is_proposed_as_multi(vault):
    for drink in ("tea", "coffee", "tea"):
        say(vault, "Ana", "likes", drink)
    ruling = vault.ratify(proposal(vault, "cardinality").id)
    assert current(vault) == ["coffee", "tea"]
    vault.revert(ruling.id)
    assert current(vault) == ["tea"]


def test_a_subject_that_mixes_two_entities_can_be_split(vault, notes):
    notes.write("sales.md", "Alex is in sales, in Lyon.")
    notes.write("legal.md", "Alex is in design, in Oslo.")
    vault.import_paths(notes)
    for team, city in (("sales", "Lyon"), ("design", "Oslo")):
        passage = vault.recall(city).results[0].id
        say(vault, "Alex", "team", team, cites=passage)
        say(vault, "Alex", "city", city, cites=passage)
    split = vault.ratify(proposal(vault, "split").id, name="the other Alex")
    assert sorted([current(vault, "Alex"), current(vault, "other Alex")]) == [
        ["Lyon", "sales"],
        ["Oslo", "design"],
    ]
    vault.revert(split.id)
    assert len(current(vault)) == 2


def test_an_imported_passage_that_seems_to_update_ranks_above_and_hides_nothing_until_ratified(vault, notes):
    vault.import_paths(notes.write("march.md", "We use npm as our package manager."))
    (old,) = vault.recall("npm").results
    vault.import_paths(notes.write("april.md", "We switched to pnpm as our package manager."))
    for question in ("which package manager do we use?", "do we use npm?"):
        reply = vault.recall(question)
        assert (texts(reply), reply.results[0].seems_to_update) == (
            ["We switched to pnpm as our package manager.", "We use npm as our package manager."],
            old.id,
        )
    ruling = vault.ratify(proposal(vault, "update").id)
    assert "We use npm as our package manager." not in texts(vault.recall("do we use npm?"))
    vault.revert(ruling.id)
    assert "We use npm as our package manager." in texts(vault.recall("do we use npm?"))
