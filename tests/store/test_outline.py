import pytest

from memvault.domain import statements as merkle
from memvault.store.outline import GrowingTree
from tests.support.merkle import consistency_proof

LEAVES = [bytes([number]) for number in range(40)]


@pytest.mark.parametrize("step", [1, 3, 16])
def test_it_gives_the_roots_and_proofs_of_a_tree_that_is_hashed_anew(step):
    tree = GrowingTree()
    for size in range(0, len(LEAVES), step):
        assert tree.root() == merkle.root(LEAVES[:size])
        for old_size in range(size + 2):
            assert tree.consistency_proof(old_size) == consistency_proof(LEAVES[:size], old_size)
        tree.extend(LEAVES[size : size + step])
