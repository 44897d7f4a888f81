from memvault import Vault
from memvault.client.contact import drain_spool
from memvault.hook.spool import Spool
from tests.hook.test_contact import forget_session, kept_text
from tests.hook.test_spool import event


def test_a_purge_reaches_events_that_were_set_aside_and_spares_the_others(loaded_models, home):
    refused = {"time": "soon"}
    others = [
        event(3, text="Badgers") | refused | {"session": "other"},
        event(4, text="Voles") | {"session": "no\0name"},
    ]
    Spool(str(home)).append([event(1), event(2, text="Otters") | refused, *others])
    with Vault(workspace="sessions") as vault:
        drain_spool(home, vault.backend)
        assert (Spool(str(home)).status().set_aside, "Otters" in kept_text(home)) == (3, True)
        forget_session(vault, "s")
    assert (kept_text(home), Spool(str(home)).retry()) == ("Badgers Voles", 2)


def test_an_event_outside_the_tokens_workspaces_is_not_taken_for_forgotten(loaded_models, server, home):
    Spool(str(home)).append([event(1, text="Otters") | {"workspace": "elsewhere"}])
    with Vault(url=server.url, token=server.token) as owner:
        token = owner.create_token("a", agent=True).token
    with Vault(url=server.url, token=token) as agent:
        drain_spool(home, agent.backend, thorough=True)
    assert (Spool(str(home)).status().set_aside, kept_text(home)) == (1, "Otters")
