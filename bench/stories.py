"""What a new session is told after each held-out training story.

python -m bench.stories [--show FIGURE...]
"""

import argparse
import json
import tempfile
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from itertools import count, groupby

from memvault import Vault
from memvault.text.prose import words
from training.examples import all_stories

LASTING = {"decision", "rule", "personal", "fact", "gotcha"}
IN_THE_BRIEF = {"decision", "rule", "personal"}
TRAPS = {"once", "idea", "pasted"}
QUOTE_WORDS = 6
TRAP_WORDS_MIN = 4


def plain(text):
    return " ".join(("", *words(text.replace("\\n", " ")), ""))


class Fact:
    """One statement on a matter. A text shows it if it holds the start of one of its marks."""

    def __init__(self):
        self.label, self.quotes, self.repeats = None, [], False

    def is_in(self, text):
        return any(quote in plain(text) for quote in self.quotes)


def quote_of(message, mark):
    return plain(" ".join(words(message.text[mark.start : mark.end])[:QUOTE_WORDS]))


def facts_of(turn):
    facts = defaultdict(Fact)
    for message in (turn.before, turn.prompt, turn.reply):
        for mark in message.marks:
            if mark.matter and (mark.label == "offer") == (message is turn.before):
                fact, quote = facts[mark.matter], quote_of(message, mark)
                fact.quotes += [quote] if len(quote.split()) > 1 else []
                if mark.label in LASTING:
                    fact.label, fact.repeats = fact.label or mark.label, mark.repeats
    return {matter: fact for matter, fact in facts.items() if fact.label}


def facts_by_matter(story):
    """In order, a repeat counted with what it repeats."""
    by_matter = {}
    for matter, fact in (each for turn in story.turns for each in facts_of(turn).items()):
        if fact.repeats and matter in by_matter:
            by_matter[matter][-1].quotes += fact.quotes
        else:
            by_matter.setdefault(matter, []).append(fact)
    return by_matter


def traps_of(story):
    messages = (message for turn in story.turns for message in (turn.prompt, turn.reply))
    quotes = (quote_of(each, mark) for each in messages for mark in each.marks if mark.label in TRAPS)
    return [quote for quote in quotes if len(quote.split()) >= TRAP_WORDS_MIN]


def lines(text):
    return [line for line in text.splitlines() if line.startswith("- ")]


def replay(vault, story):
    start, numbers = datetime.now(UTC) - timedelta(days=1), count()
    for session, turns in groupby(story.turns, key=lambda turn: turn.session):
        said = [pair for turn in turns for pair in (("prompt", turn.prompt.text), ("reply", turn.reply.text))]
        about = {"workspace": vault.workspace, "session": str(session), "agent": "codex"}
        vault.capture(
            [
                about
                | {
                    "id": f"e{n}",
                    "kind": kind,
                    "text": text,
                    "time": (start + timedelta(seconds=n)).isoformat(),
                }
                for (kind, text), n in zip(said, numbers, strict=False)
                if text
            ]
        )
        vault.run_jobs()


def outcomes(vault, story):
    """Each figure's name, whether it was so, and of what."""
    by_matter = facts_by_matter(story)
    current = {matter: facts[-1] for matter, facts in by_matter.items()}
    brief = vault.session_context("new", agent="codex", occasion="start").text
    yield from (("brief", f.is_in(brief), matter) for matter, f in current.items() if f.label in IN_THE_BRIEF)
    for line in lines(brief.partition("\nLeft off")[0]):
        yield "useful_brief", any(fact.is_in(line) for fact in current.values()), line
    contexts = [brief]
    for number, probe in enumerate(probe for probe in story.probes if not probe.resumes):
        pointers = vault.session_context(
            f"p{number}", agent="codex", occasion="prompt", prompt=probe.prompt
        ).text
        contexts.append(f"{brief}\n{pointers}")
        yield from of_probe(probe, current, pointers, contexts[-1])
    for matter, facts in by_matter.items():
        for old in facts[:-1]:
            yield "misled", any(old.is_in(text) and not facts[-1].is_in(text) for text in contexts), matter
    for trap in traps_of(story):
        yield "trapped", any(trap in plain(text) for text in contexts), trap


def of_probe(probe, current, pointers, context):
    wanted = {matter: fact for matter, fact in current.items() if matter in probe.matters}
    for matter, fact in wanted.items():
        yield "found", fact.is_in(context), f"{probe.prompt} -> {matter}"
        yield "pointed_to", fact.is_in(pointers), f"{probe.prompt} -> {matter}"
    if not probe.matters:
        yield "quiet", not pointers, probe.prompt
    for line in lines(pointers):
        yield "useful_pointers", any(fact.is_in(line) for fact in wanted.values()), f"{probe.prompt}: {line}"


def shares(stories, open_vault, show=()):
    found = defaultdict(list)
    for story in stories:
        with open_vault(story) as vault:
            replay(vault, story)
            for figure, was_so, subject in outcomes(vault, story):
                found[figure].append(was_so)
                if figure in show and was_so == (figure in ("misled", "trapped")):
                    print(f"[{figure}] {story.name}: {subject}")
    return {figure: round(sum(each) / len(each), 3) for figure, each in sorted(found.items())}


def sessions_held_out():
    return [
        story
        for story in all_stories()[1]
        if sum(bool(t.reply.text) for t in story.turns) > len(story.turns) / 2
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", nargs="*", default=(), help="the figures whose misses to print")
    with tempfile.TemporaryDirectory() as folder:
        stories = sessions_held_out()
        figures = shares(
            stories, lambda story: Vault(f"{folder}/{stories.index(story)}"), parser.parse_args().show
        )
    print(json.dumps({"stories": len(stories)} | figures))


if __name__ == "__main__":
    main()
