import pytest

from memvault.domain.reading import Format, ReadLimits
from memvault.readers import dispatch


def read(source, encoding="utf-8"):
    return dispatch.read(source.encode(encoding), Format.MARKDOWN, ReadLimits())


def quotes(reading):
    return [reading.text[passage.start : passage.end] for passage in reading.passages]


NOTE = """\
---
Title: Déploiement
date: 15 March 2024
draft: no
tags: [ops, "#release"]
aliases:
  - Deploy guide
  - Shipping
owner: "[[Ada]]"
---
# Handbook

## The **`release`** train

Deploys are frozen on Fridays.

See [[Runbook#Rollback|the runbook]] #ops/prod, not `#code`, #12 or example.org/#anchor.
"""


def test_paragraph_has_its_lines_and_headings():
    reading = read(NOTE)
    passage = reading.passages[1]
    assert quotes(reading)[1] == "Deploys are frozen on Fridays."
    assert passage.locator.model_dump() == {"lines": (15, 15), "section": "The release train"}
    assert passage.headings == ("Handbook", "The release train")


def test_front_matter_describes_the_note_and_is_searchable():
    reading = read(NOTE)
    assert (reading.title, reading.time.isoformat()) == ("Déploiement", "2024-03-15T00:00:00+00:00")
    assert (reading.properties["draft"], reading.properties["aliases"]) == ("no", "Deploy guide, Shipping")
    assert reading.tags == ("ops", "release", "ops/prod")
    assert reading.links == ("Ada", "Runbook")
    assert "Deploy guide" in quotes(reading)[0]
    assert reading.warnings == ()


def test_toml_front_matter_is_read():
    reading = read('+++\ntitle = "Plan"\ndate = 2024-03-15\ntags = ["a"]\n+++\nBody')
    assert (reading.title, reading.time.day, reading.tags) == ("Plan", 15, ("a",))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_note_reads_the_same_however_it_was_saved(encoding, line_end):
    reading = read(NOTE.replace("\n", line_end), encoding)
    assert reading.model_copy(update={"warnings": ()}) == read(NOTE)
    assert bool(reading.warnings) == (encoding == "cp1252")


def test_title_falls_back_to_the_first_h1():
    assert read("## Intro\n\n# List<T>\n\n# Other").title == "List<T>"


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    "rest", ["status: *Draft*\n---\n", "\n", ALIAS_BOMB + "---\n", f"a: {'[' * 900}\n---\n"], ids=range(4)
)
@pytest.mark.parametrize("ending", ["", "\n---\n\nMore."])
def test_broken_front_matter_warns_and_spares_the_body(rest, ending):
    reading = read(f"---\ntitle: Plan\n{rest}# Goals\n\nShip it.\n{ending}")
    assert reading.title == "Plan"
    assert reading.passages[quotes(reading).index("Ship it.")].headings == ("Goals",)
    assert "front matter" in reading.warnings[0]


def test_a_number_too_long_to_print_spares_the_body():
    assert quotes(read(f"+++\ntitle = 0x{'f' * 4_000}\n+++\nBody"))[-1] == "Body"


def test_opening_rule_is_no_front_matter():
    reading = read("---\n\nJust prose.\n\n---\n\nMore.")
    assert (quotes(reading), reading.warnings) == (["Just prose.", "More."], ())


def test_ambiguous_date_is_named_and_not_guessed():
    reading = read("---\ndate: 01/02/2024\n---\nBody")
    assert reading.time is None
    assert "'01/02/2024' is ambiguous" in reading.warnings[0]


@pytest.mark.parametrize("block", ["- a\n- b", "```sh\n# make\n\nmake\n```", "| a |\n|---|\n| 1 |"])
def test_lead_in_joins_what_it_introduces(block):
    assert quotes(read(f"One.\n\n**Steps:**\n\n{block}\n\nTwo.")) == [
        "One.",
        f"**Steps:**\n\n{block}",
        "Two.",
    ]


@pytest.mark.parametrize(
    "block",
    ["> [!note] Mind\n> the gap", "<div>\nHi\n</div>", '[home]: /index "Home"', "[^1]: Source", "## Alone"],
)
def test_block_is_kept_verbatim(block):
    assert quotes(read(f"One.\n\n{block}\n\n# Next\n\nTwo.")) == ["One.", block, "Two."]


def test_long_list_is_split_between_items():
    items = [f"- Item {number} {'goes on ' * 30}\n  - nested" for number in range(5)]
    assert quotes(read("\n".join(items))) == items


def test_long_table_is_split_between_rows_and_carries_its_header():
    rows = [f"| team {number} | service {number} |" for number in range(100)]
    reading = read("\n".join(["# Owners", "| Team  | Owns |", "|---|---|", *rows]))
    assert "\n".join(quotes(reading)).split("\n")[2:] == rows
    assert reading.passages[-1].headings == ("Owners", "| Team | Owns |")
    assert reading.passages[-1].locator.section == "Owners"


def test_end_of_a_huge_paragraph_is_a_passage():
    assert quotes(read("Filler goes here. " * 2300 + "The spare key is in the shed"))[-1].endswith("the shed")


def test_a_no_break_space_after_a_marker_still_makes_a_heading():
    reading = read("#\xa0Plan\n\n##\xa0Goals\n\nShip\xa0it.\n")
    assert (quotes(reading), reading.passages[0].headings) == (["Ship\xa0it."], ("Plan", "Goals"))


@pytest.mark.parametrize(
    "fields",
    ["title: A long\none that wraps\nsensitivity: high", "title: *Draft*\nsensitivity: high  # Ask Ana"],
)
def test_broken_front_matter_keeps_the_field_that_guards_the_file(fields):
    reading = read(f"---\n{fields}\n---\nBody")
    assert (reading.properties["sensitivity"], quotes(reading)) == ("high", [fields, "Body"])
