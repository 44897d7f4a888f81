import pytest

from memvault.hook.cleaning import clean


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>b</private>c", "a c"),
        ("a <PRIVATE>b<private>c</private>d</private>e", "a e"),
        ("a <private>never closed", "a [memvault cut the rest: a private span is never closed]"),
        ("a <memvault-context>recalled</memvault-context>b", "a b"),
        ("why <memvault-context> here?", "why <memvault-context> here?"),
        ("export DB_PASSWORD=canary-71", "export DB_PASSWORD=[secret]"),
        ("\0 \ud800 <|endoftext|> 🎻", "\0 \ufffd <|endoftext|> 🎻"),
    ],
)
def test_what_is_kept(text, kept):
    assert clean(text) == (kept, 0)


@pytest.mark.parametrize("padding", [2_000, 90_000])
def test_a_cut_is_marked_and_exposes_no_part_of_a_secret(padding):
    for shift in range(440, 500):
        text, cut_chars = clean("." * padding + " DB_PASSWORD=canary-71 " + "." * shift, 1_000)
        assert "-71" not in text
        assert len(text) <= 1_000
        assert f"cut {cut_chars:,} characters" in text
