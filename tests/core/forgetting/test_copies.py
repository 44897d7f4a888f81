"""What the owner selected goes in all its copies, and nothing else does."""

import asyncio
import shutil

import pytest

from memvault import Conversations, Query, Vault
from memvault.core.search.index import index_directory
from memvault.core.vault.settings import load_settings
from memvault.domain.reading import Format, Reading
from memvault.features.backups.recovery_key import export_recovery_key
from memvault.features.backups.restore import restore
from memvault.features.export.feature import export_folder
from memvault.store.staging import Staged
from memvault.text.copies import QuoteFinder, marks_of
from tests.support.documents import make_pdf
from tests.support.forensics import recoverable_text
from tests.support.vaults import actions, opened, texts

FACT = "The quokka sleeps in the boathouse."
OTHER = "Invoices come monthly."
DECISION = "We decided to always run the quokka jobs on Celery with Redis."


def event(number, kind, text, **more):
    place = {"workspace": "default", "session": "s", "agent": "codex", "time": f"2026-01-01T10:00:0{number}Z"}
    return place | {"id": str(number), "kind": kind, "text": text} | more


def tool(number, command, text=""):
    return event(number, "tool", text, tool="Bash", command=command)


def id_of(vault, text, source=None):
    found = (each for each in vault.browse().memories if each.text == text and not each.claim)
    return next(each.id for each in found if source in (None, each.citations[0].source))


def forget(vault, target):
    issued = vault.forget(target, confirm=target)
    assert vault.verify().damage == ()
    return issued


def served(vault):
    return sorted(each.text for each in vault.browse().memories)


def working_set(vault):
    session = vault.list_sessions().sessions[0].working_set_id
    return sorted(f"{each.command} {each.text}" for each in vault.working_search(session).events)


@pytest.fixture
def stated_often(vault, notes):
    notes.write("a.md", f"{FACT}\n\n{OTHER}\n")
    notes.write("b.md", "Keys hang by the door. The *Quokka* sleeps\nin the boathouse!\n")
    vault.import_paths(notes)
    vault.remember(FACT)
    vault.capture(
        [
            tool(
                1, "cat -n notes/b.md", "1\tKeys hang by the door. The *Quokka* sleeps\n2\tin the boathouse!"
            ),
            tool(2, f'printf "\\n{FACT}" >> todo'),
            tool(3, "make", "built"),
        ]
    )
    return id_of(vault, FACT, "notes/a.md")


@pytest.mark.parametrize(
    ("quote", "text", "is_copy"),
    [
        (FACT, "So the QUOKKA sleeps in the boathouse, mostly", True),
        (FACT, "The quokka sleeps in the boathouses.", False),
        ("The PIN is 4921", "the pin is 4921.", True),
        ("The PIN is 4921", "The PIN is 49210", False),
        ("The rate is 4 percent", "The rate is 4.5 percent", False),
        ("Ann Smith", "- Bob\n- Ann Smith", True),
        ("Ann Smith", "Ann Smith pays late.", False),
        ("Ann", "Ann", False),
        ("March 2026", "Due in March 2026.", False),
        ("密码是四九二一", "我的密码是四九二一。", True),
    ],
)
def test_the_less_a_quote_says_the_less_is_a_copy_of_it(quote, text, is_copy):
    assert QuoteFinder.of(marks_of(quote)).are_in(text) is is_copy


def test_a_forgotten_fact_goes_wherever_it_was_stated_and_all_else_stays(vault, stated_often, notes, home):
    listed = {(copy.kind, copy.source.split()[0]) for copy in vault.plan_forget(stated_often).copies}
    assert listed == {("passage", "notes/b.md"), ("passage", "note"), ("event", "codex")}
    forget(vault, stated_often)
    assert set(actions(vault.import_paths(notes)).values()) == {"unchanged"}
    vault.capture([tool(4, "cat notes/a.md", f"{FACT}\n\n{OTHER}")])
    assert b"quokka" not in recoverable_text(opened(vault).store, home)
    assert served(vault) == [OTHER, "Keys hang by the door. [forgotten]\n[forgotten]"]
    assert working_set(vault) == [f"cat notes/a.md [forgotten]\n\n{OTHER}", "make built"]


