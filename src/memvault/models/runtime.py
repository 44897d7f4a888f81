"""ONNX Runtime, set up to be repeatable, silent and sparing of memory."""

import json
import os
import sys
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memvault.children import PYTHON, Child
from memvault.disk import held_lock, replace_file_untorn
from memvault.errors import Unavailable
from memvault.models.loader import return_freed_memory

_BUILDING = """\
import pathlib, pkgutil, sys
sys.stdout.buffer.write(pkgutil.resolve_name(sys.argv[1])(pathlib.Path(sys.argv[2])))
"""

_LENGTH_BYTES = 8
_TYPES = {"F32": np.float32, "F16": np.float16, "BF16": np.uint16}


def open_session(model: Path) -> Any:
    # Official builds report usage to Microsoft unless this is set before the library loads.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    onnxruntime.set_default_logger_severity(3)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Callers run one text on each core instead.
    options.enable_mem_pattern = False  # A pattern would be kept for every length of text.
    options.enable_cpu_mem_arena = False  # It would keep what the longest text has ever needed.
    return_freed_memory()  # Loading is the peak.
    try:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Its errors share no base but Exception.
        raise Unavailable(f"{model} is not a usable ONNX model ({type(error).__name__})") from error


def open_built_session(graph: Path, build: Callable[[], bytes]) -> Any:
    """Builds it if it is absent or damaged. Of several processes, one builds and the rest wait."""
    with suppress(Unavailable):
        return open_session(graph)
    try:
        with held_lock(graph.with_suffix(".lock")):
            with suppress(Unavailable):
                return open_session(graph)
            replace_file_untorn(graph, build())
    except OSError as error:
        raise Unavailable(f"{graph} could not be written ({error.strerror})") from error
    return open_session(graph)


def built_apart(builder: str, weights: Path) -> bytes:
    """The graph that `module:function` makes of `weights`, in a child: that takes several times its size."""
    command = [*PYTHON, "-c", _BUILDING, builder, str(weights)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    with Child(command, environment=environment) as child:
        graph, status = child.output.read(), child.process.wait()
    if status:
        raise Unavailable(f"No graph could be built from {weights} (exit status {status})")
    return graph


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class WordTable:
    """A model's word embeddings, left in their safetensors file and read a row at a time.

    Mapping the file would do the same, but each row would then keep its neighbours' pages resident.
    """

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
