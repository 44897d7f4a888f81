from memvault.domain.reading import ReadLimits
from memvault.readers import text


def read(source):
    return text.read(source.encode(), ReadLimits())


def quotes(reading):
    return [reading.text[passage.start : passage.end] for passage in reading.passages]


def test_paragraphs_are_passages_with_their_lines():
    reading = read("Deploys are frozen\non Fridays.\n \n\nBackups run\x0cnightly.\n")
    assert quotes(reading) == ["Deploys are frozen\non Fridays.", "Backups run\x0cnightly."]
    assert [passage.locator.lines for passage in reading.passages] == [(1, 2), (5, 5)]


def test_underlined_headings_nest_in_order_of_first_use():
    reading = read(
        "=====\n :mod:`ops`\n=====\n\nDeploys\n=======\nOne.\n\nRules\n-----\n\nBackups\n===\n\nTwo."
    )
    assert reading.title == "ops"
    assert list(zip(quotes(reading), (passage.headings for passage in reading.passages), strict=True)) == [
        ("One.", ("ops", "Deploys")),
        ("Rules\n-----", ("ops", "Deploys", "Rules")),
        ("Two.", ("ops", "Backups")),
    ]


def test_sentence_above_a_rule_is_no_heading():
    assert read("That was all for today.\n---\nMore tomorrow.").title is None


def test_indented_block_stays_with_its_introduction():
    example = "Deploy it like this.\n\n    make build\n\n    make deploy"
    assert quotes(read(f"{example}\n\nThen go home early.")) == [example, "Then go home early."]


def test_fragments_join_a_neighbour():
    reading = read("Monday\n\nWe moved to pnpm.\n\nThe build is green.\n\nAda")
    assert quotes(reading) == ["Monday\n\nWe moved to pnpm.", "The build is green.\n\nAda"]


def test_later_parts_of_a_long_directive_name_their_subject():
    reading = read(
        ".. function:: copy(src)\n\n" + f"   {'It copies. ' * 50}\n\n" * 2 + "Something else entirely."
    )
    assert [passage.headings for passage in reading.passages] == [(), ("copy(src)",), ()]
