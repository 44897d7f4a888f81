import json
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

from memvault import Vault
from memvault.errors import Damaged, InvalidInput, Unavailable
from memvault.features.export.api import EXPORT_CLAIMS
from memvault.features.export.folder import ExportFolder
from tests.support.folders import every_byte_under
from tests.support.vaults import reasons

PAY = "notes/canary-folder/pay.md"


def contents(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def inodes(folder):
    return {str(p.relative_to(folder)): (p.stat().st_ino, p.stat().st_mtime_ns) for p in folder.rglob("*.*")}


def test_a_person_and_plain_tools_can_read_it(small, out):
    small.remember("We moved to pnpm.", subject="shop", key="manager", value="pnpm")
    small.export(out)
    workspace = out / "workspaces/default"
    assert (workspace / "originals/notes/ops/deploy.md").read_text() == "Deploys are frozen on Fridays.\n"
    assert (
        "(../../../originals/notes/ops/deploy.md)" in (workspace / "sources/notes/ops/deploy.md").read_text()
    )
    assert (workspace / "claims.md").read_text().count("**superseded**") == 1
    lines = [json.loads(line) for line in (workspace / "memories.jsonl").read_bytes().splitlines()]
    (citation,) = next(line["citations"] for line in lines if "Fridays" in line["text"])
    assert (citation["source"], citation["locator"]) == ("notes/ops/deploy.md", {"lines": [1, 1]})
    subprocess.run(["sha256sum", "--quiet", "--strict", "-c", "SHA256SUMS"], cwd=out, check=True)
    assert not any(path.stat().st_mode & 0o077 for path in (out, *out.rglob("*")))


def test_labels_and_text_stay_data(small, empty, notes, out):
    hostile = "``` <script>alert(1)</script> ![x](https://example.com/x) \x1b[2J ````"
    for name in ("CON.md", "Plan.md", "plan.md", "a:b`<i>.txt"):
        notes.write(name, f"{name} {hostile}")
    small.workspace = "../../outside"
    small.import_paths(notes)
    small.remember(hostile)
    small.remember(hostile, subject="<b>`", key="[k](x)", value="`<i>")
    small.export(out)
    originals = out / "workspaces/_._.._outside/originals/notes"
    names = {path.name.lower() for path in originals.glob("*.*")}
    assert names == {"_con.md", "plan.md", "plan (2).md", "a_b`_i_.txt"}
    for page in (path for path in out.glob("workspaces/**/*.md") if "originals" not in path.parts):
        html = MarkdownIt().render(page.read_text())
        assert not any(markup in html for markup in ("<script", "<img", "<i>", "<b>", 'href="x"', "\x1b"))
    empty.load_export(out)


def test_exporting_again_writes_only_what_changed_and_removes_what_was_purged(small, out, tmp_path, clock):
    small.export(out)
    before = inodes(out)
    clock.advance(days=3)
    assert (small.export(out).written, inodes(out)) == (0, before)

    (out / "workspaces/default/originals/notes/canary-folder/.DS_Store").touch()
    small.forget(PAY, confirm=PAY)
    assert small.export(out).removed == 3
    changed = {name for name, inode in inodes(out).items() if before.get(name) != inode}
    assert changed == {
        "manifest.json",
        "bars.sealed",
        "ledger/000000001.jsonl",
        "workspaces/default/memories.jsonl",
    }
    assert b"canary" not in every_byte_under(out)
    small.export(tmp_path / "fresh")
    assert contents(tmp_path / "fresh") == contents(out)


def test_a_server_gives_the_same_bytes(loaded_models, server, notes, out, tmp_path):
    with Vault(url=server.url, token=server.token) as remote, Vault(tmp_path / "server-home") as local:
        remote.import_paths(notes.write("a.txt", "Café is at nine.".encode("utf-16")))
        remote.export(out)
        local.export(tmp_path / "local")
    assert contents(out) == contents(tmp_path / "local")


@pytest.mark.parametrize("name", ["mine.txt", "workspaces/default/originals/mine.md", "manifest.json"])
def test_a_folder_with_other_things_is_refused_untouched(small, out, name):
    if "/" in name:
        small.export(out)
    out.mkdir(exist_ok=True)
    (out / name).write_text("{}")
    before = contents(out)
    with pytest.raises(InvalidInput, match=name):
        small.export(out)
    assert contents(out) == before


def test_another_vault_does_not_replace_an_export(small, empty, out):
    small.export(out)
    with pytest.raises(InvalidInput, match="another vault"):
        empty.export(out)


def test_an_update_cut_short_at_any_step_does_not_load_and_can_be_run_again(
    small, empty, notes, out, tmp_path, monkeypatch
):
    small.export(tmp_path / "first")
    small.forget(PAY, confirm=PAY)
    small.import_paths(notes.write("new.md", "Jam is sold in May."))
    small.export(tmp_path / "whole")
    note, steps_left = ExportFolder._note, []

    def dying(folder, name):
        note(folder, name)
        if steps_left and steps_left.pop() == 0:
            raise KeyboardInterrupt

    monkeypatch.setattr(ExportFolder, "_note", dying)
    for steps in range(1, 10):
        steps_left.extend(range(steps))
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(tmp_path / "first", out)
        with pytest.raises(KeyboardInterrupt):
            small.export(out)
        with pytest.raises(Damaged, match="not finished"):
            empty.load_export(out)
        small.export(out)
        assert contents(out) == contents(tmp_path / "whole")


def test_a_write_meanwhile_is_left_out_and_a_purge_stops_the_export(small, out, monkeypatch):
    call, meanwhile = small.backend.call, [lambda: small.remember("A late note.")]

    def interrupted(operation, request):
        if operation is EXPORT_CLAIMS:
            meanwhile.pop()()
        return call(operation, request)

    monkeypatch.setattr(small.backend, "call", interrupted)
    small.export(out)
    assert b"late note" not in every_byte_under(out)
    meanwhile.append(lambda: small.forget(PAY, confirm=PAY))
    with pytest.raises(Unavailable, match="purged during the export"):
        small.export(out)
    assert not (out / "manifest.json").exists()


def test_an_export_is_not_imported_as_notes(small, notes):
    small.export(notes / "export")
    with pytest.raises(InvalidInput, match="load-export"):
        small.plan_import(notes / "export")
    assert "load-export" in reasons(small.plan_import(notes))["notes/export"]
