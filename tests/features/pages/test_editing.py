import codecs
import subprocess

import pytest

from tests.support.pages import SHOP, WORK, effects, use_npm
from tests.support.vaults import texts, values


@pytest.fixture
def npm(vault, folder):
    claim = use_npm(vault)
    folder.sync()
    return claim


def test_a_changed_passage_is_a_correction_and_stays_in_its_place(vault, notes, folder, deploy):
    for old, new in (("Fridays", "Mondays"), ("Mondays", "Sundays")):
        folder.edit(deploy, old, new)
        assert effects(folder.sync()) == ["corrected"]
    (result,) = vault.recall("when are deploys frozen", limit=1).results
    assert (result.text, result.reliability) == ("Deploys are frozen on Sundays.", "owner_correction")
    assert "## Freeze\n\n> Deploys are frozen on Sundays." in folder.read(deploy)
    assert "Fridays" in (notes.path / "deploy.md").read_text()
    assert (folder.sync().taken, folder.broken_links()) == ((), [])


@pytest.mark.parametrize(
    ("old", "new", "value", "text"),
    [
        ("** npm", "** bun", "bun", "The shop installs with bun."),
        ("with npm", "with pnpm", "pnpm", "The shop installs with pnpm."),
        ("npm", "bun", "bun", "The shop installs with bun."),
        ("shop installs", "shop always installs", "npm", "The shop always installs with npm."),
        ("The shop installs with npm.", "Bun does it now.", "Bun does it now", "Bun does it now."),
        (
            "installs with npm",
            "now installs with Yarn 4.1",
            "Yarn 4.1",
            "The shop now installs with Yarn 4.1.",
        ),
    ],
)
def test_a_claims_value_and_statement_follow_each_other(vault, folder, npm, old, new, value, text):
    folder.edit(SHOP, old, new)
    assert effects(folder.sync()) == ["corrected"]
    reply = vault.recall("shop package manager")
    assert (values(reply), texts(reply)) == ([value], [text])


def test_typed_text_is_a_note_that_stays_on_its_page_and_is_as_guarded(vault, folder):
    vault.remember("She is ill.", subject="Mara", key="is", value="ill", sensitivity="high", domain="private")
    folder.sync()
    page = "Workspaces/default/private/Topics/Mara.md"
    folder.append(page, "Prefers *green* tea.\n\n- No sugar")
    stale = folder.read(page)
    assert effects(folder.sync()) == ["noted"]
    (result,) = (each for each in vault.recall("Mara tea").results if each.claim is None)
    source = vault.show_source(result.citations[0].source_id).source
    assert (result.text, source.sensitivity, source.domain) == (
        "Prefers *green* tea.\n\n- No sugar",
        "high",
        "private",
    )
    assert "## Your notes\n\n> Prefers" in folder.read(page)
    folder.write(page, stale)  # An editor that had it open saves it again.
    assert effects(folder.sync()) == []


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "  \n").encode(),
        lambda text: text.replace("\n\n", "\n").replace("\n- memvault", '\n  - "memvault').encode(),
        lambda text: text.replace(".\n\n^mem", ". ^mem").encode(),
    ],
)
def test_how_a_page_is_saved_is_no_edit(vault, folder, deploy, saved):
    page = folder.read(deploy)
    folder.write(deploy, saved(page))
    assert effects(folder.sync()) == []
    folder.write(deploy, saved(page.replace("Fridays", "Mondays")))
    assert effects(folder.sync()) == ["corrected"]
    assert texts(vault.recall("frozen"))[0] == "Deploys are frozen on Mondays."


@pytest.mark.parametrize(
    "broken",
    [
        lambda text: text.replace("tags:", "title: *Ask the [zebra\ntags:"),
        lambda text: text.replace("\n---\n", "\nAsk the zebra\n"),
        lambda text: "Ask the zebra\n" + text.split("---\n", 2)[2],
    ],
)
def test_broken_front_matter_loses_no_text(vault, folder, deploy, broken):
    folder.write(deploy, broken(folder.read(deploy)).replace("Fridays", "Mondays"))
    assert effects(folder.sync()) == ["corrected", "noted"]
    assert "zebra" in texts(vault.recall("zebra"))[0]


def test_deleting_a_page_or_a_quotation_forgets_nothing(vault, folder, deploy):
    before, entries = folder.pages(), vault.status().ledger_entries
    (folder.path / "Home.md").unlink()
    folder.edit(deploy, "> Revert it.", "")
    assert "forgets nothing" in folder.sync().notices[0]
    assert (folder.pages(), vault.status().ledger_entries) == (before, entries)


def test_a_page_that_is_no_longer_text_is_kept_in_the_trash(folder, deploy):
    folder.write(deploy, b"\x89PNG\0\1\2")
    assert "no longer text" in folder.sync().notices[0]
    assert (folder.path / ".trash" / deploy).read_bytes() == b"\x89PNG\0\1\2"


def test_an_edit_that_cannot_be_a_correction_is_a_note(vault, folder, npm):
    folder.edit(SHOP, "The shop installs with npm.", "Zebra. " * 200)
    report = folder.sync()
    assert effects(report) == ["noted"]
    assert "is no correction" in report.notices[0]
    assert values(vault.recall("shop package manager")) == ["npm"]


def test_an_edit_that_cannot_be_taken_is_left_as_it_is(vault, folder, npm):
    folder.append(SHOP, "word " * 700_000)
    vault.remember("It hosts in Paris.", subject="shop", key="region", value="Paris")
    report = folder.sync()
    assert (report.remaining, folder.read(SHOP).count("word ")) == (1, 700_000)
    assert "too long" in report.notices[0]


