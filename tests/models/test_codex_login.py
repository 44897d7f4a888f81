"""One Codex login, shared by the real Codex of several callers and by Hindsight's own code."""

import json
import shlex
import stat
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel

from memvault import Vault
from memvault.core.vault.provider import hold_off
from memvault.models.providers.base import LoginExpired, Prompt
from memvault.models.providers.opening import open_provider
from memvault.models.providers.settings import ProviderSettings
from tests.support.agents import TOKEN_PATH, scratch_codex
from tests.support.hindsight import hindsight_environment
from tests.support.issuer import NEVER, USER_CODE, Issuer
from tests.support.scripted_model import Failure, scripted_model
from tests.support.servers import PATIENCE_SECONDS, eventually
from tests.support.vaults import opened

REPLY = {"text": "Yes."}
HINDSIGHTS_RENEWAL = """
import asyncio, pathlib, sys
from hindsight_api.engine.providers import codex_auth
manager = codex_auth.CodexAuthManager.from_file(pathlib.Path(sys.argv[1]))
print("loaded", flush=True)
input()
asyncio.run(manager.refresh_tokens())
print(manager.refresh_token)
"""


class Answer(BaseModel):
    text: str


@pytest.fixture
def model():
    with scripted_model(lambda request: REPLY) as running:
        yield running


@pytest.fixture
def issuer(model):
    return Issuer(model)


@pytest.fixture
def codex(model, tmp_path):
    with scratch_codex(model, tmp_path) as agent:
        yield agent


@pytest.fixture
def login(codex):
    return codex.home / "auth.json"


def ask(codex):
    provider = open_provider(ProviderSettings(kind="codex", program=str(codex.program)))
    return provider.generate(Prompt("Answer.", '"Well?"'), Answer).value.text


def refresh_token(login):
    return json.loads(login.read_text())["tokens"]["refresh_token"]


def test_callers_that_meet_a_lapsed_login_together_renew_it_once(codex, issuer, login):
    issuer.log_in(login, expiry=1)
    issuer.renewal_seconds = 2
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(ask, [codex] * 3)) == ["Yes."] * 3
    assert (issuer.renewals, issuer.live) == (["refresh-1"], {refresh_token(login)})


def test_callers_with_a_live_login_do_not_wait_for_each_other(codex, model, issuer, login):
    issuer.log_in(login, NEVER)
    before, both_are_calling = login.read_bytes(), threading.Barrier(2, timeout=PATIENCE_SECONDS)

    def reply(request):
        both_are_calling.wait()
        return REPLY

    model.reply = reply
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(ask, [codex] * 2)) == ["Yes."] * 2
    assert (issuer.renewals, login.read_bytes()) == ([], before)


def test_a_token_that_is_refused_early_is_renewed_once(codex, model, issuer, login):
    issuer.log_in(login, NEVER)
    ended = json.loads(login.read_text())["tokens"]["access_token"]
    model.reply = lambda request: Failure(401) if ended in request.headers["authorization"] else REPLY
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(ask, [codex] * 2)) == ["Yes."] * 2
    assert (issuer.renewals, issuer.live) == (["refresh-1"], {refresh_token(login)})


@pytest.mark.parametrize("first", ["worker", "hindsight"])
def test_a_worker_and_hindsight_never_spend_each_others_refresh_token(codex, model, issuer, login, first):
    issuer.log_in(login, expiry=1)
    issuer.renewal_seconds = 2
    python = hindsight_environment() / "bin" / "python"
    command = [python, "-c", HINDSIGHTS_RENEWAL, login]
    environment = {"CODEX_REFRESH_TOKEN_URL_OVERRIDE": model.origin + TOKEN_PATH}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment, **pipes) as hindsight, ThreadPoolExecutor() as pool:
        assert hindsight.stdout.readline() == "loaded\n"
        calls = {"worker": lambda: ask(codex), "hindsight": lambda: hindsight.communicate("\n")[0].strip()}
        started = {first: pool.submit(calls.pop(first))}
        eventually(lambda: issuer.renewals)
        started |= {name: pool.submit(call) for name, call in calls.items()}
    assert (started["worker"].result(), started["hindsight"].result()) == ("Yes.", refresh_token(login))
    assert (issuer.renewals, issuer.live) == (["refresh-1"], {refresh_token(login)})


@pytest.fixture
def logging_in(codex, model, tmp_path):
    program = tmp_path / "codex-at-our-issuer"
    launch = shlex.quote(str(codex.program))
    program.write_text(f'#!/bin/sh\nexec {launch} "$@" --experimental_issuer={model.origin}\n')
    program.chmod(0o755)
    return {"MEMVAULT_PROVIDER__KIND": "codex", "MEMVAULT_PROVIDER__PROGRAM": str(program)}


def test_one_command_makes_a_new_login_and_ends_the_wait_for_it(cli, codex, issuer, login, logging_in):
    issuer.log_in(login, NEVER)
    with Vault() as vault:
        hold_off(opened(vault), LoginExpired("Codex does not accept the login."))
        done = cli("provider", "login", "--json", env=logging_in)
        assert vault.provider_status().outage is None
    assert (json.loads(done.stdout), USER_CODE in done.stderr) == ({"file": str(login)}, True)
    assert (refresh_token(login), stat.S_IMODE(login.stat().st_mode)) == ("refresh-2", 0o600)
    assert (list(codex.home.glob("memvault-*")), ask(codex)) == ([], "Yes.")


def test_a_login_that_fails_leaves_the_old_one(cli, home, model, issuer, login, logging_in):
    issuer.log_in(login, NEVER)
    model.other_paths["/api/accounts/deviceauth/token"] = Failure(400)
    assert "nothing was changed" in cli("provider", "login", env=logging_in, expect=1).stderr
    assert (refresh_token(login), home.exists()) == ("refresh-1", False)
