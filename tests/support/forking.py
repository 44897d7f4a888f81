"""The `memvault` command in a process of its own, forked from one that has its modules and models loaded."""

import atexit
import multiprocessing
import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import cache
from multiprocessing import forkserver
from pathlib import Path

from memvault.__main__ import main
from tests.support.folders import REPOSITORY

STREAMS = {"stdin": "r", "stdout": "w", "stderr": "w"}


@cache
def forks():
    forkserver.set_forkserver_preload(["tests.support.preloaded"])
    with chdir(REPOSITORY):  # The server looks for that module only where it was started.
        forkserver.ensure_running()
    return multiprocessing.get_context("forkserver")


def run_forked(arguments, directory, environment, given, seconds):
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, name) for name in STREAMS]
        files[0].write_text(given, "utf-8")
        process = forks().Process(target=_be_the_command, args=(arguments, directory, environment, files))
        process.start()
        try:
            process.join(seconds)
            assert process.exitcode is not None, f"{arguments} did not end"
        finally:
            process.kill()
        printed = (file.read_text("utf-8", "replace") for file in files[1:])
        return subprocess.CompletedProcess(arguments, process.exitcode, *printed)


def _be_the_command(arguments, directory, environment, files):
    os.chdir(directory)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, ((name, mode), file) in enumerate(zip(STREAMS.items(), files, strict=True)):
        with file.open(mode) as opened:
            os.dup2(opened.fileno(), descriptor)
        setattr(sys, name, os.fdopen(descriptor, mode, encoding="utf-8", closefd=False))
    sys.argv = ["memvault", *arguments]
    try:
        main()
    finally:
        atexit._run_exitfuncs()  # `multiprocessing` ends its processes without them.
