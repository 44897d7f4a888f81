import shutil

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memvault import Vault
from memvault.errors import InvalidInput
from memvault.features.pages.markup import escaped, quoted, read_page, wording
from memvault.text.file_names import folded
from tests.support.folders import EXAMPLES
from tests.support.pages import SHOP, WORK, PageFolder, use_npm

MARKUP = (
    "![x](http://127.0.0.1:9/x.png) <img src=x> <script>a()</script> ![[Home]] [a](b) `$= dv.run()` <% tp %>"
)


def fill(vault, clock):
    vault.import_paths(EXAMPLES)
    use_npm(vault)
    clock.advance(days=40)
    vault.remember("The shop moved to pnpm.", subject="shop", key="package_manager", value="pnpm")
    vault.remember("She leads support.", subject="Mara", key="role", value="support lead", type="person")
    passage = vault.recall("prices are whole cents").results[0].id
    vault.remember(
        "Prices are in cents.", subject="shop", key="unit", value="cents", type="decision", cites=passage
    )
    vault.remember("The spare key is in the shed.")
    said = {"id": "e1", "workspace": "default", "session": "s", "agent": "codex", "project": "shop"}
    vault.capture(
        [said | {"kind": "prompt", "time": clock.now.isoformat(), "text": "Fix the rounding of discounts."}]
    )


def test_each_kind_of_memory_has_its_page_and_every_link_leads_to_its_block(vault, clock, folder):
    fill(vault, clock)
    folder.sync()
    pages = folder.pages()
    assert "> **Value:** pnpm" in pages[f"{WORK}/Projects/shop.md"]
    assert "- Package manager: npm · from 2026-04-05 to 2026-05-15" in pages[f"{WORK}/Projects/shop.md"]
    assert "> She leads support." in pages[f"{WORK}/People/Mara.md"]
    assert "ADR-042-prices-in-cents#^mem-" in pages[f"{WORK}/Decisions/shop.md"]
    assert "> The spare key is in the shed." in pages[f"{WORK}/Notes/2026-05-15.md"]
    for period in ("Days/2026-05-15", "Weeks/2026-W20", "Months/2026-05"):
        assert "- codex: Fix the rounding of discounts." in pages[f"Workspaces/default/Journal/{period}.md"]
    assert folder.broken_links() == []
    assert all(yaml.safe_load(text.split("---\n")[1])["tags"] for text in pages.values())


def test_a_folder_that_followed_each_step_equals_one_written_afresh(
    vault, clock, folder, open_vault, tmp_path
):
    steps = (
        lambda: fill(vault, clock),
        lambda: vault.remember("Parking is free today.", valid_to="tomorrow"),
        lambda: clock.advance(days=3),
        lambda: vault.classify("notes/decisions/ADR-042-prices-in-cents.md", domain="shared"),
        lambda: vault.retract(vault.recall("spare key").results[0].id),
        lambda: vault.revoke("notes/ops/deploy.md"),
        lambda: vault.forget("notes/ops/on-call.md", confirm="notes/ops/on-call.md"),
    )
    for number, step in enumerate(steps):
        step()
        folder.sync()
        fresh = PageFolder(open_vault(), tmp_path / f"fresh{number}")
        fresh.sync()
        assert folder.pages() == fresh.pages()
        assert folder.broken_links() == []


def test_only_what_changed_is_written_and_a_sync_adds_no_entry(vault, folder, deploy):
    use_npm(vault)
    folder.sync()
    vault.remember("It hosts in Paris.", subject="shop", key="region", value="Paris")
    entries = vault.status().ledger_entries
    assert folder.sync().written == 4  # The subject, and its day, week and month.
    assert (folder.sync().written, vault.status().ledger_entries) == (0, entries)


def test_a_long_source_goes_on_in_parts(vault, notes, folder, monkeypatch):
    monkeypatch.setattr("memvault.features.pages.layout.ITEMS_A_PAGE", 2)
    notes.write("long.md", "".join(f"## Part {n}\n\nRule number {n}.\n\n" for n in range(5)))
    vault.import_paths(notes.path)
    folder.sync()
    counts = [text.count("\n^mem-") for name, text in folder.pages().items() if "/long" in name]
    assert (sorted(counts), folder.broken_links()) == ([1, 2, 2], [])


