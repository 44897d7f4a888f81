"""Hypothesis strategies that spoil a sound sample, and a way to run a property on them."""

import json
import re
import signal
from contextlib import contextmanager

from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st

HANG_CPU_SECONDS = 20
"""Hundreds of times what any example needs, and in CPU time, so that a busy machine is no hang."""

AWKWARD = (
    *("", " ", "\n", "\r\n", "\r", "\t", "\0", "\x7f", "\x1b[2J", "\x85", "\xa0", "\ufeff", "\u2028"),
    *("\u202e", "\ud800", "🎻", "缓存", "İ", "ß", "e\u0301", "²", "٣", "\\", '"', "'", "/", "..", "-"),
    *("#", "[", "]", "{", "}", "0", "-1", "1e999", "9" * 30, "9" * 5_000, "a" * 300),
    *("0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59Z"),
)
ODD_VALUES = (
    *(None, True, 0, -1, 0.5, 2**63, 10**400, 1e300, float("inf"), [], {}, [[]], [None], {"": {}}),
    *AWKWARD,
)
_NESTINGS = {f"nested {depth} deep": "[" * depth + "]" * depth for depth in (600, 5_000)}


class Hang(BaseException):
    """No `except Exception` in the code under test swallows it."""


def fuzz(pressure, strategy, check, *, quick=25, full=500):
    """Calls `check` with each example."""
    count = 0

    @seed(pressure.seed)
    @settings(
        max_examples=pressure.size(quick=quick, full=full),
        phases=[Phase.generate],  # Shrinking has no bound, and the examples are small already.
    )
    @given(strategy)
    def run(example):
        nonlocal count
        count += 1
        with _watched():
            check(example)

    run()
    print(f"{count:,} examples")


@contextmanager
def or_refused(error, naming):
    """The block may end in this error, if its message says what is wrong."""
    try:
        yield
    except error as cause:
        if not re.search(naming, str(cause)):
            raise


def texts(*fragments):
    """Runs of a format's own fragments and of awkward ones."""
    fragment = st.one_of(
        st.sampled_from(fragments), st.sampled_from(fragments + AWKWARD), st.text(max_size=3)
    )
    return st.lists(fragment, min_size=1, max_size=12).map("".join)


def floods(*fragments, chars=60_000):
    """A few fragments over and over, which finds the patterns that backtrack."""
    pieces = st.lists(st.sampled_from((*fragments, " ", "\n", "a", "1")), min_size=1, max_size=3).map("".join)
    return st.tuples(st.sampled_from(fragments), pieces).map(
        lambda parts: parts[0] + parts[1] * (chars // len(parts[1])) + "!"
    )


def spliced(sample):
    """Bytes with stretches cut, doubled or replaced."""
    awkward = [each.encode(errors="surrogatepass") for each in (*AWKWARD, *_NESTINGS.values())]
    inserted = st.one_of(st.none(), st.sampled_from(awkward), st.binary(max_size=4))
    splice = st.tuples(st.integers(0, len(sample)), st.sampled_from((0, 1, 2, 8, 40, len(sample))), inserted)

    def apply(splices, content=sample):
        for start, length, new in splices:
            end = start + length
            content = content[:start] + (content[start:end] * 2 if new is None else new) + content[end:]
        return content

    return st.lists(splice, min_size=1, max_size=3).map(apply)


def reshaped(document):
    """A JSON value with parts left out, or replaced by values of any type."""
    change = st.tuples(
        st.sampled_from(list(_paths(document))), st.sampled_from((..., *ODD_VALUES, *_NESTINGS))
    )

    def apply(changes, value=document):
        for path, new in changes:
            value = _changed(value, path, new)
        return value

    return st.lists(change, min_size=1, max_size=2).map(apply)


def spoilt_json(document, *, as_lines=False):
    """A JSON file's bytes, spoilt in shape or in spelling."""

    def written(value):
        text = "\n".join(map(json.dumps, value if as_lines and isinstance(value, list) else [value]))
        for name, nesting in _NESTINGS.items():
            text = text.replace(json.dumps(name), nesting)
        return text.encode()

    return st.one_of(reshaped(document).map(written), spliced(written(document)))


def _paths(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from _paths(value[key], (*path, key))


def _changed(value, path, new):
    """`...` leaves the part out."""
    if not path:
        return None if new is ... else new
    if not isinstance(value, dict | list):
        return value
    parts = {
        key: _changed(part, path[1:], new) if key == path[0] else part
        for key, part in (value.items() if isinstance(value, dict) else enumerate(value))
        if not (new is ... and (key,) == path)
    }
    return parts if isinstance(value, dict) else list(parts.values())


@contextmanager
def _watched():
    def give_up(*_):
        raise Hang

    before = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, HANG_CPU_SECONDS)
    try:
        yield
    except Hang as hang:
        raise AssertionError("This example hangs.") from hang
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
