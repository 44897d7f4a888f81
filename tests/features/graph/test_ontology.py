import pytest

from memvault.domain.names import Ruling
from memvault.errors import Forbidden, InvalidInput, NotFound
from tests.support.graphs import agent_of, say
from tests.support.vaults import opened

PEOPLE = ("Ana", "Bo", "Cy")


def grown(vault, **options):
    terms = vault.ontology(**options).terms
    return {term.name: (term.stage, term.witnesses, term.version) for term in terms if term.stage != "core"}


def activate(vault, key, value="Li", **options):
    return [say(vault, person, key, value, **options) for person in PEOPLE]


def test_a_term_stays_in_shadow_until_its_third_claim_and_each_activation_is_a_version(owner, clock):
    assert (owner.ontology().version, grown(owner)) == (1, {})
    for person in PEOPLE[:2]:
        say(owner, person, "mentors", "Li")
        say(owner, person, "type", "pilot")
    assert grown(owner) == {"mentors": ("shadow", 2, None), "pilot": ("shadow", 2, None)}
    [edge] = owner.neighbours("Li", hops=1, limit=1).edges
    assert (edge.predicate, edge.relation, edge.subject.type) == ("mentors", "related_to", "thing")
    with pytest.raises(InvalidInput, match="not in the ontology"):
        owner.neighbours("Li", relations=["mentors"])
    before = clock.advance(days=1)
    clock.advance(days=1)
    say(owner, "Cy", "is_a", "Pilot")
    say(owner, "Cy", "Mentors", "Li")
    assert grown(owner) == {"pilot": ("active", 3, 2), "mentors": ("active", 3, 3)}
    edges = owner.neighbours("Li", relations=["mentors"]).edges
    assert [(edge.relation.lower(), edge.subject.type.lower()) for edge in edges] == [
        ("mentors", "pilot")
    ] * 3
    assert (owner.ontology().version, owner.ontology(known_at=before).version) == (3, 1)


def test_one_source_or_one_quote_is_one_witness(owner, notes):
    owner.import_paths(notes.write("team.md", "".join(f"{person} mentors Li.\n\n" for person in PEOPLE)))
    for person in PEOPLE:
        say(owner, person, "mentors", "Li", cites=owner.browse(words=person, kind="passage").memories[0].id)
        owner.remember("They all coach Li.", subject=person, key="coaches", value="Li")
    assert grown(owner) == {"mentors": ("shadow", 1, None), "coaches": ("shadow", 1, None)}


def test_it_only_grows_but_for_a_purge(owner):
    first, second, third = activate(owner, "mentors")
    owner.retract(first)
    owner.revoke(second)
    say(owner, "Cy", "mentors", "Jo")
    assert grown(owner) == {"mentors": ("active", 3, 2)}
    for claim in (first, second, third):
        owner.forget(claim, confirm=claim)
    assert grown(owner) == {"mentors": ("shadow", 1, None)}


def test_withheld_claims_neither_name_nor_activate_a_term(owner):
    activate(owner, "mentors", sensitivity="high")
    activate(owner, "treats", sensitivity="high")
    say(owner, "Di", "mentors", "Li", sensitivity="low")
    agent = agent_of(owner, max_sensitivity="low", curate=True)
    assert (agent.ontology().version, grown(agent)) == (1, {"mentors": ("shadow", 1, None)})
    assert agent.neighbours("Di").edges[0].relation == "related_to"
    with pytest.raises(NotFound):
        agent.rename_term("treats", "cures")


def test_a_rename_waits_for_review_and_is_a_new_version(owner):
    activate(owner, "mentors")
    with pytest.raises(Forbidden):
        agent_of(owner, "reader").rename_term("mentors", "coaches")
    proposal = agent_of(owner, curate=True).rename_term("mentors", "coaches")
    [group] = owner.review().groups
    assert (group.id, group.queue, owner.status().workspaces[0].to_review) == (proposal.id, "ontology", 1)
    assert grown(owner) == {"mentors": ("active", 3, 2)}
    with pytest.raises(InvalidInput, match="approved or rejected"):
        owner.edit(proposal.id, key="other")
    assert owner.approve("ontology").decided == (proposal.id,)
    assert (owner.review().groups, grown(owner)) == (
        (),
        {"mentors": ("merged", 3, 2), "coaches": ("active", 3, 3)},
    )
    assert [edge.relation for edge in owner.neighbours("Li", relations=["coaches"]).edges] == ["coaches"] * 3


def test_a_merge_pools_support_and_a_rejected_one_stays_rejected(owner):
    for person, kind in zip(PEOPLE, ("pilot", "pilot", "aviator"), strict=True):
        say(owner, person, "is_a", kind)
    say(owner, "Ana", "employer", "Acme")
    agent = agent_of(owner, curate=True)
    owner.reject(agent.rename_term("employer", "knows").id)
    assert (agent.rename_term("employer", "knows").state, owner.review().groups) == ("dismissed", ())
    owner.approve(
        agent.rename_term("aviator", "pilot", kind="type").id, agent.rename_term("employer", "works_at").id
    )
    assert grown(owner) == {
        "pilot": ("active", 3, 2),
        "aviator": ("merged", 1, None),
        "employer": ("merged", 1, None),
    }
    [edge] = owner.neighbours("Ana", relations=["works_at"]).edges
    assert (edge.subject.type, edge.relation, edge.object.type) == ("pilot", "works_at", "organisation")
    with pytest.raises(InvalidInput, match="in the core"):
        owner.rename_term("works_at", "employed_by")


def test_a_proposal_does_not_outlive_the_claims_that_it_names(owner):
    claim = say(owner, "Ana", "is_a", "informant")
    proposal = owner.rename_term("informant", "source", kind="type")
    owner.forget(claim, confirm=claim)
    assert (owner.review().groups, opened(owner).ledger.latest(Ruling, proposal.id)) == ((), None)
