import socket
from datetime import UTC, datetime, timedelta

import pytest
from pydantic import BaseModel, ValidationError

from memvault.core.vault.settings import load_settings
from memvault.errors import InvalidInput
from memvault.models.providers.base import BadReply, Prompt, ProviderOutage
from memvault.models.providers.http_apis import REPLY_BYTES_MAX
from memvault.models.providers.opening import open_provider
from memvault.models.providers.service import failure, retry_delay
from memvault.models.providers.settings import ProviderSettings
from tests.support.scripted_model import Failure, Response, scripted_model

both = pytest.mark.parametrize("kind", ["openai", "anthropic"])


class Answer(BaseModel):
    text: str


@pytest.fixture
def model():
    with scripted_model(lambda request: {"text": "yes"}) as running:
        yield running


def ask(kind, url, **settings):
    provider = open_provider(ProviderSettings(kind=kind, model="small", url=url, **settings))
    return provider.generate(Prompt("Answer.", '"Well?"'), Answer)


def test_no_provider_is_the_default():
    assert open_provider(ProviderSettings()) is None


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kind": "openai"}, "provider.model"),
        ({"kind": "codex", "url": "http://127.0.0.1:11434/v1"}, "provider.url"),
        ({"url": "localhost:11434"}, "write it like"),
        ({"url": "http://127.0.0.1:port"}, "Port"),
        ({"url": "http://me:canary@127.0.0.1/v1"}, "provider.api_key"),
        ({"api_key": "two\nlines"}, "characters"),
        ({"reasoning": 'high"'}, "reasoning"),
    ],
)
def test_a_wrong_setting_is_refused_at_once(settings, message):
    with pytest.raises(ValidationError, match=message):
        ProviderSettings(**settings)


def test_chat_completions_carry_the_settings(model):
    ask("openai", f"{model.url}/", api_key=" dummy\n", reasoning="low", reply_tokens=500)
    ask("openai", model.url)

    chosen, plain = model.requests
    assert chosen.headers["authorization"] == "Bearer dummy"
    assert (chosen.body["reasoning_effort"], chosen.body["max_tokens"]) == ("low", 500)
    assert chosen.body["response_format"]["json_schema"]["strict"] is True
    assert "authorization" not in plain.headers
    assert "reasoning_effort" not in plain.body


def test_a_key_comes_from_its_file_unless_one_is_set(model, tmp_path, monkeypatch):
    def sent():
        ask("openai", model.url, api_key=load_settings().provider.api_key)
        return model.requests[-1].headers["authorization"]

    monkeypatch.setenv("MEMVAULT_PROVIDER__API_KEY_FILE", str(file := tmp_path / "key"))
    with pytest.raises(InvalidInput, match=r"provider\.api_key_file: .* cannot be read"):
        load_settings()
    file.write_text("canary\nand more")
    with pytest.raises(InvalidInput, match="characters that no key has") as refusal:
        load_settings()
    assert "canary" not in str(refusal.value)
    file.write_text("from-the-file\r\n", encoding="utf-8-sig")
    assert sent() == "Bearer from-the-file"
    monkeypatch.setenv("MEMVAULT_PROVIDER__API_KEY", "given")
    assert sent() == "Bearer given"


def test_messages_carry_the_settings(model):
    ask("anthropic", model.origin, api_key="dummy", reasoning="low", reply_tokens=500)

    [request] = model.requests
    assert (request.headers["x-api-key"], request.headers["anthropic-version"]) == ("dummy", "2023-06-01")
    assert (request.body["output_config"]["effort"], request.body["max_tokens"]) == ("low", 500)


@pytest.mark.parametrize(
    "reply",
    [
        '```json\n{"text": "yes"}\n```',
        'Here it is:\n```\n{"text": "yes"}\n```\nAnything else?',
        '<think>Maybe {"text": "no"}.</think>\n{"text": "yes"}',
        'No opening tag.</think>```json\n{"text": "yes"}```',
    ],
)
def test_a_fence_or_a_think_block_is_tolerated(model, reply):
    model.reply = lambda request: reply

    assert ask("openai", model.url).value.text == "yes"


def test_a_fence_or_a_think_block_inside_a_value_is_kept(model):
    text = "</think>\n```sh\nls\n```"
    model.reply = lambda request: {"text": text}

    assert ask("openai", model.url).value.text == text


