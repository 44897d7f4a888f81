import json
import os
import subprocess
import sys
from contextlib import contextmanager

from tests.support.forking import run_forked

FRESH_INTERPRETER = (sys.executable, "-m", "memvault")
READ_AT_START = ("PYTHON", "LC_", "LANG", "TZ", "HF_")
PATIENCE_SECONDS = 300
# Root reads every file, unless it gives up these capabilities.
WITHOUT_ROOT_POWERS = (
    ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
)


class Cli:
    """Runs the real command in a process of its own: a fork, unless how the interpreter starts matters."""

    def __init__(self, directory, program=None):
        self.directory = directory
        self.program = program or FRESH_INTERPRETER
        self._may_fork = program is None

    def __call__(self, *arguments, expect=0, env=(), prefix=(), input="", **options):
        arguments, environment = list(map(os.fspath, arguments)), os.environ | dict(env)
        is_plain = not (prefix or options or any(name.startswith(READ_AT_START) for name in dict(env)))
        if self._may_fork and is_plain:
            done = run_forked(arguments, self.directory, environment, input, PATIENCE_SECONDS)
        else:
            done = subprocess.run(
                [*prefix, *self.program, *arguments],
                cwd=self.directory,
                env=environment,
                input=input,
                capture_output=True,
                timeout=PATIENCE_SECONDS,
                **{"encoding": "utf-8", "errors": "replace"} | options,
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
