"""A Docker engine of the sandbox's own. It keeps its images from run to run, and nothing else."""

import fcntl
import json
import os
import pwd
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from tests.stack.downloads import cache, compose_plugin

PATIENCE_SECONDS = 300


def sandbox():
    if "SANDBOX" not in os.environ or not Path("/run/machine").is_dir():
        raise RuntimeError(
            "This restarts an engine and kills containers. Run it through tests/stack/sandbox."
        )
    return Path(os.environ["SANDBOX"])


def run(*command, expect=0, **options):
    options = {"input": "", "timeout": 3 * PATIENCE_SECONDS, "errors": "replace"} | options
    done = subprocess.run(list(map(os.fspath, command)), capture_output=True, encoding="utf-8", **options)
    assert expect in (None, done.returncode), (
        f"{command} gave {done.returncode}:\n{done.stdout}\n{done.stderr}"
    )
    return done


def docker(*arguments, **options):
    return run("docker", *arguments, **options).stdout.strip()


def until(condition, describe=lambda: "the condition never held"):
    """The bound only keeps a broken test from hanging."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (outcome := condition()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.5)
    return outcome


class Engine:
    def __init__(self):
        self.log = sandbox() / "engine.log"
        self._process = None

    def start(self):
        settings = {
            "data-root": str(cache() / "stack-engine"),
            "cgroup-parent": f"/{sandbox().name}",
            "group": str(pwd.getpwnam("owner").pw_gid),
            "log-level": "warn",
        }
        (config := sandbox() / "daemon.json").write_text(json.dumps(settings))
        with self.log.open("a") as log:
            self._process = subprocess.Popen(["dockerd", "--config-file", config], stdout=log, stderr=log)
        until(self._answers, self.log.read_text)

    def stop(self):
        self._process.terminate()
        self._process.wait(PATIENCE_SECONDS)

    def remove_containers(self):
        if containers := docker("ps", "--all", "--quiet").split():
            docker("rm", "--force", "--volumes", *containers)
        docker("network", "prune", "--force")

    def _answers(self):
        assert self._process.poll() is None, self.log.read_text()
        return run("docker", "version", expect=None).returncode == 0


@contextmanager
def running_engine():
    plugins = sandbox() / "docker/cli-plugins"
    plugins.mkdir(parents=True)
    shutil.copy(compose_plugin(), plugins)
    os.environ["DOCKER_CONFIG"] = str(plugins.parent)
    with (cache() / "stack-engine.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Two engines cannot share their images' folder.
        engine = Engine()
        engine.start()
        try:
            engine.remove_containers()  # Those of a run that was killed.
            yield engine
            engine.remove_containers()
        finally:
            engine.stop()