@pytest.mark.parametrize(("verdict", "winner"), [("approve", "bun"), ("reject", "pnpm")])
@pytest.mark.parametrize("change", ["corrected", "superseded"])
def test_a_claim_changed_on_both_sides_goes_to_review(vault, folder, npm, change, verdict, winner):
    folder.edit(SHOP, "npm", "bun")
    edited = folder.read(SHOP)
    if change == "corrected":
        vault.correct(npm.id, value="pnpm")
    else:
        vault.remember("It moved to pnpm.", subject="shop", key="package_manager", value="pnpm")
    assert effects(folder.sync()) == ["to_review"]
    folder.write(SHOP, edited)
    assert effects(folder.sync()) == []
    (group,) = vault.review().groups
    (item,) = group.items
    assert (group.queue, item.claim.value, item.conflicts[0].value) == ("conflict", "bun", "pnpm")
    assert "installs with bun" in folder.read("Workspaces/default/Review.md")
    assert values(vault.recall("shop package manager")) == ["pnpm"]
    getattr(vault, verdict)(item.id)
    assert values(vault.recall("shop package manager")) == [winner]
    assert (vault.review().groups, vault.verify().damage) == ((), ())


def test_a_passage_changed_on_both_sides_goes_to_review(vault, folder, deploy):
    folder.edit(deploy, "Fridays", "Mondays")
    vault.correct(vault.recall("frozen").results[0].id, text="Deploys are frozen on Sundays.")
    assert effects(folder.sync()) == ["to_review"]
    (group,) = vault.review().groups
    assert (group.queue, group.items[0].text) == ("conflict", "Deploys are frozen on Mondays.")
    assert "frozen on Sundays" in group.question
    vault.approve(group.id)
    folder.sync()
    assert [text for text in texts(vault.recall("frozen")) if "frozen" in text] == [group.items[0].text]
    assert "## Freeze\n\n> Deploys are frozen on Mondays." in folder.read(deploy)


def test_a_conflict_copy_is_read_as_an_edit_of_its_page(folder, deploy):
    copy = deploy.replace(".md", ".sync-conflict-20260405-120000-ABC.md")
    folder.write(copy, folder.read(deploy).replace("Revert it.", "Roll it back."))
    assert effects(folder.sync()) == ["corrected"]
    assert "Roll it back." in folder.read(deploy)
    assert copy not in folder.pages()


def test_an_edit_that_git_could_not_merge_goes_to_review(vault, folder, npm, tmp_path):
    base, theirs = tmp_path / "base.md", tmp_path / "theirs.md"
    base.write_text(folder.read(SHOP))
    theirs.write_text(folder.read(SHOP).replace("with npm", "with bun"))
    vault.remember("The shop installs with yarn.", subject="shop", key="package_manager", value="yarn")
    folder.sync()
    assert subprocess.run(["git", "merge-file", folder.path / SHOP, base, theirs]).returncode == 1
    assert effects(folder.sync()) == ["to_review"]
    assert values(vault.recall("shop package manager")) == ["yarn"]
    vault.approve("conflict")
    assert values(vault.recall("shop package manager")) == ["bun"]


def test_an_older_page_that_git_brings_back_is_no_edit(vault, folder, npm):
    old = folder.pages()
    vault.correct(npm.id, value="bun")
    folder.sync()
    new = folder.pages()
    for name, text in old.items():
        folder.write(name, text)
    assert (effects(folder.sync()), folder.pages()) == ([], new)


def test_a_new_file_is_a_living_source_that_is_never_rewritten(vault, folder):
    folder.sync()
    folder.write("Untitled.md", "The zebra is called Otto.\n")
    first = folder.sync()
    (folder.path / "Untitled.md").rename(folder.path / "Zoo.md")
    folder.sync()
    folder.write("Zoo.md", "The zebra is called Ida.\n")
    assert [each.id for each in folder.sync().taken] == [first.taken[0].id]
    assert folder.read("Zoo.md") == "The zebra is called Ida.\n"
    (folder.path / "Zoo.md").unlink()
    folder.sync()
    (result,) = vault.recall("zebra").results
    assert (result.text, result.citations[0].source) == ("The zebra is called Ida.", "pages/Zoo.md")


def test_a_file_in_the_place_of_a_new_page_is_moved_beside_it(vault, folder):
    folder.sync()
    folder.write(SHOP, "My own words.")
    folder.sync()
    use_npm(vault)
    folder.sync()
    folder.sync()
    assert folder.read(f"{WORK}/Topics/shop (yours).md") == "My own words."
    assert "installs with npm" in folder.read(SHOP)
    assert texts(vault.recall("own words")) == ["My own words."]


def test_a_save_during_a_sync_is_not_overwritten(vault, folder, npm, monkeypatch):
    vault.remember("It hosts in Paris.", subject="shop", key="region", value="Paris")
    call = vault.backend.call

    def call_and_type(operation, request):
        if operation.path.endswith("fetch"):
            folder.append(SHOP, "Typed just now.")
        return call(operation, request)

    with monkeypatch.context() as patch:
        patch.setattr(vault.backend, "call", call_and_type)
        assert folder.sync().remaining == 1
    assert effects(folder.sync()) == ["noted"]
    assert all(text in folder.read(SHOP) for text in ("Typed just now.", "Paris"))
