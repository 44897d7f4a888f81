"""None of these needs Hindsight itself."""

import pytest
from pydantic import ValidationError

from memvault.core.vault.settings import HindsightSettings
from memvault.features.hindsight.syncing import HindsightChore
from tests.support.scripted_model import Response, scripted_model
from tests.support.servers import free_port
from tests.support.vaults import opened, texts


@pytest.mark.parametrize(
    "url", ["http://127.0.0.1:8888", "http://localhost:8888", "http://[::1]:8888", "http://hindsight:8888"]
)
def test_loopback_and_the_stack_are_accepted(url):
    assert HindsightSettings(url=f"{url}/").url == url


@pytest.mark.parametrize(
    "url",
    [
        "https://hindsight.invalid",
        "http://127.0.0.1.invalid",
        "http://127.0.0.1@elsewhere.invalid",
        "http://192.0.2.1:8888",
        "http://127.0.0.1:99999",
        "127.0.0.1:8888",
    ],
)
def test_any_other_endpoint_is_refused(url):
    with pytest.raises(ValidationError, match="url"):
        HindsightSettings(url=url)


def test_a_dead_hindsight_fails_neither_write_nor_recall(open_vault, loaded_models, monkeypatch):
    monkeypatch.setenv("MEMVAULT_HINDSIGHT__URL", f"http://127.0.0.1:{free_port()}")
    vault = open_vault()
    vault.remember("Deploys are frozen on Fridays.")
    reply = vault.recall("deploys", effort="deep")
    assert texts(reply) == ["Deploys are frozen on Fridays."]
    assert "cannot be reached" in reply.notices[0]
    keeper = HindsightChore(opened(vault))
    assert [keeper() for _ in range(6)] == [1, 2, 4, 8, 15, 15]
    assert vault.hindsight_status().state == "down"


@pytest.mark.parametrize(
    ("response", "detail", "pause"),
    [
        (Response(503, {"Retry-After": "40"}), "overloaded", 40),
        (Response(500, body="canary"), "answered 500", 1),
        (Response(307, {"Location": "/elsewhere"}), "answered 307", 1),
        (Response(200, body="<html>canary"), "not answer as Hindsight does", 1),
    ],
)
def test_a_bad_answer_is_named_and_not_quoted(open_vault, monkeypatch, response, detail, pause):
    with scripted_model() as server:
        server.other_paths["/v1/default/banks"] = response
        monkeypatch.setenv("MEMVAULT_HINDSIGHT__URL", server.origin)
        vault = open_vault()
        assert HindsightChore(opened(vault))() == pause
    assert detail in vault.hindsight_status().detail
    assert "canary" not in vault.hindsight_status().detail
