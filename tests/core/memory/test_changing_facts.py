from datetime import UTC, datetime
from itertools import permutations

import pytest

from memvault import Query, Vault
from memvault.errors import InvalidInput, NotFound
from tests.support.vaults import ledger_length, texts, values

QUESTION = "which package manager does the shop use?"


def use(vault, tool, **options):
    return vault.remember(
        f"The shop uses {tool}.", subject="shop", key="package_manager", value=tool, **options
    )


def test_a_new_value_supersedes_and_the_old_one_stays_in_history(either_vault):
    old = use(either_vault, "npm", valid_from="2024-01-01")
    new = use(either_vault, "pnpm", valid_from="2025-01-01")
    assert [memory.id for memory in new.superseded] == [old.id]
    assert values(either_vault.recall(QUESTION)) == values(either_vault.recall("npm")) == ["pnpm"]
    history = either_vault.history(subject="The Shop", key="package manager").memories
    assert [(m.claim.value, m.status, m.claim.superseded_by) for m in history] == [
        ("npm", "historical_only", new.id),
        ("pnpm", "fresh", None),
    ]
    assert either_vault.history(old.id).memories == history
    assert [version.status for version in either_vault.inspect(old.id).versions] == [
        "fresh",
        "historical_only",
    ]
    assert either_vault.verify().ok


@pytest.mark.parametrize("order", list(permutations([("npm", 2021), ("yarn", 2022), ("npm", 2023)])))
def test_the_latest_valid_time_wins_whatever_the_order_of_arrival(vault, order):
    for tool, year in order:
        use(vault, tool, valid_from=f"{year}-01-01")
    by_year = [values(vault.recall(QUESTION, as_of=f"{year}-06-01")) for year in range(2020, 2024)]
    assert by_year == [[], ["npm"], ["yarn"], ["npm"]]


def test_the_two_clocks_work_alone_and_together(open_vault, clock):
    vault = open_vault()
    wrong = use(vault, "npm", valid_from="2026-01-01")
    before_correction = clock.advance(days=1)
    clock.advance(days=1)
    vault.correct(wrong.id, value="pnpm", reason="misread the lock file")
    assert values(vault.recall(QUESTION, as_of="2026-02-01")) == ["pnpm"]
    assert values(vault.recall(QUESTION, known_at=before_correction)) == ["npm"]
    assert values(vault.recall(QUESTION, as_of="2026-02-01", known_at=before_correction)) == ["npm"]
    assert values(vault.recall(QUESTION, as_of="2025-12-31", known_at=before_correction)) == []
    assert vault.inspect(wrong.id).memory.withdrawal.reason == "misread the lock file"


def test_a_correction_from_a_date_leaves_the_time_before_it(vault):
    vault.correct(use(vault, "npm", valid_from="2024-01-01").id, value="pnpm", valid_from="2025-01-01")
    assert [values(vault.recall(QUESTION, as_of=day)) for day in ("2024-06-01", "2025-06-01")] == [
        ["npm"],
        ["pnpm"],
    ]


def test_correcting_a_past_value_leaves_the_present_one(vault):
    past = use(vault, "npm", valid_from="2024-01-01")
    use(vault, "pnpm", valid_from="2025-01-01")
    vault.correct(past.id, value="yarn")
    assert [values(vault.recall(QUESTION, as_of=day)) for day in ("2024-06-01", "2025-06-01")] == [
        ["yarn"],
        ["pnpm"],
    ]


def test_the_owner_can_change_a_value_again_after_correcting_it(vault):
    vault.correct(use(vault, "npm").id, value="yarn")
    use(vault, "pnpm")
    reply = vault.recall(QUESTION)
    assert (reply.state, values(reply)) == ("current", ["pnpm"])


def test_retracting_brings_back_what_it_superseded_and_takes_restatements_along(either_vault):
    use(either_vault, "npm")
    wrong = use(either_vault, "pnpm")
    use(either_vault, "pnpm")
    either_vault.retract(wrong.id)
    assert values(either_vault.recall(QUESTION)) == ["npm"]
    with pytest.raises(InvalidInput, match="already retracted"):
        either_vault.retract(wrong.id)


