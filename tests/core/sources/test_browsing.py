from datetime import timedelta

import pytest

from memvault.errors import InvalidInput, Unauthenticated, Unavailable, Unreadable
from memvault.features.access.tokens import authenticate
from memvault.features.backups.api import RESTORE, RestoreRequest
from tests.support.documents import make_pdf


def texts(reply):
    return [memory.text for memory in reply.memories]


def test_memories_are_paged_newest_first_and_filtered(either_vault):
    vault = either_vault
    assert vault.browse(words="otters").total == 0
    notes = [vault.remember(f"Otter {number} swims.").id for number in range(3)]
    vault.remember("We chose Go.", subject="shop", key="language", value="Go", type="decision")
    vault.revoke(notes[0])
    page = vault.browse(offset=1, limit=1)
    assert (texts(page), page.total) == (["Otter 2 swims."], 3)
    assert texts(vault.browse(type="decision")) == texts(vault.browse(kind="claim")) == ["We chose Go."]
    assert texts(vault.browse(words="otters swim", kind="passage")) == ["Otter 2 swims.", "Otter 1 swims."]
    assert texts(vault.browse(ended=True)) == ["Otter 0 swims."]
    assert vault.browse(source_id=page.memories[0].citations[0].source_id).total == 1


def test_the_list_of_sources_follows_holds_and_purges(vault, notes):
    vault.import_paths(notes.write("B.md", "Badgers dig."), notes.write("a.md", "Ants march."))
    assert [source.label for source in vault.find_sources().sources] == ["a.md", "B.md"]
    vault.hold("B.md")
    assert vault.find_sources("b", standing="on_hold").total == 1
    vault.forget("a.md", confirm="a.md")
    assert vault.find_sources().counts == {"present": 1, "on_hold": 1}


def test_a_quote_is_marked_at_its_own_place_and_secrets_stay_masked(vault, notes):
    filler = "".join(f"# Part {number}\n\nNothing.\n\n" for number in range(20))
    text = f"# Old\n\nOtters swim.\n\n{filler}# Rivers\n\nOtters swim.\n\n# Setup\n\nDB_PASSWORD=canary-71\n"
    vault.import_paths(notes.write("a.md", text))
    (cited,) = vault.browse(words="rivers").memories[0].citations
    page = vault.read_source("a.md", cited=[cited])
    marked = [block.locator.lines for block in page.blocks for piece in block.pieces if piece.marked]
    assert (marked, page.offset) == ([cited.locator.lines], cited.locator.lines[0] - 13)
    assert "canary" not in page.model_dump_json()
    vault.import_paths(notes.write("a.md", text.replace("# Setup", "# Set-up")))
    diff = vault.diff("a.md", cited.snapshot[:8])
    changed = [
        (line.change, line.earlier or line.later, line.text) for line in diff.lines if line.change != "same"
    ]
    assert changed == [("skipped", None, ""), ("removed", 89, "# Setup"), ("added", 89, "# Set-up")]
    assert "canary" not in diff.model_dump_json()


def test_only_a_page_that_a_pdf_has_is_drawn(vault, notes):
    vault.import_paths(notes.write("a.pdf", make_pdf(["Otters swim."])), notes.write("a.md", "Ants march."))
    assert vault.draw_page("a.pdf", 1) != vault.draw_page("a.pdf", 1, quotes=["Otters swim."])
    with pytest.raises(Unreadable, match="ends at page 1"):
        vault.draw_page("a.pdf", 2)
    with pytest.raises(InvalidInput, match="not a PDF"):
        vault.draw_page("a.md", 1)


@pytest.mark.parametrize(("once", "life"), [(True, timedelta(minutes=15)), (False, timedelta(days=30))])
def test_a_pass_ends_with_its_time(open_vault, clock, once, life):
    vault = open_vault()
    early, late = (vault.create_pass(once=once).secret for _ in range(2))
    clock.advance(seconds=life.total_seconds() - 1)
    assert authenticate(vault.backend.vault, early).contract.is_owner
    clock.advance(seconds=1)
    with pytest.raises(Unauthenticated, match="memvault open"):
        authenticate(vault.backend.vault, late)


def test_without_a_server_a_restore_request_names_the_command(vault, tmp_path):
    made = vault.create_backup(tmp_path / "backups").id
    with pytest.raises(Unavailable, match="memvault backup restore"):
        vault.backend.call(
            RESTORE, RestoreRequest(directory=str(tmp_path / "backups"), id=made, confirm=made)
        )
