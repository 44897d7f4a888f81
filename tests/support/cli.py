import json
import os
import subprocess
import sys
from contextlib import contextmanager

# Root reads every file, unless it gives up these capabilities.
WITHOUT_ROOT_POWERS = (
    ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
)


class Cli:
    """Runs the real command in a process of its own."""

    def __init__(self, directory, program=(sys.executable, "-m", "memvault")):
        self.directory = directory
        self.program = program

    def __call__(self, *arguments, expect=0, env=(), prefix=(), **options):
        done = subprocess.run(
            [*prefix, *self.program, *map(os.fspath, arguments)],
            cwd=self.directory,
            env=os.environ | dict(env),
            capture_output=True,
            timeout=300,
            **{"encoding": "utf-8", "errors": "replace", "input": ""} | options,
        )
        assert done.returncode == expect, (done.stdout, done.stderr)
        assert "Traceback" not in str(done.stderr)
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    @contextmanager
    def started(self, *arguments, env=(), **options):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*self.program, *map(os.fspath, arguments)]
        with subprocess.Popen(
            command, cwd=self.directory, env=os.environ | dict(env), text=True, **streams | options
        ) as process:
            try:
                yield process
            finally:
                process.kill()
