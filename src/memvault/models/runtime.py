"""ONNX Runtime, set up to be repeatable and silent."""

import fcntl
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from memvault.domain.errors import Unavailable


def open_session(model: Path) -> Any:
    # Official builds report usage to Microsoft unless this is set before the library loads.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    onnxruntime.set_default_logger_severity(3)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Callers run one text on each core instead.
    options.enable_mem_pattern = False  # A pattern would be kept for every length of text.
    try:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Its errors share no base but Exception.
        raise Unavailable(f"{model} is not a usable ONNX model ({type(error).__name__})") from error


def open_built_session(graph: Path, build: Callable[[], bytes]) -> Any:
    """Builds it if it is absent or damaged. Of several processes, one builds and the rest wait."""
    with suppress(Unavailable):
        return open_session(graph)
    try:
        with graph.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            with suppress(Unavailable):
                return open_session(graph)
            unfinished = graph.with_suffix(".partial")
            with unfinished.open("wb") as stream:
                stream.write(build())
                stream.flush()
                os.fsync(stream.fileno())
            unfinished.replace(graph)
    except OSError as error:
        raise Unavailable(f"{graph} could not be written ({error.strerror})") from error
    return open_session(graph)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
