"""Which entailment model is used, and how it is loaded."""

from pathlib import Path
from typing import TYPE_CHECKING

from memvault.models.files import HubModel
from memvault.models.loader import ModelLoader

if TYPE_CHECKING:
    from memvault.models.entailer import Entailer

ENTAILMENT_MODEL = HubModel(
    repository="MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    revision="b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    sha256_by_file={
        "tokenizer.json": "e23095eb61ba944c7be3a5d3e8ec19e37ce7ced0daa03550bde03e83c21b3f8a",
        "model.safetensors": "7c8e29f1115986d032e92b0fbaa0bdef1062a46f658b08705f237c05014a8541",
    },
)


def entailment_loader(cache: Path) -> "ModelLoader[Entailer]":
    def build(folder: Path) -> "Entailer":
        from memvault.models.entailer import Entailer  # Commands that verify nothing skip NumPy.

        return Entailer(folder, version=f"mdeberta-v3-nli@{ENTAILMENT_MODEL.revision[:8]}")

    return ModelLoader(ENTAILMENT_MODEL, cache, build)