def test_a_corrected_passage_stays_corrected_when_its_file_changes(vault, notes):
    notes.write("a.md", "The office opens at eight.\n")
    vault.import_paths(notes, sensitivity="high")
    old = vault.recall("office").results[0]
    new = vault.correct(old.id, text="The office opens at nine.")
    notes.write("a.md", "A new first line.\n\nThe office opens at eight.\n")
    vault.import_paths(notes)
    assert texts(vault.recall("when does the office open?")) == ["The office opens at nine."]
    assert [memory.id for memory in vault.history(old.id).memories] == [old.id, new.id]
    assert vault.show_source(new.memories[0].citations[0].source_id).source.sensitivity == "high"
    assert vault.verify().ok


def test_unrelated_facts_and_declared_multi_keys_coexist(vault):
    vault.remember("The API team owns billing.", subject="API team", key="owns", value="billing")
    vault.remember("The API team reviews search.", subject="API team", key="reviews", value="search")
    vault.cardinality("owns", "multi")
    assert not vault.remember(
        "The API team owns orders.", subject="API team", key="owns", value="orders"
    ).superseded
    assert sorted(values(vault.recall("API team"))) == ["billing", "orders", "search"]


def test_a_french_correction_supersedes_an_english_claim(vault):
    use(vault, "npm")
    vault.remember("La boutique utilise pnpm.", subject="Shop", key="packageManager", value="pnpm")
    assert texts(vault.recall(QUESTION)) == ["La boutique utilise pnpm."]


def test_relative_dates_count_from_when_it_was_said_in_its_zone(open_vault, clock):
    reply = open_vault().remember(
        "Shipped yesterday",
        subject="checkout",
        key="status",
        value="shipped",
        said_at="2026-03-31T23:30-07:00",
    )
    (memory,) = reply.memories
    assert (memory.valid_from.isoformat(), memory.recorded_at) == ("2026-03-30T00:00:00-07:00", clock.now)


def test_a_weaker_source_conflicts_and_both_sides_are_shown(either_vault):
    strong = use(either_vault, "pnpm", reliability="confirmed_decision")
    weak = use(either_vault, "yarn", reliability="email")
    reply = either_vault.recall(QUESTION)
    by_id = {result.id: result for result in reply.results}
    assert (reply.state, weak.superseded) == ("conflicting", ())
    assert {result.status for result in reply.results} == {"conflicting"}
    (rival,) = by_id[weak.id].conflicts
    assert (rival.id, rival.preferred, rival.rule) == (strong.id, True, "confirmed_decision outranks email")
    assert values(either_vault.query(Query.select(QUESTION).resolve())) == ["pnpm"]
    (group,) = either_vault.review().groups
    assert (group.queue, [item.id for item in group.items]) == ("conflict", [weak.id])


@pytest.mark.parametrize(
    ("settle", "expected"),
    [
        (lambda vault, weak: vault.approve(weak), "yarn"),
        (lambda vault, weak: vault.reject("conflict"), "pnpm"),
        (lambda vault, weak: vault.edit(weak, value="bun"), "bun"),
        (lambda vault, weak: use(vault, "yarn", reliability="confirmed_decision"), "yarn"),
        (lambda vault, weak: use(vault, "pnpm", reliability="meeting_note"), "pnpm"),
    ],
    ids=["approved", "rejected", "edited", "confirmed by a strong source", "answered by later evidence"],
)
def test_a_conflict_closes(vault, settle, expected):
    use(vault, "pnpm", reliability="confirmed_decision")
    settle(vault, use(vault, "yarn", reliability="email").id)
    reply = vault.recall(QUESTION)
    assert (reply.state, values(reply), vault.review().groups) == ("current", [expected], ())
    assert vault.verify().ok


def test_only_independent_evidence_adds_confidence(vault, notes):
    notes.write("a.md", "We install with pnpm.\n\nAgain: pnpm is our installer.")
    notes.write("copy.md", "We install with pnpm.")
    notes.write("b.md", "The lock file is pnpm's.")
    vault.import_paths(notes)
    passages = {(r.citations[0].source, r.text[:2]): r.id for r in vault.recall("pnpm").results}

    def confidence_after(**options):
        use(vault, "pnpm", **options)
        (result,) = vault.query(Query.select(subject="shop")).results
        return result.claim.confidence

    first = confidence_after(cites=passages["notes/a.md", "We"])
    assert confidence_after(cites=passages["notes/a.md", "Ag"]) == first
    assert confidence_after(cites=passages["notes/copy.md", "We"]) == first
    assert confidence_after(reliability="inference") == first
    second = confidence_after(cites=passages["notes/b.md", "Th"])
    assert (second.mean > first.mean, second.deviation < first.deviation, second.witnesses) == (True, True, 2)


