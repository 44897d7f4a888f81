"""Trains the session model: `python -m training [PART...]`. Each part is seeded on its own."""

import random
import sys
import time

import torch
from safetensors.torch import load
from safetensors.torch import save as serialised

from memvault.core.vault.settings import load_settings
from memvault.models.catalogue import SESSION_ENCODER, SESSION_TUNING, session_model_loader
from memvault.models.session_graph import vocabulary
from memvault.models.session_model import Tokeniser
from training import chat_judge
from training.blend import blend
from training.examples import all_stories
from training.parts import (
    ContrastPairs,
    Labels,
    Pairs,
    Part,
    PassingPairs,
    PlainLabels,
    RawLabels,
    Resuming,
    RoughLabels,
    Vectors,
)

SEED = 15
HEAD_LEARNING_RATE = 1e-3
WARM_UP_SHARE = 0.06
PARTS = {
    "labels": Labels,
    "vectors": Vectors,
    "pairs": Pairs,
    "rough": RoughLabels,
    "raw": RawLabels,
    "plain": PlainLabels,
    "turning": Resuming,
    "contrasts": ContrastPairs,
    "passing": PassingPairs,
}
LATER_KINDS = ("rough", "raw", "plain", "turning")
"""Stories that are kept for the step of their name."""


def train(part: Part) -> None:
    network = part.network
    adapters = [*network.down.values(), *network.up.values()]
    groups = [
        {"params": adapters, "lr": part.learning_rate},
        {"params": network.head.parameters(), "lr": HEAD_LEARNING_RATE},
    ]
    optimiser, steps = torch.optim.AdamW(groups), part.epochs * len(part.batches(part.texts))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: max(0.01, min((step + 1) / (WARM_UP_SHARE * steps), 1 - step / steps))
    )
    for epoch in range(1, part.epochs + 1):
        started, batches = time.monotonic(), part.batches(part.texts)
        random.shuffle(batches)
        network.train()
        for batch in batches:
            part.loss(batch).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        network.eval()
        with torch.no_grad():
            figures = ", ".join(f"{name} {value:.3f}" for name, value in part.figures().items())
        print(f"{part.name}, epoch {epoch}, {time.monotonic() - started:.0f} s: {figures}", flush=True)


def save(name: str, tuning: dict[str, torch.Tensor]) -> None:
    known = load(SESSION_TUNING.read_bytes()) if SESSION_TUNING.exists() else {}
    others = {key: tensor for key, tensor in known.items() if not key.startswith(f"{name}.")}
    SESSION_TUNING.write_bytes(serialised(others | {f"{name}.{key}": each for key, each in tuning.items()}))


def main() -> None:
    cache = load_settings().model_cache
    SESSION_ENCODER.fetch_into(cache)
    folder = SESSION_ENCODER.folder_in(cache)
    tokenise = Tokeniser(**vocabulary(folder / "tokenizer.json"))
    stories, held_out = all_stories()
    for name in sys.argv[1:] or (*PARTS, "blend", "chats"):
        random.seed(SEED)
        torch.manual_seed(SEED)
        if name == "blend":
            save(name, blend(session_model_loader(cache).get(), held_out))
        elif name == "chats":
            chat_judge.main()
        else:
            unseen = LATER_KINDS[LATER_KINDS.index(name) + 1 :] if name in LATER_KINDS else LATER_KINDS
            own = ([each for each in some if each.kind not in unseen] for some in (stories, held_out))
            train(part := PARTS[name](folder / "model.safetensors", tokenise, *own))
            save(part.name, part.tuning())


if __name__ == "__main__":
    main()
