import shutil

import pytest

from memvault import Vault
from memvault.core.vault import jobs
from memvault.domain.job import JobKind
from memvault.models.catalogue import DEFAULT_EMBEDDER
from tests.support.folders import EXAMPLES
from tests.support.servers import free_port
from tests.support.vaults import texts


def test_without_the_model_recall_is_by_keyword_and_says_so_until_it_arrives(cli, tmp_path):
    offline = {"MEMVAULT_MODEL_CACHE": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    assert "could not be downloaded" in cli.json("import", EXAMPLES, "--yes", env=offline)["notices"][0]
    reply = cli.json("recall", "when are deploys frozen?", env=offline)
    assert reply["results"][0]["text"].startswith("Deploys are frozen")
    assert "Keyword recall only" in reply["notices"][0]
    assert cli.json("recall", "how do I tune a violin?", env=offline)["state"] == "no_evidence"
    assert not cli.json("doctor", env=offline, expect=1)["ok"]

    assert "no vector yet" in cli.json("recall", "deploys")["notices"][0]
    cli("jobs", "--retry")
    assert cli.json("recall", "deploys")["notices"] == []


def test_a_fetched_model_needs_no_network(cli):
    unreachable = {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}"}
    assert cli.json("import", EXAMPLES, "--yes", env=unreachable)["notices"] == []
    reply = cli.json("recall", "deploys", "--explain", env=unreachable)
    assert "cosine" in reply["results"][0]["explanation"]["signals"]


def test_another_embedder_of_the_same_dimension_is_noticed(vault, tmp_path, monkeypatch):
    vault.import_paths(EXAMPLES)
    folder = shutil.copytree(DEFAULT_EMBEDDER.folder_in(vault.settings.model_cache), tmp_path / "other")
    with (folder / "onnx" / "model_quantized.onnx").open("ab") as model:
        model.write(b"\x32\x05other")  # The model's doc string: other bytes, and still valid.
    monkeypatch.setenv("MEMVAULT_EMBEDDER", str(folder))
    with Vault() as changed:
        during = changed.recall("when are deploys frozen?", explain=True)
        assert "embedder has changed" in during.notices[0]
        assert during.results[0].text.startswith("Deploys are frozen")
        assert "cosine" not in during.results[0].explanation.signals
        changed.run_jobs()
        after = changed.recall("when are deploys frozen?", explain=True)
        assert (after.notices, "cosine" in after.results[0].explanation.signals) == ((), True)


def test_a_failing_job_is_reported_without_its_text_and_blocks_no_import(vault, monkeypatch, caplog):
    def fail(vault, job):
        raise ValueError("private words")

    monkeypatch.setitem(jobs._preparers(), JobKind.EMBED, fail)
    notices = vault.import_paths(EXAMPLES / "ops" / "deploy.md").notices
    assert "ValueError" in notices[0]
    assert "private words" not in notices[0] + caplog.text
    assert texts(vault.recall("frozen"))


@pytest.mark.parametrize("padding", [0, 600])
def test_no_text_is_lost_to_the_length_limit(embedder, padding):
    (plain,), (longer,) = (
        embedder.embed_passages(["alpha " * padding + ending]) for ending in ("cat", "dog")
    )
    assert plain[-1] != longer[-1]


def test_a_vector_does_not_depend_on_its_neighbours(embedder):
    alone = embedder.embed_passages(["A short text."])
    assert embedder.embed_passages(["Another, much longer text. " * 20, "A short text."])[1:] == alone