def test_a_revoked_fact_is_withheld_wherever_it_was_stated_until_that_is_undone(vault, stated_often, home):
    before = served(vault), working_set(vault)
    vault.sync_pages()
    assert len(vault.revoke(stated_often).copies) >= 4
    assert (served(vault), working_set(vault)) == ([OTHER], ["make built"])
    assert not [each for each in (home / "pages").rglob("*.md") if "boathouse" in each.read_text()]
    vault.revoke(stated_often, revoked=False)
    assert (served(vault), working_set(vault)) == before


@pytest.mark.parametrize("is_claim", [True, False])
@pytest.mark.parametrize("how", ["revoke", "forget"])
def test_a_sessions_decision_goes_as_claim_and_as_passage(loaded_models, vault, how, is_claim):
    vault.capture([event(1, "prompt", DECISION), event(2, "reply", "Understood."), event(3, "end", "")])
    vault.run_jobs()
    claim = vault.recall("quokka jobs").results[0]
    assert claim.claim
    target = claim.id if is_claim else id_of(vault, DECISION)
    vault.revoke(target) if how == "revoke" else forget(vault, target)
    assert texts(vault.recall("quokka jobs")) == []
    assert "quokka" not in vault.session_context("next", agent="codex", occasion="start").text


def test_claims_that_are_served_as_one_go_as_one(vault):
    said = (FACT, "Its bed is the boathouse.")
    claims = [vault.remember(text, subject="quokka", key="bed", value="boathouse").id for text in said]
    forget(vault, claims[0])
    assert vault.query(Query.select()).results == ()


def test_a_bare_quote_takes_nothing_else_and_what_remains_is_named(vault, notes):
    others = ["Annual review", "Ann likes tea.", "The Annex"]
    vault.import_paths(notes.write("a.md", "\n\n".join(["Ann", *others])), notes.write("b.md", "Ann"))
    target = id_of(vault, "Ann", "a.md")
    assert vault.plan_forget(target).remaining == ("a.md", "b.md")
    (remains,) = forget(vault, target).outstanding
    assert vault.show_source("b.md").source.id in remains
    vault.import_paths(notes.write("a.md", "\n\n".join([*others, "Ann"])))
    assert served(vault) == sorted(["Ann", *others])


def test_a_file_lives_on_without_its_forgotten_line(vault, notes):
    vault.import_paths(notes.write("a.md", f"{FACT}\n\nThe phone number is 555 0100.\n\n{OTHER}\n"))
    claim = vault.remember(OTHER, subject="bills", key="pace", value="monthly", cites=id_of(vault, OTHER))
    forget(vault, id_of(vault, FACT))
    for memory in (id_of(vault, OTHER), claim.id):
        (citation,) = vault.inspect(memory).memory.citations
        assert vault.original("a.md", citation.snapshot).decode().splitlines()[::4] == ["[forgotten]", OTHER]
    vault.import_paths(notes.write("a.md", f"The phone number is 555 0199.\n\nP.S. {FACT[:-1]} too\n"))
    assert texts(vault.recall("phone number")) == ["The phone number is 555 0199."]
    assert (texts(vault.recall("quokka boathouse")), vault.verify().ok) == ([], True)


