"""A model's word embeddings, left in their safetensors file and read a row at a time.

Mapping the file would do the same, but each row would then keep its neighbours' pages resident.
"""

import json
import os
import weakref
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_LENGTH_BYTES = 8
_TYPES = {"F32": np.float32, "F16": np.float16, "BF16": np.uint16}


class WordTable:
    def __init__(self, weights: Path, name: str) -> None:
        self._file = os.open(weights, os.O_RDONLY)
        weakref.finalize(self, os.close, self._file)
        header_bytes = int.from_bytes(os.pread(self._file, _LENGTH_BYTES, 0), "little")
        tensor = json.loads(os.pread(self._file, header_bytes, _LENGTH_BYTES))[name]
        self._type = np.dtype(_TYPES[tensor["dtype"]])
        self._start: int = _LENGTH_BYTES + header_bytes + tensor["data_offsets"][0]
        self._width: int = tensor["shape"][1]

    def rows(self, tokens: Iterable[int]) -> NDArray[np.float32]:
        size = self._width * self._type.itemsize
        content = b"".join(os.pread(self._file, size, self._start + token * size) for token in tokens)
        rows = np.frombuffer(content, self._type).reshape(-1, self._width)
        if self._type == _TYPES["BF16"]:
            # It is the upper half of a float32. The library for this type takes a second to import.
            return (rows.astype(np.uint32) << 16).view(np.float32)
        return rows.astype(np.float32)
