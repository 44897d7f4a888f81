"""The check itself, on small programs that change in one way each."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

import pytest
import typer
from fastapi import FastAPI
from pydantic import BaseModel, Field, create_model

from tools.surface import commands, library, promises, routes
from tools.surface.files import SNAPSHOTS, breaks_since, save

GONE = object()


def changed(fields, changes):
    return {name: value for name, value in (fields | changes).items() if value is not GONE}


def breaks(before, after):
    return promises.breaks(
        promises.without_repeats(promises.promises_of(before)), promises.promises_of(after)
    )


def check(before, after, expected):
    problems = breaks(before, after)
    assert any(expected in each for each in problems) if expected else problems == [], problems


REQUEST = {
    "query": (str, Field(max_length=100)),
    "limit": (int, Field(10, ge=1, le=200)),
    "effort": (Literal["fast", "deep"], "fast"),
    "when": (datetime | None, None),
    "title": (list[str], []),
    "scope": (create_model("Scope", workspace=(str, "default")) | None, None),
}
REPLY = {
    "state": (Literal["current", "no_evidence"], ...),
    "score": (float, ...),
    "note": (str | None, None),
    "time": (datetime, ...),
    "results": (list[create_model("Result", id=(str, ...), text=(str, ...))], ...),
}


def service(takes=REQUEST, gives=REPLY, path="/v1/recall"):
    app = FastAPI()

    @app.post(path, operation_id="recall")
    def recall(request: create_model("Request", **takes)) -> create_model("Reply", **gives): ...

    return routes.surface_of(app.openapi())


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"more": (bool, False)}, None),
        ({"query": (str, Field("", max_length=500, description="Reworded."))}, None),
        ({"limit": (float, Field(10, ge=0))}, None),
        ({"effort": (Literal["fast", "deep", "deepest"], "fast")}, None),
        ({"effort": (str | None, "fast")}, None),
        ({"scope": (create_model("Renamed", workspace=(str, "default")) | None, None)}, None),
        ({"title": GONE}, "takes: title is gone"),
        ({"more": (bool, ...)}, "more is now required"),
        ({"limit": (int, Field(ge=1, le=200))}, "limit is now required"),
        ({"limit": (int, Field(5, ge=1, le=200))}, "limit defaulted to 10, and now to 5"),
        ({"limit": (int, Field(10, ge=1, le=100))}, "limit has narrower bounds"),
        ({"limit": (int, Field(10, ge=2, le=200))}, "limit has narrower bounds"),
        ({"query": (Literal["a", "b"], ...)}, "query no longer takes string"),
        ({"query": (int, ...)}, "query no longer takes string"),
        ({"effort": (Literal["fast"], "fast")}, "effort no longer takes deep"),
        ({"title": (list[int], [])}, "title no longer takes string"),
        (
            {"scope": (create_model("Scope", workspace=(str, "x")) | None, None)},
            "scope: workspace defaulted to",
        ),
    ],
)
def test_a_request_must_take_all_that_it_did(changes, expected):
    check(service(), service(takes=changed(REQUEST, changes)), expected)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"more": (int, ...)}, None),
        ({"state": (Literal["current", "no_evidence", "stale"], ...)}, None),
        ({"note": (str, "")}, None),
        ({"score": GONE}, "gives: score is gone"),
        ({"score": (float | None, None)}, "score can now be null"),
        ({"score": (str, ...)}, "score can now be string"),
        ({"state": (Literal["current"], ...)}, "state is no longer no_evidence"),
        ({"results": (list[create_model("Result", id=(str, ...))], ...)}, "results: text is gone"),
    ],
)
def test_a_reply_must_hold_all_that_it_did(changes, expected):
    check(service(), service(gives=changed(REPLY, changes)), expected)


def test_a_moved_route_is_gone():
    assert "POST /v1/recall takes: is gone" in breaks(service(), service(path="/v1/search"))


def test_a_type_that_holds_itself_is_compared_once():
    def tree(size):
        class Node(BaseModel):
            weight: int = Field(le=size)
            children: list["Node"]

        return service(takes={"root": (Node, ...)})

    assert breaks(tree(5), tree(6)) == []
    assert "root: weight has narrower bounds" in breaks(tree(5), tree(4))[0]


def python_function(signature):
    scope = {"Iterable": Iterable, "Sequence": Sequence}
    exec(f"class Vault:\n  {signature}: ...", scope)
    return library.surface_of({"Vault": scope["Vault"]})


class Few(BaseModel):
    id: str

    @property
    def ok(self) -> bool: ...


class Fewer(BaseModel):
    id: str


def test_an_exported_class_must_keep_its_fields_and_properties():
    check(library.surface_of({"Plan": Few}), library.surface_of({"Plan": Fewer}), "Plan gives: ok is gone")


METHOD = "def find(self, query: str, scope: str, *, limit: int = 10, tags: Sequence[str] = ())"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("*,", "more: int = 0, *, other: int = 0,", None),
        ("Sequence[str]", "Iterable[str] | None", None),
        ("*,", "", None),
        ("find", "search", "Vault.find takes: is gone"),
        ("def", "async def", "is 'async=True'"),
        ("query: str, scope: str", "scope: str, query: str", " at: was"),
        ("scope: str, *,", "*, scope: str,", " at: was"),
        ("query", "text", "query is gone"),
        ("*,", "*, more: int,", "more is now required"),
        ("= 10", "= 5", "limit defaulted to 10"),
    ],
)
def test_a_method_must_keep_its_signature(old, new, expected):
    check(python_function(METHOD), python_function(METHOD.replace(old, new)), expected)


def command(parameters):
    scope = {"Annotated": Annotated, "Option": typer.Option, "Effort": StrEnum("Effort", ["fast", "deep"])}
    exec(f"def recall({parameters}): ...", scope)
    program = typer.Typer(add_completion=False)
    program.command()(scope["recall"])
    return commands.surface_of(program)


PARAMETERS = (
    "query: str, scope: str, limit: Annotated[int, Option('--limit', '-n', max=9)] = 5, effort: str = 'fast'"
)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("effort:", "more: bool = False, effort:", None),
        ("limit:", "renamed_inside:", None),
        ("scope: str", "scope: list[str]", None),
        ("max=9", "max=90", None),
        ("max=9", "max=8", "--limit has narrower bounds"),
        (" '-n',", "", "-n is gone"),
        ("= 5", "= 6", "--limit defaulted to 5"),
        ("query: str, scope: str", "scope: str, query: str", " at: was"),
        ("scope: str", "scope: str, more: str", "MORE is now required"),
        ("effort: str", "effort: Effort", "--effort no longer takes string"),
        ("str = 'fast'", "bool = False", "--effort no longer takes string"),
    ],
)
def test_a_command_must_keep_its_arguments_and_flags(old, new, expected):
    check(command(PARAMETERS), command(PARAMETERS.replace(old, new)), expected)


def test_a_saved_snapshot_notices_a_lost_setting_and_variable(tmp_path):
    (describe,) = (describe for path, describe in SNAPSHOTS.items() if path.stem == "settings")
    save(tmp_path / "settings.yaml", today := describe())
    assert breaks_since(tmp_path / "settings.yaml", today) == []
    del today.entries["GRAPHD_NEO4J_URL"], today.types["ReadLimits"]["properties"]["text_mib"]
    assert breaks_since(tmp_path / "settings.yaml", today) == [
        "GRAPHD_NEO4J_URL: is gone",
        "config.toml takes limits: text_mib is gone",
    ]
