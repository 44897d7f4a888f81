import shutil

import pytest

from memvault import Query, Vault
from memvault.core.forgetting.erasing import HELD_LOG
from memvault.core.vault import jobs
from memvault.domain.job import JobKind
from memvault.errors import Forbidden, InvalidInput, NotFound
from memvault.store.keyring import is_signed_by
from tests.support.forensics import recoverable_text
from tests.support.vaults import opened, reasons, texts, values

CANARY = "The quokka sleeps in the boathouse."
SIBLING = "Invoices come monthly."


@pytest.fixture
def filled(either_vault, notes):
    notes.write("diary.md", f"{CANARY}\n\n{SIBLING}\n")
    notes.write("stock.md", "".join(f"Crate {n} holds jars.\n\n" for n in range(150)))
    either_vault.import_paths(notes)
    return either_vault


def store_of(vault, request):
    return (request.getfixturevalue("server").vault if vault.settings.url else opened(vault)).store


def passage_id(vault, text):
    return next(
        result.id for result in vault.recall(text).results if result.text == text and not result.claim
    )


@pytest.mark.parametrize("what", ["source", "passage", "claim"])
def test_a_purged_canary_cannot_be_recovered_even_with_the_master_key(filled, notes, tmp_path, request, what):
    vault, store, backups = filled, store_of(filled, request), tmp_path / "backups"
    passage = passage_id(vault, CANARY)
    claim = vault.remember(CANARY, subject="quokka", key="sleeps_in", value="boathouse", cites=passage).id
    vault.derive(
        Query.select(subject="quokka"), "The quokka is indoors.", subject="quokka", key="is", value="indoors"
    )
    vault.alias("the beast", "quokka")
    notes.write("diary.md", f"A first line.\n\n{CANARY}\n\n{SIBLING}\n")
    vault.import_paths(notes)
    vault.create_backup(backups)
    assert b"quokka" in recoverable_text(store, store.directory.parent, backups)

    target = {"source": "notes/diary.md", "passage": passage, "claim": claim}[what]
    assert vault.plan_forget(target).snapshots == 2
    issued = vault.forget(target, confirm=target)

    assert b"quokka" not in recoverable_text(store, store.directory.parent, backups)
    assert (issued.outstanding, is_signed_by(issued.public_key, issued.signed_bytes(), issued.signature)) == (
        (),
        True,
    )
    assert "diary" not in issued.model_dump_json()
    assert vault.recall("quokka", explain=True).unmentioned == ("quokka",)
    assert (SIBLING in texts(vault.recall(SIBLING))) == (what != "source")
    assert (vault.verify().ok, vault.status().jobs, vault.list_backups(backups).backups[0].problem) == (
        True,
        (),
        None,
    )


def test_nothing_brings_a_forgotten_file_back_until_the_owner_lets_it_in(filled, notes):
    receipt = filled.recall("quokka").receipt
    stale_plan = filled.plan_import(shutil.copy(notes / "diary.md", notes / "copy.md"))
    filled.forget("notes/diary.md", confirm="notes/diary.md")
    filled.rebuild()
    assert filled.commit_import(stale_plan).counts == {"skipped": 1}
    notes.write("diary.md", f"{CANARY} Still.")
    report = filled.import_paths(notes)
    assert all("forgotten" in reasons(report)[f"notes/{name}.md"] for name in ("diary", "copy"))
    assert (texts(filled.recall("quokka")), filled.replay(receipt).outcome) == ([], "missing_inputs")
    filled.import_paths(notes / "diary.md", let_in=True)
    assert (len(filled.recall("quokka").results), filled.verify().ok) == (1, True)


def test_a_file_that_lost_one_memory_can_be_let_in_whole(filled, notes):
    passage = passage_id(filled, CANARY)
    filled.forget(passage, confirm=passage)
    assert filled.original("notes/diary.md") == f"[forgotten]\n\n{SIBLING}\n".encode()
    filled.import_paths(notes / "diary.md", let_in=True)
    assert filled.original("notes/diary.md") == (notes / "diary.md").read_bytes()
    assert (texts(filled.recall("quokka")), filled.verify().ok) == ([CANARY], True)


def test_a_purge_needs_a_known_name_twice_and_no_hold(filled):
    with pytest.raises(NotFound):
        filled.forget("nothing.md", confirm="nothing.md")
    with pytest.raises(InvalidInput, match="confirm"):
        filled.forget("notes/diary.md", confirm="diary.md")
    filled.hold("notes/diary.md")
    for target in ("notes/diary.md", passage_id(filled, CANARY)):
        with pytest.raises(Forbidden, match="legal hold"):
            filled.forget(target, confirm=target)
    filled.hold("notes/diary.md", held=False)
    first, again = (
        filled.forget("notes/diary.md", confirm="notes/diary.md", idempotency_key="once") for _ in range(2)
    )
    assert (first.purge, first.chain_hash) == (again.purge, again.chain_hash)


