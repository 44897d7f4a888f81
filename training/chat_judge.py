"""Fits the head that judges a chat's sentences: `python -m training.chat_judge`. It needs no PyTorch.

It reads the session model, so it is fitted again whenever that changes. Nothing here is random.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from memvault.core.vault.settings import load_settings
from memvault.domain.conversation import Role
from memvault.features.conversations.rating import HEAD, ChatJudge, Gist, rate
from memvault.models.catalogue import session_model_loader
from memvault.models.session_model import Floats

SENTENCES = Path(__file__).with_name("chats")
STEPS = 500
LEARNING_RATE = 0.1
MOMENTUM = 0.9
DECAY = 0.05


def labelled(name: str) -> list[tuple[Gist, str]]:
    lines = (SENTENCES / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return [(Gist(gist), sentence) for gist, sentence in (line.split("\t") for line in lines)]


def fit(features: Floats, gists: Sequence[Gist]) -> Floats:
    """Softmax regression on standardised features. The head takes them raw; its last row is the bias."""
    wanted = np.array([[gist is each for each in Gist] for gist in gists], np.float32)
    mean, spread = features.mean(axis=0), features.std(axis=0)
    inputs = np.column_stack(((features - mean) / spread, np.ones(len(features))))
    weights = velocity = np.zeros((inputs.shape[1], wanted.shape[1]))
    for _ in range(STEPS):
        raised = np.exp(inputs @ weights)
        errors = raised / raised.sum(axis=1, keepdims=True) - wanted
        velocity = MOMENTUM * velocity + inputs.T @ errors / len(inputs) + DECAY * weights
        weights = weights - LEARNING_RATE * velocity
    weight = weights[:-1] / spread[:, None]
    return np.vstack((weight, weights[-1] - mean @ weight)).astype(np.float32)


def figures(judge: ChatJudge) -> dict[str, str]:
    """On the sentences that are held out."""
    pairs = [
        (rate({gist: 1}, Role.USER, "label").type, judge.rate(sentence, Role.USER).type)
        for gist, sentence in labelled("held-out")
    ]
    outcomes = {
        "right type": [wanted is given for wanted, given in pairs],
        "lasting kept": [given.is_standing for wanted, given in pairs if wanted.is_standing],
        "passing let fade": [not given.is_standing for wanted, given in pairs if not wanted.is_standing],
    }
    return {name: f"{sum(each)} of {len(each)}" for name, each in outcomes.items()}


def main() -> None:
    model, taught = session_model_loader(load_settings().model_cache).fetch(), labelled("taught")
    gists, sentences = zip(*taught, strict=True)
    features = np.stack([model.features(sentence) for sentence in sentences])
    save_file({"head": fit(features, gists)}, HEAD)
    print(f"chats, of {len(taught)} sentences: {figures(ChatJudge(model))}")


if __name__ == "__main__":
    main()
