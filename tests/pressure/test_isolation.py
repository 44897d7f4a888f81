"""Many workspaces, alike but for a canary each. Whatever is asked of one shows its canary and no other."""

import json
import re
import string
import time
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from typer.testing import CliRunner

from memvault import MemvaultError, Query, Vault
from memvault.cli.main import app
from memvault.core.recall.api import RECALL, REPLAY
from memvault.core.vault.operations import OPERATIONS
from memvault.domain.contract import Right
from memvault.domain.operation import WriteRequest
from memvault.hook.connection import AgentsConnection, save_connection
from memvault.hook.handling import handle
from memvault.hook.project import ensure_project, save_project
from memvault_web.service import ROUTERS
from tests.pressure.furnishing import COMMON, QUESTION, furnish
from tests.support.mcp import over_http
from tests.support.servers import PATIENCE_SECONDS, web_client

CANARY = re.compile(r"canary[a-z]{8}", re.IGNORECASE)
LOOK_ALIKES = ("shop", "Shop", "shop/chat", "shop-1", "shop 1", "shop_1", "shop%", "shop.", "ѕhop", "../shop")
IN_A_WORKSPACE = [operation for operation in OPERATIONS if "workspace" in operation.request.model_fields]
WHOLE_VAULT_PAGES = ("/manage", "/import", "/sign", "/alive")


@dataclass
class Tenant:
    workspace: str
    canary: str
    token: str
    names: dict


def canaries_in(text):
    return {found.lower() for found in CANARY.findall(text)}


def said_by(call, *arguments, **options):
    try:
        return repr(call(*arguments, **options))
    except MemvaultError as error:
        return str(error)


def arguments_for(schema, names):
    """None if a required field has no value here."""
    known = COMMON | names
    if not set(schema.get("required", ())) <= known.keys():
        return None
    return {field: known[field] for field in schema.get("required", ())}


class Interfaces:
    """Each way yields what it shows in a tenant's workspace: first for a plain question, then for all else.

    `names` are the ids that it asks about, which may be another workspace's.
    """

    def __init__(self, server, scratch):
        self.server, self.scratch = server, scratch
        self.browser = web_client(server.url)
        self.browser.post("/sign-in", data={"token": server.token})

    def send(self, operation, token, **fields):
        where = "params" if operation.method == "GET" else "json"
        return self.server.request(operation.method, operation.path, token, **{where: fields})

    def vault(self, tenant):
        return Vault(url=self.server.url, token=tenant.token, workspace=tenant.workspace)

    def rest(self, tenant, names, wanted=lambda operation: True):
        for operation in sorted(filter(wanted, IN_A_WORKSPACE), key=lambda each: each is not RECALL):
            fields = self.fields_of(operation, names)
            if fields is not None and not issubclass(operation.request, WriteRequest):
                token = self.server.token if operation.right is Right.MANAGE else tenant.token
                reply = self.send(operation, token, **fields, workspace=tenant.workspace)
                assert reply.status_code < 500, (operation.path, reply.text)
                yield reply.text

    @staticmethod
    def fields_of(operation, names):
        model = operation.request
        required = [name for name, field in model.model_fields.items() if field.is_required()]
        fields = arguments_for({"required": required}, names)
        if fields is not None and "query" in fields and model.model_fields["query"].annotation is Query:
            fields["query"] = {"steps": [{"step": "select", "ids": names["ids"]}]}
        if fields is not None:
            fields |= {field: names[field] for field in names.keys() & model.model_fields.keys()}
        return fields

    def conversations(self, tenant, names):
        yield "".join(
            self.rest(tenant, names, lambda each: each.handler_module.startswith("features.conversations"))
        )

    def graph(self, tenant, names):
        yield "".join(self.rest(tenant, names, lambda each: each.handler_module.startswith("features.graph")))

    def library(self, tenant, names):
        with self.vault(tenant) as vault:
            yield said_by(vault.recall, QUESTION, explain=True, include_shared=True)
            yield said_by(vault.query, Query.select())
            yield said_by(vault.history, subject="kiln")
            yield from (
                said_by(call, names["id"]) for call in (vault.inspect, vault.open_citation, vault.history)
            )

    def files(self, tenant, names):
        with self.vault(tenant) as vault:
            yield said_by(vault.read_file, "/kiln.md")
            yield said_by(vault.search_files, QUESTION)
            yield said_by(vault.read_file, "/../shop/kiln.md")

    def shell(self, tenant, names):
        with self.vault(tenant) as vault:
            yield said_by(vault.shell().run, "grep -r kiln / ..; sgrep kiln; cat ../*/kiln.md")

    def cli(self, tenant, names):
        runner = CliRunner(env={"MEMVAULT_URL": self.server.url, "MEMVAULT_TOKEN": tenant.token})
        commands = (
            ("recall", QUESTION),
            ("ask", QUESTION),
            ("inspect", names["id"]),
            ("history", names["id"]),
        )
        for command in (*commands, ("graph", "neighbours", "kiln"), ("journal",), ("grep", "kiln")):
            done = runner.invoke(app, [*command, "--workspace", tenant.workspace])
            assert done.exit_code in (0, 1), done.output
            yield done.output + str(done.exception or "")

    def mcp(self, tenant, names):
        # Not from inside the connection: closing a generator there would raise through its task group.
        with over_http(self.server, tenant.token) as agent:
            said = [agent("recall", query=QUESTION)]
        yield said.pop()
        with over_http(self.server, tenant.token) as agent:
            for name, tool in agent.tools().items():
                arguments = arguments_for(tool.input_schema, names)
                if tool.annotations.read_only_hint and arguments is not None:
                    own = {field: names[field] for field in names.keys() & tool.input_schema["properties"]}
                    said.append(agent(name, fails=None, **arguments | own))
        yield from said

    def web(self, tenant, names):
        ids = {"memory_id": names["id"], "session_id": names["working_set_id"], "event_id": names["event"]}
        paths = (route.path for router in ROUTERS for route in router.routes if "GET" in route.methods)
        asked = {"w": tenant.workspace, "q": QUESTION, "entity": "kiln", "id": names["id"]}
        for path in sorted(path for path in paths if not path.startswith(WHOLE_VAULT_PAGES)):
            page = self.browser.get(
                path.format_map(ids | names), params=asked | {"earlier": names["earlier"]}
            )
            assert page.status_code < 500, path
            yield page.text

    def hook(self, tenant, names):
        project, home = self.scratch / tenant.canary / "project", str(self.scratch / tenant.canary / "home")
        (project / ".git").mkdir(parents=True, exist_ok=True)
        (project / ".git" / "HEAD").touch()
        save_project(ensure_project(str(project))._replace(workspace=tenant.workspace))
        save_connection(home, AgentsConnection(self.server.url, tenant.token, "laptop"))
        for event in ("UserPromptSubmit", "SessionStart"):
            payload = {"hook_event_name": event, "session_id": f"s{time.time_ns()}", "prompt": QUESTION}
            deadline = time.monotonic() + PATIENCE_SECONDS
            yield json.dumps(handle("codex", home, payload | {"cwd": str(project)}, deadline))


