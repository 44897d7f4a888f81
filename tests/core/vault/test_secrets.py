import logging

import pytest

from memvault.domain.memory import Memory
from memvault.text.secrets.finding import mask_secrets
from tests.support.vaults import opened, texts

KEY_BODY = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC"
PRIVATE_KEY = "\n".join(
    ["-----BEGIN " + "PRIVATE KEY-----", *[KEY_BODY * 2] * 40, "-----END " + "PRIVATE KEY-----"]
)
NOTE = f"""# Staging token=heading-canary-19

Run export DB_PASSWORD=canary-71 before the migration starts.

The mirror is at https://deploy:url-canary-33@mirror.example.com/repo today.

{PRIVATE_KEY}
"""
CANARIES = ("canary-71", "url-canary-33", "heading-canary-19", KEY_BODY)


def test_secrets_reach_no_plan_memory_index_or_log_but_the_snapshot_stays_exact(vault, notes, caplog):
    caplog.set_level(logging.DEBUG)
    notes.write("staging.md", NOTE)
    plan = vault.plan_import(notes, reason="with password=canary-71", owner="password=canary-71")
    report = vault.commit_import(plan)
    store = opened(vault).store
    memories = [
        entry.record.model_dump_json()
        for entry in store.ledger.follow([Memory], store.workspace_id("default"))
    ]
    shown = [
        plan.model_dump_json(),
        report.model_dump_json(),
        vault.show_source("notes/staging.md").model_dump_json(),
    ]
    assert plan.files[0].preview.secret_count == 4
    assert len(memories) >= 2
    for canary in CANARIES:
        assert canary not in "".join([*memories, *shown, caplog.text])
    assert "canary" in vault.recall("canary", explain=True).unmentioned
    assert vault.original("notes/staging.md").decode() == NOTE


def test_citations_are_split_around_a_secret(vault, notes):
    notes.write("staging.md", NOTE)
    vault.import_paths(notes)
    reply = vault.recall("before the migration starts")
    assert texts(reply)[0] == "Run export DB_PASSWORD=[secret] before the migration starts."
    assert [c.quote for c in reply.results[0].citations] == [
        "Run export DB_PASSWORD=",
        "before the migration starts.",
    ]
    assert vault.verify().ok


def test_credentials_in_an_origin_are_not_kept(vault, notes):
    vault.import_paths(
        notes.write("page.md", "Rates rose."), origin="https://me:origin-canary-5@example.com/rates"
    )
    assert [source.location for source in vault.list_sources()] == ["https://me:[secret]@example.com/rates"]


@pytest.mark.parametrize("rule", ["|--|--|", "|-|-|", "|:-:|:-:|", None])
def test_a_password_column_is_masked_however_the_table_is_ruled(rule):
    table = (
        f"| user | password |\n{rule}\n| bob | canary-17 |"
        if rule
        else "user | password\n--- | ---\nbob | canary-17"
    )
    assert mask_secrets(table) == table.replace("canary-17", "[secret]")
