"""Schemathesis makes requests, sound and unsound, from the server's own OpenAPI document."""

import json
from collections import Counter, defaultdict
from itertools import count
from urllib.parse import urlencode

import hypothesis
import requests
from hypothesis import HealthCheck, Phase

from memvault import Vault
from memvault.core.vault.operations import OPERATIONS
from memvault.domain.contract import Right
from memvault.errors import Unavailable
from memvault.features.conversations.api import SAVE_CONVERSATION
from tests.pressure.edge_values import at_the_edges
from tests.pressure.furnishing import COMMON, furnish
from tests.pressure.server_process import server_process
from tests.support.servers import PATIENCE_SECONDS

DECLARED = {operation.path: operation for operation in OPERATIONS}
PLACES_ON_DISK = {
    operation.path: fields
    for operation in OPERATIONS
    if (
        fields := operation.request.model_fields.keys()
        & (
            {"directory", "path"}
            if operation.handler_module.startswith("features.backups")
            else {"directory"}
        )
    )
}
"""Any other path is one inside a workspace or its pages."""
TAKING_AWAY = ("classify", "decide", "delete", "forget", "move", "remove", "retract", "revoke")


def test_no_request_names_a_host():
    """Or generated requests could send the server anywhere."""
    fields = {field for operation in OPERATIONS for field in operation.request.model_fields}
    assert [field for field in fields if {"url", "host", "address"} & set(field.split("_"))] == []


def turn_of(operation):
    """Writes come first, so that reads meet what they stored. What takes things away comes last."""
    declared = DECLARED.get(operation.path)
    writes = declared and (
        declared.right is Right.CAPTURE or "idempotency_key" in declared.request.model_fields
    )
    return operation.path.endswith(TAKING_AWAY), not writes


def cases_of(operation, examples, chance):
    from schemathesis import GenerationMode
    from schemathesis.core.control import SkipTest

    cases = []
    for mode in GenerationMode:

        @hypothesis.seed(chance.getrandbits(32))
        @hypothesis.settings(
            max_examples=examples,
            phases=[Phase.generate],
            database=None,
            suppress_health_check=list(HealthCheck),
        )
        @hypothesis.given(operation.as_strategy(mode))
        def collect(case):
            cases.append(case)

        try:
            collect()
        except (hypothesis.errors.Unsatisfiable, SkipTest):
            assert mode is GenerationMode.NEGATIVE  # Nothing can be wrong with a request that has no fields.
    return cases


def sound_requests(server, owner):
    """Where chance seldom gets past the first check. Each is made anew, since sending it uses it up."""
    numbers, chat = count(), {"conversation": "chat"}
    headers = {"Authorization": f"Bearer {server.token}"}
    saved = server.http.post(SAVE_CONVERSATION.path, json=chat, headers=headers).json()
    select = {"query": {"steps": [{"step": "select", "text": "kiln", "limit": 3}]}}
    claim = {"text": "The kiln is hot.", "subject": "kiln", "key": "state", "value": "hot"}
    event = {"workspace": owner.workspace, "session": "s1", "agent": "codex", "time": "2026-01-01"}

    def new_event():
        return event | {"id": f"e{next(numbers)}", "kind": "tool", "text": "Done."}

    def new_claim():
        return owner.remember(**claim | {"subject": f"oven {next(numbers)}"}).id

    def new_file():
        owner.write_file(path := f"/{next(numbers)}", b"")
        return path

    return {
        "/v1/query": lambda: select,
        "/v1/derive": lambda: select | claim,
        "/v1/remember": lambda: claim,
        "/v1/replay": lambda: {"receipt": owner.recall("kiln").receipt.model_dump(mode="json")},
        "/v1/correct": lambda: {"id": new_claim(), "value": "cold"},
        "/v1/forget": lambda: dict.fromkeys(("target", "confirm"), new_claim()),
        "/v1/classify": lambda: {"pattern": "kiln.md", "classes": {"sensitivity": "low"}},
        "/v1/sessions/offload": lambda: {"event": new_event()},
        "/v1/conversations/add": lambda: chat | {"messages": [{"text": "My kiln is hot."}]},
        "/v1/conversations/load": lambda: {"conversation": f"copy {next(numbers)}", "saved": saved},
        "/v1/files/make-folder": lambda: {"path": f"/{next(numbers)}"},
        "/v1/files/move": lambda: {"path": new_file(), "to": f"/{next(numbers)}"},
    }


def edges_of(make_sound, schema, document, most, chance):
    def all_edges():
        # A key that stayed the same would make every request a repeat of the first.
        sound = {name: value for name, value in make_sound().items() if name != "idempotency_key"}
        return list(at_the_edges(sound, schema, document))

    total = len(all_edges())
    return (all_edges()[index] for index in chance.sample(range(total), min(most, total)))


