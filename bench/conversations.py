"""Facts planted in a long conversation, and asked for in other words. The cases are model-labelled.

python -m bench.conversations CASES [--messages N] [--provider] [--home FOLDER]

A `fact` must be in the context. After a `change` the new statement must be there and the old one not. The two
statements of a `both` only look like a change, and must both stay. With `--provider`, a script that knows the
labels plays the model: that measures whether the judge is shown the stale fact and is obeyed, and no model.
"""

import argparse
import asyncio
import json
import os
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any

from bench.small_talk import small_talk
from memvault import Conversations
from memvault.core.vault.settings import load_settings
from memvault.domain.conversation import Role
from memvault.features.conversations.rating import ChatJudge
from memvault.models.catalogue import session_model_loader
from tests.support.extraction import provider_environment
from tests.support.scripted_model import scripted_model

CASES = Path(__file__).parent / "data" / "conversations"
SHORT_MESSAGES = 100
BATCH_MESSAGES = 50
TIMED_ROUNDS = 5

Case = dict[str, Any]
Message = dict[str, str]


def turns(cases: list[Case], filler: Iterator[Message], count: int) -> Iterator[list[Message]]:
    """`count` messages: each planted one alone, in its order, at a random place among batches of the rest."""
    chance, planted = random.Random(9), sum(len(case["said"]) for case in cases)
    places = chance.sample(range(count - planted), planted)
    texts: dict[int, str] = {}
    for case in cases:
        texts |= zip(sorted(places.pop() for _ in case["said"]), case["said"], strict=True)
    sent = 0
    for place in (*sorted(texts), count - planted):
        for start in range(sent, place, BATCH_MESSAGES):
            yield list(islice(filler, min(BATCH_MESSAGES, place - start)))
        sent = place
        if place in texts:
            yield [{"text": texts[place]}]


class LabelledJudge:
    def __init__(self, cases: list[Case]) -> None:
        self._local = ChatJudge(session_model_loader(load_settings().model_cache).fetch())
        self._planted = [text for case in cases for text in case["said"]]
        self._changes = [case["said"] for case in cases if case["case"] == "change"]

    def __call__(self, request: Any) -> dict[str, Any]:
        if request.schema_name != "Ratings":
            return {"statements": []}
        asked = json.loads(request.data)
        return {"ratings": [self._rating(piece, asked["known"]) for piece in asked["pieces"]]}

    def _rating(self, piece: dict[str, Any], known: list[dict[str, Any]]) -> dict[str, Any]:
        """It gives no subject, so a stale fact ends only if it was among those shown."""
        role = Role.ASSISTANT if piece["speaker"] == "assistant" else Role.USER
        verdict = self._local.rate(piece["text"], role)
        is_planted = role is Role.USER and any(piece["text"] in text for text in self._planted)
        stale = [old for old, new in self._changes if is_planted and piece["text"] in new]
        return {
            "index": piece["index"],
            "type": "fact" if is_planted else verdict.type,
            "importance": max(verdict.importance, 0.6 * is_planted),
            "replaces": [fact["index"] for fact in known if any(fact["text"] in old for old in stale)],
        }


async def fill(chats: Conversations, name: str, batches: Iterator[list[Message]]) -> dict[str, set[str]]:
    """The ids of the memories of each message that was sent alone."""
    await chats.create(name, follows_story=False)
    ids = {}
    for batch in batches:
        added = await chats.add_many(name, batch)
        assert not [notice for notice in added.notices if "local" in notice], added.notices
        if len(batch) == 1:
            ids[batch[0]["text"]] = {memory.id for memory in added.memories}
    return ids


async def outcomes(chats: Conversations, case: Case, ids: dict[str, set[str]]) -> dict[str, bool]:
    context = {memory.id for memory in (await chats.context("long", case["question"])).memories}
    recalled = {memory.id for memory in (await chats.recall("long", case["question"])).memories}
    old, new = ids[case["said"][0]], ids[case["said"][-1]]
    states = {(await chats.explain("long", each)).memory.state for each in old | new}
    if case["case"] == "fact":
        return {"fact in the context": bool(new & context), "fact in recall's first 10": bool(new & recalled)}
    if case["case"] == "both":
        return {"look-alikes both kept": "superseded" not in states}
    return {
        "changed fact in the context": bool(new & context),
        "stale fact superseded": "superseded" in states,
        "stale fact not shown": not old & (context | recalled),
    }


async def time_context(
    chats: Conversations, questions: list[str], *, budget_tokens: int | None = None, adding: bool = False
) -> str:
    """Medians of CPU time, with the two conversations asked in turn."""
    samples: dict[str, list[tuple[float, int]]] = {"short": [], "long": []}
    for question in questions * (1 if adding else TIMED_ROUNDS):
        for name, each in samples.items():
            if adding:
                await chats.add(name, question)
            started = time.process_time()
            context = await chats.context(name, question, budget_tokens=budget_tokens)
            each.append((1000 * (time.process_time() - started), len(context.memories)))
    short, long = (
        [statistics.median(column) for column in zip(*each, strict=True)] for each in samples.values()
    )
    shown = ("{:.1f} ms for {:.0f} memories".format(*each) for each in (short, long))
    return f"{' against '.join(shown)}, ratio {long[0] / short[0]:.2f}"


async def measure(home: Path, cases: list[Case], filler: Iterator[Message], count: int) -> None:
    facts = [case for case in cases if case["case"] == "fact"]
    async with Conversations(home, workspace="bench") as chats:
        ids = await fill(chats, "long", turns(cases, filler, count))
        await fill(chats, "short", turns(facts, filler, SHORT_MESSAGES))
        results: dict[str, list[bool]] = {}
        for case in cases:
            for name, is_so in (await outcomes(chats, case, ids)).items():
                results.setdefault(name, []).append(is_so)
                if not is_so:
                    print(f"  missed, {name}: {' / '.join(case['said'])}")
        for name, each in results.items():
            print(f"{name:<30} {sum(each)}/{len(each)}")
        questions = [case["question"] for case in facts]
        print(f"Context at {SHORT_MESSAGES} messages against {count:,}")
        print("  as it comes:    ", await time_context(chats, questions))
        print("  in 1,000 tokens:", await time_context(chats, questions, budget_tokens=1_000))
        print("  after a message:", await time_context(chats, questions, adding=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", choices=sorted(path.stem for path in CASES.glob("*.jsonl")))
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--provider", action="store_true")
    parser.add_argument("--home", type=Path, help="A new folder to keep the vault in.")
    options = parser.parse_args()
    cases = [json.loads(line) for line in (CASES / f"{options.cases}.jsonl").read_text().splitlines()]
    with ExitStack() as stack:
        home = options.home or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if options.provider:
            os.environ.update(provider_environment(stack.enter_context(scripted_model(LabelledJudge(cases)))))
        asyncio.run(measure(home, cases, small_talk(seed=1), options.messages))


if __name__ == "__main__":
    main()