WAYS = ("rest", "library", "cli", "mcp", "web", "hook", "files", "conversations", "graph", "shell")


def move_in(server, notes, chance, count):
    workspaces = [*LOOK_ALIKES, *(f"project-{number}" for number in range(count))][:count]
    for workspace in workspaces:
        canary = "canary" + "".join(chance.choices(string.ascii_lowercase, k=8))
        with Vault(url=server.url, token=server.token, workspace=workspace) as owner:
            names = furnish(owner, notes, canary)
            token = owner.create_token(workspace, agent=True, curate=True, workspaces=[workspace]).token
        with Vault(url=server.url, token=token, workspace=workspace) as agent:  # Its episodes are its own.
            names["episode"] = agent.open_episode(f"Move the kiln to {canary}.").id
        yield Tenant(workspace, canary, token, names)


def canaries_by_place(folder):
    """A place is a workspace's own folder, a source's, or else one line of a file."""
    found = defaultdict(set)
    for path in filter(lambda each: each.is_file(), folder.rglob("*")):
        parts = path.relative_to(folder).parts
        for number, line in enumerate([str(path), *path.read_text(errors="replace").splitlines()]):
            found[parts[:2] if len(parts) > 2 else (*parts, number)] |= canaries_in(line)
    return found


def check_ways(interfaces, tenants, examined):
    """Returns how many replies it read."""
    replies = 0
    for tenant, neighbour in zip(tenants, [*tenants[1:], tenants[0]], strict=True):
        for way in WAYS if tenant in examined else WAYS[:-1]:
            shown = partial(getattr(interfaces, way), tenant)
            own = shown(tenant.names)
            said = [next(own)]
            assert canaries_in(said[0]) == {tenant.canary}, (way, tenant.workspace, said[0])
            if tenant in examined:
                said += [*own, *shown(neighbour.names)]
            own.close()
            assert canaries_in("".join(said)) == {tenant.canary}, (way, tenant.workspace)
            replies += len(said)
    return replies


def check_refusals(interfaces, tenant, neighbour):
    receipt = interfaces.send(RECALL, neighbour.token, query=QUESTION, workspace=neighbour.workspace).json()[
        "receipt"
    ]
    for forged in ({}, {"workspace": tenant.workspace, "shared": [neighbour.workspace]}):
        assert neighbour.canary not in interfaces.send(REPLAY, tenant.token, receipt=receipt | forged).text
    for operation in IN_A_WORKSPACE:
        fields = interfaces.fields_of(operation, neighbour.names)
        assert fields is not None or operation.right is not Right.READ, f"{operation.path} is not tried"
        if fields is None:
            continue
        refusal = interfaces.send(operation, tenant.token, **fields, workspace=neighbour.workspace)
        assert refusal.status_code in (403, 422), (operation.path, refusal.text)
        if issubclass(operation.request, WriteRequest) and fields.keys() & neighbour.names.keys():
            # Not even the owner changes or copies a thing by way of another workspace.
            reply = interfaces.send(operation, None, **fields, workspace=tenant.workspace)
            assert (reply.is_client_error, canaries_in(reply.text)) == (True, set()), (
                operation.path,
                reply.text,
            )


def test_no_canary_crosses(pressure, chance, loaded_models, server, notes, tmp_path):
    count, examined_count = pressure.size(quick=(2, 1), full=(200, 6))
    tenants = list(move_in(server, notes, chance, count))
    examined = chance.sample(tenants[: len(LOOK_ALIKES)], examined_count // 2)
    examined += chance.sample(
        [each for each in tenants if each not in examined], examined_count - len(examined)
    )
    interfaces = Interfaces(server, tmp_path)
    with closing(interfaces.browser), Vault(url=server.url, token=server.token) as owner:
        owner.run_jobs()
        replies = check_ways(interfaces, tenants, examined)
        for tenant in examined:
            check_refusals(interfaces, tenant, tenants[tenants.index(tenant) - 1])
        owner.export(tmp_path / "export")
        owner.sync_pages(tmp_path / "pages")
    for folder in ("export", "pages"):
        found = canaries_by_place(tmp_path / folder)
        assert {place: canaries for place, canaries in found.items() if len(canaries) > 1} == {}
        assert set().union(*found.values()) == {tenant.canary for tenant in tenants}
    print(f"{count} workspaces, {replies} replies through {len(WAYS)} interfaces, an export and the pages")
