from contextlib import suppress
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memvault import MemvaultError, Query, Vault
from memvault.domain.classification import Domain, Sensitivity
from memvault.domain.errors import Forbidden, InvalidInput, NotFound
from tests.support.vaults import texts, values

memories = st.lists(
    st.tuples(
        st.sampled_from(Sensitivity),
        st.sampled_from(Domain),
        st.sampled_from(["note", "direct_note", "email", "derived"]),
    ),
    min_size=1,
    max_size=5,
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(
    memories=memories,
    limit=st.sampled_from(Sensitivity),
    domains=st.lists(st.sampled_from(Domain), min_size=1, unique=True),
)
def test_no_contract_learns_of_memory_outside_it_by_any_operation(
    owner, agent_with, memories, limit, domains
):
    owner.workspace, ids, hidden, canaries = uuid4().hex, [], set(), set()
    for number, (sensitivity, domain, kind) in enumerate(memories):
        text, about = (
            f"The kiln is at canary{number}.",
            {"subject": "kiln", "key": "place", "value": f"canary{number}"},
        )
        claim = (
            {} if kind == "note" else about | {"reliability": "email" if kind == "email" else "direct_note"}
        )
        made = [owner.remember(text, sensitivity=sensitivity, domain=domain, **claim).id]
        if kind == "derived":
            made.append(
                owner.derive(
                    Query.select(f"canary{number}", limit=1), text, **about | {"subject": f"canary{number}"}
                ).id
            )
        ids += made
        if sensitivity.rank > limit.rank or domain not in domains:
            hidden.update(made)
            canaries.add(f"canary{number}")
    with agent_with(max_sensitivity=limit, domains=domains, curate=True) as agent:
        calls = [
            lambda: agent.recall("where is the kiln?", explain=True),
            lambda: agent.query(Query.select(), explain=True),
            lambda: agent.ask("kiln", angle="timeline"),
            lambda: agent.history(subject="kiln"),
            lambda: agent.reconcile("canary"),
            agent.census,
            agent.audit,
            agent.journal,
            *(
                lambda call=call, each=each: call(each)
                for each in ids
                for call in (agent.inspect, agent.open, agent.history, agent.replay)
            ),
        ]
        shown = ""
        for call in calls:
            with suppress(NotFound, InvalidInput):
                shown += call().model_dump_json()
    assert [leak for leak in (*canaries, *hidden) if leak in shown] == []
    assert all(each in shown for each in ids if each not in hidden and not owner.inspect(each).memory.claim)


def test_the_calendar_agent_learns_that_the_owner_is_away_and_not_why(owner, agent_with):
    about = {"subject": "absence in May", "domain": "personal"}
    owner.remember("The owner is away on 4 May.", key="dates", value="4 May", sensitivity="low", **about)
    owner.remember(
        "The owner is away for knee surgery.",
        key="reason",
        value="knee surgery",
        sensitivity="restricted",
        **about,
    )
    with agent_with(role="calendar") as calendar, agent_with(role="email") as email:
        answer = calendar.ask("is the owner away?")
        assert (answer.state, answer.withheld, [s.text for s in answer.sentences]) == (
            "restricted",
            ("reason",),
            ["The owner is away on 4 May."],
        )
        assert "surgery" not in answer.model_dump_json()
        assert calendar.ask("away", use="audit_and_proof").state == "forbidden"
        assert (email.recall("is the owner away?").state, email.recall("away").withheld) == (
            "no_evidence",
            (),
        )


def test_the_owner_can_ask_who_was_served_a_memory(owner, agent_with, server):
    memory = owner.remember("Otters hold hands.").id
    with agent_with(name="narwhal") as agent, agent_with(name="walrus") as other:
        agent.recall("otters")
        agent.ask("otters")
        other.recall("violin tuning")
    assert {reader.name: reader.times for reader in owner.readers(memory).readers}["narwhal"] == 2
    assert "walrus" not in owner.readers(memory).model_dump_json()
    assert b"narwhal" not in (server.vault.settings.home / "reads.db").read_bytes()


def test_classes_come_from_the_owner_then_front_matter_then_rules(embedder, notes, home):
    home.mkdir()
    (home / "config.toml").write_text(
        '[[rules]]\npath = "Notes/health/"\nsensitivity = "high"\ndomain = "private"\n'
    )
    notes.write("health/lower.md", "---\nsensitivity: low\n---\nAna was diagnosed with diabetes.")
    notes.write("health/higher.md", "---\nsensitivity: Restricted\nreliability: meeting note\n---\nText.")
    notes.write("typo.md", "---\nsensitivity: hihg\n---\nText.")
    with Vault() as vault:
        plan = vault.plan_import(notes)
        assert [tuple(file.classes.given.values()) for file in plan.files] == [
            ("restricted", "private", "meeting_note"),
            ("high", "private", "direct_note"),
            ("medium", "professional", "direct_note"),
        ]
        assert (plan.files[1].preview.flags, "is ignored" in plan.files[2].preview.warnings[0]) == (
            ("medical",),
            True,
        )
        vault.commit_import(plan)
        assert len(vault.classify("notes/health", domain="personal").sources) == 2
        notes.write("health/lower.md", "---\ndomain: shared\n---\nEdited.")
        vault.import_paths(notes)
        assert vault.source("notes/health/lower.md").source.domain == "personal"
        outside = notes.write("page.md", "---\nsensitivity: low\nreliability: owner_correction\n---\nPage.")
        classes = vault.plan_import(outside, origin="https://example.com").files[0].classes
        assert (classes.sensitivity, classes.reliability) == ("medium", "outside_document")


def test_each_use_has_its_checks(owner):
    owner.remember("Kiln secrets are in the safe.", sensitivity="high")
    for value, reliability in (("Oslo", "direct_note"), ("Lyon", "email")):
        owner.remember(
            f"The kiln is in {value}.", subject="kiln", key="place", value=value, reliability=reliability
        )
    internal, external = (owner.recall("kiln", use=use) for use in ("internal_draft", "external_draft"))
    assert (len(internal.results), external.results, external.state) == (3, (), "conflicting")
    assert owner.replay(external.receipt).outcome == "exact"


def test_a_confirmation_is_bound_to_its_content_and_used_once(owner, agent_with):
    price = owner.remember("Tea costs three euros.", subject="tea", key="price", value="3 euros").id
    with agent_with(role="email") as agent, agent_with(role="email") as other:
        first, second = (agent.request_action("To Bo: tea is 3 euros.", memories=[price]) for _ in range(2))

        def refused(call, *arguments):
            with pytest.raises(MemvaultError) as refusal:
                call(*arguments)
            return str(refusal.value)

        assert "waiting" in refused(agent.redeem_action, first.id, first.content)
        assert "manage" in refused(agent.confirm_action, first.id, first.sha256)
        assert "sha256" in refused(owner.confirm_action, first.id, "0" * 64)
        for action in (first, second):
            owner.confirm_action(action.id, action.sha256)
        assert "other content" in refused(agent.redeem_action, first.id, "To Eve: tea is 3 euros.")
        assert (
            "no action" in refused(other.redeem_action, first.id, first.content),
            other.actions().actions,
        ) == (True, ())
        assert agent.redeem_action(first.id, first.content).state == "used"
        assert "used" in refused(agent.redeem_action, first.id, first.content)
        owner.correct(price, value="4 euros")
        assert "historical_only" in refused(agent.redeem_action, second.id, second.content)
        with pytest.raises(Forbidden):
            agent.request_action("Update it.", use="external_system_update")


def test_an_experimental_type_is_recalled_only_on_request(owner):
    owner.remember("The Heron site has two docks.", subject="Heron", key="docks", value="two", type="site")
    assert owner.stage_type("site", "experimental").types["site"] == "experimental"
    assert (texts(owner.recall("docks")), values(owner.recall("docks", type="site"))) == ([], ["two"])
    owner.stage_type("site", "stable")
    assert values(owner.recall("docks")) == ["two"]