def test_a_forgotten_file_stays_forgotten_when_edited_in_a_renamed_folder(vault, notes, tmp_path, home):
    notes.write("diary.md", f"{FACT}\n\n{OTHER}\n")
    notes.write("bills.md", OTHER)
    vault.import_paths(notes)
    vault.capture([tool(1, "cat notes/*", FACT), tool(2, "cat notes/bills.md", OTHER)])
    assert vault.plan_forget("notes/diary.md").remaining == ("notes/bills.md",)
    forget(vault, "notes/diary.md")
    notes.write("diary.md", f"A new first line of some length.\n\n{FACT}\n\n{OTHER}\n")
    notes.write("later.md", f"{OTHER}\n\nTea is dear.")
    renamed = (notes / "diary.md").parent.rename(tmp_path / "renamed")
    imported = actions(vault.import_paths(renamed))
    assert (imported["renamed/diary.md"], imported["renamed/later.md"]) == ("skipped", "new")
    assert b"quokka" not in recoverable_text(opened(vault).store, home)
    assert working_set(vault) == [f"cat notes/bills.md {OTHER}"]
    vault.import_paths(renamed, let_in=True)
    assert FACT in served(vault)


def test_a_file_that_lost_a_line_is_still_itself_in_a_renamed_folder(vault, notes, tmp_path):
    folder = notes.write("a.md", f"{FACT}\n\n{OTHER}\n").parent
    vault.import_paths(folder)
    forget(vault, id_of(vault, FACT))
    vault.import_paths(folder.rename(tmp_path / "renamed"))
    assert ([source.label for source in vault.list_sources()], served(vault)) == (["renamed/a.md"], [OTHER])


def test_an_older_backup_restores_without_the_words_and_they_stay_barred(
    vault, stated_often, notes, tmp_path
):
    backup = vault.create_backup(tmp_path / "backups").id
    forget(vault, stated_often)
    vault.close()
    restore(load_settings(), tmp_path / "backups", backup, backup, None)
    with Vault() as restored:
        restored.import_paths(notes)
        assert served(restored) == [OTHER, "Keys hang by the door. [forgotten]\n[forgotten]"]
        assert ("quokka" in str(working_set(restored)).lower(), restored.verify().damage) == (False, ())


def test_a_pdf_lives_on_as_its_text(vault, tmp_path, home):
    (file := tmp_path / "a.pdf").write_bytes(make_pdf([FACT, OTHER]))
    vault.import_paths(file)
    forget(vault, id_of(vault, FACT))
    assert (actions(vault.import_paths(file)), served(vault)) == ({"a.pdf": "unchanged"}, [OTHER])
    assert OTHER in str(vault.read_source("a.pdf").blocks)
    assert b"quokka" not in recoverable_text(opened(vault).store, home)


def test_adding_to_a_revoked_passage_does_not_reinstate_it(vault, notes):
    vault.import_paths(notes.write("a.md", FACT))
    vault.revoke(passage := id_of(vault, FACT))
    vault.import_paths(notes.write("a.md", f"{FACT} It snores.\n\n{OTHER}"))
    assert served(vault) == [OTHER]
    vault.revoke(passage, revoked=False)
    assert served(vault) == [OTHER, f"{FACT} It snores."]


@pytest.mark.parametrize("top", [f"---\ntitle: {FACT}\n---\n", f"# {FACT}\n\n{FACT}\n"])
def test_forgotten_words_leave_the_titles_of_what_stays(vault, notes, top):
    notes.write("a.md", f"{top}\n{OTHER}\n")
    vault.import_paths(notes)
    forget(vault, next(each.id for each in vault.browse().memories if FACT in each.text))
    for _ in range(2):
        (kept,) = vault.recall("invoices").results
        assert (kept.text, "quokka" in kept.model_dump_json()) == (OTHER, False)
        vault.import_paths(notes)


