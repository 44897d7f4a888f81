"""A large vault of varied text, with vectors, built in minutes.

python -m bench.varied_vault HOME [--memories 100000]

A passage is 40 words: most are drawn by Zipf's law from the embedder's 6,000 first whole words, and eight
from its note's own topic. Its vector is the sum of the real embedder's vectors of those words, which is far
quicker to make than an embedding. So it measures speed and size, and says nothing of quality.
"""

import argparse
import json
import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from bench.large_vault import MEMORIES, MEMORIES_A_NOTE, import_notes
from memvault import Vault
from memvault.client.local import LocalBackend
from memvault.core.vault.opening import open_vault
from memvault.core.vault.settings import load_settings
from memvault.models.catalogue import DEFAULT_EMBEDDER
from memvault.models.embedder import Embedder
from memvault.models.loader import ModelLoader
from memvault.text.lexicon import FUNCTION_WORDS

VOCABULARY = 6_000
COMMON_WORDS, TOPIC_WORDS, TOPIC_SIZE = 32, 8, 40
QUESTION_WORDS = 6


def vocabulary() -> list[str]:
    """Roughly from the commonest down."""
    tokenizer = DEFAULT_EMBEDDER.folder_in(load_settings().model_cache) / "tokenizer.json"
    tokens = json.loads(tokenizer.read_text())["model"]["vocab"]
    return [word for word in tokens if word.isascii() and word.isalpha() and len(word) > 2][:VOCABULARY]


def passages_of(note: int, words: Sequence[str]) -> list[str]:
    chance = np.random.default_rng(note)
    common = (np.exp(chance.random((MEMORIES_A_NOTE, COMMON_WORDS)) * np.log(len(words))) - 1).astype(int)
    topical = chance.choice(chance.integers(len(words), size=TOPIC_SIZE), (MEMORIES_A_NOTE, TOPIC_WORDS))
    return [
        " ".join(words[index] for index in row)
        for row in chance.permuted(np.hstack([common, topical]), axis=1)
    ]


def notes(memories: int, words: Sequence[str], *, linked: bool) -> Iterator[str]:
    """If `linked`, each passage has a wikilink, and so an edge in the graph."""
    count, pick = memories // MEMORIES_A_NOTE, random.Random(0).randrange
    for note in range(count):
        passages = passages_of(note, words)
        if linked:
            passages = [f"{text} [[topic {pick(count)}]]" for text in passages]
        yield "".join(f"## {number}\n\n{text}\n\n" for number, text in enumerate(passages))


def questions_on(notes: int, words: Sequence[str], count: int) -> list[str]:
    chance = random.Random(0)
    passages = (chance.choice(passages_of(chance.randrange(notes), words)) for _ in range(count))
    telling = ([word for word in passage.split() if word not in FUNCTION_WORDS] for passage in passages)
    return [" ".join(chance.sample(each, QUESTION_WORDS)) for each in telling]


def write_further_notes(folder: Path, count: int) -> None:
    """Like the vault's own, for the real embedder."""
    words = vocabulary()
    for note in range(count):
        (folder / f"{note}.md").write_text("\n\n".join(passages_of(10**9 + note, words)))


class WordSums:
    """Stands in for the embedder while the vault is built."""

    def __init__(self, real: Embedder, words: Sequence[str]) -> None:
        self.version = real.version
        self._index = {word: index for index, word in enumerate(words) if word not in FUNCTION_WORDS}
        vectors = np.array(
            [np.frombuffer(each[0], np.int8) for each in real.embed_passages(words)], np.float32
        )
        self._vectors = vectors - vectors.mean(axis=0)

    def embed_passages(self, texts: Iterable[str]) -> list[tuple[bytes, ...]]:
        indexes = ([self._index[word] for word in text.split() if word in self._index] for text in texts)
        sums = (self._vectors[each].sum(axis=0) for each in indexes)
        return [
            (np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes(),) for vector in sums
        ]


def build_varied_vault(home: Path, memories: int = MEMORIES, *, linked: bool = False) -> None:
    opened = open_vault(load_settings(home))
    real, words = opened.embedder.fetch(), vocabulary()
    opened.embedder = ModelLoader(Path("word sums"), Path(), lambda _: WordSums(real, words))
    with Vault(home, workspace="default", backend=LocalBackend(opened)) as vault:
        added = import_notes(vault, notes(memories, words, linked=linked))
        assert added == memories, f"the notes gave {added} memories"
        vault.run_jobs()
        vault.status()  # Saves the index.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--memories", type=int, default=MEMORIES)
    options = parser.parse_args()
    build_varied_vault(options.home, options.memories)


if __name__ == "__main__":
    main()