def test_restricted_memory_is_left_out_unless_asked_for(vault, folder):
    vault.remember("Quokka is the plan.", subject="Quokka", key="is", value="plan", sensitivity="restricted")
    vault.remember("The quokka deal closes soon.", sensitivity="restricted")
    folder.sync()
    assert "quokka" not in folder.everything()
    folder.sync(restricted=True)
    folder.sync()
    assert f"{WORK}/Topics/Quokka.md" in folder.pages()
    folder.sync(restricted=False)
    assert "quokka" not in folder.everything()


def test_markup_stays_text_everywhere(vault, notes, folder):
    notes.write("[[a]] <img src=x> #b.md", f"# {MARKUP}\n\n{MARKUP}\n\n```dataviewjs\nrun()\n```\n")
    vault.import_paths(notes.path)
    vault.remember(MARKUP, subject=MARKUP, key=MARKUP, value=f"{MARKUP}!")
    vault.remember(MARKUP, subject="a", key="b", value="c", as_agent=True)
    vault.create_token("<img src=x>")
    folder.sync()
    for name, text in folder.pages().items():
        blocks = MarkdownIt().parse(text.split("---\n", 2)[2])
        kinds = {token.type for block in blocks for token in (block, *(block.children or ()))}
        assert kinds.isdisjoint({"image", "link_open", "html_inline", "html_block", "fence"}), name
        assert not any(active in text for active in ("![[", "<%", "`$= dv.run()`")), name
    assert folder.broken_links() == []


@given(st.text(st.sampled_from("\\`*_[]<>#%=&;^|-$ \n\tab\x00\u2028")).filter(str.strip))
def test_any_text_is_read_back_from_its_page(text):
    (block,) = read_page(f"{quoted(escaped(text))}\n\n^mem-0123456789abcdef\n").blocks
    assert (wording(block.text), block.value) == (wording(text), None)


def test_awkward_names_get_safe_and_distinct_files(vault, notes, folder):
    subjects = ("../x", "CON", "a/b", "a:b", "a?b", "CLAUDE", ".hidden", "é" * 150, "é" * 151)
    for subject in subjects:
        vault.remember("It is so.", subject=subject, key="is", value="so")
    for name in ("Plan", "plan"):
        Vault(workspace=name, backend=vault.backend).remember(f"Of {name}.")
    folder.sync()
    names = {name.removeprefix(f"{WORK}/Topics/") for name in folder.pages() if "/Topics/" in name}
    assert len(names) == len(subjects)
    assert {"_._x.md", "_CON.md", "CLAUDE (page).md", "a_b.md", "a_b (2).md"} < names
    assert len(set(map(folded, folder.pages()))) == len(folder.pages())
    assert "Workspaces/plan (2)/Overview.md" in folder.pages()


def test_a_page_that_is_no_longer_needed_goes_to_the_trash(vault, folder):
    claim = use_npm(vault)
    folder.sync()
    vault.retract(claim.id)
    folder.sync()
    assert SHOP not in folder.pages()
    assert "installs with npm" in folder.read(f".trash/{SHOP}")


def test_a_lost_state_loses_no_edit_and_makes_none_up(vault, folder, deploy):
    folder.edit(deploy, "Fridays", "Mondays")
    shutil.rmtree(folder.path / ".memvault")
    assert [each.effect for each in folder.sync().taken] == ["corrected"]


def test_a_folder_of_other_notes_or_of_another_vault_is_refused(vault, notes, folder, tmp_path):
    notes.write("mine.md", "Mine.")
    with pytest.raises(InvalidInput, match="adopt"):
        vault.sync_pages(notes.path)
    assert [file.name for file in notes.path.iterdir()] == ["mine.md"]
    folder.sync()
    with Vault(tmp_path / "other") as other, pytest.raises(InvalidInput, match="another vault"):
        other.sync_pages(folder.path)


def test_an_import_does_not_take_pages_for_evidence(vault, folder, deploy):
    assert vault.import_paths(folder.path).passages_added == 0