@pytest.mark.parametrize("top", [f"---\ntitle: {FACT}\n---\n", f"# {FACT}\n"])
def test_a_heading_that_repeats_revoked_words_is_withheld_until_that_is_undone(vault, notes, home, top):
    def shown():
        (found,) = vault.recall("invoices", limit=1).results
        vault.sync_pages()
        pages = "".join(each.read_text() for each in (home / "pages").rglob("*.md"))
        return found, (found.model_dump_json() + vault.browse().model_dump_json() + pages).lower()

    vault.import_paths(notes.write("a.md", f"{top}\n{OTHER}\n"))
    note, (before, _) = vault.remember(FACT).id, shown()
    assert "quokka" in before.model_dump_json()
    vault.revoke(note)
    found, everything = shown()
    assert (found.text, "quokka" in everything) == (OTHER, False)
    vault.derive(Query.select("invoices"), "Pay in turn.", subject="bills", key="order", value="in turn")
    assert vault.verify().damage == ()
    assert any(p.marked for b in vault.read_source("a.md", cited=found.citations).blocks for p in b.pieces)
    vault.revoke(note, revoked=False)
    again = vault.inspect(found.id).memory
    assert (again.context, again.citations) == (before.context, before.citations)


def test_a_heading_that_repeats_revoked_words_is_not_sent_to_the_provider(extracting, model, notes):
    extracting.revoke(extracting.remember(FACT).id)
    extracting.import_paths(notes.write("a.md", f"# {FACT}\n\n{OTHER}\n"), extract=True)
    sent = "".join(request.data for request in model.requests)
    assert (OTHER in sent, "quokka" in sent) == (True, False)


def test_a_token_neither_reads_nor_finds_a_revoked_heading_in_a_memory_file(server):
    with Vault(url=server.url, token=server.token) as owner:
        owner.write_file("a.md", f"# {FACT}\n\n{OTHER}\n")
        owner.revoke(owner.remember(FACT).id)
        with Vault(url=server.url, token=owner.create_token("a", workspaces=["default"]).token) as agent:
            for shown in (
                agent.read_file("a.md").content.decode(),
                agent.search_files("invoices").model_dump_json(),
            ):
                assert ("quokka" in shown, OTHER in shown) == (False, True)


def test_forgotten_words_come_back_neither_by_a_write_nor_by_a_numbered_read(vault):
    forget(vault, vault.remember(FACT).id)
    assert "left out" in vault.write_file("a.md", f"{FACT}\n\n{OTHER}\n").notices[0]
    vault.capture([tool(1, "cat -n a.md", "  1\tThe quokka sleeps\n  2\tin the boathouse.")])
    assert (served(vault), "quokka" in str(working_set(vault))) == ([OTHER], False)


def test_a_revoked_sentence_stays_so_in_a_written_file_and_in_a_longer_passage(vault, notes):
    vault.import_paths(notes.write("a.md", FACT))
    vault.revoke(id_of(vault, FACT))
    vault.write_file("b.md", FACT)
    vault.import_paths(notes.write("c.md", f"{FACT} Ask Dana.\n\n{OTHER}\n\nLunch is at noon on weekdays."))
    assert texts(vault.recall("quokka")) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("scratch.md", f"{FACT}\n\n{OTHER}\n"),
        ("job.py", f"# {FACT}\nprint('{OTHER}')\n"),
        ("memory/heading.md", f"# The *quokka* sleeps in the boathouse\n\n{OTHER}\n"),
    ],
)
def test_a_file_loses_the_words_where_no_passage_has_them(vault, home, path, text):
    vault.set_memory_paths(["/memory/"])
    vault.write_file(path, text)
    vault.write_file(path, f"{text}\nA second version.\n")
    note = vault.remember(FACT).id
    assert [(each.kind, each.source) for each in vault.plan_forget(note).copies] == [("file", path)]
    assert forget(vault, note).outstanding == ()
    assert OTHER.encode() in vault.read_file(path).content
    assert b"quokka" not in recoverable_text(opened(vault).store, home)


