"""The three parts of the session model, each with its examples, its loss and its held-out figures."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from memvault.domain.exchange import LABELS_BY_TURN, LASTING, Label, Turn
from memvault.models.catalogue import SESSION_TUNING
from memvault.models.windows import LAYERS_BY_PART, SHARPNESS, Tokenise, Window, exchange_windows, text_window
from training.examples import Contrast, Statement, Tagged, all_contrasts, restyled, statements, tagged
from training.network import Head, Network
from training.stories import Story

STEP_TOKENS = 900
SAMPLE_STEPS = 40
SMOOTHING = 0.02
BARRED = -1e4
LATER_CONTRASTS = ("numbered", "passing")


class Text(NamedTuple):
    window: Window
    states: Tensor
    """Below the adapters."""
    target: Any


Batch = Sequence[Text]


class Part(ABC):
    name: str
    first_tuned_layer: int
    epochs: int
    learning_rate: float
    head_biases: Sequence[float]

    def __init__(
        self, weights: Path, tokenise: Tokenise, stories: Sequence[Story], held_out: Sequence[Story]
    ):
        self.network = Network(weights, range(self.first_tuned_layer, LAYERS_BY_PART[self.name])).eval()
        self.tokenise = tokenise
        self.texts, self.held_out = self.examples(stories), self.examples(held_out)
        with torch.no_grad():
            sample = random.sample(batches := self.batches(self.texts), min(SAMPLE_STEPS, len(batches)))
            self.network.head = Head(torch.cat([self.features(batch) for batch in sample]), self.head_biases)

    @abstractmethod
    def examples(self, stories: Sequence[Story]) -> list[Any]: ...

    @abstractmethod
    def features(self, batch: Batch) -> Tensor: ...

    @abstractmethod
    def loss(self, batch: Batch) -> Tensor: ...

    @abstractmethod
    def figures(self) -> dict[str, float]: ...

    def tuning(self) -> dict[str, Tensor]:
        return self.network.adapters() | self.network.head.folded()

    def saved(self) -> dict[str, Tensor]:
        """What the steps before this one made of the part."""
        named = ((key.partition("."), each) for key, each in load_file(SESSION_TUNING).items())
        return {key: each for (name, _, key), each in named if name == self.name}

    def resume(self) -> None:
        self.network.resume(self.saved())

    def batches(self, texts: Sequence[Any]) -> list[Batch]:
        """Texts of about one length, in another company each time."""
        jostled = sorted(texts, key=lambda text: len(text.states) * random.uniform(0.7, 1.3))
        return list(_batches(jostled, lambda text: len(text.states)))

    def prepared(self, examples: Iterable[tuple[Window, Any]]) -> list[Text]:
        texts = []
        for batch in _batches(examples, lambda example: len(example[0].tokens)):
            states = self.network.lower([window.tokens for window, _ in batch])
            texts += (Text(window, own, target) for (window, target), own in zip(batch, states, strict=True))
        return texts

    def pooled(self, batch: Batch) -> Tensor:
        """One row for each span of each text."""
        texts = zip(batch, self.network.upper([text.states for text in batch]), strict=True)
        return torch.stack(
            [own[start:end].mean(0) for text, own in texts for start, end in text.window.spans.values()]
        )


class Labels(Part):
    """What each sentence of an exchange does, and whether it goes on from the one before."""

    name, first_tuned_layer, epochs, learning_rate = "labels", 2, 3, 1.5e-3
    head_biases = (2.0, *[0.0] * len(Label))

    def examples(self, stories: Sequence[Story]) -> list[Text]:
        examples = [
            (window, [(each.sentences[n].turn, each.labels[n], each.joins[n]) for n in window.spans])
            for story in stories
            for each in self.exchanges(story)
            for window in exchange_windows(self.tokenise, each.sentences)
        ]
        return self.prepared(sorted(examples, key=lambda example: len(example[0].tokens)))

    def exchanges(self, story: Story) -> Iterable[Tagged]:
        return tagged(story)

    def features(self, batch: Batch) -> Tensor:
        return self.pooled(batch)

    def loss(self, batch: Batch) -> Tensor:
        turns, labels, joins = zip(*(each for text in batch for each in text.target), strict=True)
        logits, barred = self.network.head(self.pooled(batch)), _barred(turns)
        chances = logits[:, :-1].masked_fill(barred, BARRED).log_softmax(1)
        right = functional.nll_loss(
            chances, torch.tensor(list(map(list(Label).index, labels))), reduction="sum"
        )
        spread = -(chances.masked_fill(barred, 0).sum(1) / (~barred).sum(1)).sum()
        known = [index for index, each in enumerate(joins) if each is not None]
        joining = functional.binary_cross_entropy_with_logits(
            logits[known, -1], torch.tensor([float(joins[index]) for index in known]), reduction="sum"
        )
        return (right + SMOOTHING * spread + joining) / 50

    def figures(self) -> dict[str, float]:
        """Average precision."""
        batches = self.batches(self.held_out)
        turns, labels, _ = zip(
            *(each for batch in batches for text in batch for each in text.target), strict=True
        )
        logits = torch.cat([self.network.head(self.pooled(batch)) for batch in batches])
        chances = logits[:, :-1].masked_fill(_barred(turns), BARRED).softmax(1)

        def found(wanted: Sequence[Label], among: Sequence[Turn] = tuple(Turn)) -> float:
            rows = torch.tensor([turn in among for turn in turns])
            scores = chances[:, [label in wanted for label in Label]].sum(1)
            return _average_precision(scores[rows], torch.tensor([label in wanted for label in labels])[rows])

        lasting = {f"lasts in {turn}": found(LASTING, [turn]) for turn in (Turn.PROMPT, Turn.REPLY)}
        return lasting | {label.value: found([label]) for label in list(Label)[1:]}


class FurtherLabels(Labels):
    """The labels learn on from one kind of story, with some others, so that those are not forgotten."""

    kind: str
    others_one_in: int
    repeats: int

    def __init__(
        self, weights: Path, tokenise: Tokenise, stories: Sequence[Story], held_out: Sequence[Story]
    ):
        super().__init__(weights, tokenise, self._chosen(stories), self._chosen(held_out))
        self.resume()

    def _chosen(self, stories: Sequence[Story]) -> list[Story]:
        wanted = (
            each for n, each in enumerate(stories) if each.kind == self.kind or n % self.others_one_in == 0
        )
        return [each for each in wanted for _ in range(self.repeats if each.kind == self.kind else 1)]


class RoughLabels(FurtherLabels):
    """From the stories that are as untidy as real ones."""

    epochs, learning_rate = 3, 8e-4
    kind, others_one_in, repeats = "rough", 7, 1

    def tuning(self) -> dict[str, Tensor]:
        """Halfway between where it began and where it ended, which carries over better than either."""
        saved = self.saved()
        return {key: (each + saved[key]) / 2 for key, each in super().tuning().items()}


class RawLabels(FurtherLabels):
    """From the stories that were labelled only after they were written, in each style of typing."""

    epochs, learning_rate = 1, 1.5e-3
    kind, others_one_in, repeats = "raw", 11, 2

    def exchanges(self, story: Story) -> Iterable[Tagged]:
        return map(restyled, tagged(story))


class PlainLabels(RawLabels):
    """From the few stories in which rulings are announced outright, as they seldom are in the others."""

    epochs, learning_rate = 1, 8e-4
    kind, others_one_in, repeats = "plain", 19, 8


class Vectors(Part):
    """A statement lies near those on its matter, and near the prompts that it bears on."""

    name, first_tuned_layer, epochs, learning_rate = "vectors", 6, 3, 1e-3
    head_biases = (-6.0, -3.0)

    def examples(self, stories: Sequence[Story]) -> list[Batch]:
        def of_story(story: Story) -> Iterator[tuple[Window, Any]]:
            yield from ((text_window(self.tokenise, each.text), each) for each in statements(story))
            yield from ((text_window(self.tokenise, each.prompt), each) for each in story.probes)

        return [self.prepared(of_story(story)) for story in stories if story.probes]

    def batches(self, texts: Sequence[Batch]) -> list[Batch]:
        """A step is one story."""
        return list(texts)

    def features(self, batch: Batch) -> Tensor:
        """Each text's first token. Statements and prompts run apart, so that the short are not padded."""
        groups = [[text.states for text in group] for group in _said_and_asked(batch) if group]
        return torch.stack([states[0] for group in groups for states in self.network.upper(group)])

    def tuning(self) -> dict[str, Tensor]:
        return super().tuning() | {"centre": self.network.head.mean}

    def scores(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Logits: of each statement for each other and for each prompt, and that a prompt resumes."""
        firsts, count = self.features(batch), len(_said_and_asked(batch)[0])
        vectors = functional.normalize(firsts - self.network.head.mean)
        offsets, resumes = self.network.head(firsts[count:]).T
        alike = SHARPNESS * vectors @ vectors[:count].T
        return alike[:count].fill_diagonal_(BARRED), alike[count:] + offsets[:, None], resumes

    def loss(self, batch: Batch) -> Tensor:
        (kinship, relevance, resumes), (shares, bears, asks) = self.scores(batch), _truths(batch)
        each_pair = functional.binary_cross_entropy_with_logits(relevance, bears.float(), reduction="sum")
        resuming = functional.binary_cross_entropy_with_logits(resumes, asks.float())
        return (
            0.1 * each_pair / len(asks)
            + resuming
            + 0.4 * (_missed(relevance, bears) + _missed(kinship, shares))
        )

    def figures(self) -> dict[str, float]:
        tables = [list(zip(self.scores(batch), _truths(batch), strict=True)) for batch in self.held_out]
        kinship, relevance, resumes = zip(*tables, strict=True)
        return {
            "nearest shares its matter": _first_is_right(kinship),
            "nearest bears on the prompt": _first_is_right(relevance),
            "relevance": _average_precision(
                *(torch.cat([each.flatten() for each in side]) for side in zip(*relevance, strict=True))
            ),
            "resuming": _average_precision(*map(torch.cat, zip(*resumes, strict=True))),
        }


class Resuming(Vectors):
    """Only the head's row for resuming learns on, from prompts that open, steer and close a session too."""

    epochs, learning_rate = 15, 0.0
    kind, others_one_in, repeats = "turning", 5, 3

    def __init__(
        self, weights: Path, tokenise: Tokenise, stories: Sequence[Story], held_out: Sequence[Story]
    ):
        super().__init__(weights, tokenise, stories, held_out)
        self.resume()
        with torch.no_grad():
            self.texts, self.held_out = (self._read(each) for each in (self.texts, self.held_out))

    def examples(self, stories: Sequence[Story]) -> list[Any]:
        probes = (
            (probe, story.kind)
            for story in stories
            for number, probe in enumerate(story.probes)
            if probe.resumes or story.kind == self.kind or number % self.others_one_in == 0
        )
        return self.prepared(
            (text_window(self.tokenise, probe.prompt), probe)
            for probe, kind in probes
            for _ in range(self.repeats if kind == self.kind else 1)
        )

    batches = Part.batches

    def tuning(self) -> dict[str, Tensor]:
        saved = self.saved()
        for key, rows in self.network.head.folded().items():
            saved[key][1] = rows[1]
        return saved

    def loss(self, batch: Batch) -> Tensor:
        return functional.binary_cross_entropy_with_logits(*self._resumes(batch))

    def figures(self) -> dict[str, float]:
        logits, wanted = self._resumes(self.held_out)
        return {"resuming": _average_precision(logits, wanted.bool())}

    def _read(self, texts: Sequence[Text]) -> list[Text]:
        """With the first token's last state, which no longer changes."""
        return [
            text._replace(states=first[None])
            for batch in self.batches(texts)
            for text, first in zip(batch, self.features(batch), strict=True)
        ]

    def _resumes(self, batch: Batch) -> tuple[Tensor, Tensor]:
        logits = self.network.head(torch.cat([text.states for text in batch]))[:, 1]
        return logits, torch.tensor([float(text.target.resumes) for text in batch])


class Pairs(Part):
    """Whether a later statement stands beside an earlier one, or replaces, amends or repeats it."""

    name, first_tuned_layer, epochs, learning_rate = "pairs", 3, 3, 1.5e-3
    head_biases = (0.5, 0.0, -2.0, -1.5)
    standing_for_a_link = 2.0
    """Pairs that both stand, for each that does not. The most alike are taken."""

    def __init__(self, weights: Path, *others: Any) -> None:
        self._untuned = Network(weights, range(LAYERS_BY_PART["vectors"], LAYERS_BY_PART["vectors"]))
        super().__init__(weights, *others)

    def examples(self, stories: Sequence[Story]) -> list[Text]:
        said = [own for story in stories if (own := statements(story))]
        firsts = [self._firsts(own) for own in said]
        centre = torch.cat(firsts).mean(0)
        pairs = [
            pair
            for own, its in zip(said, firsts, strict=True)
            for pair in neighbours(own, functional.normalize(its - centre), 2)
        ]
        pairs.sort(key=lambda pair: (pair[2].relation_to(pair[1]) > 0, pair[0]), reverse=True)
        links = sum(new.relation_to(old) > 0 for _, old, new in pairs)
        examples = [
            (text_window(self.tokenise, old.text, new.text), new.relation_to(old))
            for _, old, new in pairs[: int((1 + self.standing_for_a_link) * links)]
        ]
        return self.prepared(sorted(examples, key=lambda example: len(example[0].tokens)))

    def features(self, batch: Batch) -> Tensor:
        old, new = self.pooled(batch).unflatten(0, (-1, 2)).unbind(1)
        return torch.cat((old, new, (old - new).abs()), 1)

    def loss(self, batch: Batch) -> Tensor:
        logits, wanted = (
            self.network.head(self.features(batch)),
            torch.tensor([text.target for text in batch]),
        )
        return functional.cross_entropy(logits, wanted, reduction="sum", label_smoothing=SMOOTHING) / 15

    def figures(self) -> dict[str, float]:
        batches = self.batches(self.held_out)
        chances = torch.cat([self.network.head(self.features(batch)) for batch in batches]).softmax(1)
        wanted = torch.tensor([text.target for batch in batches for text in batch])
        names = ("stands", "replaces", "amends", "repeats")
        return {name: _average_precision(chances[:, n], wanted == n) for n, name in enumerate(names)}

    @torch.no_grad()
    def _firsts(self, said: Sequence[Statement]) -> Tensor:
        states = self._untuned.lower([text_window(self.tokenise, each.text).tokens for each in said])
        return torch.stack([each[0] for each in self._untuned.upper(states)])


class ContrastPairs(Pairs):
    """The pairs learn on from the contrasts, with some stories, so that those are not forgotten."""

    epochs, learning_rate = 5, 1.5e-3
    stories_one_in = 8

    def __init__(
        self, weights: Path, tokenise: Tokenise, stories: Sequence[Story], held_out: Sequence[Story]
    ):
        super().__init__(weights, tokenise, stories[:: self.stories_one_in], held_out[:: self.stories_one_in])
        for texts, contrasts in zip((self.texts, self.held_out), all_contrasts(), strict=True):
            own = self.contrasts(contrasts)
            texts += self.prepared((text_window(tokenise, c.earlier, c.later), c.relation) for c in own)
        self.resume()

    def contrasts(self, known: Sequence[Contrast]) -> list[Contrast]:
        return [each for each in known if each.kind not in LATER_CONTRASTS]


class PassingPairs(ContrastPairs):
    """And once more, with the contrasts of numbered things and of what is said in passing weighing double."""

    epochs, learning_rate = 1, 8e-4
    stories_one_in = 12

    def contrasts(self, known: Sequence[Contrast]) -> list[Contrast]:
        later = [each for each in known if each.kind in LATER_CONTRASTS]
        return [*later, *later, *super().contrasts(known)[::3]]


def neighbours(
    said: Sequence[Statement], vectors: Any, count: int
) -> Iterator[tuple[float, Statement, Statement]]:
    """Each statement with those that it follows on its matters, and with the nearest others that stand."""
    for index, new in enumerate(said):
        latest = {
            matter: place for place, old in enumerate(said) if old.turn < new.turn for matter in old.matters
        }
        cosines = (vectors @ vectors[index]).tolist()
        own = {place for matter, place in latest.items() if matter in new.matters}
        others = {place for place in latest.values() if not new.relation_to(said[place])}
        for place in (*sorted(own), *sorted(others, key=cosines.__getitem__)[-count:]):
            yield cosines[place], said[place], new


def _barred(turns: Sequence[Turn]) -> Tensor:
    return torch.tensor([[label not in LABELS_BY_TURN[turn] for label in Label] for turn in turns])


def _said_and_asked(batch: Batch) -> tuple[Batch, Batch]:
    count = sum(isinstance(text.target, Statement) for text in batch)
    return batch[:count], batch[count:]


def _truths(batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
    said, asked = _said_and_asked(batch)
    meets = torch.tensor(
        [[not text.target.matters.isdisjoint(s.target.matters) for s in said] for text in batch]
    )
    resumes = torch.tensor([text.target.resumes for text in asked])
    return meets[: len(said)].fill_diagonal_(False), meets[len(said) :], resumes


def _missed(logits: Tensor, is_right: Tensor) -> Tensor:
    """How far each right column falls behind the wrong ones of its row."""
    rivals = logits.masked_fill(is_right, BARRED).logsumexp(1, keepdim=True)
    return functional.softplus(rivals - logits)[is_right].sum() / is_right.sum().clamp(min=1)


def _first_is_right(tables: Sequence[tuple[Tensor, Tensor]]) -> float:
    hits = [
        is_right.gather(1, logits.argmax(1, keepdim=True))[is_right.any(1)] for logits, is_right in tables
    ]
    return float(torch.cat(hits).float().mean())


def _average_precision(scores: Tensor, is_right: Tensor) -> float:
    ranked = is_right[scores.argsort(descending=True)]
    return float((ranked.cumsum(0) / torch.arange(1, len(ranked) + 1))[ranked].mean())


def _batches(items: Iterable[Any], size_of: Callable[[Any], int]) -> Iterator[list[Any]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        if (size := size + size_of(item)) >= STEP_TOKENS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
