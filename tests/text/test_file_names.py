from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memvault.text.file_names import FileNames, folded, safe_name


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("Déploiement 東京.md", "Déploiement 東京.md"),
        ("e\u0301.md", "é.md"),
        ("..", "_"),
        ("", "_"),
        ("../x", "_._x"),
        ("C:\\x?.md", "C__x_.md"),
        ("CON", "_CON"),
        ("nul .tar.gz", "_nul .tar.gz"),
        ("console.md", "console.md"),
        (".git", "_git"),
        ("-rf", "_rf"),
        ("end. ", "end"),
        ("a\nb\0\ud800\u202e.md", "a_b___.md"),
        ("東" * 200 + ".pdf", "東" * 32 + ".pdf"),
    ],
)
def test_a_label_becomes_a_safe_name(label, name):
    assert safe_name(label) == name


def test_the_first_of_clashing_labels_keeps_its_name():
    names = FileNames()
    labels = ("a/x.md", "a/X.md", "a/x (2).md", "A/x.md", "a/x.md/y", "a", "../../x")
    assert [str(names.file(label)) for label in labels] == [
        *("a/x.md", "a/X (2).md", "a/x (2) (2).md", "A (2)/x.md", "a/x (3).md/y", "a (3)", "_/_/x"),
    ]


@given(st.lists(st.text(st.sampled_from("aAßsSé/\\. (2)") | st.characters(), max_size=12), max_size=30))
def test_paths_stay_inside_and_apart_on_any_file_system(labels):
    names = FileNames()
    paths = [names.file(label) for label in labels]
    files = {folded(str(path)) for path in paths}
    assert len(files) == len(labels)
    assert files.isdisjoint(folded(str(parent)) for path in paths for parent in path.parents)
    for path in paths:
        assert PureWindowsPath(str(path)).parts == path.parts
        assert not any(part.startswith(".") or part.endswith((".", " ")) for part in path.parts)
