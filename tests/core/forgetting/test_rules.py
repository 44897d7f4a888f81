"""Every kind of record has a purge rule, and a purge of a vault that holds them all bears each one out."""

import subprocess
from collections import Counter
from itertools import pairwise
from pathlib import Path

from memvault import Vault
from memvault.core.vault.registry import Reached, features
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.claim import Claim
from memvault.domain.entry import Record
from memvault.domain.memory import Memory
from memvault.store.migrations import FORMAT_VERSION
from memvault.text.copies import spelling
from tests.support.vaults import opened

FIXTURE = Path(__file__).parents[2] / "formats" / str(FORMAT_VERSION) / "vault.tar.gz"


def stored_kinds(base=Record):
    """Both `Record` and a reply that extends one are left out."""
    for kind in base.__subclasses__():
        if "entry_kind" in vars(kind) and kind.__module__.startswith("memvault."):
            yield kind
        yield from stored_kinds(kind)


def rules():
    return [each for feature in features() for each in feature.purge_rules().items()]


def readable(vault, kinds):
    return [entry for kind in kinds for entry in opened(vault).ledger.everywhere(kind)]


def word_pairs(text):
    words = spelling(text).split()
    return set(pairwise(words))


def test_every_kind_of_record_has_one_purge_rule():
    declared = Counter(kind for kind, _ in rules())
    assert declared == Counter(set(stored_kinds()))


def test_purging_every_source_leaves_only_the_kinds_that_hold_nothing_of_them(loaded_models, tmp_path):
    subprocess.run(["tar", "-xpf", FIXTURE, "-C", tmp_path], check=True)
    kept = {kind for kind, rule in rules() if rule is Reached.NEVER}
    reached = {kind for kind, _ in rules()} - kept
    with Vault(tmp_path / "vault/home") as vault:
        vault.request_action("Say that deploys are frozen.", memories=[vault.recall("deploys").results[0].id])
        assert {type(entry.record) for entry in readable(vault, reached)} == reached
        said = {pair for entry in readable(vault, (Memory, Claim)) for pair in word_pairs(entry.record.text)}
        for name in list(workspace_names(opened(vault)).values()):
            workspace = Vault(backend=vault.backend, workspace=name)
            for source in workspace.list_sources():
                workspace.hold(source.id, held=False)
            while source := next(iter(workspace.list_sources()), None):
                workspace.forget(source.id, confirm=source.id)
        left = [entry.record for entry in readable(vault, reached)]
        assert [getattr(record, "content", record) for record in left] == ["Send the invoice."]  # Cites none.
        assert not any(said & word_pairs(entry.record.model_dump_json()) for entry in readable(vault, kept))
