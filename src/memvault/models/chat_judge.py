"""The local judge of conversations: a linear head on the session model. `training/` makes its weights."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from memvault.disk import file_sha256
from memvault.domain.conversation import Role, Verdict
from memvault.domain.conversing.rating import Gist, rate
from memvault.models.session_model import SessionModel

HEAD = Path(__file__).with_suffix(".safetensors")


class ChatJudge:
    def __init__(self, model: SessionModel) -> None:
        self.version = f"chat-judge@{file_sha256(HEAD)[:8]}"
        self._model, self._head = model, load_file(HEAD)["head"]

    def rate(self, sentence: str, role: Role) -> Verdict:
        logits = np.append(self._model.features(sentence.strip()), 1) @ self._head
        raised = np.exp(logits - logits.max())
        return rate(dict(zip(Gist, (raised / raised.sum()).tolist(), strict=True)), role, self.version)
