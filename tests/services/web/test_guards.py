import html
import re
import subprocess
import sys

import httpx2
import pytest

from memvault import Vault
from memvault_web.credentials import KEY_HEADER
from memvault_web.service import ROUTERS
from tests.support.servers import LOOPBACK, eventually, free_port, web_client

OPEN_TO_ALL = ("/sign-in", "/signed-out", "/alive")
ROUTES = [
    (method, re.sub("{.*?}", "x", route.path))
    for router in ROUTERS
    for route in router.routes
    for method in route.methods
    if route.path not in OPEN_TO_ALL
]


@pytest.fixture
def owner(server):
    with Vault(url=server.url, token=server.token) as vault:
        yield vault


def sign_in(http, token):
    return http.post("/sign-in", data={"token": token})


def csrf_of(http):
    return re.search(r'name="csrf" value="(\w+)"', http.get("/").text)[1]


def test_every_route_needs_a_live_pass_and_every_change_the_forms_token(server, owner):
    http = server.http
    assert {http.request(*route).status_code for route in ROUTES} == {401}
    sign_in(http, owner.create_token("browser", owner=True).token)
    changes = [route for route in ROUTES if route[0] != "GET"]
    assert {http.request(*route, data={"csrf": "guess"}).status_code for route in changes} == {403}
    headers = {"X-CSRF": csrf_of(http)}
    owner.revoke_token("browser")
    assert {http.request(*route, headers=headers).status_code for route in ROUTES} <= {401, 422}
    assert http.get("/").status_code == 401


def test_a_link_works_once_and_its_cookie_is_no_token(server, owner):
    code = owner.create_pass(once=True).secret
    cookie = server.http.get("/sign-in", params={"code": code}).headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=strict" in cookie
    assert code not in cookie
    assert server.http.get("/sign-in", params={"code": code}).status_code == 401
    held = dict(server.http.cookies)
    server.http.post("/sign-out", data={"csrf": csrf_of(server.http)})
    server.http.cookies.update(held)
    assert server.http.get("/").status_code == 401


def test_a_cookie_that_another_server_caught_opens_nothing(server, owner):
    owner.remember("Otters hold hands.")
    sign_in(server.http, server.token)
    other_key = server.http.headers[KEY_HEADER]
    sign_in(server.http, server.token)
    (cookie,) = server.http.cookies.values()
    assert server.request("GET", "/v1/status", cookie.strip('"')).status_code == 401
    like_the_app = {"Origin": server.url, "Sec-Fetch-Site": "same-origin", "X-CSRF": csrf_of(server.http)}
    with httpx2.Client(base_url=server.url, cookies=dict(server.http.cookies), **LOOPBACK) as thief:
        assert sign_in(thief, cookie.strip('"')).status_code == 401
        for key in ("", "guess", cookie, other_key):
            headers = like_the_app | {KEY_HEADER: key}
            assert {thief.request(*route, headers=headers).status_code for route in ROUTES} == {401}
        like_a_link = {"Accept": "text/html"}
        (page,) = {thief.get(path, headers=like_a_link).text for method, path in ROUTES if method == "GET"}
        assert "opening.js" in page
        assert "data-key" not in page


def test_the_link_to_a_file_needs_the_cookie_and_opens_only_that_file(server, owner):
    owner.remember("Otters hold hands.")
    source = owner.recall("otters").results[0].citations[0].source_id
    sign_in(server.http, server.token)
    link = html.unescape(re.search(r'href="(.+?)" download', server.http.get(f"/sources/{source}").text)[1])
    del server.http.headers[KEY_HEADER]
    assert server.http.get(link).text == "Otters hold hands."
    assert server.http.get(link.replace("/original", "")).status_code == 403
    server.http.cookies.clear()
    assert server.http.get(link).status_code == 401


def test_an_agents_token_other_hosts_and_other_origins_are_refused(server, owner):
    assert "agent" in sign_in(server.http, owner.create_token("reader").token).text
    assert not server.http.cookies
    assert server.http.get("/alive", headers={"Host": "evil.example"}).status_code == 403
    elsewhere = {"Origin": "http://127.0.0.1:9"}
    assert server.http.post("/sign-in", data={"token": server.token}, headers=elsewhere).status_code == 403
    assert "default-src 'none'" in server.http.get("/").headers["content-security-policy"]


def test_bad_fields_are_named_and_never_lead_elsewhere(server, owner):
    note = owner.remember("Otters hold hands.").id
    sign_in(server.http, server.token)
    for address, named in {
        "/memory?offset=-1": "offset",
        "/memory?kind=poem": "kind",
        "/?q=a&as_of=soon": "as_of",
        "/?q=a&known_at=0001-01-01&known_at_time=25": "known_at",
        "/?w=%00": "workspace",
        "/journal?date=0001-01-01": "date",
        "/correct": "at least one",
        "/sources/x/diff": "earlier",
    }.items():
        reply = server.http.get(address)
        assert (reply.status_code, named in reply.text) == (422, True), address
    assert server.http.get("/memory?path=a&self=b").status_code == 200
    for back in ("//evil.example", "/\\evil.example", "/\t/evil.example", "https://evil.example"):
        reply = server.http.post("/revoke", data={"csrf": csrf_of(server.http), "id": note, "back": back})
        assert reply.headers["location"] == "/memory?w=default"


def test_as_a_service_of_its_own_it_keeps_nothing(server, owner, tmp_path):
    owner.remember("Otters hold hands.")
    port, home = free_port(), tmp_path / "web-home"
    environment = {"MEMVAULT_URL": server.url, "MEMVAULT_HOME": str(home)}
    command = [sys.executable, "-m", "memvault_web", "--port", str(port)]

    def is_up():
        try:
            return http.get("/alive").is_success
        except httpx2.TransportError:
            return False

    with (
        subprocess.Popen(command, env=environment) as web,
        web_client(f"http://127.0.0.1:{port}") as http,
    ):
        try:
            eventually(is_up)
            sign_in(http, server.token)
            assert "Otters hold hands." in http.get("/?q=otters&answer=1").text
            for address in ("/memory", "/sources", "/exceptions", "/sessions", "/journal", "/manage"):
                assert http.get(address).status_code == 200
        finally:
            web.terminate()
    assert not home.exists()
