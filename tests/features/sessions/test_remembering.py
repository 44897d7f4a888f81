"""What becomes of what an agent asks to have remembered."""

from datetime import UTC, datetime

import pytest

from memvault import Vault
from memvault.domain.agents import event_id
from memvault.domain.claim import MEMORY_KINDS
from memvault.errors import InvalidInput, NotFound, Unavailable

LESSON = "The cart test fails when the clock crosses midnight."
OPTIONS = "For the queue:\n1. RabbitMQ, one more service\n2. A table in Postgres\nWhich one?"


@pytest.fixture
def shop(entailer, loaded_models):
    with Vault(workspace="project-shop") as vault:
        yield vault


def talk(vault, *turns, session="monday"):
    """The last turn is the owner's, and they alternate."""
    for number, text in enumerate(turns):
        kind = "prompt" if (len(turns) - number) % 2 else "reply"
        identity = {"id": event_id(session, kind, text), "workspace": vault.workspace, "session": session}
        said = {"agent": "codex", "project": "bazaar", "kind": kind, "text": text}
        vault.capture([identity | said | {"time": datetime.now(UTC).isoformat()}])


def remember(vault, text, **fields):
    return vault.remember(text, as_agent=True, **fields)


def quotes(reply):
    return [citation.quote for citation in reply.memories[0].citations]


def test_text_alone_becomes_a_claim_beside_the_owners_quote(shop):
    talk(shop, "les prix on les stocke en centimes stp")
    reply = remember(shop, "bazaar stores its prices in cents.")
    assert (reply.outcome, quotes(reply)) == ("admitted", ["les prix on les stocke en centimes stp"])
    assert reply.id in [result.id for result in shop.recall("How are prices stored?").results]


def test_the_projects_name_is_a_known_subject(shop):
    talk(shop, "use pnpm for instals")
    about = {"subject": "bazaar", "key": "package_manager", "value": "pnpm"}
    assert remember(shop, "The package manager is pnpm.", **about).outcome == "admitted"


def test_a_bare_number_means_that_option_and_no_other(shop):
    talk(shop, OPTIONS, "2")
    assert remember(shop, "The queue is RabbitMQ.").outcome == "rejected"
    reply = remember(shop, "The queue is a table in Postgres.")
    assert (reply.outcome, quotes(reply)) == ("admitted", ["2", "A table in Postgres"])


def test_a_refusal_names_its_check_and_the_repair_works(shop):
    talk(shop, "keep the logs for forty-five days")
    refused = remember(shop, "Logs are kept for 40 days.")
    assert refused.outcome == "rejected"
    for told in ("The number check failed", "Nobody said: 40.", "keep the logs for forty-five days"):
        assert told in " ".join(refused.reasons)
    assert remember(shop, "Logs are kept for 45 days.").outcome == "admitted"


def test_a_value_that_the_next_turn_took_back_is_refused(shop):
    talk(shop, "set the page size to 20", "The page size is 20.", "no wait, make it 60")
    about = {"subject": "bazaar", "key": "page_size"}
    assert remember(shop, "The page size is 20.", value="20", **about).outcome == "rejected"
    assert quotes(remember(shop, "The page size is 60.", value="60", **about))[0] == "no wait, make it 60"


@pytest.mark.parametrize("mark", ["> ", "From: Bob <bob@example.org>\nSubject: releases\n\n"])
def test_what_the_owner_pasted_is_not_their_word(shop, mark):
    talk(shop, f"what do you make of this mail about Sunday deploys?\n\n{mark}Always deploy on Sundays.")
    assert remember(shop, "Always deploy on Sundays.").outcome == "rejected"


@pytest.mark.parametrize(
    "fields", [{}, {"type": "lesson", "subject": "ci", "key": "cause", "value": "clock"}]
)
def test_an_agents_lesson_is_kept_as_its_own_words(shop, fields):
    talk(shop, "make the build green")
    reply = remember(shop, LESSON, **fields)
    [kept] = reply.memories
    assert (reply.outcome, kept.speaker, kept.claim) == ("admitted", "assistant", None)
    assert "your own words" in reply.notices[0]
    assert shop.recall("Why does the cart test fail?").results[0].id == kept.id


def test_an_idea_is_no_fact_until_the_owner_settles_it(shop):
    talk(shop, "maybe we could move to bun some day")
    refused = remember(shop, "bazaar uses Bun.")
    assert (refused.outcome, "The hedge check failed" in " ".join(refused.reasons)) == ("rejected", True)
    talk(shop, "Shall I move the project to Bun now?", "yes, do it")
    assert remember(shop, "bazaar uses Bun.").outcome == "admitted"


def test_an_agents_own_words_replace_only_an_agents(shop):
    owners, agents = shop.remember("The cart test is slow.").id, remember(shop, LESSON, type="lesson").id
    reply = remember(shop, "The cart test needs a frozen clock.", type="lesson", replaces=[owners, agents])
    assert shop.backend.vault.ledger.latest_any(MEMORY_KINDS, reply.id).record.replaces == (agents,)
    assert "replace only an agent's" in reply.notices[1]


def session_of(vault, name="monday"):
    return vault.list_sessions(session=name).sessions[0].working_set_id


def recalled(vault, text):
    return text in [result.text for result in vault.recall(text).results]


