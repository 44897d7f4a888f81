"""A restriction follows its text through the owner's ordinary accidents."""

import shutil

import pytest

from memvault import Vault
from memvault.core.sources.api import Provenance
from memvault.core.sources.client.plan import unobserved
from memvault.core.sources.client.uploads import Listing, Upload, UploadCommit
from tests.support.folders import Folder, every_byte_under
from tests.support.vaults import texts

DIAGNOSIS = "Ana takes 20 mg of sertraline each morning.\n\nHer next scan is on 4 May at the clinic.\n"
EDITED = DIAGNOSIS.replace("20 mg", "40 mg") + "\nShe sleeps better.\n"
RULE = '[[rules]]\npath = "notes/health"\nsensitivity = "restricted"\n'


@pytest.fixture
def ruled(loaded_models, home, notes):
    home.mkdir()
    (home / "config.toml").write_text(RULE)
    notes.write("health/ana.md", DIAGNOSIS)
    notes.write("farm.md", "Apples keep for months.")
    with Vault() as vault:
        yield vault


def sensitivities(vault):
    return {source.label: source.sensitivity for source in vault.list_sources() if source.state == "present"}


def drop_in_the_browser(vault, name, text):
    upload = Upload(vault.backend, vault.workspace, Listing(sizes={name: len(text)}), Provenance())
    upload.receive(vault.backend, name, text.encode())
    plan = upload.plan(vault.backend)
    UploadCommit(vault.backend, plan, allow_missing=False, progress=unobserved).run()
    return plan


def test_a_rule_holds_for_a_subfolder_a_file_and_a_link(ruled, notes, tmp_path):
    ruled.import_paths(notes / "health")
    ruled.import_paths(notes.write("health/bo.md", "Bo broke a wrist."))
    (tmp_path / "shortcut").symlink_to(notes.write("health/teeth/cy.md", "Cy needs a crown.").parent)
    ruled.import_paths(tmp_path / "shortcut")
    (notes / "health/scans").symlink_to(Folder(tmp_path / "drive").write("di.md", "Di has a cyst.").parent)
    ruled.import_paths(notes / "health/scans")
    ruled.import_paths(Folder(tmp_path / "drive").write("ed.md", "Ed has gout."))
    labels = ("health/ana.md", "bo.md", "shortcut/cy.md", "scans/di.md", "ed.md")
    assert sensitivities(ruled) == dict.fromkeys(labels, "restricted")


def test_a_rule_follows_its_folder_through_renames_but_not_a_file_that_left(ruled, notes, tmp_path):
    ruled.import_paths(notes)
    (notes / "health").rename(notes / "body")
    ruled.import_paths(notes)
    journal = Folder(notes.path.rename(tmp_path / "journal"))
    journal.write("body/bo.md", "Bo broke a wrist.")
    ruled.import_paths(journal)
    journal.write("misc/boats.md", "Boats leak.")
    (journal / "body/ana.md").rename(journal / "misc/ana.md")
    journal.write("body/cy.md", "Cy needs a crown.")
    ruled.import_paths(journal)
    assert {label for label, level in sensitivities(ruled).items() if level != "restricted"} == {
        "journal/farm.md",
        "journal/misc/boats.md",
    }


def test_a_file_that_is_rewritten_while_its_subfolder_is_renamed_stays_itself(ruled, notes):
    ruled.import_paths(notes)
    (notes / "health").rename(notes / "body")
    notes.write("body/ana.md", "The biopsy came back clear.")
    notes.write("shed/tools.md", "The saw is blunt.")
    assert ruled.import_paths(notes).counts == {"changed": 1, "new": 1, "unchanged": 1}
    assert [label for label, level in sensitivities(ruled).items() if level == "restricted"] == [
        "notes/body/ana.md"
    ]


@pytest.mark.parametrize(
    "restrict",
    [
        lambda vault: (vault.settings.home / "config.toml").write_text(RULE),
        lambda vault: vault.set_policy(rules=[{"path": "notes/health", "sensitivity": "restricted"}]),
        lambda vault: vault.classify("notes/health/ana.md", sensitivity="restricted"),
    ],
)
def test_a_new_restriction_reaches_known_files_and_pages_at_once(loaded_models, home, notes, restrict):
    notes.write("health/ana.md", DIAGNOSIS)
    notes.write("health/gym.md", "The gym opens at six.")
    with Vault(workspace="family") as vault:
        vault.import_paths(notes)
        vault.classify("notes/health/gym.md", sensitivity="low")
        vault.sync_pages()
        assert b"sertraline" in every_byte_under(home / "pages")
        restrict(vault)
    with Vault(workspace="family") as vault:
        assert sensitivities(vault) == {"notes/health/ana.md": "restricted", "notes/health/gym.md": "low"}
        assert b"sertraline" not in every_byte_under(home / "pages")
        assert vault.import_paths(notes).counts == {"unchanged": 2}


def test_a_note_that_an_import_restricts_leaves_the_pages_at_once(vault, home, notes):
    notes.write("ana.md", DIAGNOSIS)
    vault.import_paths(notes)
    vault.sync_pages()
    assert b"sertraline" in every_byte_under(home / "pages")
    notes.write("ana.md", f"---\nsensitivity: restricted\n---\n{DIAGNOSIS}")
    vault.import_paths(notes)
    assert b"sertraline" not in every_byte_under(home / "pages")


