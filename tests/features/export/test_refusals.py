import hashlib
import json
import sys

import pytest

from memvault.core.sources.exports import MANIFEST
from memvault.errors import Damaged, Forbidden, NewerFormat
from memvault.features.export import folder as layout
from memvault.features.export.api import SIGN_EXPORT, SignRequest
from tests.support.cli import Cli
from tests.support.vaults import ledger_length

LEDGER = "ledger/000000001.jsonl"
KILLED_BEFORE_THE_COMMIT = """
import os, signal
from memvault.features.export import loading
from memvault.cli.main import run
loading.verify = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
run()
"""


def assert_untouched(vault):
    assert ledger_length(vault) == 0
    assert not [path for path in vault.settings.home.glob("vault/*/**/*") if path.is_file()]


def sign_again(vault, out):
    """As a program that wrote a faulty export would have."""
    manifest = layout.read_manifest(out)
    checksums = layout.checksums_text(
        {name: layout.sha256_of(out / name) for name in layout.read_checksums(out, manifest)}
    )
    (out / layout.CHECKSUMS).write_bytes(checksums)
    request = SignRequest(entries=manifest.entries, checksums_sha256=hashlib.sha256(checksums).hexdigest())
    (out / MANIFEST).write_text(vault.backend.call(SIGN_EXPORT, request).model_dump_json())


def test_any_file_that_is_changed_cut_or_missing_is_named(small, empty, out):
    small.export(out)
    for path in [each for each in out.rglob("*") if each.is_file()]:
        whole = path.read_bytes()
        middle = len(whole) // 2
        for damaged in (
            whole[:middle],
            whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :],
            None,
        ):
            path.unlink() if damaged is None else path.write_bytes(damaged)
            with pytest.raises(Damaged, match=path.name):
                empty.load_export(out)
        path.write_bytes(whole)
    assert_untouched(empty)


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        (LEDGER, "frozen on Fridays", "frozen on Mondays", "its quote is not at"),
        (LEDGER, '"value":"npm"', '"value":"yarn"', "no attestation covers it"),
        (LEDGER, '"decided_by":"', '"decided_by":"x', "signature does not hold"),
        (LEDGER, '"position":3,', '"position":4,', "entry 3: it is out of order"),
        (LEDGER, '"kind":"written"', '"kind":"token"', "never loaded"),
        (LEDGER, '"text":', '"txt":', "text: Field required"),
        (LEDGER, '{"position":2', '{position":2', "Line 2 of"),
        ("state.json", '"jobs"', '"work"', "its state: work"),
    ],
)
def test_an_edit_under_a_new_manifest_is_refused_too(small, empty, out, name, old, new, cause):
    small.export(out)
    (out / name).write_text((out / name).read_text().replace(old, new))
    sign_again(small, out)
    with pytest.raises(Damaged, match=cause):
        empty.load_export(out)
    assert_untouched(empty)
    empty.remember("It still works.")
    assert empty.verify().ok


def test_a_manifest_saved_by_an_editor_loads_and_a_newer_one_does_not(small, empty, out):
    small.export(out)
    manifest = json.loads((out / "manifest.json").read_text())
    (out / "manifest.json").write_text(json.dumps(manifest | {"version": 2, "more": 1}))
    with pytest.raises(NewerFormat, match="format 2"):
        empty.load_export(out)
    (out / "manifest.json").write_text(json.dumps(manifest, indent=4), "utf-8-sig", newline="\r\n")
    assert empty.load_export(out).entries == ledger_length(small)


def test_converted_line_ends_are_named_as_the_cause(small, empty, out):
    small.export(out)
    (out / LEDGER).write_bytes((out / LEDGER).read_bytes().replace(b"\n", b"\r\n"))
    with pytest.raises(Damaged, match="Windows line ends"):
        empty.load_export(out)


def test_a_vault_that_is_not_empty_is_refused(small, empty, out):
    small.export(out)
    empty.remember("Mine.")
    before = ledger_length(empty)
    with pytest.raises(Forbidden, match="not empty"):
        empty.load_export(out)
    assert ledger_length(empty) == before


def test_a_killed_load_leaves_the_vault_empty_and_can_be_run_again(small, empty, out, cli, tmp_path):
    assert cli.json("export", out)["memories"] == 3
    home = {"MEMVAULT_HOME": str(empty.settings.home)}
    Cli(tmp_path, (sys.executable, "-c", KILLED_BEFORE_THE_COMMIT))("load-export", out, env=home, expect=-9)
    assert (ledger_length(empty), empty.verify().ok) == (0, True)
    assert "Loaded and verified" in cli("load-export", out, env=home).stdout
    assert empty.load_export(out).was_loaded_before
    assert empty.recall("deploys frozen").results
    assert not any(empty.settings.home.glob("vault/staging/*"))