def test_confidence_halves_its_evidence_each_half_life_at_a_pinned_clock(open_vault, clock):
    vault = open_vault()
    use(vault, "pnpm")
    later = clock.advance(days=30)
    clock.advance(days=500)
    plain, faded = (
        vault.recall(QUESTION, known_at=later, half_life_days=days).results[0] for days in (None, 30)
    )
    assert (plain.claim.confidence.alpha, faded.claim.confidence.alpha) == (4, 2.5)


def test_a_withheld_claim_shows_in_no_conflict_history_census_or_explanation(server):
    with Vault(url=server.url, token=server.token) as owner:
        visible = use(owner, "pnpm", reliability="confirmed_decision")
        hidden = use(owner, "zeppelin", reliability="email", sensitivity="restricted")
        owner.remember("Zeppelins fly.", subject="zeppelin", key="does", value="fly", sensitivity="high")
        with Vault(url=server.url, token=owner.create_token("agent").token) as agent:
            replies = (
                agent.recall(QUESTION, explain=True),
                agent.history(visible.id),
                agent.history(subject="shop"),
                agent.inspect(visible.id),
                agent.census(),
                agent.reconcile("zepelin"),
                agent.query(Query.select()),
            )
            shown = "".join(reply.model_dump_json() for reply in replies).lower()
            assert [word for word in ("zeppelin", hidden.id, "conflicting") if word in shown] == []
            with pytest.raises(NotFound):
                agent.inspect(hidden.id)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"value": " "}, "value"),
        ({"subject": ""}, "subject"),
        ({"key": None}, "its key"),
        ({"valid_from": "2025-02-01", "valid_to": datetime(2025, 1, 1, tzinfo=UTC)}, "valid_to"),
        ({"valid_from": "01/02/2025"}, "valid_from"),
        ({"key": "db_password", "value": "canary-71"}, "value"),
        ({"cites": "mem_0000000000000000"}, "id"),
    ],
)
def test_bad_input_names_its_field_and_writes_nothing(vault, options, named):
    with pytest.raises((InvalidInput, NotFound), match=named):
        vault.remember("A statement.", **{"subject": "shop", "key": "name", "value": "x"} | options)
    assert ledger_length(vault) == 0


def test_an_id_from_another_workspace_is_unknown(vault):
    claim = use(vault, "npm")
    with Vault(workspace="other") as other:
        use(other, "npm")
        for call in (other.inspect, other.history, other.retract, other.replay, other.approve):
            with pytest.raises(NotFound):
                call(claim.id)


def test_a_value_is_not_hidden_behind_a_more_guarded_claim_of_it(server):
    with Vault(url=server.url, token=server.token) as owner:
        use(owner, "npm", sensitivity="restricted")
        use(owner, "npm", sensitivity="low")
        with Vault(url=server.url, token=owner.create_token("agent").token) as agent:
            assert values(agent.recall(QUESTION)) == ["npm"]


def test_a_change_of_case_alone_is_kept(vault):
    use(vault, "Bun")
    use(vault, "bun")
    assert values(vault.recall(QUESTION)) == ["bun"]


def test_a_corrected_past_value_stands_again_when_its_successor_is_retracted(vault):
    past, present = use(vault, "npm", valid_from="2024-01-01"), use(vault, "pnpm", valid_from="2025-01-01")
    vault.correct(past.id, value="yarn")
    vault.retract(present.id)
    assert values(vault.recall(QUESTION)) == ["yarn"]


def test_a_derived_claim_keeps_no_secret_of_its_query(vault):
    use(vault, "npm")
    derived = vault.derive(
        Query.select(f"{QUESTION} DB_PASSWORD=canary-71"),
        "CI needs npm.",
        subject="CI",
        key="needs",
        value="npm",
    )
    assert "canary" not in vault.inspect(derived.id).model_dump_json()
