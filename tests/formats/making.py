"""Makes the fixtures of the current format, through the commands and the library: `make fixtures`."""

import asyncio
import json
import os
import shutil
import socket
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from memvault import Conversations, Query, Vault
from memvault.client.local import LocalBackend
from memvault.core.vault.opening import open_vault
from memvault.store.migrations import FORMAT_VERSION
from tests.support.documents import make_docx, make_pdf
from tests.support.extraction import Extractor, provider_environment
from tests.support.folders import Folder
from tests.support.scripted_model import scripted_model
from tests.support.servers import running_server
from tests.support.vaults import SetClock

# Paths and the host's name are stored, so both are ones that say nothing of the machine.
ROOT = Path("/tmp/memvault-fixture")
HOST = "fixture"
FIXTURES = Path(__file__).parent
ANONYMOUS = ("--owner=0", "--group=0", "--numeric-owner")
PASSPHRASE = "canary passphrase"
NEVER_EXPIRING = "[retention]\nsession_days = inf\nrestricted_days = inf\nrejected_days = inf\n"
LEAP = timedelta(hours=2)
DEPLOY = "# Deploys\n\n## Release\n\nDeploys are frozen on {day}.\n\nThe shop runs on Postgres.\n"
HOOK_EVENTS = (
    {"hook_event_name": "SessionStart", "source": "startup"},
    {"hook_event_name": "UserPromptSubmit", "prompt": "We decided to round prices to five cents."},
    {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_use_id": "1"}
    | {"tool_input": {"command": "pytest"}, "tool_response": "17 passed"},
    {"hook_event_name": "Stop", "last_assistant_message": "The till now rounds each total."},
    {"hook_event_name": "SessionEnd", "reason": "other"},
)


def main():
    folder = FIXTURES / str(FORMAT_VERSION)
    if socket.gethostname() != HOST:
        sys.exit("Run `make fixtures`, which gives this script a neutral host name.")
    if folder.exists() and sys.argv[1:] != ["--unreleased"]:
        sys.exit(
            f"Format {FORMAT_VERSION} has its fixtures. If no release wrote it: make fixtures UNRELEASED=1"
        )
    for name in [name for name in os.environ if name.startswith(("MEMVAULT_", "CLAUDE_"))]:
        if name != "MEMVAULT_MODEL_CACHE":
            del os.environ[name]
    os.environ.update(MEMVAULT_HOME=str(ROOT / "vault/home"), MEMVAULT_CLIENT=HOST, TZ="UTC")
    ROOT.mkdir()
    try:
        os.chdir(ROOT)
        make_first_vault()
        make_vault()
        make_spool()
        folder.mkdir(exist_ok=True)
        for name in ("vault", "locked", "backup", "spool", "export"):
            subprocess.run(["tar", *ANONYMOUS, "-czf", folder / f"{name}.tar.gz", name], check=True)
    finally:
        shutil.rmtree(ROOT)


def run(program, *arguments, input="", **variables):
    command = [Path(sys.executable).with_name(program), *arguments]
    options = {
        "env": os.environ | variables,
        "start_new_session": True,
    }  # No terminal, so a prompt reads input.
    subprocess.run(command, input=input, text=True, check=True, stdout=subprocess.DEVNULL, **options)


def make_first_vault():
    """The main vault is loaded from its export. It then gets a passphrase, and is a fixture of its own."""
    with Vault("locked/home") as vault:
        vault.remember("The spare key hangs behind the oven.")
        with Vault(
            backend=LocalBackend(open_vault(vault.settings, SetClock(datetime.now(UTC) + LEAP)))
        ) as ahead:
            ahead.clock(confirm=True)  # The next request finds the clock back from this leap.
        vault.create_token("left-behind")
        vault.export("first-export")
    run("memvault", "key", "rotate", "--passphrase", input=f"{PASSPHRASE}\n" * 2, MEMVAULT_HOME="locked/home")


def make_vault():
    beside, notes = Folder(ROOT / "vault"), Folder(ROOT / "notes")
    with Vault() as vault:
        beside.write("home/config.toml", NEVER_EXPIRING)
        vault.load_export("first-export")
        earlier = vault.create_backup("backup/folder").id
        vault.import_paths(beside.write("undone.md", "The restore takes this away."))
        vault.revoke("undone.md")
    (beside / "undone.md").unlink()
    run("memvault", "backup", "restore", "backup/folder", earlier, "--confirm", earlier)
    with Vault() as vault:
        give_up_a_loss(vault, beside / "home")
        import_documents(vault, notes)
        keep_claims(vault)
        work_as_an_agent(vault)
        govern_and_forget(vault)
        asyncio.run(converse())
    use_a_provider(notes)
    with (
        running_server(beside / "home") as server,
        Vault("client", url=server.url, token=server.token) as client,
    ):
        client.pull_backup("pulled")
    with Vault() as vault:
        beside.write("token", vault.create_token("reader", workspaces=["default"]).token)
        beside.write("proof.json", vault.prove("when are deploys frozen?").model_dump_json())
        beside.write("checkpoint.json", vault.checkpoint().model_dump_json())
        vault.run_jobs()
        vault.sync_pages()
        vault.rebuild()
        vault.capture([event("late", "prompt", "We decided to open the bakery at seven.")])  # Its job waits.
        Folder(ROOT / "backup").write("id", vault.create_backup("backup/folder").id)
        vault.export("export")
    run("memvault", "key", "export", "backup/recovery.key")


def give_up_a_loss(vault, home):
    before = set(home.rglob("*.original"))
    source = vault.remember("No backup holds this note.").memories[0].citations[0].source_id
    (lost,) = set(home.rglob("*.original")) - before
    lost.unlink()
    vault.mend(give_up=vault.mend().give_up)
    vault.forget(source, confirm=source)


def import_documents(vault, notes):
    notes.write("deploy.md", DEPLOY.format(day="Mondays"))
    notes.write("retours.txt", "Les retours sont acceptés pendant trente jours.\r\n".encode("cp1252"))
    notes.write("agreement.pdf", make_pdf(["Supply agreement", "Flour is delivered before noon."]))
    notes.write("handbook.docx", make_docx("## Leave", "Everyone has twenty-five days of holiday."))
    said = {"id": "m1", "speaker": "Ana", "time": "2025-05-04T09:00:00Z"}
    notes.write_conversation("chat.jsonl", said | {"text": "The van was repainted green."})
    notes.write("pay.md", "The salary canary is 7731.\n")
    notes.write("old-prices.md", "Jam costs four euros.\n")
    vault.import_paths(notes)
    notes.write("deploy.md", DEPLOY.format(day="Fridays"))
    vault.import_paths(notes)
    vault.set_memory_paths(["/kept/"])
    vault.make_folder("kept")
    vault.write_file("kept/oven.md", "The oven is descaled every spring.\n")


def keep_claims(vault):
    for tool, since in (("npm", "2024-01-01"), ("pnpm", "2025-03-01")):
        vault.remember(f"The shop uses {tool}.", subject="shop", key="manager", value=tool, valid_from=since)
    wrong = vault.remember("Ana lives in Lille.", subject="Ana", key="lives_in", value="Lille").id
    vault.correct(wrong, value="Lyon", text="Ana lives in Lyon.")
    vault.retract(vault.remember("The cellar is haunted.").id)
    vault.remember("Perhaps yarn.", subject="docs", key="manager", value="yarn", as_agent=True)
    sign = vault.remember("The sign is painted red.").id
    vault.remember("The sign is white from now on.", replaces=[sign])
    vault.cardinality("manager", "single")
    vault.derive(Query.select("deploys frozen"), "Ship midweek.", subject="ship", key="day", value="midweek")
    with Vault(workspace="personal") as other:
        other.remember("My bicycle is blue.", sensitivity="high", domain="personal")


def event(session, kind, text):
    about = {"workspace": "default", "agent": "codex", "time": "2025-06-02T12:00:00Z"}
    return about | {"id": kind, "session": session, "kind": kind, "text": text}


def work_as_an_agent(vault):
    vault.capture(
        [
            event("cache", "prompt", "We decided to cache product pages for five minutes."),
            event("cache", "tool", "42 passed") | {"tool": "shell", "command": "pnpm test"},
            event("health", "prompt", "Bo was diagnosed with diabetes last year."),
        ]
    )
    vault.run_jobs()
    for _ in range(2):
        vault.remember("Standup is in the blue room.")
    episode = vault.open_episode("Find the standup").id
    vault.recall("where is the standup?", episode=episode)
    vault.report_outcome(episode, "success")
    vault.consolidate()


def govern_and_forget(vault):
    vault.request_action("Send the invoice.")
    vault.hold("notes/agreement.pdf")
    vault.revoke("notes/old-prices.md")
    vault.forget("notes/pay.md", confirm="notes/pay.md")


async def converse():
    async with Conversations() as chats:
        await chats.create("tale", world={"place": "an inn"}, follows_story=False)
        await chats.add("tale", "My horse is called Biscuit.")


def use_a_provider(notes):
    extractor = Extractor()
    said = extractor.knows("The warehouse is in Nantes.", "warehouse", "location", "Nantes")

    def reply(request):
        if "excerpts" in (asked := json.loads(request.data)):
            return extractor(request)
        return {
            "statements": [{"cites": [each["index"]], "text": each["text"]} for each in asked["memories"]]
        }

    with scripted_model(reply) as model:
        os.environ.update(provider := provider_environment(model))
        with Vault() as vault:
            vault.import_paths(notes.write("warehouse.md", said), extract=True)
            vault.run_jobs()
            past = datetime.now(UTC) - timedelta(days=2)  # Only a recent, finished day is summed up.
            about = {"subject": "shop", "key": "cache", "value": "Redis", "type": "decision"}
            vault.remember("We chose Redis.", **about, said_at=past)
            vault.journal(date=past.date(), zone="UTC", wait=True)
            vault.run_jobs()
        for name in provider:
            del os.environ[name]


def make_spool():
    for payload in HOOK_EVENTS:
        given = json.dumps(payload | {"session_id": "offline", "cwd": str(ROOT)})
        run("memvault-hook", "claude", input=given, MEMVAULT_HOME=str(ROOT / "spool/home"))


if __name__ == "__main__":
    main()
