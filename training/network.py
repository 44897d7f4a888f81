"""One part of the session model in PyTorch: a frozen ModernBERT, with low-rank adapters on some layers."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from memvault.models.windows import HEADS, LOCAL_REACH, NORM_EPSILON, WIDTH, is_global, rotations

RANK = 16
DROPOUT = 0.1
PROJECTIONS = ("attn.Wqkv", "attn.Wo", "mlp.Wi", "mlp.Wo")


class Head(nn.Linear):
    """A linear layer over standardised features. Of the encoder's own, a few drown the rest."""

    def __init__(self, sample: Tensor, biases: Sequence[float]) -> None:
        super().__init__(sample.shape[1], len(biases))
        self.mean, self.spread = sample.mean(0), sample.std(0)
        self.weight.data.zero_()
        self.bias.data = torch.tensor(biases)

    def forward(self, features: Tensor) -> Tensor:
        return super().forward(
            functional.dropout((features - self.mean) / self.spread, DROPOUT, self.training)
        )

    def folded(self) -> dict[str, Tensor]:
        weight = self.weight.detach() / self.spread
        return {"head.weight": weight, "head.bias": self.bias.detach() - weight @ self.mean}


class Network(nn.Module):
    def __init__(self, weights: Path, tuned_layers: range) -> None:
        """The layers above the tuned ones are not run."""
        super().__init__()
        self.base = {name: tensor.float() for name, tensor in load_file(weights).items()}
        self.tuned_layers = tuned_layers
        self.down, self.up = nn.ParameterDict(), nn.ParameterDict()
        for name in (f"layers.{number}.{each}" for number in tuned_layers for each in PROJECTIONS):
            outputs, inputs = self.base[f"{name}.weight"].shape
            self.down[_key(name)] = torch.randn(RANK, inputs) / inputs**0.5
            self.up[_key(name)] = torch.zeros(outputs, RANK)

    @torch.no_grad()
    def lower(self, texts: Sequence[list[int]]) -> list[Tensor]:
        """The states below the adapters. They never change, so they are worked out once."""
        table, lengths = self.base["embeddings.tok_embeddings.weight"], [len(text) for text in texts]
        states = self._normalised(table[[token for text in texts for token in text]], "embeddings.norm")
        return list(self._layers(states, lengths, range(self.tuned_layers.start)).split(lengths))

    def upper(self, texts: Sequence[Tensor]) -> list[Tensor]:
        lengths = [len(text) for text in texts]
        states = self._layers(torch.cat(list(texts)), lengths, self.tuned_layers)
        return list(self._normalised(states, "final_norm").split(lengths))

    def adapters(self) -> dict[str, Tensor]:
        """Under the names that the product reads."""
        sides = {"down": self.down, "up": self.up}
        return {
            f"{key.replace('-', '.')}.{side}": matrix.detach().half()
            for side, matrices in sides.items()
            for key, matrix in matrices.items()
        }

    def resume(self, tuning: dict[str, Tensor]) -> None:
        """From what `adapters` and the head's `folded` gave."""
        for side, matrices in {"down": self.down, "up": self.up}.items():
            for key, matrix in matrices.items():
                matrix.data = tuning[f"{key.replace('-', '.')}.{side}"].float()
        self.head.weight.data = tuning["head.weight"] * self.head.spread
        self.head.bias.data = tuning["head.bias"] + tuning["head.weight"] @ self.head.mean

    def _layers(self, states: Tensor, lengths: list[int], numbers: range) -> Tensor:
        """The texts lie end to end, and are padded for attention alone."""
        places = torch.arange(max(lengths))
        is_token = places < torch.tensor(lengths)[:, None]
        is_near = (places[:, None] - places).abs() <= LOCAL_REACH
        for number in numbers:
            name, seen = f"layers.{number}", is_token[:, None, None]
            seen = seen if is_global(number) else seen & is_near | (places[:, None] == places)
            given = self._normalised(states, f"{name}.attn_norm") if number else states
            padded = pad_sequence(self._dense(given, f"{name}.attn.Wqkv").split(lengths), batch_first=True)
            queries, keys, values = padded.unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
            attended = functional.scaled_dot_product_attention(
                _rotated(queries, number), _rotated(keys, number), values, seen
            )
            states = states + self._dense(attended.transpose(1, 2).flatten(2)[is_token], f"{name}.attn.Wo")
            opened, gate = self._dense(self._normalised(states, f"{name}.mlp_norm"), f"{name}.mlp.Wi").chunk(
                2, -1
            )
            states = states + self._dense(functional.silu(opened) * gate, f"{name}.mlp.Wo")
        return states

    def _dense(self, states: Tensor, name: str) -> Tensor:
        product = functional.linear(states, self.base[f"{name}.weight"])
        if _key(name) not in self.down:
            return product
        narrow = functional.dropout(functional.linear(states, self.down[_key(name)]), DROPOUT, self.training)
        return product.addmm_(narrow, self.up[_key(name)].T)

    def _normalised(self, states: Tensor, name: str) -> Tensor:
        return functional.layer_norm(states, (WIDTH,), self.base[f"{name}.weight"], eps=NORM_EPSILON)


def _rotated(states: Tensor, layer: int) -> Tensor:
    cosines, sines = (torch.from_numpy(table[: states.shape[2]]) for table in rotations(is_global(layer)))
    first, second = states.chunk(2, -1)
    return torch.cat((first * cosines - second * sines, second * cosines + first * sines), -1)


def _key(name: str) -> str:
    return name.replace(".", "-")
