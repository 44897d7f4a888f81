"""Undoing one flipped bit by trying each. A seal or the chain's hash tells the right one."""

from collections.abc import Iterator


def single_flips(content: bytes) -> Iterator[bytes]:
    for index, byte in enumerate(content):
        before, after = content[:index], content[index + 1 :]
        for bit in range(8):
            yield b"%b%c%b" % (before, byte ^ 1 << bit, after)


def is_flip_of(one: bytes, other: bytes) -> bool:
    """Whether they differ in one bit at most."""
    return len(one) == len(other) and (int.from_bytes(one) ^ int.from_bytes(other)).bit_count() <= 1
