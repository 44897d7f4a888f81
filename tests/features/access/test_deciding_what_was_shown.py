import pytest

from memvault.errors import InvalidInput


def hold_back(vault, name):
    text = f"{name} was diagnosed with diabetes."
    return vault.remember(text, subject=name, key="diagnosis", value="diabetes", as_agent=True).id


@pytest.mark.parametrize("name", ["id", "queue"])
def test_a_group_or_a_queue_that_grew_is_not_decided_until_it_is_listed_again(vault, loaded_models, name):
    first = hold_back(vault, "Ana")
    (shown,) = vault.review().groups
    second = hold_back(vault, "Bo")
    with pytest.raises(InvalidInput, match="has changed since it was shown"):
        vault.approve(getattr(shown, name))
    (grown,) = vault.review(group=shown.id).groups
    assert vault.approve(getattr(grown, name)).decided == (first, second)


def test_no_name_decides_what_a_listing_left_out(vault, loaded_models):
    first, second, third = (hold_back(vault, name) for name in ("Ana", "Bo", "Cy"))
    (counted,), (shown,) = vault.review(limit=0).groups, vault.review(offset=1, limit=1).groups
    for name in (counted.id, shown.queue, shown.id.partition("@")[0]):
        with pytest.raises(InvalidInput, match="not all shown"):
            vault.approve(name)
    assert vault.approve(shown.id).decided == (second,)
    with pytest.raises(InvalidInput, match="has changed"):
        vault.approve(shown.id)
    for offset in (0, 1):
        vault.review(offset=offset, limit=1)
    assert vault.reject(shown.queue).decided == (first, third)


def test_a_conflict_is_not_won_against_a_rival_that_was_never_shown(vault):
    def use(value, reliability, since):
        about = {"subject": "shop", "key": "package_manager", "value": value, "valid_from": since}
        return vault.remember(f"The shop uses {value}.", **about, reliability=reliability).id

    use("pnpm", "confirmed_decision", "2025-01-01")
    weak = use("yarn", "email", "2025-09-01")
    (shown,) = vault.review().groups
    use("bun", "confirmed_decision", "2025-05-01")
    for name in (weak, *shown.pinned_ids, shown.id):
        with pytest.raises(InvalidInput, match="has changed since it was shown"):
            vault.approve(name)


@pytest.mark.parametrize(
    "limit",
    [
        {"workspaces": ["default"]},
        {"max_sensitivity": "low"},
        {"domains": ["shared"]},
        {"uses": ["decision_support"]},
        {"role": "email"},
        {"agent": True},
    ],
    ids=lambda limit: next(iter(limit)),
)
def test_an_owners_token_takes_no_limit(vault, limit):
    with pytest.raises(InvalidInput, match=f"{next(iter(limit))}: an owner's token has no limits"):
        vault.create_token("laptop", owner=True, **limit)
    assert vault.list_tokens().tokens == ()