def schema_of(described):
    if body := described.get("requestBody", {}).get("content", {}).get("application/json"):
        return body["schema"]
    parameters = described.get("parameters", ())
    return {"type": "object", "properties": {each["name"]: each["schema"] for each in parameters}}


class Sender:
    def __init__(self, server, session, known, worker_token, scratch, chance):
        self.server, self.session, self.known = server, session, known
        self.worker_token, self.scratch, self.chance = worker_token, scratch, chance
        self.statuses, self.failures = defaultdict(Counter), {}

    def generated(self, cases):
        """Returns the request that got furthest, and of those the fullest."""
        sent = []
        for number, case in enumerate(cases):
            # A random id names nothing, and the request would get no further than looking it up.
            share = self.chance.choice((0, 0.8, 1)) if number else 1
            case.query = self.made_real(case.query or {}, share)
            if isinstance(case.body, dict):
                case.body = self.kept_in_scratch(case.path, self.made_real(case.body, share))
            elif case.path in PLACES_ON_DISK:
                continue
            reply = case.call(
                self.server.url,
                self.session,
                headers=self.headers(case.path),
                timeout=PATIENCE_SECONDS,
                allow_redirects=False,
            )
            fields = case.body if isinstance(case.body, dict) else case.query
            self.note(case.path, "", fields, reply)
            sent.append(((reply.status_code == 200, reply.status_code != 422, share, len(fields)), fields))
        return max(sent, key=lambda each: each[0])[1]

    def edge(self, operation, place, fields):
        method, path = operation.method.upper(), operation.path
        fields = self.kept_in_scratch(path, fields)
        if method == "GET":
            where = {"url": f"{path}?{urlencode(fields, doseq=True, errors='surrogatepass')}"}
        else:
            where = {"url": path, "content": json.dumps(fields)}
        headers = self.headers(path) | {"Content-Type": "application/json"}
        self.note(path, place, fields, self.server.http.request(method, headers=headers, **where))

    def made_real(self, fields, share):
        return {
            name: self.known[name] if name in self.known and self.chance.random() < share else value
            for name, value in fields.items()
        }

    def kept_in_scratch(self, path, fields):
        return fields | dict.fromkeys(PLACES_ON_DISK.get(path, ()), str(self.scratch))

    def headers(self, path):
        return {"Authorization": f"Bearer {self.worker_token if '/work/' in path else self.server.token}"}

    def note(self, path, place, fields, reply):
        self.statuses[path][reply.status_code] += 1
        # A 503 says that something is not set up, such as a provider.
        if reply.status_code >= 500 and reply.json()["error"]["code"] != Unavailable.code:
            self.failures[path + place] = self.server.errors()[-1:], ascii(fields)[:400]


def test_no_generated_request_gets_a_500(pressure, chance, embedder, notes, tmp_path):
    import schemathesis  # Here, since it adds a second to every run that merely collects this file.

    operations_count, cases_count, edges_count = pressure.size(quick=(3, 3, 10), full=(None, 10, 200))
    with (
        server_process(tmp_path / "server") as server,
        Vault(url=server.url, token=server.token) as owner,
        requests.Session() as session,
    ):
        session.trust_env = False  # No proxy: every request goes to that server.
        known = COMMON | furnish(owner, notes, "canary") | {"workspace": owner.workspace}
        worker_token = owner.create_worker_token("worker").token
        sender = Sender(server, session, known, worker_token, tmp_path / "backups", chance)
        makers = sound_requests(server, owner)
        document = server.http.get("/openapi.json").json()
        operations = [result.ok() for result in schemathesis.openapi.from_dict(document).get_all_operations()]
        assert DECLARED.keys() <= {each.path for each in operations}
        for operation in sorted(chance.sample(operations, operations_count or len(operations)), key=turn_of):
            sound = sender.generated(cases_of(operation, cases_count, chance))
            schema = schema_of(document["paths"][operation.path][operation.method.lower()])
            make_sound = makers.get(operation.path, sound.copy)
            for place, fields in edges_of(make_sound, schema, document, edges_count, chance):
                sender.edge(operation, place, fields)
        statuses = sum(sender.statuses.values(), Counter())
        print(f"{statuses.total()} requests to {len(sender.statuses)} routes: {sorted(statuses.items())}")
        print("No 200 from", *(path for path, seen in sender.statuses.items() if 200 not in seen))
        assert not sender.failures, "\n".join(map(str, sender.failures.items()))
        assert owner.verify().ok
