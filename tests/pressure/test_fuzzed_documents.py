"""Whatever has become of a file that memvault wrote, of a setting, or of a provider's reply."""

import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import strategies as st

from memvault import Query, Vault, check_proof
from memvault.core.recall.cli import questions as querying
from memvault.core.sources.client.plan import ImportPlan
from memvault.core.sources.exports import MANIFEST
from memvault.core.vault.settings import CONFIG_NAME, load_settings
from memvault.errors import Damaged, InvalidInput, MemvaultError, NewerFormat
from memvault.features.backups.folder import BackupDirectory
from memvault.features.evaluation.client import read_trials
from memvault.features.export import folder as layout
from memvault.features.health.client.compose import compose_checks
from memvault.features.journal.client import survey
from memvault.models.providers.service import RETRY_AFTER_MAX, retry_delay
from tests.pressure.fuzzing import ODD_VALUES, fuzz, or_refused, spliced, spoilt_json, texts
from tests.support.vaults import opened

QUESTION = "when are deploys frozen?"
SETTINGS = (
    *("url", "token", "token_file", "model_cache", "embedder", "client", "temporary_days"),
    *("half_life_days", "rules", "allowed_hosts", "limits", "limits.text_mib", "provider.kind"),
    *("provider.url", "provider.api_key", "provider.api_key_file", "graph.url", "hindsight.url"),
    *("_env_file", "_secrets_dir", "_cli_parse_args", "self"),
)
TURN = {
    "dia_id": "D1:1",
    "speaker": "Ana",
    "text": "Hello",
    "role": "user",
    "content": "Hi",
    "has_answer": True,
}
EVALUATIONS = [
    {"question": "Who?", "evidence": ["a.md"]},
    {
        "conversation": {"session_1": [TURN, TURN], "session_1_date_time": "1:56 pm on 8 May, 2023"},
        "qa": [{"question": "Who?", "evidence": ["D1:1"], "category": 1}],
    },
    {
        "question_id": "q",
        "question": "Who?",
        "haystack_dates": ["2023/05/20"],
        "haystack_sessions": [[TURN, TURN]],
    },
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("documents")


@pytest.fixture(scope="module")
def filled(embedder, folder):
    (folder / "deploy.md").write_text("Deploys are frozen on Fridays.\n")
    with Vault(folder / "home", workspace="default") as vault:
        vault.import_paths(folder / "deploy.md")
        yield vault


def fuzz_file(pressure, path, spoilt, check, **sizes):
    def write_and_check(content):
        path.write_bytes(content)
        check()

    fuzz(pressure, spoilt, write_and_check, **sizes)


def test_a_changed_proof_never_holds(pressure, filled):
    bundle = filled.prove(QUESTION).model_dump(mode="json")
    key = bundle["checkpoint"]["public_key"]
    true = check_proof(json.dumps(bundle), key)

    def check(content):
        with suppress(Damaged, InvalidInput, NewerFormat):
            assert check_proof(content, key) == true

    fuzz(pressure, spoilt_json(bundle), check)


def test_a_changed_export_manifest_is_refused(pressure, filled, tmp_path):
    filled.export(tmp_path / "out")
    true = layout.read_manifest(tmp_path / "out")

    def check():
        with suppress(Damaged, NewerFormat):
            assert layout.read_manifest(tmp_path / "out") == true

    fuzz_file(pressure, tmp_path / "out" / MANIFEST, spoilt_json(true.model_dump(mode="json")), check)


def test_a_changed_backup_manifest_is_refused(pressure, filled, tmp_path):
    filled.create_backup(tmp_path / "backups")
    backups = BackupDirectory(tmp_path / "backups", opened(filled).store.recovery_key)
    [true], [path] = backups.sound_manifests(), tmp_path.glob("backups/manifests/*")

    def check():
        assert backups.sound_manifests() in ([], [true])

    fuzz_file(pressure, path, spoilt_json(true.model_dump(mode="json")), check)


def test_any_receipt_replays_or_is_refused(pressure, filled, tmp_path):
    true, path = filled.recall(QUESTION), tmp_path / "receipt.json"

    def check():
        with suppress(MemvaultError):
            replayed = filled.replay(querying._receipt_in(str(path)))
            assert {result.id for result in replayed.results} <= {true.results[0].id}

    fuzz_file(pressure, path, spoilt_json(true.receipt.model_dump(mode="json")), check, full=1_000)


def test_any_query_file_is_answered_or_refused(pressure, filled, tmp_path):
    path = tmp_path / "query.json"

    def check():
        with suppress(MemvaultError):
            assert len(filled.query(querying._query_in(str(path))).results) <= 1

    fuzz_file(pressure, path, spoilt_json(Query.select(QUESTION).model_dump(mode="json")), check)


def test_any_saved_plan_loads_or_is_refused(pressure, filled, folder, tmp_path):
    plan, path = filled.plan_import(folder / "deploy.md"), tmp_path / "plan.json"

    def check():
        with suppress(InvalidInput):
            loaded = ImportPlan.load(path)
            loaded.save(tmp_path / "again.json")
            assert ImportPlan.load(tmp_path / "again.json") == loaded

    fuzz_file(pressure, path, spoilt_json(plan.model_dump(mode="json")), check, quick=10, full=300)


def test_any_evaluation_file_is_read_or_named(pressure, tmp_path):
    path = tmp_path / "golden.json"

    def check():
        with or_refused(InvalidInput, path.name):
            trials = read_trials(path)
            assert all(
                isinstance(value, str) for t in trials for m in t.messages or () for value in m.values()
            )

    fuzz_file(pressure, path, st.one_of(*map(spoilt_json, EVALUATIONS)), check, full=1_000)


def test_any_configuration_loads_or_names_its_fault(pressure, home):
    def check():
        with or_refused(InvalidInput, f"{CONFIG_NAME}|_file"):
            assert load_settings().home == home

    values = st.sampled_from(
        [*map(json.dumps, ODD_VALUES), '"~nobody-at-all/a"', '"http://["', "nan", "[" * 5_000]
    )
    lines = st.tuples(st.sampled_from(SETTINGS), values).map(lambda pair: " = ".join(pair).encode())
    sample = b'temporary_days = 7\n[[rules]]\npath = "a"\nsensitivity = "high"\n[limits]\ntext_mib = 1\n'
    home.mkdir()
    fuzz_file(pressure, home / CONFIG_NAME, st.one_of(lines, spliced(sample)), check, quick=15, full=800)


def test_any_manifest_of_a_project_is_surveyed(pressure, tmp_path):
    def check():
        assert survey(tmp_path)

    manifest = {"scripts": {"test": "jest"}, "dependencies": {"react": "1"}, "packageManager": "pnpm@9"}
    fuzz_file(pressure, tmp_path / "package.json", spoilt_json(manifest), check, quick=10, full=300)


def test_any_compose_file_gets_a_verdict_or_is_refused(pressure):
    def check(content):
        with suppress(InvalidInput):
            assert compose_checks(content.decode(errors="replace"))

    service = {"image": "a:1", "ports": ["127.0.0.1:1:1"], "environment": {"A": "b"}, "volumes": ["a:/b"]}
    fuzz(pressure, spoilt_json({"services": {"api": service}}), check, quick=10, full=300)


def test_any_retry_after_is_a_bounded_wait(pressure):
    def check(header):
        assert (
            timedelta(0)
            <= (retry_delay(header, datetime(2026, 1, 1, tzinfo=UTC)) or timedelta(0))
            <= RETRY_AFTER_MAX
        )

    fuzz(pressure, texts("Wed, ", "21 Oct ", "2026 ", "07:28:00 ", "GMT", "+9999", "nan", "120"), check)
