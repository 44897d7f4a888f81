"""The owner's own machine, which reaches the server only through a real sshd."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from memvault import Vault
from memvault.client.setup.connecting import is_listening
from memvault.errors import Unavailable
from tests.stack.engine import run, sandbox, until
from tests.support.ssh_server import new_key

PROGRAMS = Path(sys.executable).parent
DESTINATION = "owner@127.0.0.1"


class Client:
    def __init__(self):
        self.folder = sandbox() / "client"
        self.home, self.ssh_config = self.folder / "memvault", self.folder / "ssh_config"
        self.folder.mkdir()
        self._environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "MEMVAULT_HOME": str(self.home),
        }
        self._ssh, self._closing = None, threading.Event()
        self._keeper = threading.Thread(target=self._keep_tunnel)

    def __call__(self, *arguments, **options):
        return run(PROGRAMS / "memvault", *arguments, env=self._environment, cwd=self.folder, **options)

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def vault(self, workspace="default"):
        return Vault(self.home, workspace=workspace)

    def is_served(self):
        """Waits go through the library, since a command's every start costs half a second."""
        with suppress(Unavailable), self.vault() as vault:
            return vault.status()

    def recalls(self, question, words):
        with self.vault("sessions") as vault:
            return any(words in result.text for result in vault.recall(question).results)

    def hook(self, event, session, **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.folder), **fields}
        return run(
            PROGRAMS / "memvault-hook", "codex", input=json.dumps(payload), env=self._environment
        ).stdout

    def capture_turn(self, session, turn, prompt):
        self.hook("UserPromptSubmit", session, turn_id=turn, prompt=prompt)
        self.hook("Stop", session, turn_id=turn, last_assistant_message=f"Noted, as {turn}.")

    def open_tunnel(self):
        self._keeper.start()

    def cut_tunnel(self):
        cut = self._ssh
        cut.kill()
        until(lambda: self._ssh is not cut)

    def close(self):
        self._closing.set()
        while self._keeper.is_alive():
            self._ssh and self._ssh.kill()
            self._keeper.join(0.2)

    def _keep_tunnel(self):
        """In place of launchd or systemd, which start it again whenever it ends."""
        command = self.json("tunnel")["command"]
        while not self._closing.is_set():
            self._ssh = subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            self._ssh.wait()
            self._closing.wait(2)


@contextmanager
def client_behind_sshd():
    client, keys = Client(), sandbox() / "sshd"
    keys.mkdir()
    (client.folder / "known_hosts").write_text(f"127.0.0.1 {new_key(keys / 'host')}")
    (keys / "authorized").write_text(new_key(client.folder / "key"))
    client.ssh_config.write_text(
        f"IdentityFile {client.folder}/key\nIdentityAgent none\n"
        f"UserKnownHostsFile {client.folder}/known_hosts\n"
    )
    (keys / "config").write_text(
        f"ListenAddress 127.0.0.1\nHostKey {keys}/host\nPidFile none\nStrictModes no\nAllowUsers owner\n"
        f"AuthorizedKeysFile {keys}/authorized\nAuthenticationMethods publickey\n"
    )
    with subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", keys / "config", "-E", keys / "log"]) as sshd:
        try:
            until(lambda: is_listening(22), (keys / "log").read_text)
            yield client
        finally:
            client.close()
            sshd.terminate()
