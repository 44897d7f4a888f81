"""One owner's work, with every kind of request that takes an idempotency key, and the jobs that follow."""

import json
from collections import Counter

from memvault import Query
from memvault.core.vault.api import RUN_JOBS, RunJobsRequest
from memvault.core.vault.operations import OPERATIONS
from tests.support.extraction import Extractor
from tests.support.vaults import opened, texts, values

BY_PATH = {operation.path: operation for operation in OPERATIONS if operation.method == "POST"}
JOB_SECONDS_MAX = 60
PNPM, BUN = "The shop uses pnpm as its package manager.", "The shop uses bun as its package manager."
FLOODED, KILN = "The cellar is flooded.", "The kiln is in Oslo."


def provider(request):
    """A scripted model. The conversations get a bad reply, and so are judged by the local rules."""
    asked = json.loads(request.data)
    if "excerpts" in asked:
        extractor = Extractor()
        extractor.knows(PNPM, "shop", "package_manager", "pnpm")
        extractor.knows(FLOODED, "cellar", "state", "flooded", temporary=True)
        return extractor(request)
    if "period" in asked:
        return {"statements": [{"cites": [0], "text": "The shop was worked on."}]}
    return {"statements": []}


class Workday:
    def __init__(self, vault, scratch):
        self.vault, self.scratch = vault, scratch
        scratch.mkdir()

    def run(self):
        for part in (self.documents, self.claims, self.guards, self.files, self.agents, self.conversations):
            part()
        self.vault.create_backup(self.scratch / "backups")
        mistake = self.vault.remember("A mistake.").id
        self.vault.forget(mistake, confirm=mistake)

    def outcome(self):
        """What two runs must agree on."""
        vault = self.vault
        assert self.run_jobs().notices == ()
        assert [group for group in vault.status().jobs if group.state != "scheduled"] == []
        assert vault.verify().damage == ()
        kinds = Counter(kind for (kind,) in opened(vault).store.database.execute("SELECT kind FROM entries"))
        return {
            "entries": kinds,
            "standup": values(vault.recall("standup time")),
            "kiln": sorted(texts(vault.recall("kiln Oslo"))),
            "file": vault.read_file("/kept/plan.md").content,
            "backups": [each.problem for each in vault.list_backups(self.scratch / "backups").backups],
        }

    def outcome_months_later(self):
        clock = opened(self.vault).clock
        clock.advance(days=13)  # The journal is summarised, and the temporary claims run out.
        self.run_jobs()
        clock.advance(days=100)  # The session's events expire.
        return self.outcome()

    def send(self, path, **fields):
        operation = BY_PATH[f"/v1/{path}"]
        return self.vault.backend.call(operation, operation.request.model_validate(fields))

    def run_jobs(self):
        return self.vault.backend.call(RUN_JOBS, RunJobsRequest(seconds=JOB_SECONDS_MAX))

    def documents(self):
        for text in (PNPM, BUN):
            (self.scratch / "shop.md").write_text(f"{text}\n\n{FLOODED}")
            self.vault.import_paths(self.scratch / "shop.md", extract=True)
            self.run_jobs()
        self.vault.inject(KILN)

    def claims(self):
        vault, standup = self.vault, {"subject": "standup", "key": "time"}
        vault.remember("Standup is at eight.", **standup, value="eight")
        nine = vault.remember("Standup is at nine.", **standup, value="nine").id
        vault.correct(nine, value="ten", text="Standup is at ten.")
        vault.retract(vault.remember("Standup is at six.", **standup, value="six").id)
        vault.derive(Query.select(key="time"), "Mornings are busy.", subject="day", key="load", value="busy")
        waiting = vault.remember("Ann likes tea.", subject="Ann", key="drink", value="tea", as_agent=True)
        vault.approve(waiting.id)
        vault.dismiss(vault.alias("Annie", "Ann").id)
        vault.remember("Ann tends the [[garden]].", subject="Ann", key="tends", value="[[garden]]")
        sign = vault.remember("The sign is red.").id
        vault.remember("The sign is white.", replaces=[sign])
        vault.undo_replacement(sign)
        vault.rename_term("tends", "minds")
        vault.summarize("kiln")
        vault.dream()
        vault.consolidate()

    def guards(self):
        """Each is also set to what it is already. That changes nothing, and must not do so later either."""
        vault = self.vault
        for is_on in (False, True, True, False):
            vault.hold("shop.md", is_on)
            vault.revoke("shop.md", is_on)
            vault.classify("shop.md", sensitivity="high" if is_on else "medium")
            vault.cardinality("drink", "multi" if is_on else "single")
            vault.stage_type("recipe", "stable" if is_on else "experimental")
            vault.share(is_on)
        vault.create_token("agent", workspaces=["default"])
        vault.revoke_token("agent")

    def files(self):
        vault = self.vault
        for paths in (["/kept/"], ["/kept/"], ["/"]):
            vault.set_memory_paths(paths)
        for text in ("Plan one.", "Plan one.", "Plan two."):
            vault.write_file("/plan.md", text, modified_at="2026-01-01")
        for folder in ("/kept", "/gone", "/gone"):
            vault.make_folder(folder, exist_ok=True)
        vault.move_file("/plan.md", "/kept/plan.md")
        vault.remove_file("/gone")

    def agents(self):
        vault, now = self.vault, opened(self.vault).clock().isoformat()
        about = {"workspace": "default", "session": "s", "agent": "codex", "time": now}
        said = {"prompt": "We decided to round down.", "reply": "Prices are rounded down now.", "end": ""}
        events = [{"id": kind, "kind": kind, "text": text, **about} for kind, text in said.items()]
        assert "rejected" not in {event.outcome for event in vault.capture(events).events}
        episode = vault.open_episode("Find the kiln").id
        vault.recall("kiln", episode=episode)
        vault.report_outcome(episode, "success")
        action = vault.request_action("Dear customer")
        vault.confirm_action(action.id, action.sha256)
        vault.redeem_action(action.id, "Dear customer")

    def conversations(self):
        self.send("conversations/create", conversation="chat")
        for follows in (True, False):
            self.send("conversations/update", conversation="chat", follows_story=follows)
        self.send("conversations/add", conversation="chat", messages=[{"text": "I live in Lyon."}])
        self.send("conversations/remember", conversation="chat", text="The user has a cat.")
        saved = self.send("conversations/save", conversation="chat")
        self.send("conversations/load", conversation="copy", saved=saved)
        self.send("conversations/delete", conversation="chat")