def test_a_token_reads_no_revoked_words_in_a_file_outside_the_memory_paths(server):
    with Vault(url=server.url, token=server.token) as owner:
        owner.set_memory_paths(["/memory/"])
        owner.write_file("scratch.md", f"{FACT}\n\n{OTHER}\n")
        owner.revoke(note := owner.remember(FACT).id)
        with Vault(url=server.url, token=owner.create_token("a", workspaces=["default"]).token) as agent:
            shown = agent.read_file("scratch.md").content.decode()
            assert ("quokka" in shown, OTHER in shown) == (False, True)
            owner.revoke(note, revoked=False)
            assert FACT in agent.read_file("scratch.md").content.decode()


def test_a_forgotten_heading_leaves_all_that_ever_stood_under_it(vault, notes, home):
    hours, keys = "Lunch is at noon.", "Keys hang by the door."
    vault.import_paths(notes.write("a.md", f"# {FACT}\n\n{OTHER}\n\n{hours}\n\n{keys}\n"))
    about = {"subject": "bills", "key": "pace", "cites": id_of(vault, OTHER)}
    claim = vault.remember(OTHER, value="monthly", **about).id
    vault.remember("Invoices come in 12 batches.", value="12", as_agent=True, **about)
    vault.correct(id_of(vault, hours), text="Lunch is at one.")
    vault.import_paths(notes.write("a.md", f"# {FACT}\n\n{OTHER}\n\n{hours}\n\n# Hall\n\n{keys}\n"))
    before = served(vault)
    forget(vault, vault.remember(FACT).id)
    assert (served(vault), vault.inspect(claim).memory.status) == (before, "fresh")
    assert b"quokka" not in recoverable_text(opened(vault).store, home)


@pytest.mark.parametrize("revoked", ["passage", "file", "note"])
def test_no_agent_brings_revoked_words_back_but_the_owner_does(vault, notes, revoked):
    if revoked == "note":
        target = vault.remember(FACT).id
    else:
        vault.import_paths(notes.write("a.md", FACT))
        target = "a.md" if revoked == "file" else id_of(vault, FACT)
    vault.revoke(target)
    repeated, noted = f"Your notes say: {FACT}", f"{FACT} It snores."
    vault.capture(
        [tool(1, "cat -n a.md", f"  1\t{FACT}"), event(2, "reply", repeated), tool(3, "make", "ok")]
    )
    vault.remember(noted, as_agent=True)
    vault.run_jobs()
    assert (texts(vault.recall("quokka boathouse")), working_set(vault)) == ([], ["make ok"])
    vault.revoke(target, revoked=False)
    vault.capture([event(4, "reply", f"Again, as I read it: {FACT}")])
    assert {FACT, repeated, noted, f"Again, as I read it: {FACT}"} <= set(served(vault))
    assert len(working_set(vault)) == 4
    vault.revoke(target)
    vault.capture([event(5, "prompt", f"Mind this. {FACT}")])
    vault.remember(FACT)
    assert served(vault) == [f"Mind this. {FACT}", FACT]


def restored(folder, backup, home=None, key_file=None):
    restore(load_settings(home), folder, backup, backup, key_file)
    return Vault(home)


def test_revoked_words_stay_out_after_a_restore(vault, tmp_path):
    note = vault.remember(FACT).id
    backup = vault.create_backup(tmp_path / "backups").id
    vault.revoke(note)
    vault.close()
    with restored(tmp_path / "backups", backup) as again:
        again.capture([event(1, "reply", FACT)])
        assert served(again) == []


@pytest.mark.parametrize("is_whole", [True, False])
def test_revoked_words_stay_out_after_an_export_is_loaded(vault, notes, tmp_path, is_whole):
    vault.import_paths(notes.write("a.md", FACT))
    vault.revoke("a.md" if is_whole else id_of(vault, FACT))
    vault.export(tmp_path / "export")
    with Vault(tmp_path / "other") as other:
        other.load_export(tmp_path / "export")
        other.capture([event(1, "reply", FACT), event(2, "reply", "Lunch comes at noon daily.")])
        assert served(other) == ["Lunch comes at noon daily."]