def moved_and_edited(vault, notes):
    (notes / "health/ana.md").unlink()
    notes.write("inbox/later.md", EDITED)
    vault.import_paths(notes)


def pasted_into_another_note(vault, notes):
    notes.write("farm.md", f"Apples keep for months.\n\n{DIAGNOSIS.splitlines()[0]}")
    vault.import_paths(notes)


@pytest.mark.parametrize(
    "accident",
    [
        moved_and_edited,
        pasted_into_another_note,
        lambda vault, notes: drop_in_the_browser(vault, "ana.md", EDITED),
        lambda vault, notes: vault.import_paths(notes.write("copy.txt", " ".join(EDITED.split()))),
        lambda vault, notes: vault.write_file("/copy.md", EDITED),
    ],
)
@pytest.mark.parametrize("guard", ["restricted", "revoked"])
def test_an_edited_copy_reaches_neither_agents_nor_pages(owner, agent_with, notes, tmp_path, accident, guard):
    notes.write("health/ana.md", DIAGNOSIS)
    notes.write("boats.md", "Boats leak in winter.")
    owner.import_paths(notes)
    if guard == "revoked":
        owner.revoke("notes/health/ana.md")
    else:
        owner.classify("notes/health", sensitivity=guard)
    accident(owner, notes)
    with agent_with(role="reader") as agent:
        assert texts(agent.recall("boats leak")) == ["Boats leak in winter."]
        assert "sertraline" not in agent.recall("Ana takes sertraline each morning").model_dump_json(
            include={"results"}
        )
    assert sum(each.revoked or each.sensitivity == guard for each in owner.list_sources()) == 2


def test_slips_in_front_matter_keep_text_from_the_pages_and_are_named(ruled, home, notes):
    notes.write("a.md", "---\ndomain: privat\n---\nThe zebra has shingles.")
    notes.write("b.md", "---\nsensitivty: restricted\n---\nThe walrus owes money.")
    report = ruled.import_paths(notes)
    plan = drop_in_the_browser(ruled, "ana.md", EDITED)
    warned = {file.label: file.preview.warnings for file in (*report.files, *plan.files)}
    assert "line 2 of its front matter is unclear" in warned["notes/b.md"][0]
    assert "restricted like notes/health/ana.md" in warned["ana.md"][0]
    ruled.sync_pages()
    pages = every_byte_under(home / "pages")
    assert [word for word in (b"Apples", b"zebra", b"walrus", b"sertraline") if word in pages] == [b"Apples"]


def test_twins_of_one_import_are_guarded_alike(ruled, notes):
    shutil.copy(notes / "health/ana.md", notes / "copy.md")
    ruled.import_paths(notes)
    assert sensitivities(ruled)["notes/copy.md"] == "restricted"


def test_a_shared_template_restricts_nothing(ruled, notes):
    template = "List three things that went well today, and plan tomorrow's first task before leaving.\n\n"
    notes.write("days/1.md", f"{template}Planted leeks.")
    notes.write("days/2.md", f"---\nsensitivity: restricted\n---\n{template}Saw the oncologist.")
    ruled.import_paths(notes)
    notes.write("days/3.md", f"{template}Mended the gate.")
    ruled.import_paths(notes)
    assert sensitivities(ruled)["notes/days/3.md"] == "medium"


def test_only_the_owner_loosens_and_a_later_restriction_beats_an_earlier_choice(ruled, notes):
    def after_writing(fields, **options):
        notes.write("a.md", f"---\n{fields}\n---\nThe zebra has shingles.")
        ruled.import_paths(notes, **options)
        return sensitivities(ruled)["notes/a.md"]

    assert after_writing("domain: privat") == "restricted"
    assert after_writing("domain: private") == "medium"
    assert after_writing("sensitivity: hihg") == "restricted"
    assert after_writing("sensitivity: high") == "high"
    assert after_writing("title: Zebra") == "high"
    ruled.classify("notes/a.md", sensitivity="low")
    assert after_writing("title: The zebra") == "low"
    assert after_writing("sensitivity: restricted") == "restricted"
    ruled.classify("notes/a.md", sensitivity="medium")
    assert after_writing("title: Zebra\nsensitivity: restricted") == "medium"

    path = notes.write("health/bo.md", "---\nsensitivity: low\n---\nBo broke a wrist.")
    ruled.import_paths(notes)
    path.rename(notes / "bo.md")
    ruled.import_paths(notes)
    assert sensitivities(ruled)["notes/bo.md"] == "restricted"


def test_a_renamed_folder_is_known_although_most_of_its_files_were_edited(ruled, notes, tmp_path):
    notes.write("boats.md", "Boats leak.")
    ruled.import_paths(notes)
    journal = Folder(notes.path.rename(tmp_path / "journal"))
    journal.write("boats.md", "Sails tear.")
    journal.write("health/ana.md", "The biopsy came back clear.")
    assert ruled.import_paths(journal).counts == {"changed": 2, "moved": 1}


def test_a_revoked_line_stays_revoked_in_a_file_that_was_edited_and_moved(ruled, notes):
    ruled.import_paths(notes)
    line = ruled.recall("Apples keep for months.").results[0]
    ruled.revoke(line.id)
    (notes / "farm.md").unlink()
    notes.write("orchard.md", f"{line.text}\n\nPears do not.")
    ruled.import_paths(notes)
    assert {line.text, "Pears do not."} & {each.text for each in ruled.browse().memories} == {"Pears do not."}