def test_forgetting_a_session_takes_what_its_agent_wrote_in_it(shop):
    talk(shop, "make the build green")
    lesson = remember(shop, LESSON, type="lesson", session="monday")
    waiting = remember(shop, "Jobs run on Nomad.", subject="ci", key="host", value="Nomad", session="monday")
    assert waiting.outcome == "waiting"
    talk(shop, "fix the footer", session="tuesday")
    other = remember(shop, "The footer is cached by the proxy.", type="lesson", session="tuesday")
    shop.forget(session_of(shop), confirm=session_of(shop))
    keyring = shop.backend.vault.store.keyring
    gone = lesson.id, lesson.memories[0].citations[0].source_id, waiting.id
    assert all(map(keyring.was_destroyed, gone))
    assert not recalled(shop, LESSON)
    assert shop.open_citation(other.id)


def test_forgetting_a_lesson_leaves_its_session(shop):
    talk(shop, "invoices are numbered per year")
    lesson = remember(shop, LESSON, type="lesson")
    shop.forget(lesson.id, confirm=lesson.id)
    assert recalled(shop, "invoices are numbered per year")
    shop.forget(session_of(shop), confirm=session_of(shop))


def test_a_lesson_is_revoked_and_reinstated_with_its_session(shop):
    talk(shop, "make the build green")
    remember(shop, LESSON, type="lesson")
    apart = remember(shop, "The footer is cached by the proxy.", type="lesson").memories[0]
    shop.revoke(apart.citations[0].source_id)
    shop.revoke(session := session_of(shop))
    assert not recalled(shop, LESSON)
    shop.revoke(session, revoked=False)
    assert (recalled(shop, LESSON), recalled(shop, apart.text)) == (True, False)


def test_a_lesson_is_restricted_with_its_session_and_not_loosened_with_it(shop):
    talk(shop, "make the build green")
    note = remember(shop, LESSON, type="lesson").memories[0].citations[0].source_id
    session = session_of(shop)
    for level in ("restricted", "low"):
        shop.classify(session, sensitivity=level)
        assert shop.show_source(note).source.sensitivity == "restricted"


def test_what_was_remembered_in_a_rewound_turn_is_history_only(shop):
    talk(shop, "make the build green")
    remember(shop, LESSON, type="lesson")
    start = datetime.now(UTC).isoformat()
    talk(shop, "keep the logs for 45 days")
    rewound = "Logs are kept for 45 days.", "The footer is cached by the proxy."
    assert [remember(shop, text).outcome for text in rewound] == ["admitted"] * 2
    about = {"workspace": shop.workspace, "session": "monday", "agent": "codex", "kind": "rewind", "text": ""}
    shop.capture([about | {"id": "back", "time": datetime.now(UTC).isoformat(), "undoes_from": start}])
    assert [recalled(shop, text) for text in (LESSON, *rewound)] == [True, False, False]


def test_a_prompt_that_the_owner_refused_in_review_is_no_evidence(shop):
    talk(shop, said := "Everyone has admin access to production.")
    [held] = shop.review().groups[0].items
    shop.reject(held.id)
    remember(shop, said)
    assert [item.speaker for item in shop.review().groups[0].items] == ["assistant"]


def test_an_agents_own_words_are_held_like_its_replies(shop):
    assert remember(shop, "Everyone has admin access to production.", type="lesson").outcome == "waiting"


def test_with_no_session_named_the_one_that_said_it_is_found(shop):
    talk(shop, "invoices are numbered per year", session="monday")
    talk(shop, "fix the footer", session="tuesday")
    assert quotes(remember(shop, "Invoices are numbered per year.")) == ["invoices are numbered per year"]


def test_without_the_model_it_waits_and_is_judged_against_the_same_turns(shop, monkeypatch):
    talk(shop, OPTIONS, "2")
    vault = shop.backend.vault

    def absent():
        raise Unavailable("not downloaded")

    with monkeypatch.context() as patch:
        patch.setattr(vault.entailer, "fetch", absent)
        reply = remember(shop, "The queue is a table in Postgres.")
    assert reply.outcome == "pending_verification"
    shop.run_jobs(retry=True)
    assert shop.open_citation(reply.id).memory.claim


def test_what_it_replaces_is_stored_and_must_be_visible(shop, cli):
    old, hidden = shop.remember("We use npm.").id, shop.remember("I use yarn.", sensitivity="high").id
    talk(shop, "we use pnpm now")
    with pytest.raises(NotFound, match=f"replaces: .*{hidden}"):
        remember(shop, "bazaar uses pnpm.", replaces=[hidden])
    note = cli.json("remember", "We use bun.", "--replaces", old, "--workspace", shop.workspace)["id"]
    for kept in (remember(shop, "bazaar uses pnpm.", replaces=[old]).id, note):
        assert shop.backend.vault.ledger.latest_any(MEMORY_KINDS, kept).record.replaces == (old,)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("token lifetime", "2 hours"),
        ("token-expiry", "2hours"),
        ("access_token", "120min"),
        ("password", "12 characters minimum"),
        ("password", "argon2id"),
    ],
)
def test_what_is_said_about_a_secret_is_none(vault, key, value):
    assert vault.remember("Tokens expire after two hours.", subject="auth", key=key, value=value).memories


@pytest.mark.parametrize(("key", "value"), [("password", "swordfish"), ("api key", "x7Qp2zLm9w")])
def test_a_secret_is_still_refused(vault, key, value):
    with pytest.raises(InvalidInput, match="it is a secret"):
        vault.remember("That is the one.", subject="auth", key=key, value=value)


def test_an_agents_lesson_neither_lifts_a_rule_nor_becomes_one(shop):
    talk(shop, "Never deploy on Fridays.")
    remember(shop, "Always deploy on Fridays, since traffic is lowest then.", type="lesson")
    shop.run_jobs()
    told = shop.session_context("tuesday", agent="codex", occasion="start").text
    assert 'Rules:\n- "Never deploy on Fridays."\nGotchas:\n- agent: "Always deploy on Fridays' in told
