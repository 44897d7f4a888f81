import os
import shutil
import unicodedata

import pytest

from memvault import ImportPlan, Vault
from memvault.errors import InvalidInput, NotFound
from tests.support.cli import WITHOUT_ROOT_POWERS
from tests.support.documents import make_pdf
from tests.support.folders import EXAMPLES, Folder, every_byte_under
from tests.support.vaults import actions, ledger_length, reasons, texts


def test_a_second_import_adds_nothing_and_the_folder_is_untouched(either_vault, tmp_path):
    folder = shutil.copytree(EXAMPLES, tmp_path / "notes")
    before = every_byte_under(folder)
    assert either_vault.import_paths(folder).counts == {"new": 8}
    length = ledger_length(either_vault)
    assert either_vault.import_paths(folder).counts == {"unchanged": 8}
    assert (ledger_length(either_vault), every_byte_under(folder)) == (length, before)


def test_a_plan_changes_nothing_and_can_be_committed_later(either_vault, notes, tmp_path):
    notes.write("a.md", "Apples keep for months.")
    length = ledger_length(either_vault)
    plan = either_vault.plan_import(notes, owner="Ana", reason="archive", sensitivity="high")
    plan.save(tmp_path / "plan.json")
    either_vault.discard_import(plan)
    assert (ledger_length(either_vault), either_vault.recall("apples").results) == (length, ())

    assert either_vault.commit_import(ImportPlan.load(tmp_path / "plan.json")).passages_added == 1
    shown = either_vault.show_source("notes/a.md")
    (snapshot,) = shown.snapshots
    assert (snapshot.owner, snapshot.reason, snapshot.import_id) == ("Ana", "archive", plan.id)
    assert shown.source.sensitivity == "high"
    assert either_vault.commit_import(plan).counts == {"unchanged": 1}


def test_a_file_that_changed_since_the_plan_is_refused_and_the_rest_goes_in(vault, notes):
    for name in "abc":
        notes.write(f"{name}.md", f"Letter {name} is old.")
    plan = vault.plan_import(notes)
    notes.write("a.md", "Letter a is new.")
    (notes / "b.md").unlink()
    assert actions(vault.commit_import(plan)) == {
        "notes/a.md": "refused",
        "notes/b.md": "refused",
        "notes/c.md": "new",
    }
    assert texts(vault.recall("letter")) == ["Letter c is old."]


def test_bad_files_are_skipped_by_name_with_their_cause(either_vault, notes):
    notes.write("good.md", "Apples keep for months.")
    notes.write("corrupt.pdf", b"%PDF-1.4 nonsense")
    notes.write("locked.pdf", make_pdf(["Hidden."], password="x"))
    notes.write("scan.pdf", make_pdf([""]))
    notes.write("empty.md", " \n")
    notes.write("photo.jpg", b"\xff\xd8")
    os.truncate(notes.write("huge.txt", ""), 33 * 2**20)
    os.mkfifo(notes / "pipe.txt")
    report = either_vault.import_paths(notes)
    assert report.counts == {"new": 1, "skipped": 7}
    for name, cause in {
        "corrupt.pdf": "corrupt",
        "locked.pdf": "password-protected",
        "scan.pdf": "no text",
        "empty.md": "no text",
        "photo.jpg": "not a format",
        "huge.txt": "32 MiB",
        "pipe.txt": "not a regular file",
    }.items():
        assert cause in reasons(report)[f"notes/{name}"]


def test_limits_come_from_the_settings(embedder, notes, monkeypatch):
    monkeypatch.setenv("MEMVAULT_LIMITS__TEXT_MIB", "1")
    notes.write("big.txt", "word " * 300_000)
    with Vault() as vault:
        assert "1 MiB" in reasons(vault.import_paths(notes))["notes/big.txt"]


def test_tool_folders_and_what_ignore_files_name_are_left_out(vault, notes):
    for name in (
        ".git/a.md",
        ".obsidian/a.md",
        ".trash/a.md",
        "web/node_modules/a.md",
        "drafts/a.md",
        "x.tmp.md",
    ):
        notes.write(name, "Left out.")
    notes.write("sub/private.md", "Left out.")
    notes.write("private.md", "Kept one.")
    notes.write("keep.tmp.md", "Kept two.")
    notes.write(".gitignore", "*.tmp.md\n")
    notes.write(".memvaultignore", "drafts/\r\n!keep.tmp.md\r\n".encode("utf-16"))
    notes.write("sub/.memvaultignore", "private.md\n")
    report = vault.import_paths(notes)
    assert sorted(source.label for source in vault.list_sources()) == [
        "notes/keep.tmp.md",
        "notes/private.md",
    ]
    assert reasons(report)["notes/drafts"] == "named in .memvaultignore"


def test_an_odd_ignore_file_is_obeyed_or_named(vault, notes):
    notes.write("stars/.gitignore", "*" * 60 + " drafts " + "*" * 60 + "\n/***/old.md\n")
    notes.write("range/.gitignore", "[z-a].md\n")
    for name in (
        "stars/a long and ordinary name.md",
        "stars/my drafts here.md",
        "stars/a/b/old.md",
        "range/a.md",
    ):
        notes.write(name, "Apples keep for months.")
    report = vault.import_paths(notes)
    assert [source.label for source in vault.list_sources()] == ["notes/stars/a long and ordinary name.md"]
    assert ".gitignore cannot be read: bad character range z-a" in reasons(report)["notes/range"]


