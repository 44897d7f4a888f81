import pytest

from memvault import Vault
from memvault.core.recall.api import RECALL
from memvault.core.vault import dispatch
from memvault.core.vault.operations import OPERATIONS
from memvault.domain.contract import Right
from memvault.domain.fields import REQUEST_BYTES_MAX
from memvault.errors import Forbidden, InvalidInput, Unauthenticated, Unavailable
from memvault_api.guard import VALUES_MAX
from tests.support.folders import EXAMPLES, every_byte_under
from tests.support.servers import free_port

OPEN_PATHS = {"/", "/health", "/ready", "/metrics"}


@pytest.fixture
def owner(server):
    with Vault(url=server.url, token=server.token) as vault:
        yield vault


def documented_routes(server):
    paths = server.http.get("/openapi.json").json()["paths"]
    return [(method.upper(), path) for path, methods in paths.items() for method in methods]


def test_every_route_but_the_health_ones_refuses_a_missing_or_false_token(server):
    routes = documented_routes(server)
    assert {(operation.method, operation.path) for operation in OPERATIONS} < set(routes)
    forged = server.token[:-1] + ("A" if server.token[-1] != "A" else "B")
    for method, path in routes:
        expected = 200 if path in OPEN_PATHS else 401
        assert server.http.request(method, path).status_code == expected, path
        assert server.request(method, path, token=forged).status_code == expected, path


def test_a_reading_token_reaches_only_what_reads(server, owner):
    token = owner.create_token("agent").token
    readable = OPEN_PATHS | {operation.path for operation in OPERATIONS if operation.right is Right.READ}
    for method, path in documented_routes(server):
        if path not in readable:
            assert server.request(method, path, token=token).status_code == 403, path


def test_a_token_reads_only_its_workspaces(server, owner):
    token = owner.create_token("agent", workspaces=["shop"]).token
    with Vault(url=server.url, token=token) as agent, pytest.raises(Forbidden, match="default"):
        agent.recall("anything")


def test_a_revoked_token_is_refused_at_once_and_no_token_is_stored(server, owner):
    token = owner.create_token("agent").token
    with Vault(url=server.url, token=token) as agent:
        agent.recall("anything")
        with pytest.raises(InvalidInput, match="exists"):
            owner.create_token("agent")
        owner.revoke_token("agent")
        with pytest.raises(Unauthenticated):
            agent.recall("anything")
    assert (
        token[-43:].encode()
        not in every_byte_under(server.vault.settings.home) + owner.list_tokens().model_dump_json().encode()
    )


def test_recall_answers_as_the_command_does(server, owner, cli):
    owner.import_paths(EXAMPLES)
    posted = server.request(
        "POST", "/v1/recall", json={"query": "deploys", "as_of": None, "known_at": None}
    ).json()
    local = cli.json("recall", "deploys", env={"MEMVAULT_HOME": str(server.vault.settings.home)})
    remote = cli.json("recall", "deploys", env={"MEMVAULT_URL": server.url, "MEMVAULT_TOKEN": server.token})
    assert posted["results"]
    assert posted["results"] == local["results"] == remote["results"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "evil.example"}, 403),
        ({"Host": "127.0.0.1.evil.example"}, 403),
        ({"Host": "[broken"}, 403),
        ({"Origin": "https://evil.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
    ],
)
def test_host_and_origin_are_checked(server, headers, status):
    assert server.request("GET", "/v1/status", headers=headers).status_code == status


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (b"{", "JSON"),
        (b"{}", "query"),
        (b'{"query": "x", "limt": 3}', "limt"),
        (b"[]", "request"),
        (b"", "request"),
    ],
)
def test_a_bad_request_names_its_fault(server, body, named):
    reply = server.request("POST", "/v1/recall", content=body, headers={"Content-Type": "application/json"})
    assert reply.status_code == 422
    assert named in reply.json()["error"]["message"]


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_request_is_refused(server, chunked):
    body = b" " * (REQUEST_BYTES_MAX + 1)
    reply = server.request("POST", "/v1/recall", content=iter([body]) if chunked else body)
    assert (reply.status_code, reply.json()["error"]["code"]) == (413, "too_large")


def test_values_are_counted_outside_strings_and_before_the_token(server):
    quoted = server.request("POST", "/v1/recall", json={"query": '\\",[{' * VALUES_MAX})
    assert "8000" in quoted.text
    for path in ("/v1/recall", "/mcp"):
        assert server.request("POST", path, "none", json=["\\"] * VALUES_MAX).status_code == 401
        assert server.request("POST", path, "none", json=["\\"] * (VALUES_MAX + 1)).status_code == 413


def test_a_missing_body_is_refused_where_the_defaults_are_not_enough(server):
    reply = server.request("POST", "/v1/replay")
    assert (reply.status_code, "give either a receipt" in reply.text) == (422, True)


def test_an_unexpected_error_shows_no_content_in_reply_or_log(server, monkeypatch, caplog):
    def fail(vault, caller, request):
        raise ValueError(request.query)

    monkeypatch.setitem(dispatch._handlers, RECALL, fail)
    reply = server.request("POST", "/v1/recall", json={"query": "private words"})
    assert reply.status_code == 500
    assert "ValueError" in caplog.text
    assert "private words" not in reply.text + caplog.text


def test_metrics_count_requests_and_carry_no_content(server):
    with Vault(url=server.url, token=server.token, workspace="wombat") as vault:
        vault.remember("Quokkas smile.")
        vault.recall("quokkas")
    server.http.get("/quokka")
    metrics = server.http.get("/metrics").text
    assert 'memvault_request_seconds_count{route="/v1/recall",status="200"} 1.0' in metrics
    assert 'memvault_jobs{kind="embed",state="dead"} 0.0' in metrics
    assert "quokka" not in metrics.lower()
    assert "wombat" not in metrics


def test_a_client_whose_server_is_down_says_so_and_makes_no_vault(home):
    with (
        Vault(url=f"http://127.0.0.1:{free_port()}") as vault,
        pytest.raises(Unavailable, match="cannot be reached"),
    ):
        vault.recall("anything")
    assert not (home / "vault").exists()


def test_the_openapi_document_describes_the_fields_of_bodies_and_queries(server):
    document = server.http.get("/openapi.json").json()
    key = document["components"]["schemas"]["RememberRequest"]["properties"]["idempotency_key"]
    assert key["description"].startswith("A request that is sent again")
    parameters = {each["name"]: each for each in document["paths"]["/v1/journal"]["get"]["parameters"]}
    assert parameters["date"]["description"] == "Any day of the period. Defaults to today."
