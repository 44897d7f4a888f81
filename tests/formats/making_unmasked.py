"""Makes `1/unmasked.tar.gz`. Only the release of format 1 can: later ones mask these on the way in."""

import os
import shutil
import subprocess
from pathlib import Path

from memvault import Vault

ROOT = Path("/tmp/memvault-fixture")
TOKEN = "canaryQ7xK2mZ9pL4vB8nR3tW6yH1jD5fG0sX2cV"
NOTES = {
    "deploy.md": "# Deploys\n\nThe shop deploys with this:\n\n- name: DB_PASSWORD\n  value: canary-41\n",
    "bare.md": f"# Bot {TOKEN}\n\nThe kiosk bot signs in as {TOKEN} each night.\n\n## Spare\n\n{TOKEN}\n",
    "logins.txt": "site,password\n"
    + "".join(f"bakery portal {n},canary{chr(97 + n % 26)}\n" for n in range(90)),
    "cluster.txt": "The cluster admin has\nclient-key-data: " + "canary9Zk" * 300,
    "plain.md": "Tokens expire after two hours.\n",
}
SQL = "CREATE USER till IDENTIFIED BY 'canary-sql'"
EVENTS = (
    {"kind": "prompt", "text": f"We decided to always call the till API with {TOKEN} from now on."},
    {"kind": "tool", "tool": "Bash", "command": "redis-cli -a canary-52 ping", "text": "PONG"},
    {
        "kind": "tool",
        "tool": "Bash",
        "command": "cat wp-config.php",
        "text": "define('DB_PASSWORD', 'canary-63');",
    },
    *(
        {"kind": "reply", "text": f"{'So far so good. ' * n}The till API takes {TOKEN} now."}
        for n in range(7, 14)
    ),
)


def main():
    folder = Path(__file__).resolve().parent / "1"
    os.environ.update(MEMVAULT_HOME=str(ROOT / "unmasked/home"), MEMVAULT_CLIENT="fixture", TZ="UTC")
    (ROOT / "notes").mkdir(parents=True)
    try:
        os.chdir(ROOT)
        for name, text in NOTES.items():
            (ROOT / "notes" / name).write_text(text)
        with Vault() as vault:
            fill(vault)
        owner = ("--owner=0", "--group=0", "--numeric-owner")
        subprocess.run(["tar", *owner, "-czf", folder / "unmasked.tar.gz", "unmasked"], check=True)
    finally:
        shutil.rmtree(ROOT)


def fill(vault):
    vault.import_paths("notes")
    vault.remember(
        f"The till's account is made by {SQL} at setup.", subject="till", key="login", value="canary-sql"
    )
    about = {"workspace": "default", "agent": "codex", "session": "till", "time": "2025-06-02T12:00:00Z"}
    vault.capture([about | {"id": str(number)} | event for number, event in enumerate(EVENTS)])
    vault.run_jobs()
    vault.sync_pages()
    vault.export("unmasked/export")


if __name__ == "__main__":
    main()