def test_links_are_not_followed(vault, notes, tmp_path):
    outside = Folder(tmp_path / "outside")
    (notes / "file.md").symlink_to(outside.write("private.md", "Outside."))
    (notes / "folder").symlink_to(outside.path)
    (notes / "loop").symlink_to(notes.path)
    (notes / "knot.md").symlink_to(notes / "knot.md")
    report = vault.import_paths(notes)
    assert report.counts == {"skipped": 4}
    assert (
        reasons(report)["notes/file.md"]
        == reasons(report)["notes/folder"]
        == "a link that leads out of the folder"
    )


def test_the_vault_does_not_import_itself(vault, home):
    (home / "readme.txt").write_text("Inside the home.")
    assert vault.import_paths(home.parent).counts == {"skipped": 1}


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("CAPS.MD", "CAPS.MD"),
        (unicodedata.normalize("NFD", "été.md"), "été.md"),
        (os.fsdecode(b"caf\xe9.md"), "café.md"),
        ("50% [done] #1?\n.md", "50% [done] #1?\n.md"),
    ],
)
def test_any_file_name_works(either_vault, notes, name, label):
    notes.write(name, "Apples keep for months.")
    either_vault.import_paths(notes)
    assert either_vault.recall("apples").results[0].citations[0].source == f"notes/{label}"
    assert either_vault.import_paths(notes).counts == {"unchanged": 1}


def test_a_name_is_not_an_identity(vault, tmp_path):
    for parent, text in (("api", "The API listens on 8765."), ("web", "The page listens on 4310.")):
        vault.import_paths(Folder(tmp_path / parent / "docs").write("README.md", text).parent)
    assert len(vault.recall("listens").results) == 2
    with pytest.raises(InvalidInput, match="2 sources"):
        vault.show_source("docs/README.md")


def test_a_file_and_its_folder_reach_the_same_source(vault, notes):
    path = notes.write("sub/a.md", "Apples keep for months.")
    vault.import_paths(path)
    assert [source.label for source in vault.list_sources()] == ["a.md"]
    for paths in ([notes], [path], [path.parent], [path, notes]):
        assert vault.import_paths(*paths).counts == {"unchanged": 1}
        assert [source.label for source in vault.list_sources()] == ["notes/sub/a.md"]


def test_the_same_origin_refreshes_one_source(either_vault, notes):
    origin = "https://example.com/prices"
    either_vault.import_paths(notes.write("monday.md", "Tea costs three euros."), origin=origin)
    either_vault.import_paths(notes.write("friday.txt", "Tea costs four euros."), origin=origin)
    shown = either_vault.show_source(origin)
    assert (shown.source.kind, shown.snapshots[1].previous) == ("web_page", shown.snapshots[0].sha256)
    assert texts(either_vault.recall("tea")) == ["Tea costs four euros."]


def test_an_origin_needs_one_file_and_a_uri(vault, notes):
    path = notes.write("a.md", "Text.")
    with pytest.raises(InvalidInput, match="exactly one file"):
        vault.plan_import(notes, origin="https://example.com")
    with pytest.raises(InvalidInput, match="give a URI"):
        vault.plan_import(path, origin="example")


def test_a_path_that_never_existed_is_an_error(vault, tmp_path):
    with pytest.raises(NotFound, match="nowhere"):
        vault.import_paths(tmp_path / "nowhere")


@pytest.mark.parametrize("locked", ["sub", "sub/a.md"])
def test_what_cannot_be_read_is_unavailable_and_not_deleted(cli, notes, locked):
    notes.write("sub/a.md", "Apples keep for months.")
    cli("import", notes, "--yes")
    (notes / locked).chmod(0)
    files = cli.json("import", notes, "--yes", prefix=WITHOUT_ROOT_POWERS)["files"]
    (notes / locked).chmod(0o700)
    assert {file["action"] for file in files} == {"unavailable"}
    reply = cli.json("recall", "apples")
    assert (reply["state"], reply["results"][0]["status"]) == ("unavailable", "unavailable")
    assert cli.json("import", notes, "--yes")["counts"] == {"returned": 1}


def test_origins_that_differ_only_in_what_is_masked_stay_apart(vault, notes):
    for number in (1, 2):
        origin = f"https://example.com/view?token=1BxiMVs0XRA5nFMdKvBd{number}"
        vault.import_paths(notes.write(f"{number}.md", f"Page {number}."), origin=origin)
    assert [source.location for source in vault.list_sources()] == [
        "https://example.com/view?token=[secret]"
    ] * 2


def test_odd_paths_are_named_not_crashed_on(vault, tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path / "loop")
    assert vault.import_paths(tmp_path / "loop").counts == {"skipped": 1}
    with pytest.raises(NotFound, match="~nobody-at-all"):
        vault.import_paths("~nobody-at-all/notes")
