"""A real sshd on loopback, for this user alone, with keys and a home of its own."""

import getpass
import os
import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from memvault.client.setup.connecting import is_listening
from tests.support.needs import lacking
from tests.support.servers import eventually, free_port


@dataclass
class SshServer:
    destination: str
    home: Path
    """`~` on the server."""
    config: Path
    """For the client, in place of the user's own."""
    known_hosts: Path
    authorized_keys: Path


def new_key(path):
    """Its public half."""
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return Path(f"{path}.pub").read_text()


@contextmanager
def running_sshd(folder):
    sshd = shutil.which("sshd", path=os.pathsep.join((*os.get_exec_path(), "/usr/sbin")))
    if not (sshd and shutil.which("ssh")):
        lacking("OpenSSH's server and client")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # Run by root, sshd insists on it.
    port, user = free_port(), getpass.getuser()
    server = SshServer(
        f"{user}@127.0.0.1", *(folder / name for name in ("home", "config", "known_hosts", "authorized_keys"))
    )
    server.home.mkdir(parents=True)
    server.known_hosts.write_text(f"[127.0.0.1]:{port} {new_key(folder / 'host-key')}")
    server.authorized_keys.write_text(new_key(folder / "user-key"))
    server.config.write_text(
        f"Port {port}\nIdentityFile {folder}/user-key\nIdentitiesOnly yes\nIdentityAgent none\n"
        f"UserKnownHostsFile {server.known_hosts}\nGlobalKnownHostsFile /dev/null\n"
        "KexAlgorithms curve25519-sha256\n"
    )
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host-key\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {server.authorized_keys}\nAllowUsers {user}\nAuthenticationMethods publickey\n"
        f"PermitOpen 127.0.0.1:*\nSetEnv HOME={server.home}\n"
    )
    with subprocess.Popen([sshd, "-D", "-f", folder / "sshd_config", "-E", folder / "log"]) as process:
        try:
            eventually(lambda: process.poll() is not None or is_listening(port))
            assert process.poll() is None, (folder / "log").read_text()
            yield server
        finally:
            process.terminate()