def test_a_backup_from_before_a_purge_restores_all_else_and_later_ones_still_open(
    vault, stated_often, notes, tmp_path, home
):
    folder, key_file, second = tmp_path / "backups", tmp_path / "key", "The gate code is 4921."
    vault.remember(f"Tea is dear. {FACT} {second}")
    vault.import_paths(notes.write("c.md", f"# {FACT}\n\nLunch is at noon.\n"))
    vault.remember(
        "Lunch is at noon.", subject="lunch", key="at", value="noon", cites=id_of(vault, "Lunch is at noon.")
    )
    before = vault.create_backup(folder).id
    vault.import_paths(notes.write("b.md", f"A new top.\n\nBins go out early. {FACT}\n"))
    forget(vault, stated_often)
    forget(vault, vault.remember(second).id)
    latest, after = served(vault), vault.create_backup(folder).id
    vault.close()
    export_recovery_key(load_settings(), key_file)
    rests = ["Keys hang by the door. [forgotten]\n[forgotten]", "Tea is dear. [forgotten] [forgotten]"]
    earlier = sorted([OTHER, *rests, *["Lunch is at noon."] * 2])
    shutil.rmtree(home)
    for backup, expected in ((before, earlier), (after, latest), (before, earlier)):
        with restored(folder, backup, key_file=key_file) as again:
            assert (served(again), working_set(again), again.verify().damage) == (
                expected,
                ["make built"],
                (),
            )
            assert again.original("notes/a.md").decode() == f"[forgotten]\n\n{OTHER}\n"
            recovered = recoverable_text(opened(again).store, home, folder)
            assert (b"quokka" in recovered, b"gate code" in recovered) == (False, False)


def test_a_drive_that_was_away_restores_no_rest_that_was_forgotten_meanwhile(vault, tmp_path):
    folder, second = tmp_path / "backups", "The gate code is 4921."
    vault.remember(f"Tea is dear. {FACT} {second}")
    backup = vault.create_backup(folder).id
    forget(vault, vault.remember(FACT).id)
    away = shutil.copytree(folder, tmp_path / "away")
    forget(vault, vault.remember(second).id)
    vault.close()
    with restored(away, backup) as again:
        assert served(again) == ["Tea is dear. [forgotten] [forgotten]"]


def test_waiting_for_a_drive_discards_nothing_again(vault, tmp_path, home):
    vault.remember(OTHER)
    vault.create_backup(tmp_path / "backups")
    (tmp_path / "backups").rename(tmp_path / "away")
    issued = forget(vault, vault.remember(FACT).id)
    store = opened(vault).store
    rebuilt = [index_directory(store) / store.workspace_id("default"), export_folder(opened(vault))]
    for each in rebuilt:
        each.mkdir(parents=True, exist_ok=True)
    store.staging.put("0" * 64, Format.TEXT, Staged(b"", Reading(reader="text/1", text="", passages=())))
    assert vault.certificate(issued.purge).outstanding == issued.outstanding != ()
    assert all(each.exists() for each in rebuilt)
    assert store.staging.get("0" * 64, Format.TEXT)
    (tmp_path / "away").rename(tmp_path / "backups")
    assert vault.certificate(issued.purge).outstanding == ()


@pytest.mark.parametrize("how", ["revoke", "forget"])
def test_a_chat_apps_assistant_brings_nothing_back_either(vault, how):
    async def say(role, text):
        return (await chats.add_many("c", [{"role": role, "text": text}])).memories

    chats = Conversations(backend=vault.backend)
    own = Vault(backend=vault.backend, workspace=asyncio.run(chats.create("c")).own_workspace)
    (said,) = asyncio.run(say("user", FACT))
    own.revoke(said.id) if how == "revoke" else forget(own, said.id)
    asyncio.run(say("assistant", f"As you said, {FACT}"))
    assert "quokka" not in str(served(own))
    asyncio.run(say("user", FACT))
    assert FACT in served(own)