def test_a_log_that_was_emptied_once_is_not_named_again(vault, monkeypatch):
    note, is_emptied = vault.remember(CANARY).id, iter([False, False, True, False])
    monkeypatch.setattr(opened(vault).store.database, "empty_log", lambda: next(is_emptied))
    purge = vault.forget(note, confirm=note).purge
    held, cleared, later = (vault.certificate(purge) for _ in range(3))
    assert (held.outstanding, cleared.outstanding, later) == ((HELD_LOG,), (), cleared)


def test_a_claim_derived_from_more_than_the_purged_source_stays_without_its_quotes(vault, notes, home):
    vault.import_paths(
        notes.write("a.md", "Apples are sold by the quokka."), notes.write("b.md", "Apples are sold in May.")
    )
    derived = vault.derive(
        Query.select("apples sold"), "There is an apple season.", subject="apples", key="season", value="yes"
    )
    vault.forget("a.md", confirm="a.md")
    (result,) = vault.query(Query.select()).results
    assert (result.id, result.status, [c.source for c in result.citations]) == (
        derived.id,
        "needs_review",
        ["b.md"],
    )
    assert (b"quokka" in recoverable_text(opened(vault).store, home), vault.verify().ok) == (False, True)


def test_what_a_forgotten_claim_had_superseded_stands_again(vault):
    ids = [
        vault.remember(f"We use {tool}.", subject="shop", key="tool", value=tool).id
        for tool in ("npm", "pnpm")
    ]
    vault.forget(ids[1], confirm=ids[1])
    assert (values(vault.query(Query.select())), len(list(vault.list_sources())), vault.verify().ok) == (
        ["npm"],
        1,
        True,
    )


def test_a_job_in_flight_and_another_processs_index_bring_nothing_back(vault, notes, monkeypatch):
    embed = jobs._preparers()[JobKind.EMBED]
    with Vault() as other:

        def embed_then_lose(opened_vault, job):
            commit = embed(opened_vault, job)
            assert other.recall("quokka").results
            vault.forget("a.md", confirm="a.md")
            return commit

        monkeypatch.setitem(jobs._preparers(), JobKind.EMBED, embed_then_lose)
        vault.import_paths(notes.write("a.md", CANARY))
        assert other.recall("quokka", explain=True).unmentioned == ("quokka",)
    assert not [
        row for row in opened(vault).store.keyring.rows() if row.subject.startswith("mem_") and row.wrapped
    ]


def test_a_late_spool_does_not_bring_back_a_forgotten_session(vault, home):
    event = {
        "id": "1",
        "workspace": "default",
        "session": "s",
        "agent": "codex",
        "kind": "prompt",
        "time": "2026-01-01",
        "text": CANARY,
    }
    vault.capture([event])
    session = vault.list_sessions().sessions[0].working_set_id
    vault.forget(session, confirm=session)
    assert {each.outcome for each in vault.capture([event, event | {"id": "2"}]).events} == {"duplicate"}
    assert (b"quokka" in recoverable_text(opened(vault).store, home), vault.verify().ok) == (False, True)


def test_a_backup_folder_out_of_reach_is_named_until_it_is_back(vault, tmp_path, home):
    note = vault.remember(CANARY).id
    vault.create_backup(tmp_path / "drive")
    (tmp_path / "drive").rename(tmp_path / "unplugged")
    issued = vault.forget(note, confirm=note)
    assert "drive" in issued.outstanding[0]
    assert "out of reach" in vault.run_jobs().notices[0]
    (tmp_path / "unplugged").rename(tmp_path / "drive")
    assert (vault.run_jobs(retry=True).notices, vault.certificate(issued.purge).outstanding) == ((), ())
    assert b"quokka" not in recoverable_text(opened(vault).store, home, tmp_path / "drive")


@pytest.mark.parametrize("what", ["source", "memory"])
def test_what_is_revoked_leaves_recall_at_every_time_and_stays_as_proof(server, notes, what):
    with Vault(url=server.url, token=server.token) as owner:
        owner.import_paths(notes.write("prices.md", "Tea costs three euros."))
        before = owner.recall("tea")
        memory = before.results[0].id
        target = "prices.md" if what == "source" else memory
        owner.revoke(target)
        owner.import_paths(notes.write("prices.md", "\nTea costs three euros."))
        assert owner.recall("tea").results == owner.recall("tea", known_at=before.receipt.clock).results == ()
        assert owner.inspect(memory).memory.status == "do_not_use"
        with Vault(url=server.url, token=owner.create_token("agent").token) as agent, pytest.raises(NotFound):
            agent.inspect(memory)
        owner.revoke(target, revoked=False)
        assert owner.recall("tea").results[0].status == "fresh"
