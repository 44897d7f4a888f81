"""The workspaces are followed, not read again. No caller may be shown what the ledger no longer says."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from memvault import Vault
from memvault.core.vault.workspaces import ensure_workspace, shared_with, workspace_names
from memvault.domain.contract import AGENT_CONTRACT
from tests.support.vaults import opened, tamper


def shared(vault):
    return shared_with(opened(vault), AGENT_CONTRACT)


def test_sharing_by_another_process_holds_from_the_next_request_on(vault, home):
    with Vault(home, workspace="team") as other:
        for is_shared in (True, False, True):
            other.share(is_shared)
            assert vault.whoami().shared_workspaces == (("team",) if is_shared else ())


def test_a_workspace_of_a_write_that_was_rolled_back_is_not_kept(vault):
    with suppress(KeyError), opened(vault).ledger.writing("test") as write:
        ensure_workspace(opened(vault), write, "never")
        assert "never" in workspace_names(opened(vault)).values()
        raise KeyError
    vault.workspace = "kept"
    vault.share()
    assert list(workspace_names(opened(vault)).values()) == ["kept"]


def test_a_damaged_end_of_sharing_withholds_at_once(vault, home):
    vault.share()
    assert shared(vault) == ("default",)
    with Vault(home) as other:
        other.share(False)
    last = "SELECT max(position) FROM entries WHERE kind = 'workspace'"
    tamper(home, f"UPDATE entries SET body = zeroblob(length(body)) WHERE position = ({last})")
    assert shared(vault) == ()


def test_a_request_learns_of_damage_that_another_thread_has_met(vault):
    store = opened(vault).store

    def meet_damage():
        store.damage.note_file("a file", is_damaged=True)
        store.damage.save()

    with store.database.one_request(), ThreadPoolExecutor(1) as other:
        assert not store.damage.findings().files
        other.submit(meet_damage).result()
        assert store.damage.findings().files == ("a file",)
