"""ONNX Runtime, set up to be repeatable, silent and sparing of memory."""

import ctypes
import fcntl
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from memvault.disk import sync
from memvault.domain.errors import Unavailable

_BUILDING = """\
import pathlib, pkgutil, sys
sys.stdout.buffer.write(pkgutil.resolve_name(sys.argv[1])(pathlib.Path(sys.argv[2])))
"""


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
        with graph.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            with suppress(Unavailable):
                return open_session(graph)
            unfinished = graph.with_suffix(".partial")
            with unfinished.open("wb") as stream:
                stream.write(build())
                stream.flush()
                sync(stream.fileno())
            unfinished.replace(graph)
    except OSError as error:
        raise Unavailable(f"{graph} could not be written ({error.strerror})") from error
    return open_session(graph)


def built_apart(builder: str, weights: Path) -> bytes:
    """The graph that `module:function` makes of `weights`, in a child: that takes several times its size."""
    command = [sys.executable, "-P", "-c", _BUILDING, builder, str(weights)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    child = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    if child.returncode:
        raise Unavailable(f"No graph could be built from {weights} (exit status {child.returncode})")
    return child.stdout


def return_freed_memory() -> None:
    """Loading a model frees about as much as it keeps, and glibc holds on to that unless it is asked."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
