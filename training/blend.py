"""The last step: how to weigh the pair part's reading against the nearness of two statements' vectors.

It is fitted on what was held out, since both parts are too sure of what they were trained on.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from memvault.core.memory.sentence_pairs import NEAREST_COMPARED
from memvault.domain.exchange import COSINE_MIN, Pair
from memvault.models.session_model import SessionModel
from training.examples import all_contrasts, statements
from training.stories import Story


def blend(model: SessionModel, held_out: Sequence[Story]) -> dict[str, Tensor]:
    pairs = [pair for story in held_out for pair in _compared(model, story)]
    for each in all_contrasts()[1]:
        pairs.append((next(model.compare([Pair(each.earlier, each.later)])).signs, each.relation > 0))
    signs, linked = zip(*pairs, strict=True)
    features, wanted = torch.tensor(np.array(signs), dtype=torch.float32), torch.tensor(linked).float()
    weights = torch.zeros(features.shape[1], requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        (value := functional.binary_cross_entropy_with_logits(features @ weights, wanted)).backward()
        return value

    optimiser.step(loss)
    print(f"blend, of {len(wanted)} pairs: {weights.tolist()}")
    return {"weights": weights.detach()}


def _compared(model: SessionModel, story: Story) -> Iterator[tuple[np.ndarray, bool]]:
    """Each statement with the nearest that stand, as the product compares them."""
    said = statements(story)
    vectors = {each: model.vector(each.text) for each in said}
    for new in said:
        standing = {matter: old for old in said if old.turn < new.turn for matter in sorted(old.matters)}
        cosines = {old: vectors[old] @ vectors[new] for old in standing.values()}
        nearest = sorted(cosines, key=cosines.__getitem__, reverse=True)[:NEAREST_COMPARED]
        rivals = [old for old in nearest if cosines[old] >= COSINE_MIN]
        compared = model.compare([Pair(old.text, new.text, cosines[old]) for old in rivals])
        yield from (
            (each.signs, new.relation_to(old) > 0) for old, each in zip(rivals, compared, strict=True)
        )
