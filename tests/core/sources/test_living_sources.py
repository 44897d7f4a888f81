import shutil
import threading

import pytest

from memvault import ImportReport, Vault
from memvault.errors import Unavailable
from tests.support.folders import Folder
from tests.support.servers import eventually, free_port, running_server
from tests.support.vaults import actions, ledger_length, texts


def first(vault, query):
    return vault.recall(query).results[0]


def states(vault):
    return {source.label: source.state for source in vault.list_sources()}


def test_passages_that_still_stand_keep_their_identity_and_cite_the_new_snapshot(either_vault, notes):
    notes.write("farm.md", "Apples keep for months.\n\nBees swarm in May.\n\nCows graze by the river.\n")
    either_vault.import_paths(notes)
    apples, cows = first(either_vault, "apples"), first(either_vault, "cows")
    notes.write("farm.md", "Apples keep for months.\n\nDucks nest\nin April.\n\nCows graze by the river.\n")
    report = either_vault.import_paths(notes)
    assert (report.passages_added, report.passages_ended) == (1, 1)
    assert not either_vault.recall("bees").results
    for before, lines in ((apples, (1, 1)), (cows, (6, 6))):
        after = first(either_vault, before.text)
        assert (after.id, after.valid_from) == (before.id, before.valid_from)
        assert (after.citations[0].locator.lines, after.citations[0].snapshot) == (
            lines,
            report.files[0].sha256,
        )
    assert either_vault.verify().ok


def test_a_renamed_heading_keeps_the_passage_and_is_searchable(vault, notes):
    notes.write("a.md", "# Porpoise\n\nFeed it twice a day.\n")
    vault.import_paths(notes)
    before = first(vault, "porpoise")
    notes.write("a.md", "# Giraffe\n\nFeed it twice a day.\n")
    vault.import_paths(notes)
    assert first(vault, "giraffe").id == before.id
    assert vault.recall("porpoise", explain=True).unmentioned == ("porpoise",)


def test_a_growing_conversation_costs_only_its_new_messages(vault, notes):
    messages = [{"text": f"Message number {n}."} for n in range(50)]
    notes.write_conversation("chat.jsonl", *messages)
    vault.import_paths(notes)
    length = ledger_length(vault)
    notes.write_conversation("chat.jsonl", *messages, {"text": "One more."})
    vault.import_paths(notes)
    assert ledger_length(vault) - length == len(["source", "snapshot", "memory", "vectors"])


def test_a_file_changed_back_has_its_text_once(vault, notes):
    for text in ("Tea costs three euros.", "Tea costs four euros.", "Tea costs three euros."):
        notes.write("tea.md", text)
        vault.import_paths(notes)
    assert texts(vault.recall("tea")) == ["Tea costs three euros."]
    assert len(vault.show_source("notes/tea.md").snapshots) == 3
    assert vault.verify().ok


def test_an_emptied_note_leaves_only_history(vault, notes):
    notes.write("a.md", "Apples keep for months.")
    vault.import_paths(notes)
    notes.write("a.md", "")
    assert vault.import_paths(notes).passages_ended == 1
    assert not vault.recall("apples").results


def test_a_vanished_file_is_suspended_and_comes_back_without_duplicates(either_vault, notes):
    notes.write("b.md", "Bees swarm in May.")
    path = notes.write("a.md", "Apples keep for months.")
    either_vault.import_paths(notes)
    before = first(either_vault, "apples")
    path.unlink()
    assert actions(either_vault.import_paths(notes))["notes/a.md"] == "missing"
    assert not either_vault.recall("apples").results
    assert either_vault.recall("apples", as_of=before.valid_from).results[0].status == "historical_only"
    notes.write("a.md", "Apples keep for months.")
    assert actions(either_vault.import_paths(notes))["notes/a.md"] == "returned"
    assert [result.id for result in either_vault.recall("apples").results] == [before.id]


def test_a_file_that_is_back_by_the_commit_is_not_suspended(vault, notes):
    path = notes.write("a.md", "Apples keep for months.")
    vault.import_paths(notes)
    path.unlink()
    plan = vault.plan_import(notes)
    notes.write("a.md", "Apples keep for months.")
    vault.commit_import(plan)
    assert states(vault) == {"notes/a.md": "present"}


def test_a_file_that_becomes_ignored_is_suspended_unless_it_was_imported_by_name(vault, notes):
    notes.write("a.md", "Apples keep for months.")
    vault.import_paths(notes)
    vault.import_paths(notes.write("b.md", "Bees swarm in May."))
    notes.write(".memvaultignore", "*.md")
    vault.import_paths(notes)
    assert states(vault) == {"notes/a.md": "missing", "b.md": "present"}