def test_usage_is_estimated_where_none_is_reported(model):
    content = f'{{"text": "{"word " * 100}"}}'
    model.reply = lambda request: Response(200, body={"choices": [{"message": {"content": content}}]})

    usage = ask("openai", model.url).usage

    assert 0 < usage.input_tokens < 100 < usage.output_tokens


@both
def test_retry_after_is_passed_on(kind, model):
    model.reply = lambda request: Failure(503, {"Retry-After": "90"})

    with pytest.raises(ProviderOutage) as raised:
        ask(kind, model.url)

    assert raised.value.retry_after == timedelta(seconds=90)


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("1.5", 1.5),
        ("Tue, 31 Mar 2026 12:02:00 GMT", 120),
        ("Tue Mar 31 12:02:00 2026", 120),
        ("Tue, 31 Mar 2026 11:00:00 GMT", 0),
        ("99999999", 86_400),
        ("soon", None),
        ("nan", None),
        ("", None),
    ],
)
def test_retry_after_is_seconds_or_a_date(header, seconds):
    delay = retry_delay(header, datetime(2026, 3, 31, 12, tzinfo=UTC))

    assert delay == (None if seconds is None else timedelta(seconds=seconds))


@both
def test_a_redirect_is_not_followed(kind, model):
    with scripted_model() as elsewhere:
        model.reply = lambda request: Failure(307, {"Location": elsewhere.origin + request.path})

        with pytest.raises(ProviderOutage, match=r"provider\.url"):
            ask(kind, model.url)

    assert elsewhere.requests == []


def test_a_proxy_never_sees_plain_text(model, monkeypatch):
    with scripted_model() as proxy:
        monkeypatch.setenv("http_proxy", proxy.origin)
        monkeypatch.setenv("no_proxy", "")
        ask("openai", model.url)

    assert proxy.requests == []


@both
@pytest.mark.parametrize(
    ("body", "message"),
    [("<html>", "not with a model's reply"), ({}, "not with a model's reply"), (None, "too large")],
)
def test_a_success_that_is_no_reply_is_bad(kind, model, body, message):
    model.reply = lambda request: Response(200, body=" " * (REPLY_BYTES_MAX + 1) if body is None else body)

    with pytest.raises(BadReply, match=message):
        ask(kind, model.url)


@both
def test_a_server_that_is_down_is_an_outage(kind):
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))

        with pytest.raises(ProviderOutage, match="cannot be reached"):
            ask(kind, f"http://127.0.0.1:{unserved.getsockname()[1]}/v1")


@pytest.mark.parametrize(
    ("status", "complaint", "kind", "message"),
    [
        (400, '{"code": "cyber_policy"}', BadReply, "refused"),
        (403, '{"code": "misalignment_policy_violation"}', BadReply, "refused"),
        (None, "This content was flagged for possible biological risk.", BadReply, "refused"),
        (None, "Invalid prompt: we've limited access to this content", BadReply, "refused"),
        (429, '{"code": "project_spend_limit_exceeded"}', ProviderOutage, "quota"),
        (429, '{"code": "credit_balance_exhausted"}', ProviderOutage, "quota"),
        (429, '{"error_code": "enforced_spend_limit_reached"}', ProviderOutage, "quota"),
        (400, "You have reached your specified API usage limits.", ProviderOutage, "quota"),
        (429, "You're out of extra usage", ProviderOutage, "quota"),
        (None, "Your workspace is out of credits.", ProviderOutage, "quota"),
        (None, "You hit your spend cap set in your workspace.", ProviderOutage, "quota"),
        (None, "To use Codex with your ChatGPT plan, upgrade to Plus", ProviderOutage, "quota"),
        (429, "Server is temporarily limiting requests (not your usage limit)", ProviderOutage, "rate"),
        (None, "Selected model is at capacity.", ProviderOutage, "overloaded"),
        (None, "We're currently experiencing high demand", ProviderOutage, "overloaded"),
    ],
)
def test_a_vendors_complaint_is_told_for_what_it_is(status, complaint, kind, message):
    error = failure("It", status, complaint, renewal="")

    assert type(error) is kind
    assert message in str(error)


def test_a_reply_that_anthropic_says_to_discard_is_bad(model):
    content = [{"type": "text", "text": '{"text": "yes"}'}]
    body = {"content": content, "stop_reason": "schema_enforcement_failed"}
    model.reply = lambda request: Response(200, body=body)

    with pytest.raises(BadReply, match="schema"):
        ask("anthropic", model.url)
