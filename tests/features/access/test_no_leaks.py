"""Random memories and a random contract, read in every way through each interface."""

from contextlib import contextmanager
from functools import partial
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from memvault import MemvaultError, Query, Vault
from memvault.cli.main import app
from memvault.domain.classification import Domain, Sensitivity
from memvault.domain.freshness import CHECKS, Use
from tests.support.mcp import over_http

QUESTION = "where is the kiln?"
UNKNOWN_ID = "mem_0123456789abcdef"
KINDS = ("note", "direct_note", "email", "derived", "revoked")


def said_by(call, *arguments, **options):
    try:
        return call(*arguments, **options).model_dump_json()
    except MemvaultError as error:
        return str(error)


@contextmanager
def through_rest(server, token, workspace):
    """Each interface yields all that it shows unprompted, and a function for what it shows of one id."""
    with Vault(url=server.url, token=token, workspace=workspace) as agent:
        shown = [
            said_by(agent.recall, QUESTION, explain=True),
            said_by(agent.query, Query.select(), explain=True),
            said_by(agent.ask, "kiln", angle="timeline"),
            said_by(agent.history, subject="kiln"),
            said_by(agent.reconcile, "canary"),
            *map(said_by, (agent.census, agent.audit, agent.journal, agent.entities, agent.ontology)),
            said_by(agent.consolidate),
            said_by(agent.neighbours, "kiln", hops=5),
            said_by(agent.timeline, "kiln"),
            said_by(agent.paths, "kiln", "studio"),
        ]
        calls = (
            agent.inspect,
            agent.open_citation,
            agent.history,
            agent.replay,
            lambda m: agent.explain_path(f"{m}.0"),
        )
        yield shown, lambda memory: [said_by(call, memory) for call in calls]


@contextmanager
def through_mcp(server, token, workspace):
    with over_http(server, token, f"?workspace={workspace}") as agent:
        call = partial(agent, fails=None)
        shown = [
            call("recall", query=QUESTION),
            call("reflect", topic="kiln", angle="timeline"),
            call("history", subject="kiln"),
            *(call("graph", entity="kiln", **more) for more in ({}, {"timeline": True}, {"to": "studio"})),
            call("reconcile", subject="canary"),
            *map(call, ("census", "audit", "status", "list_workspaces")),
        ]
        yield (
            shown,
            lambda memory: [call(tool, id=memory) for tool in ("inspect", "open_citation", "history")],
        )


@contextmanager
def through_cli(server, token, workspace):
    runner = CliRunner(env={"MEMVAULT_URL": server.url, "MEMVAULT_TOKEN": token})

    def run(*arguments):
        """In this process, since starting one for each command would take minutes."""
        done = runner.invoke(app, [*arguments, "--workspace", workspace])
        assert done.exit_code in (0, 1), done.output
        assert isinstance(done.exception, MemvaultError | SystemExit | None)
        return done.output + str(done.exception or "")

    shown = [
        run("recall", QUESTION, "--explain"),
        run("ask", QUESTION),
        run("reflect", "kiln", "--angle", "timeline"),
        run("history", "--subject", "kiln"),
        *(run("graph", command, "kiln") for command in ("neighbours", "timeline")),
        *(run("graph", command) for command in ("entities", "ontology")),
        run("graph", "paths", "kiln", "studio"),
        *map(run, ("audit", "journal")),
    ]
    yield shown, lambda memory: [run(command, memory) for command in ("inspect", "history", "replay")]


def keep(owner, canary, sensitivity, domain, kind):
    text, about = f"The kiln is at {canary}.", {"subject": "kiln", "key": "place", "value": canary}
    claim = (
        {}
        if kind in ("note", "revoked")
        else about | {"reliability": "email" if kind == "email" else "direct_note"}
    )
    ids = [owner.remember(text, sensitivity=sensitivity, domain=domain, **claim).id]
    if kind == "direct_note":  # A second hop, by a relation that nothing else uses.
        onward = {"subject": canary, "key": f"{canary}_door", "value": "studio"}
        ids.append(
            owner.remember(
                f"{canary} opens on the studio.", sensitivity=sensitivity, domain=domain, **onward
            ).id
        )
    if kind == "derived":
        ids.append(owner.derive(Query.select(canary, limit=1), text, **about | {"subject": canary}).id)
    if kind == "revoked":
        owner.revoke(ids[0])
    return ids


@pytest.mark.parametrize("interface", [through_rest, through_mcp, through_cli])
@settings(
    max_examples=6,
    phases=(Phase.explicit, Phase.generate),
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(
    memories=st.lists(st.tuples(*map(st.sampled_from, (Sensitivity, Domain, KINDS))), min_size=2, max_size=5),
    limit=st.sampled_from(Sensitivity),
    domains=st.lists(st.sampled_from(Domain), min_size=1, unique=True),
    use=st.sampled_from(Use),
)
@example(
    memories=[
        (Sensitivity.LOW, Domain.SHARED, "note"),
        (Sensitivity.LOW, Domain.SHARED, "direct_note"),
        (Sensitivity.HIGH, Domain.SHARED, "derived"),
        (Sensitivity.HIGH, Domain.SHARED, "direct_note"),
        (Sensitivity.LOW, Domain.PRIVATE, "email"),
    ],
    limit=Sensitivity.MEDIUM,
    domains=[Domain.SHARED],
    use=Use.DECISION_SUPPORT,
)
def test_no_contract_learns_of_memory_outside_it(owner, server, interface, memories, limit, domains, use):
    limit = min(limit, CHECKS[use].max_sensitivity, key=lambda each: each.rank)
    owner.workspace, allowed, hidden, canaries, notes = uuid4().hex, [], [], [], []
    for number, (sensitivity, domain, kind) in enumerate(memories):
        canary = f"canary{number}"
        is_hidden = sensitivity.rank > limit.rank or domain not in domains or kind == "revoked"
        (hidden if is_hidden else allowed).extend(keep(owner, canary, sensitivity, domain, kind))
        for link in (each for each in owner.audit().proposals if each.kind == "update"):
            owner.undo_replacement(link.name)  # Each note would replace the last, and all are to stand.
        if is_hidden or kind == "note":
            (canaries if is_hidden else notes).append(canary)
    records = [owner.inspect(each).memory for each in allowed]
    hidden += [each.id for each in records if each.claim and each.claim.superseded_by in hidden]
    contract = {"max_sensitivity": limit, "domains": domains, "uses": [use], "curate": True}
    token = owner.create_token(owner.workspace, workspaces=[owner.workspace], **contract).token

    with interface(server, token, owner.workspace) as (shown, shown_of):
        everything = "\n".join(
            [*shown, *(said for each in allowed if each not in hidden for said in shown_of(each))]
        )
        assert [leak for leak in (*canaries, *hidden) if leak in everything] == []
        assert [note for note in notes if note not in everything] == []
        refusals = shown_of(UNKNOWN_ID)
        for each in hidden:
            assert [said.replace(each, UNKNOWN_ID) for said in shown_of(each)] == refusals
