import os
import subprocess
import sys
from hashlib import sha256

import numpy as np
import pytest
from ml_dtypes import bfloat16
from safetensors.numpy import save_file

from memvault import Vault
from memvault.disk import file_sha256
from memvault.models.loader import CHECK_LASTS_SECONDS, HubModel
from memvault.models.runtime import WordTable
from tests.support.vaults import opened

MODEL = HubModel("maker/model", "1", {"weights": sha256(b"sound").hexdigest()})


@pytest.fixture
def steps(tmp_path, monkeypatch):
    """What is done to a file that has been fetched once."""
    steps = []

    def download(_, name, folder):
        steps.append("download")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"sound")

    monkeypatch.setattr(HubModel, "_download", download)
    monkeypatch.setattr(
        "memvault.models.loader.file_sha256", lambda f: steps.append("hash") or file_sha256(f)
    )
    MODEL.fetch_into(tmp_path)
    assert steps == ["download", "hash"]
    steps.clear()
    return steps


def test_unchanged_weights_are_hashed_once_a_day(steps, tmp_path):
    MODEL.fetch_into(tmp_path)
    assert steps == []
    receipt = MODEL.folder_in(tmp_path) / "weights.checked"
    yesterday = receipt.stat().st_mtime - CHECK_LASTS_SECONDS
    os.utime(receipt, (yesterday, yesterday))
    MODEL.fetch_into(tmp_path)
    MODEL.fetch_into(tmp_path)
    assert steps == ["hash"]


def test_weights_that_were_damaged_since_their_check_are_fetched_again(steps, tmp_path):
    (MODEL.folder_in(tmp_path) / "weights").write_bytes(b"cut")
    MODEL.fetch_into(tmp_path)
    assert steps == ["hash", "download", "hash"]


@pytest.mark.parametrize("kind", [np.float32, np.float16, bfloat16])
def test_a_word_table_gives_its_rows_exactly(kind, tmp_path):
    table = np.random.default_rng(0).normal(size=(5, 8)).astype(kind)
    save_file({"words": table}, tmp_path / "weights")
    rows = WordTable(tmp_path / "weights", "words").rows([3, 0])
    assert (rows.dtype, rows.tolist()) == (np.float32, table[[3, 0]].astype(np.float32).tolist())


def test_running_a_model_needs_none_of_the_slow_imports_that_build_it():
    probe = (
        "import sys, memvault.models.session_model, memvault.models.entailer, memvault.models.bert\n"
        "sys.exit(bool({'ml_dtypes', 'onnx'} & sys.modules.keys()))"
    )
    subprocess.run([sys.executable, "-c", probe], check=True)


def test_the_vaults_of_a_process_share_their_models(vault, tmp_path):
    with Vault(tmp_path / "another") as another:
        for name in ("embedder", "multilingual", "reranker", "entailer", "session_model"):
            assert getattr(opened(vault), name) is getattr(opened(another), name)