@pytest.mark.parametrize(
    "mishap",
    [
        lambda path: path.rename(path.with_name(".a.md.icloud")),
        lambda path: path.write_bytes(bytes(range(256)) * 20),
        lambda path: shutil.rmtree(path.parent),
    ],
    ids=["cloud placeholder", "corrupted", "folder unmounted"],
)
def test_what_is_out_of_reach_is_unavailable_and_still_recalled(vault, notes, mishap):
    path = notes.write("a.md", "Apples keep for months.")
    vault.import_paths(notes)
    mishap(path)
    vault.import_paths(notes)
    assert (states(vault), first(vault, "apples").status) == ({"notes/a.md": "unavailable"}, "unavailable")
    length = ledger_length(vault)
    vault.import_paths(notes)
    assert ledger_length(vault) == length


def test_a_mass_disappearance_needs_its_own_confirmation(vault, notes):
    paths = [notes.write(f"{n}.md", f"Crate {n} is full.") for n in range(10)]
    vault.import_paths(notes)
    for path in paths[:8]:
        path.unlink()
    assert vault.import_paths(notes).counts == {"unchanged": 2, "unavailable": 8}
    assert len(vault.recall("crate").results) == 10
    assert vault.import_paths(notes, allow_missing=True).counts == {"unchanged": 2, "missing": 8}
    assert len(vault.recall("crate").results) == 2


def test_a_moved_file_keeps_its_identity_and_frees_its_old_place(vault, notes):
    path = notes.write("Untitled.md", "Feed it twice a day.")
    vault.import_paths(notes)
    before = first(vault, "feed")
    path.rename(notes / "Giraffe.md")
    assert actions(vault.import_paths(notes)) == {"notes/Giraffe.md": "moved"}
    notes.write("Untitled.md", "Bees swarm in May.")
    assert vault.import_paths(notes).counts == {"new": 1, "unchanged": 1}
    after = first(vault, "giraffe")
    assert (after.id, after.citations[0].source_id) == (before.id, before.citations[0].source_id)
    assert after.citations[0].source == "notes/Giraffe.md"


def test_a_copy_is_a_source_of_its_own(vault, notes):
    path = notes.write("a.md", "Apples keep for months.")
    vault.import_paths(notes)
    shutil.copy(path, notes / "b.md")
    shutil.copy(path, notes / "c.md")
    assert vault.import_paths(notes).counts == {"new": 2, "unchanged": 1}
    assert len({source.id for source in vault.list_sources()}) == 3


def test_a_renamed_folder_takes_its_edits_and_deletions_along(vault, notes, tmp_path):
    for name in "abcd":
        notes.write(f"{name}.md", f"Letter {name} is old.")
    vault.import_paths(notes)
    notes.write("b.md", "Letter b is new.")
    (notes / "c.md").unlink()
    report = vault.import_paths(notes.path.rename(tmp_path / "docs"))
    assert report.counts == {"moved": 2, "changed": 1, "missing": 1}
    assert sorted(texts(vault.recall("letter"))) == [
        "Letter a is old.",
        "Letter b is new.",
        "Letter d is old.",
    ]


def test_a_client_enrolled_again_keeps_its_sources_and_another_machine_gets_its_own(
    embedder, notes, monkeypatch
):
    def import_as(client):
        monkeypatch.setenv("MEMVAULT_CLIENT", client)
        with Vault() as vault:
            return vault.import_paths(notes).counts, len(list(vault.list_sources()))

    notes.write("a.md", "Apples keep for months.")
    notes.write("b.md", "Bees swarm in May.")
    import_as("laptop")
    notes.write("b.md", "Bees swarm in June.")
    assert import_as("restored") == ({"changed": 1, "unchanged": 1}, 2)
    notes.write("a.md", "Anchors rust.")
    notes.write("b.md", "Boats leak.")
    assert import_as("desktop") == ({"new": 2}, 4)


def test_watching_follows_changes_and_catches_up_after_an_outage(embedder, notes, tmp_path):
    port, stop, rounds = free_port(), threading.Event(), []
    notes.write("a.md", "Apples keep for months.")
    with running_server(tmp_path / "server", port) as server:
        remote = Vault(url=server.url, token=server.token)
        watcher = threading.Thread(
            target=lambda: [rounds.append(r) for r in remote.watch(notes, stop=stop)], daemon=True
        )
        watcher.start()
        eventually(lambda: remote.recall("apples").results)
        notes.write("deep/b.md", "Bees swarm in May.")
        eventually(lambda: remote.recall("bees").results)
        eventually(
            lambda: any("notes/deep/b.md" in actions(r) for r in rounds if isinstance(r, ImportReport))
        )
    notes.write("a.md", "Anchors rust.")
    eventually(lambda: any(isinstance(outcome, Unavailable) for outcome in rounds))
    with running_server(tmp_path / "server", port):
        eventually(lambda: remote.recall("anchors").results)
        assert not remote.recall("apples").results
        stop.set()
        watcher.join()


