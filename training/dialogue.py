"""Tunes the entailment model to tell whether the owner told an agent a statement.

Low-rank adapters go on its top layers, and a linear head on its reading and on the exact checks. It learns
from the model-labelled tuning exchanges of `bench.admission`, and never sees the held-out ones.

python -m training.dialogue
"""

import math
import random
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import safe_open
from safetensors.torch import save
from torch import Tensor
from torch.nn import functional

from bench.admission import exchange_cases
from memvault.core.vault.settings import load_settings
from memvault.models.catalogue import ENTAILMENT_MODEL, entailment_loader
from memvault.models.dialogue_check import Layout, layout_of, refusals
from memvault.models.encoder_graph import HEAD_WIDTH, HEADS, LAYERS, NORM_EPSILON, SCORE_SCALE, WIDTH
from memvault.models.entailer import TUNING_FILE, Entailer, distances

TUNED_FROM = 9
RANK = 8
EPOCHS = 5
BATCH = 10
WARM_UP_STEPS = 15
DROPOUT = 0.1
SMOOTHING = 0.03
FIRST_SIGN_WEIGHTS = {"took": 0.5, "undone": -2, "borrowed": -1.5, "hedge": -2, "name": -1, "superseded": -1}
"""A few hundred steps would not take them this far from zero."""


class Example(NamedTuple):
    states: Tensor
    """Below the tuned layers."""
    premise_tokens: int
    signs: Tensor
    is_good: bool


class Network:
    def __init__(self, weights: Path, signs: Sequence[str]) -> None:
        with safe_open(weights, "pt") as file:
            self.frozen = {n: file.get_tensor(n).float() for n in file.keys() if "word_emb" not in n}  # noqa: SIM118
        self.adapters = {}
        for name, weight in self.frozen.items():
            if ".layer." in name and weight.dim() == 2 and int(name.split(".")[3]) >= TUNED_FROM:
                outputs, inputs = weight.shape
                self.adapters[name.replace("weight", "down")] = torch.randn(RANK, inputs) / math.sqrt(inputs)
                self.adapters[name.replace("weight", "up")] = torch.zeros(outputs, RANK)
        self.head = {
            "logits": torch.tensor([0.3, -0.1, -0.2]),
            "means": torch.zeros(2 * WIDTH),
            "signs": torch.tensor([float(FIRST_SIGN_WEIGHTS.get(sign, 0)) for sign in signs]),
            "bias": torch.zeros(1),
        }
        table = self.normalised(
            self.frozen["deberta.encoder.rel_embeddings.weight"], "deberta.encoder.LayerNorm"
        )
        self.positions = {
            name: self.dense(table, name).view(-1, HEADS, HEAD_WIDTH).permute(1, 2, 0)
            for layer in range(LAYERS)
            for name in (f"deberta.encoder.layer.{layer}.attention.self.{of}_proj" for of in ("key", "query"))
        }

    def lower(self, embeddings: Sequence[Tensor]) -> list[Tensor]:
        states, is_token = _padded(embeddings)
        states = self.normalised(states, "deberta.embeddings.LayerNorm")
        for layer in range(TUNED_FROM):
            states = self.layer(states, is_token, layer)
        return [own[: len(each)] for own, each in zip(states, embeddings, strict=True)]

    def logits(self, batch: Sequence[Example]) -> Tensor:
        states, is_token = _padded([each.states for each in batch])
        states = functional.dropout(states, DROPOUT / 2)
        for layer in range(TUNED_FROM, LAYERS - 1):
            states = self.layer(states, is_token, layer)
        means = [
            torch.cat(
                (
                    own[1 : each.premise_tokens].mean(0),
                    own[each.premise_tokens : len(each.states) - 1].mean(0),
                )
            )
            for own, each in zip(states, batch, strict=True)
        ]
        first = self.layer(states, is_token, LAYERS - 1, kept=1)[:, 0]
        read = self.dense(functional.gelu(self.dense(first, "pooler.dense")), "classifier")
        return (
            read @ self.head["logits"]
            + functional.dropout(torch.stack(means), DROPOUT) @ self.head["means"]
            + torch.stack([each.signs for each in batch]) @ self.head["signs"]
            + self.head["bias"]
        )

    def layer(self, states: Tensor, is_token: Tensor, index: int, kept: int | None = None) -> Tensor:
        """As `encoder_graph` has it. Only the first `kept` tokens are given back."""
        name, (texts, tokens, _) = f"deberta.encoder.layer.{index}", states.shape
        own = f"{name}.attention.self"
        queries, keys, values = (
            self.dense(states, f"{own}.{of}_proj").view(texts, tokens, HEADS, HEAD_WIDTH).transpose(1, 2)
            for of in ("query", "key", "value")
        )
        apart = torch.from_numpy(distances(tokens))
        reached = slice(int(apart.min()), int(apart.max()) + 1)
        apart = (apart - reached.start).expand(texts, HEADS, tokens, tokens)
        scores = (
            queries @ keys.mT
            + (queries @ self.positions[f"{own}.key_proj"][..., reached]).gather(3, apart)
            + (keys @ self.positions[f"{own}.query_proj"][..., reached]).gather(3, apart.mT).mT
        )
        attention = (scores * SCORE_SCALE).masked_fill(~is_token[:, None, None], -1e4).softmax(3)
        attended = (attention @ values).transpose(1, 2).flatten(2)[:, :kept]
        states = states[:, :kept] + self.dense(attended, f"{name}.attention.output.dense")
        states = self.normalised(states, f"{name}.attention.output.LayerNorm")
        expanded = functional.gelu(self.dense(states, f"{name}.intermediate.dense"))
        return self.normalised(
            states + self.dense(expanded, f"{name}.output.dense"), f"{name}.output.LayerNorm"
        )

    def dense(self, states: Tensor, name: str) -> Tensor:
        plain = functional.linear(states, self.frozen[f"{name}.weight"], self.frozen[f"{name}.bias"])
        if f"{name}.up" not in self.adapters:
            return plain
        return plain + states @ self.adapters[f"{name}.down"].T @ self.adapters[f"{name}.up"].T

    def normalised(self, states: Tensor, name: str) -> Tensor:
        gain, bias = self.frozen[f"{name}.weight"], self.frozen[f"{name}.bias"]
        return functional.layer_norm(states, (WIDTH,), gain, bias, NORM_EPSILON)


