import pytest

from memvault.errors import InvalidInput
from tests.support.vaults import ledger_length, texts


def test_a_note_is_recalled_by_meaning_as_soon_as_remember_returns(either_vault):
    either_vault.remember("The dentist appointment is on Tuesday.")
    reply = either_vault.recall("when do I get my teeth checked?")
    assert (texts(reply), reply.notices) == (["The dentist appointment is on Tuesday."], ())


def test_a_request_delivered_three_times_is_one_memory(either_vault):
    first = either_vault.remember("Standup is at nine.", idempotency_key="once")
    length = ledger_length(either_vault)
    repeats = [either_vault.remember("Standup is at nine.", idempotency_key="once") for _ in range(2)]
    assert repeats == [first, first]
    assert ledger_length(either_vault) == length


def test_a_note_is_not_recalled_before_it_is_valid(vault):
    vault.remember("The office moves to Lyon.", valid_from="2099-01-01")
    assert not vault.recall("office").results
    assert vault.recall("office", as_of="2099-01-01").results


@pytest.mark.parametrize("text", ["", " \n", "ghp_" + "a1B2" * 9])
def test_a_note_with_nothing_to_keep_is_refused(vault, text):
    with pytest.raises(InvalidInput, match=r"^text: "):
        vault.remember(text)
    assert ledger_length(vault) == 0
