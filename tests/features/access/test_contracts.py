import pytest

from memvault import MemvaultError, Vault
from memvault.errors import Forbidden, InvalidInput
from tests.support.mcp import over_http
from tests.support.vaults import texts, values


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
            ("restricted", "professional", "direct_note"),
        ]
        assert (plan.files[1].preview.flags, "counts as restricted" in plan.files[2].preview.warnings[0]) == (
            ("medical",),
            True,
        )
        vault.commit_import(plan)
        assert len(vault.classify("notes/health", domain="personal").sources) == 2
        notes.write("health/lower.md", "---\ndomain: shared\n---\nEdited.")
        vault.import_paths(notes)
        assert vault.show_source("notes/health/lower.md").source.domain == "personal"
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
    assert "only up to medium" in external.notices[-1]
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
            other.list_actions().actions,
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


def test_mcp_names_what_is_withheld_and_takes_a_use_and_a_type(owner, server):
    about = {"subject": "absence", "domain": "personal"}
    owner.remember("The owner is away on 4 May.", key="dates", value="4 May", sensitivity="low", **about)
    owner.remember("It is for surgery.", key="reason", value="surgery", sensitivity="high", **about)
    owner.remember(
        "Heron has two docks.", subject="Heron", key="docks", value="2", type="site", sensitivity="low"
    )
    owner.stage_type("site", "experimental")
    with over_http(server, owner.create_token("planner", role="calendar").token) as agent:
        assert 'Withheld from you: "reason"' in agent("recall", query="is the owner away?")
        assert 'Withheld from you: "reason"' in agent("reflect", topic="is the owner away?")
        assert "does not allow the use" in agent("recall", query="away", use="external_draft", fails=True)
        assert "forbidden" in agent("reflect", topic="away", use="external_draft")
        assert "two docks" not in agent("recall", query="docks")
        assert "two docks" in agent("recall", query="docks", type="site")
        agent("request_action", content="Block 4 May.")
    assert owner.list_actions().actions[0].use == "external_system_update"


def test_a_contract_reaches_no_higher_than_its_uses(owner, agent_with):
    owner.remember("The kiln is in Oslo.", subject="kiln", key="place", value="Oslo", sensitivity="medium")
    with agent_with(uses=["external_system_update"]) as agent:
        assert agent.recall("kiln").results == agent.history(subject="kiln").memories == ()
    with pytest.raises(InvalidInput, match="go up to high"):
        owner.create_token("mailer", role="email", max_sensitivity="restricted")


def test_the_journal_counts_as_serving_the_memories_that_it_shows(owner, agent_with):
    memory = owner.remember("Otters hold hands.").id
    with agent_with(name="narwhal") as agent:
        assert "Otters" in agent.journal().model_dump_json()
    assert "narwhal" in {reader.name for reader in owner.readers(memory).readers}


def test_an_action_goes_through_the_command_line_and_is_not_lost_in_another_workspace(owner, server, cli):
    mail, shop = "To Bo: tea is 3 euros.", ("--workspace", "shop")
    token = owner.create_token("mailer", role="email", workspaces=["shop"]).token
    as_agent, as_owner = ({"MEMVAULT_URL": server.url, "MEMVAULT_TOKEN": t} for t in (token, server.token))
    action = cli.json("action", "request", mail, *shop, env=as_agent)
    assert "'shop'" in cli("action", "list", env=as_owner).stderr
    assert "waiting" in cli("action", "redeem", action["id"], mail, *shop, env=as_agent, expect=1).stderr
    cli("action", "confirm", action["id"], action["sha256"], *shop, env=as_owner)
    assert cli.json("action", "redeem", action["id"], mail, *shop, env=as_agent)["state"] == "used"


def test_an_idempotency_key_does_not_pass_one_action_off_as_another(owner):
    first = owner.request_action("To Bo: yes.", idempotency_key="once")
    assert owner.request_action("To Bo: yes.", idempotency_key="once") == first
    with pytest.raises(InvalidInput, match="other content"):
        owner.request_action("To Bo: no.", idempotency_key="once")


def test_an_action_cannot_rest_on_a_passage_whose_claim_is_outdated(owner, notes):
    owner.import_paths(notes.write("prices.md", "Tea costs three euros."))
    passage = owner.recall("tea").results[0].id
    owner.remember("Tea costs three euros.", subject="tea", key="price", value="3", cites=passage)
    owner.remember("Tea costs four euros.", subject="tea", key="price", value="4")
    assert owner.inspect(passage).memory.status == "stale"
    with pytest.raises(Forbidden, match="stale"):
        owner.request_action("To Bo: tea is 3 euros.", memories=[passage])


def test_an_action_cannot_rest_on_a_note_that_a_later_one_replaced(owner):
    note = owner.remember("Tea costs three euros.").id
    owner.remember("Tea costs four euros.")
    assert owner.inspect(note).memory.status == "historical_only"
    with pytest.raises(Forbidden, match="historical_only"):
        owner.request_action("To Bo: tea is 3 euros.", memories=[note])