def test_one_shared_file_does_not_make_a_folder_the_one_that_is_unmounted(vault, notes, tmp_path):
    for name in ("LICENSE.txt", "README.md", "ops.md"):
        notes.write(name, f"The text of {name}.")
    vault.import_paths(notes)
    notes.path.rename(tmp_path / "away")
    diary = Folder(tmp_path / "diary")
    diary.write("LICENSE.txt", "The text of LICENSE.txt.")
    diary.write("README.md", "Dear diary.")
    assert vault.import_paths(diary).counts == {"new": 2}


def test_a_plan_that_another_import_overtook_is_refused(either_vault, notes):
    path = notes.write("a.md", "Apples keep for months.")
    either_vault.import_paths(notes)
    path.rename(notes / "b.md")
    stale = either_vault.plan_import(notes, sensitivity="low")
    notes.write("a.md", "Anchors rust.")
    either_vault.import_paths(notes, sensitivity="restricted")
    assert either_vault.commit_import(stale).counts == {"refused": 1}
    assert [source.sensitivity for source in either_vault.list_sources()] == ["restricted"] * 2


def test_a_copy_or_an_absent_file_does_not_escape_its_sensitivity(vault, notes):
    path = notes.write("today.md", "Salaries rise in April.")
    vault.import_paths(notes, sensitivity="high")
    path.rename(notes / "old.md")
    notes.write("today.md", "Nothing yet.")
    vault.import_paths(notes)
    assert {source.sensitivity for source in vault.list_sources()} == {"high"}
    shutil.rmtree(notes.path)
    vault.import_paths(notes, sensitivity="restricted")
    assert {(source.state, source.sensitivity) for source in vault.list_sources()} == {
        ("unavailable", "restricted")
    }
    vault.import_paths(notes, allow_missing=True)
    assert set(states(vault).values()) == {"missing"}


def test_files_imported_by_name_count_towards_a_mass_disappearance(vault, notes):
    paths = [notes.write(f"{n}.md", f"Crate {n} is full.") for n in range(6)]
    vault.import_paths(*paths)
    for path in paths:
        path.unlink()
    assert vault.import_paths(notes).counts == {"unavailable": 6}


def test_a_file_renamed_to_another_format_is_read_as_that(vault, notes):
    path = notes.write_conversation("chat.txt", {"speaker": "Ana", "text": "My kayak is yellow."})
    vault.import_paths(notes)
    path.rename(notes / "chat.jsonl")
    vault.import_paths(notes)
    assert [(result.speaker, result.text) for result in vault.recall("kayak").results] == [
        ("Ana", "My kayak is yellow.")
    ]
    assert vault.verify().ok


def test_importing_part_of_a_known_folder_obeys_its_ignore_files(vault, notes):
    notes.write(".gitignore", "private/")
    notes.write("sub/a.md", "Apples keep for months.")
    notes.write("sub/private/b.md", "Left out.")
    vault.import_paths(notes)
    assert vault.import_paths(notes / "sub").counts == {"unchanged": 1, "skipped": 1}


@pytest.mark.parametrize("leaves_mount_point", [True, False])
def test_a_subfolder_that_lost_its_files_may_only_be_unmounted(vault, notes, leaves_mount_point):
    for n in range(6):
        notes.write(f"{n}.md", f"Crate {n} is full.")
    for name in ("a.md", "deep/b.md"):
        notes.write(f"work/drive/{name}", f"Barrel {name} is empty.")
    vault.import_paths(notes)
    shutil.rmtree(notes / "work/drive")
    if leaves_mount_point:
        (notes / "work/drive").mkdir()
    (notes / "0.md").unlink()
    assert vault.import_paths(notes).counts == {"unchanged": 5, "missing": 1, "unavailable": 2}
    assert next(vault.watch(notes)).counts == {"unchanged": 5, "unavailable": 2}
    assert len(vault.recall("barrel").results) == 2
    assert vault.import_paths(notes, allow_missing=True).counts == {"unchanged": 5, "missing": 2}


@pytest.mark.parametrize("leaves_mount_point", [True, False])
@pytest.mark.parametrize(("mounted_at", "by_name"), [("", False), ("drive", False), ("drive", True)])
def test_a_folders_only_file_may_only_be_unmounted(vault, notes, mounted_at, by_name, leaves_mount_point):
    file = notes.write(f"{mounted_at}/only.md".lstrip("/"), "The barrel is empty.")
    path = file if by_name else notes
    vault.import_paths(path)
    shutil.rmtree(file.parent)
    if leaves_mount_point:
        file.parent.mkdir()
    for _ in range(2):
        assert vault.import_paths(path).counts == {"unavailable": 1}
    assert len(vault.recall("barrel").results) == 1
    assert vault.import_paths(path, allow_missing=True).counts == {"missing": 1}
