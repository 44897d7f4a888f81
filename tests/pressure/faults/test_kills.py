from collections import Counter

import pytest

from tests.pressure.faults.killing import DELAY_NANOSECONDS_MAX, Trial
from tests.pressure.faults.operations import OPERATIONS, rehearsed

pytestmark = pytest.mark.xdist_group("faults")

TRIES_MAX = 20


def kill_repeatedly(name, kills, chance):
    """Each kill has an equal stretch of the steps to itself. One that comes after the end is made again."""
    operation = rehearsed(name)
    steps, landings, late = Trial(operation).steps, [], 0
    for stretch in range(kills):
        aim = 1 + int((stretch + chance.random()) * steps / kills)
        for tries in range(TRIES_MAX):
            trial = Trial(operation, aim - tries, chance.randrange(DELAY_NANOSECONDS_MAX))
            if trial.was_killed_inside:
                operation.recover(trial.done, f"a kill at step {trial.steps} of {steps}")
                landings.append(trial.steps)
                break
            late += 1
    return steps, landings, late


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_kill_loses_and_doubles_nothing(laboratory, pressure, chance, name):
    kills = pressure.size(quick=1, full=30 if name in ("rotation", "pages") else 143)
    steps, landings, late = laboratory(kill_repeatedly, name, kills, chance)
    by_fifth = Counter(min(4, 5 * (step - 1) // steps) for step in landings)
    print(
        f"{name}: {len(landings)} kills at {len(set(landings))} of {steps} steps; {late} more came too late"
    )
    print(f"{name}: by fifth of the steps, {[by_fifth[fifth] for fifth in range(5)]}")
    assert len(landings) == kills
    assert min(by_fifth[fifth] for fifth in range(5)) >= kills // 20
