"""What every provider must do. Codex and Claude Code are the real programs."""

import json
from contextlib import nullcontext

import pytest
from pydantic import BaseModel, Field

from memvault.models.providers.base import BadReply, LoginExpired, Prompt, ProviderOutage, Usage
from memvault.models.providers.opening import open_provider
from memvault.models.providers.settings import ProviderKind, ProviderSettings
from tests.support.agents import scratch_claude, scratch_codex
from tests.support.scripted_model import (
    CLAUDE_OUTPUT_TOOL,
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    Failure,
    Stopped,
    scripted_model,
)

PROMPT = Prompt("Name the city.", json.dumps({"text": "Zoé habite à Nîmes."}, ensure_ascii=False))
AGENTS = {ProviderKind.CODEX: scratch_codex, ProviderKind.CLAUDE_CLI: scratch_claude}


class City(BaseModel):
    name: str = Field(min_length=2)


def error(status, code, message="Echo: Nîmes"):
    return Failure(status, body={"type": "error", "error": {"type": code, "code": code, "message": message}})


@pytest.fixture
def model():
    with scripted_model(lambda request: {"name": "Nîmes"}) as running:
        yield running


@pytest.fixture(params=[kind for kind in ProviderKind if kind is not ProviderKind.NONE])
def settings(request, model, tmp_path):
    kind = request.param
    with AGENTS[kind](model, tmp_path) if kind in AGENTS else nullcontext() as agent:
        place = {"program": str(agent.program)} if agent else {"url": model.url}
        yield ProviderSettings(kind=kind, model="chosen-model", **place)


@pytest.fixture
def provider(settings):
    return open_provider(settings)


def test_one_request_without_tools_gives_a_value_and_its_usage(settings, provider, model):
    generated = provider.generate(PROMPT, City)

    assert generated.value == City(name="Nîmes")
    assert generated.usage == Usage(INPUT_TOKENS, OUTPUT_TOKENS)
    assert provider.version == f"{settings.kind}/chosen-model"
    [request] = model.requests
    assert request.body["model"] == "chosen-model"
    assert request.instructions.count(PROMPT.instructions) == 1
    assert request.data == PROMPT.data
    assert request.schema_name == "City"
    assert [tool for tool in request.tools if tool.get("name") != CLAUDE_OUTPUT_TOOL] == []


def test_a_secret_is_masked_before_it_is_sent(provider, model):
    secret = "Xq7" + "v93LmPz41"
    provider.generate(Prompt("Name the city.", json.dumps([f'In Nîmes,\npassword = "{secret}"'])), City)

    [request] = model.requests
    assert secret not in json.dumps(request.body)
    assert json.loads(request.data)[0].startswith("In Nîmes,\npassword")


@pytest.mark.parametrize(
    "reply", ["It is Nîmes.", {"name": "N"}], ids=["prose", "outside the shape's bounds"]
)
def test_a_reply_that_does_not_fit_is_bad_and_still_counted(provider, model, reply):
    model.reply = lambda request: reply

    with pytest.raises(BadReply, match="not a valid City") as raised:
        provider.generate(PROMPT, City)

    assert raised.value.usage == Usage(INPUT_TOKENS, OUTPUT_TOKENS)
    assert "Nîmes" not in str(raised.value)
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Stopped("cut", '{"name": "Nî'), "cut short"),
        (Stopped("refused"), "refused"),
        (error(400, "context_length_exceeded", "prompt is too long"), "context"),
    ],
    ids=["cut", "refused", "too long"],
)
def test_a_call_that_fails_by_itself_is_not_an_outage(provider, model, reply, message):
    model.reply = lambda request: reply

    with pytest.raises(BadReply, match=message) as raised:
        provider.generate(PROMPT, City)

    assert raised.value.usage.input_tokens > 0


@pytest.mark.parametrize(
    ("reply", "kind", "message"),
    [
        (error(401, "authentication_error"), LoginExpired, "login`|provider.api_key"),
        (error(429, "rate_limit_error"), ProviderOutage, "rate"),
        (error(429, "insufficient_quota", "Your credit balance is too low"), ProviderOutage, "quota"),
        (error(500, "api_error"), ProviderOutage, "failing"),
    ],
    ids=["login", "rate", "quota", "server"],
)
def test_an_outage_is_named_and_not_retried(provider, model, reply, kind, message):
    model.reply = lambda request: reply

    with pytest.raises(ProviderOutage, match=message) as raised:
        provider.generate(PROMPT, City)

    assert type(raised.value) is kind
    assert "Nîmes" not in str(raised.value)
    assert len(model.requests) == 1


def test_an_unknown_model_names_the_setting(provider, model):
    model.reply = lambda request: error(404, "not_found_error", "model: chosen-model")

    with pytest.raises(ProviderOutage, match=r"provider\.model"):
        provider.generate(PROMPT, City)

    assert {request.body["model"] for request in model.requests} == {"chosen-model"}


def test_silence_ends_at_the_time_out(settings, model):
    model.reply = lambda request: model.closing.wait()
    provider = open_provider(settings.model_copy(update={"timeout_seconds": 0.3}))

    with pytest.raises(BadReply, match=r"provider\.timeout_seconds") as raised:
        provider.generate(PROMPT, City)

    assert raised.value.usage.input_tokens > 0
