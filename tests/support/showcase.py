"""A small vault with something for every view of the web app to show."""

from datetime import UTC, datetime

from memvault import Vault
from tests.support.documents import make_pdf
from tests.support.folders import EXAMPLES

AGREEMENT = "The supplier keeps shipment records for ninety days after delivery."
CONNECTIONS = (
    ("Storefront", "depends_on", "Postgres"),
    ("Storefront", "led_by", "Dana Okafor"),
    ("Postgres", "backed_up_every", "6 hours"),
    ("Checkout", "uses", "Postgres"),
    ("Dana Okafor", "reports_to", "Omar Haddad"),
    ("Dana Okafor", "member_of", "Web team"),
    ("Omar Haddad", "lives_in", "Lyon"),
)


def fill(owner, folder):
    """Returns the address of each view, by name."""
    owner.import_paths(EXAMPLES)
    owner.import_paths(
        folder.write("oncall.md", "# On call\n\nThe rota changes on Mondays.\n\nPages go to Dana.\n")
    )
    owner.import_paths(
        folder.write("oncall.md", "# On call\n\nThe rota changes on Tuesdays.\n\nPages go to Dana.\n")
    )
    pages = ["Supply agreement", f"Deliveries arrive before noon.\n\n{AGREEMENT}"]
    owner.import_paths(folder.write("agreement.pdf", make_pdf(pages)))
    for tool, since in (("npm", "2025-02-01"), ("pnpm", "2026-03-10")):
        about = {"subject": "storefront", "key": "package_manager", "value": tool}
        claim = owner.remember(f"The storefront uses {tool}.", **about, valid_from=since).id
    _connect(owner, folder)
    _agent_at_work(owner, claim)
    session = owner.list_sessions().sessions[0].working_set_id
    oncall = owner.show_source("oncall.md")
    line, page = (owner.recall(text).results[0] for text in ("when are deploys frozen?", AGREEMENT))
    return {
        "start": "/",
        "ask": "/?q=when+are+deploys+frozen%3F&answer=1",
        "no-evidence": "/?q=violin+tuning&as_of=2026-01-01",
        "memories": "/memory",
        "memory": f"/memory/{claim}",
        "entities": "/graph",
        "graph": "/graph?entity=storefront",
        "graph-then": "/graph?entity=storefront&hops=1&as_of=2025-12-01",
        "correct": f"/correct?id={claim}&id={line.id}",
        "forget": f"/forget?id={oncall.source.id}",
        "sources": "/sources",
        "source": f"/sources/{oncall.source.id}",
        "cited-line": f"/sources/{line.citations[0].source_id}/text?memory={line.id}",
        "cited-page": f"/sources/{page.citations[0].source_id}/text?memory={page.id}",
        "diff": f"/sources/{oncall.source.id}/diff?earlier={oncall.snapshots[0].sha256}",
        "import": "/import",
        "exceptions": "/exceptions",
        "sessions": "/sessions",
        "session": f"/sessions/{session}",
        "event": f"/sessions/{session}/{owner.working_search(session).events[0].id}",
        "journal": "/journal?span=month",
        "manage": "/manage",
        "tokens": "/manage/tokens",
        "backups": "/manage/backups",
        "restore": "/manage/backups/restore?id=20260101&directory=/backups",
    }


def _connect(owner, folder):
    owner.import_paths(folder.write("Checkout.md", "Takes payments for the [[Storefront]]. #payments\n"))
    for subject, key, value in CONNECTIONS:
        said = f"{subject} {key.replace('_', ' ')} {value}."
        owner.remember(said, subject=subject, key=key, value=value, valid_from="2025-06-01")
    owner.rename_term("led_by", "managed_by")


def _agent_at_work(owner, claim):
    with Vault(url=owner.settings.url, token=owner.create_token("mail", role="email").token) as agent:
        agent.recall("which package manager?")
        agent.request_action("To: sam@example.com\nWe build the storefront with pnpm.", memories=[claim])
        for key, value in (("region", "Frankfurt"), ("database", "MySQL")):
            agent.remember(f"The storefront's {key} is {value}.", subject="storefront", key=key, value=value)
    about = {"workspace": "default", "session": "s1", "agent": "codex", "time": datetime.now(UTC).isoformat()}
    owner.capture(
        [
            {
                "id": "1",
                "kind": "prompt",
                "text": "We decided to cache product pages for five minutes.",
                **about,
            },
            {
                "id": "2",
                "kind": "tool",
                "tool": "shell",
                "command": "pnpm test",
                "text": "42 passed",
                **about,
            },
            {
                "id": "3",
                "kind": "reply",
                "text": "The product pages now send a max-age of 300 seconds.",
                **about,
            },
        ]
    )
    owner.run_jobs()
    owner.session_context("s1", agent="codex", occasion="prompt", prompt="Which package manager is used?")
