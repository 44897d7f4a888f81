from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memvault.domain.reading import PASSAGE_CHARS_MAX
from memvault.readers.passages import PIECE_CHARS_MAX, PIECE_CHARS_MIN, split_span


def pieces(text):
    return [text[start:end] for start, end in split_span(text, 0, len(text))]


def test_span_within_the_limit_comes_back_whole_and_trimmed():
    assert list(split_span("no \n" + "x" * PASSAGE_CHARS_MAX + " no", 2, 1205)) == [(4, 1204)]


def test_blank_span_gives_nothing():
    assert pieces(" \n\xa0" * 1000) == []


@pytest.mark.parametrize(
    ("unit", "ending"),
    [
        ("First one. Second one.\nThird and last\n\n", "last"),
        ("- An item. With more\n", "more"),
        ("A sentence that is\nwrapped, e.g. here, goes on. ", "on."),
        ("明天迁移缓存，到东京机房。", "。"),
        ("word ", "word"),
        ("e\u0301\u0323\u0302\u0300\u0304\u0306", "\u0306"),
    ],
)
def test_cut_falls_on_the_best_boundary(unit, ending):
    cut = pieces(unit * 400)
    assert all(piece.endswith(ending) for piece in cut)
    assert all(PIECE_CHARS_MIN - len(unit) <= len(piece) <= PIECE_CHARS_MAX for piece in cut)


@given(
    st.lists(st.tuples(st.text(max_size=6) | st.text("a.\n 。", max_size=6), st.integers(1, 700)), max_size=6)
)
def test_pieces_are_ordered_bounded_trimmed_and_lose_nothing(runs):
    text = "".join(unit * count for unit, count in runs)
    assert all(one[1] <= following[0] for one, following in pairwise(split_span(text, 0, len(text))))
    assert all(0 < len(piece) <= PASSAGE_CHARS_MAX and piece == piece.strip() for piece in pieces(text))
    assert "".join("".join(pieces(text)).split()) == "".join(text.split())
