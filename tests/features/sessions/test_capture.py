from memvault import Query, Vault
from memvault.core.vault.identity import client_id
from tests.support.vaults import ledger_length, texts, values

DECISION = "We decided to store prices in cents."


def memories(vault):
    vault.run_jobs()
    return vault.show_workspace().memories


def test_what_was_said_is_recalled_with_its_speaker_and_tool_output_is_not(vault, talk):
    session = talk("monday").send("prompt", "The invoices go out on the first of the month.")
    session.send("tool", "Quokkas are nocturnal marsupials.", tool="Bash").send(
        "prompt", "What about refunds then?"
    )
    vault.run_jobs()
    assert texts(vault.recall("quokkas")) == texts(vault.recall("refunds")) == []
    (result,) = vault.recall("when do invoices go out?").results
    assert (result.speaker, result.reliability, result.citations[0].source_id) == (
        "user",
        "transcript",
        session.id,
    )
    assert vault.inspect(result.id).attestations[0].outcome == "auto_activate"
    assert result.text.encode() in vault.original(session.id, result.citations[0].snapshot)
    assert vault.verify().ok


def test_an_event_delivered_three_times_is_stored_once_and_a_bad_one_blocks_nothing(vault, talk):
    event = talk("monday").event("prompt", "The invoices go out on the first of the month.")
    outcomes = vault.capture([event, {"kind": "prompt"}, "nonsense", event]).events
    assert [each.outcome for each in outcomes] == ["stored", "rejected", "rejected", "duplicate"]
    assert "session" in outcomes[1].reason
    length = ledger_length(vault)
    assert vault.capture([event]).events[0].outcome == "duplicate"
    assert ledger_length(vault) == length
    vault.run_jobs()
    assert len(vault.recall("invoices").results) == 1


def test_coverage_is_partial_with_hooks_alone_or_a_gap(vault, talk):
    session = talk("monday")
    event = session.event("prompt", "Hello there.")
    coverages = []
    for sent in (event, event | {"via": "app_server"}, session.event("gap", "Tool output was shed.")):
        vault.capture([sent])
        coverages.append(vault.list_sessions().sessions[0].coverage)
    assert coverages == ["partial", "full", "partial"]


def test_without_a_provider_the_owners_own_statements_are_distilled_once(vault, talk):
    session = talk("monday").send(
        "prompt", f"{DECISION} I prefer small commits. Maybe we decided too early? Now fix the cart."
    )
    session.send("reply", "We could also rewrite everything in Rust.").send(
        "prompt", "We agreed to round discounts down."
    )
    vault.run_jobs()
    session.send("end")
    vault.run_jobs()
    kept = " ".join(values(vault.query(Query.select())))
    wanted = (DECISION, "round discounts down", "small commits", "too early", "fix the cart", "Rust")
    assert [kept.count(words) for words in wanted] == [1, 1, 1, 0, 0, 0]
    assert vault.verify().ok


def test_with_a_provider_a_checkpoint_sends_only_what_is_new_and_goes_before_the_backlog(
    extracting, extractor, talk, notes
):
    extracting.pause_provider()
    extracting.import_paths(notes.write("old.md", "An old note about bees."), extract=True)
    session = talk("monday", extracting).send(
        "prompt", extractor.knows("The shop is hosted in Oslo.", "shop", "host", "Oslo")
    )
    session.send("tool", "[main 1a2b3c] Move", tool="Bash", command="git commit -m Move")
    extracting.run_jobs()
    extracting.pause_provider(paused=False)
    extracting.run_jobs()
    session.send("reply", "The cart tests pass again now.").send("end")
    extracting.run_jobs()
    assert extractor.seen == [
        "The shop is hosted in Oslo.",
        "An old note about bees.",
        "The cart tests pass again now.",
    ]
    assert values(extracting.query(Query.select(key="host"))) == ["Oslo"]
    assert extracting.verify().ok


def test_risky_words_wait_for_review(vault, talk):
    talk("monday").send("prompt", "Ana was diagnosed with diabetes last year.")
    assert memories(vault) == 0
    vault.approve("admission")
    assert (texts(vault.recall("diabetes")), vault.review().groups) == (
        ["Ana was diagnosed with diabetes last year."],
        (),
    )
    assert vault.verify().ok


def test_an_injected_fact_echoed_in_ten_sessions_adds_no_memory_and_no_confidence(vault, talk):
    claim = vault.remember("Prices are stored in whole cents.", subject="prices", key="unit", value="cents")
    for number in range(10):
        session = talk(f"echo-{number}")
        if number % 2:
            injected = session.context("prompt", "How are prices stored?").text
            session.send("prompt", f"{injected}\nHow are prices stored?")
        else:
            session.send("tool", f"Served {claim.id}: prices are cents", tool="mcp__memvault__recall")
        session.send("reply", "In this shop, prices are stored as cents.").send("end")
    assert memories(vault) == 1
    assert vault.inspect(claim.id).memory.claim.confidence == claim.memories[0].claim.confidence
    session.send("reply", "Prices are stored in cents. The rounding bug was in the cart module.")
    assert texts(vault.recall("rounding bug"))[0] == "The rounding bug was in the cart module."


def test_a_client_that_sends_a_secret_does_not_get_it_stored(vault, talk):
    session = talk("monday").send(
        "tool", "export DB_PASSWORD=canary-71", tool="Bash", command="mysql --password=canary-72"
    )
    assert b"canary" not in vault.original(session.id)


def test_an_agents_edit_marks_what_rests_on_the_file_until_it_is_imported_again(vault, talk, notes):
    path = notes.write("terms.md", "Order data is kept for 30 days.")
    vault.import_paths(notes)
    derived = vault.derive(
        Query.select("order data"), "The spec assumes a month.", subject="spec", key="window", value="a month"
    )
    talk("monday").send("file_change", files=[str(path.resolve())], client=client_id(vault.settings))
    assert (vault.recall("order data").state, vault.inspect(derived.id).memory.status) == (
        "changed_needs_review",
        "changed",
    )
    vault.import_paths(notes)
    assert vault.inspect(derived.id).memory.status == "fresh"


def test_an_agents_remember_cites_the_owners_turn(loaded_models, server, talk):
    with Vault(url=server.url, token=server.token) as owner:
        token = owner.create_token("codex", agent=True).token
    with Vault(url=server.url, token=token, workspace="project-shop") as agent:
        session = talk("monday", agent).send("prompt", "The shop is hosted in Oslo. Please fix the cart.")
        cited = agent.remember(
            "The shop is hosted in Oslo.", subject="shop", key="host", value="Oslo", session="monday"
        )
        assert (cited.outcome, cited.memories[0].citations[0].source_id) == ("admitted", session.id)
        assert (
            agent.capture([session.event("prompt", "Hello.", workspace="default")]).events[0].outcome
            == "rejected"
        )
    with Vault(url=server.url, token=server.token, workspace="project-shop") as borrowed:
        assert (
            borrowed.remember(
                "Bees swarm in May.", subject="bees", key="swarm", value="May", as_agent=True
            ).outcome
            == "waiting"
        )
