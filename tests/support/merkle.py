"""The slow, plain proof that the growing tree is compared with."""

from memvault.domain.statements import root


def consistency_proof(leaves, old_size):
    """What shows that the first `old_size` leaves are the start of these."""
    siblings, start, end = [], 0, len(leaves)
    while 0 < old_size < end:
        middle = start + (1 << (end - start - 1).bit_length() - 1)
        if old_size <= middle:
            siblings.append(root(leaves[middle:end]))
            end = middle
        else:
            siblings.append(root(leaves[start:middle]))
            start = middle
    if start:  # Otherwise the subtree that both share is the old tree, whose root the checker has.
        siblings.append(root(leaves[start:end]))
    return siblings[::-1]
