"""The frame of the pressure suite: its size and its seed. See tests/pressure/README.md."""

import os
import random
from dataclasses import dataclass

import pytest

SIZES = ("quick", "full")
USUAL_SEED = 1


@dataclass(frozen=True)
class Pressure:
    full: bool
    seed: int

    def size(self, *, quick, full):
        return full if self.full else quick

    @property
    def setting(self):
        return f"PRESSURE={SIZES[self.full]} PRESSURE_SEED={self.seed}"


@pytest.fixture(scope="session")
def pressure():
    size = os.environ.get("PRESSURE") or "quick"
    seed = os.environ.get("PRESSURE_SEED") or str(USUAL_SEED)
    if size not in SIZES or not seed.isdecimal():
        pytest.exit(f"PRESSURE is quick or full, and PRESSURE_SEED a whole number. Got {size} and {seed}.")
    return Pressure(size == "full", int(seed))


@pytest.fixture(autouse=True)
def chance(pressure, request):
    """A test's random choices follow from the seed and its name, whichever tests run beside it."""
    print(f"Repeat with {pressure.setting}")  # pytest shows this when the test fails.
    return random.Random(f"{pressure.seed} {request.node.name}")
