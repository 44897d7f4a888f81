import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from memvault.domain.reading import Format, ReadLimits
from memvault.errors import Unavailable, Unreadable
from memvault.readers import sandbox as sandbox_module
from memvault.readers.sandbox import Sandbox

# A child whose reader runs each "file" as Python, and returns what that leaves in `text`.
SCRIPTED_CHILD = """
import os, pathlib, resource, sys, time
from memvault.errors import Unreadable
from memvault.domain.reading import Reading
from memvault.readers.sandbox_child import serve

def read(content, file_format, limits):
    names = {**globals(), "text": ""}
    exec(content, names)
    return Reading(reader="scripted/1", text=str(names["text"]), passages=())

serve(read)
"""
SCRIPTED_COMMAND = (sys.executable, "-c", SCRIPTED_CHILD)

PARENT = f"""
import sys
from memvault.domain.reading import ReadLimits
from memvault.readers import sandbox

sandbox.CHILD_COMMAND = {SCRIPTED_COMMAND!r}
try:
    sandbox.Sandbox(ReadLimits()).read(sys.argv[1].encode(), "text")
except KeyboardInterrupt:
    pass
"""


@pytest.fixture
def scripted(monkeypatch):
    monkeypatch.setattr(sandbox_module, "CHILD_COMMAND", SCRIPTED_COMMAND)
    opened = []

    def open_sandbox(**limits):
        opened.append(Sandbox(ReadLimits(**limits)))
        return opened[-1]

    yield open_sandbox
    for sandbox in opened:
        sandbox.close()


def run(sandbox, script):
    return sandbox.read(script.encode(), Format.TEXT).text


def child_id(sandbox):
    return int(run(sandbox, "text = os.getpid()"))


def spin_after_signing(path):
    return f"pathlib.Path({str(path)!r}).write_text(str(os.getpid()))\nwhile True: pass"


def signer_of(path):
    return int(eventually(lambda: path.exists() and path.read_text()))


def has_ended(process_id):
    if sys.platform == "linux":  # Containers often have no `ps`.
        try:
            return ") Z" in Path(f"/proc/{process_id}/stat").read_text()
        except OSError:
            return True
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(process_id)], capture_output=True).stdout
    return state.strip()[:1] in (b"", b"Z")


def eventually(condition):
    for _ in range(3000):
        if outcome := condition():
            return outcome
        time.sleep(0.02)
    pytest.fail("The condition never came true.")


def test_reads_with_the_real_readers_whatever_the_current_directory_holds(tmp_path, monkeypatch):
    for module in ("memvault", "pydantic", "ctypes"):
        (tmp_path / f"{module}.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    with closing(Sandbox(ReadLimits())) as sandbox:
        reading = sandbox.read("# Déploiement\n\nFrozen on Fridays.\n".encode(), Format.MARKDOWN)
    assert reading.passages[-1].locator.section == "Déploiement"


def test_one_child_serves_many_files_and_outlives_a_refusal(scripted):
    sandbox = scripted()
    first = child_id(sandbox)
    with pytest.raises(Unreadable, match=r"^password-protected$"):
        run(sandbox, "raise Unreadable('password-protected')")
    assert child_id(sandbox) == first != os.getpid()


@pytest.mark.parametrize(
    ("script", "limits", "cause"),
    [
        ("while True: pass", {"parse_seconds": 1}, "limits.parse_seconds"),
        ("import re; re.match('(a+)+b', 'a' * 99)", {"parse_seconds": 1}, "limits.parse_seconds"),
        ("held = b'x' * 2**27; time.sleep(99)", {"parse_memory_mib": 100}, "limits.parse_memory_mib"),
        ("raise MemoryError", {}, "limits.parse_memory_mib"),
        ("os.write(2, b'canary'); os.abort()", {}, "crashed"),
        ("raise KeyError('canary')", {}, "KeyError"),
    ],
)
def test_a_runaway_or_broken_parser_costs_only_that_file(scripted, capfd, script, limits, cause):
    sandbox = scripted(**limits)
    first = child_id(sandbox)
    with pytest.raises(Unreadable, match=cause) as refusal:
        run(sandbox, script)
    assert "canary" not in str(refusal.value)
    assert capfd.readouterr() == ("", "")
    assert has_ended(first)
    assert child_id(sandbox) != first


@pytest.mark.skipif(not Path("/bin/ps").exists(), reason="needs /bin/ps")
def test_memory_is_limited_on_systems_without_proc(scripted, monkeypatch):
    sandbox = scripted(parse_memory_mib=100, parse_seconds=30)
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(Unreadable, match=r"limits\.parse_memory_mib"):
        run(sandbox, "held = b'x' * 2**27; time.sleep(99)")


def test_the_child_cannot_dump_core(scripted):
    assert run(scripted(), "text = resource.getrlimit(resource.RLIMIT_CORE)") == "(0, 0)"


def test_a_parser_that_prints_does_not_garble_its_reply(scripted):
    assert run(scripted(), "os.write(1, b'noise'); text = 'signal'") == "signal"


def test_each_thread_gets_its_own_answer(scripted):
    sandbox = scripted()
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda number: run(sandbox, f"text = '{number} ' * 50_000"), range(40)))
    assert answers == [f"{number} " * 50_000 for number in range(40)]


def test_a_child_that_died_while_idle_is_not_blamed_on_the_next_file(scripted):
    sandbox = scripted()
    first = child_id(sandbox)
    os.kill(first, signal.SIGKILL)
    os.waitpid(first, 0)
    assert run(sandbox, "text = 'fine'") == "fine"


def test_a_child_that_cannot_start_is_not_blamed_on_the_file(monkeypatch):
    monkeypatch.setattr(sandbox_module, "CHILD_COMMAND", (sys.executable, "-c", "raise ImportError"))
    with pytest.raises(Unavailable):
        Sandbox(ReadLimits()).read(b"Fine.", Format.TEXT)


def test_closing_interrupts_a_read_without_blaming_the_file(scripted, tmp_path):
    sandbox = scripted()
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(run, sandbox, spin_after_signing(tmp_path / "id"))
        child = signer_of(tmp_path / "id")
        sandbox.close()
    assert isinstance(reading.exception(), Unavailable)
    assert has_ended(child)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_the_child_ends_quietly_with_its_parent(tmp_path, ending):
    command = [sys.executable, "-c", PARENT, spin_after_signing(tmp_path / "id")]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # Background jobs ignore it.
    ) as parent:
        child = signer_of(tmp_path / "id")
        os.killpg(parent.pid, ending)
        assert parent.stderr.read() == b""
    eventually(lambda: has_ended(child))
