"""The shape of the ModernBERT encoder under the session model."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

LAYERS_BY_PART = {"labels": 7, "pairs": 8, "vectors": 12}
"""The upper layers were trained to sum a text up, and lose what each of its sentences says."""
HEADS = 12
WIDTH = 384
NORM_EPSILON = 1e-5
LOCAL_REACH = 64
"""How far a token sees in the layers that are not global."""
TOKENS_MAX = 512


def is_global(layer: int) -> bool:
    return layer % 3 == 0


@cache
def rotations(of_global_layer: bool) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The cosines and sines by which each position turns queries and keys."""
    half = WIDTH // HEADS // 2
    speeds = (150_000.0 if of_global_layer else 160_000.0) ** (-np.arange(half) / half)
    angles = np.outer(np.arange(TOKENS_MAX), speeds)
    return np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