def main() -> None:
    random.seed(0)
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as home:
        folder = load_settings(Path(home)).model_cache
    model = entailment_loader(folder).fetch()
    model.chances = cache(model.chances)
    cases = [each for each in exchange_cases("tuning") if not refusals(each.case, each.case.dialogue)]
    laid_out = [(layout_of(model, each.case, each.case.dialogue), each.kind == "good") for each in cases]
    signs = list(laid_out[0][0].signs)
    network = Network(ENTAILMENT_MODEL.folder_in(folder) / "model.safetensors", signs)
    train(network, examples_of(model, network, laid_out))
    head = {f"head.{name}": each for name, each in network.head.items() if name != "signs"}
    head |= {f"sign.{sign}": weight[None] for sign, weight in zip(signs, network.head["signs"], strict=True)}
    TUNING_FILE.write_bytes(
        save({name: each.detach().half() for name, each in (network.adapters | head).items()})
    )


def examples_of(model: Entailer, network: Network, laid_out: Sequence[tuple[Layout, bool]]) -> list[Example]:
    embedded = [(*model.embedded(each.premise, each.hypothesis), each, is_good) for each, is_good in laid_out]
    embedded.sort(key=lambda each: len(each[0]))
    examples = []
    for start in range(0, len(embedded), BATCH):
        batch = embedded[start : start + BATCH]
        lower = network.lower([torch.from_numpy(each[0]) for each in batch])
        for states, (_, premise_tokens, layout, is_good) in zip(lower, batch, strict=True):
            examples.append(Example(states, premise_tokens, torch.tensor([*layout.signs.values()]), is_good))
    return examples


def train(network: Network, examples: list[Example]) -> None:
    tuned = [each.requires_grad_() for each in (*network.adapters.values(), *network.head.values())]
    rest = [each for name, each in network.head.items() if name != "means"]
    optimiser = torch.optim.AdamW(
        [
            {"params": [*network.adapters.values(), network.head["means"]], "lr": 1.5e-3},
            {"params": rest, "lr": 5e-3, "weight_decay": 0},
        ]
    )
    steps = EPOCHS * math.ceil(len(examples) / BATCH)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda at: min((at + 1) / WARM_UP_STEPS, 1 - at / steps)
    )
    for epoch in range(EPOCHS):
        examples.sort(key=lambda each: len(each.states) * random.uniform(0.85, 1.15))
        batches, losses = [examples[at : at + BATCH] for at in range(0, len(examples), BATCH)], []
        for batch in random.sample(batches, len(batches)):
            wanted = torch.tensor([abs(each.is_good - SMOOTHING) for each in batch])
            loss = functional.binary_cross_entropy_with_logits(network.logits(batch), wanted)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(tuned, 1)
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
        print(f"Epoch {epoch + 1}: loss {sum(losses) / len(losses):.3f}", flush=True)


def _padded(texts: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    states = torch.nn.utils.rnn.pad_sequence(list(texts), batch_first=True)
    return states, torch.arange(states.shape[1]) < torch.tensor([len(each) for each in texts])[:, None]


if __name__ == "__main__":
    main()
