"""Each peer in an environment of its own, made once with micromamba."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path


class Installation(NamedTuple):
    name: str
    from_conda_forge: tuple[str, ...]
    from_pypi: tuple[str, ...]

    def folder(self) -> Path:
        folder = user_cache_path("memvault-bench", ensure_exists=True) / self.name
        if not (folder / "installed").exists():
            shutil.rmtree(folder, ignore_errors=True)
            create = ["micromamba", "create", "-yq", "-p", folder, "-c", "conda-forge", "--override-channels"]
            subprocess.run([*create, "python=3.12", "pytorch-cpu", *self.from_conda_forge], check=True)
            install = [sys.executable, "-m", "uv", "pip", "install", "-q", "--compile-bytecode"]
            subprocess.run([*install, "--python", folder / "bin/python", *self.from_pypi], check=True)
            (folder / "installed").touch()
        return folder


HINDSIGHT = Installation(
    "hindsight-1.2.0",
    ("postgresql", "pgvector"),
    ("hindsight-api-slim[local-ml,local-onnx]==1.2.0", "openai<3"),
)
MEM0 = Installation(
    "mem0-2.2.1",
    ("spacy-model-en_core_web_sm",),
    ("mem0ai[nlp]==2.2.1", "sentence-transformers", "fastembed", "fastapi", "uvicorn"),
)
