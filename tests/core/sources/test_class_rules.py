import pytest

from memvault.core.sources.class_rules import restrictions_in, ruled_restrictions
from memvault.domain.classification import tightened
from memvault.domain.policy import FolderRule

RESTRICTED = {"sensitivity": "restricted"}
PRIVATE = RESTRICTED | {"domain": "private"}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("sensitivity: confidential", RESTRICTED),
        ("sensitivity:", RESTRICTED),
        ("sensitivty: restricted", RESTRICTED),
        ("Sensitvity: low", RESTRICTED),
        ("sensitive: true", RESTRICTED),
        ("sensibilité: restricted", RESTRICTED),
        ("data sensitivity level: 4", RESTRICTED),
        ("sensitivity_level: high", RESTRICTED),
        ("classification: Restricted", RESTRICTED),
        ("sensitivity restricted", RESTRICTED),
        ("sensitivity: [low, high]", RESTRICTED),
        ("sensitivity:\n  - restricted", RESTRICTED),
        ("sensitivity:\n  level: high", RESTRICTED),
        ("memvault:\n  sensitivity: high", RESTRICTED),
        ("memvault: {sensitivity: high}", RESTRICTED),
        ('title: "Open\n\n\tsensitivity: restricted', RESTRICTED),
        ("sensitivity: secret\nsensitivity: low", RESTRICTED),
        ("domain: privat", PRIVATE),
        ("domian: personal", PRIVATE),
        ("private: true", PRIVATE),
    ],
)
def test_unclear_front_matter_restricts_and_says_so(fields, expected):
    asked = restrictions_in(f"---\n{fields}\n---\nBody.")
    assert tightened({}, asked) == expected
    assert any("of its front matter is unclear" in (each.reason or "") for each in asked)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("---\nSENSITIVITY: 'High'  # Ask Ana\n---\n", {"sensitivity": "high"}),
        ('+++\ndomain = "personal"\n+++\n', {"domain": "personal"}),
        ("---\nsensitivity: restricted\nsensitivity: low\n---\n", RESTRICTED),
        ("---\nsensitivity\uff1a restricted\n---\n", RESTRICTED),
        ("---\ntitle: A\n\nsensitivity: restricted\n\nNever closed.", RESTRICTED),
        ("\u2014\nsensitivity: restricted\n\u2014\n", RESTRICTED),
        ("sensitivity: restricted\n---\nNever opened.", RESTRICTED),
        ("# Title\n\n---\nsensitivity: restricted\n---\n", RESTRICTED),
        ("---\ntitle: A\n---\n---\nsensitivity: restricted\n---\n", RESTRICTED),
        ("---\ndomain: example.com\nmain: a\nprivate: false\ntitle: Sensitivity analysis\n---\n", {}),
        ("---\ntitle: A test\n---\nSensitivity: 95%\n\nDomain: biology\ndefault_domain = private", {}),
    ],
)
def test_clear_front_matter_is_taken_at_its_word_wherever_its_fences_are(text, expected):
    asked = restrictions_in(text)
    assert (tightened({}, asked), [each.reason for each in asked if each.reason]) == (expected, [])


@pytest.mark.parametrize(
    ("path", "label", "location", "is_covered"),
    [
        ("notes/health", "health/a.md", "file:///upload-1/health/a.md", True),
        ("notes/health", "a.md", "file:///data/Notes/Health/a.md", True),
        ("notes/health", "journal/health/a.md", "file:///data/journal/health/a.md", True),
        ("notes/health", "all/notes/health/a.md", "file:///data/all/notes/health/a.md", True),
        ("notes\\santé", "a.md", "file:///data/notes/SANTE%CC%81/a.md", True),
        ("notes/*/health", "notes/2026/health/a.md", "file:///data/notes/2026/health/a.md", True),
        ("notes/health", "notes/healthy/a.md", "file:///data/notes/healthy/a.md", False),
        ("notes/health", "notes/app/health/a.md", "file:///data/notes/app/health/a.md", False),
        ("notes/*.pdf", "work/a.pdf", "file:///data/work/a.pdf", False),
        ("home", "work/a.md", "file:///home/ana/work/a.md", False),
    ],
)
def test_a_rule_covers_a_file_however_it_is_reached(path, label, location, is_covered):
    rules = [FolderRule(path=path, sensitivity="restricted")]
    assert bool(list(ruled_restrictions(rules, label, location, ()))) == is_covered


def test_a_later_rule_for_the_label_overrules_a_doubt():
    rules = [FolderRule(path="notes/health", **RESTRICTED), FolderRule(path="app/health", sensitivity="low")]
    asked = ruled_restrictions(rules, "app/health/a.md", "file:///data/app/health/a.md", ())
    assert tightened({}, asked) == {"sensitivity": "low"}
