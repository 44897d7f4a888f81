"""Methods that are declared from their operations."""

import ast
import inspect
import pydoc
import re

import pytest

from memvault import Conversations, Vault
from memvault.client.methods import AsyncMethod, Method
from memvault.core.recall.api import RecallReply, RecallRequest
from memvault.core.recall.cli.recall import recall
from tests.support.folders import REPOSITORY


class Recording:
    url = None

    def call(self, operation, request):
        return request


@pytest.fixture
def sent(tmp_path):
    return Vault(tmp_path, workspace="shop", backend=Recording())


def test_a_method_takes_every_field_of_its_request():
    signature = inspect.signature(Vault.recall)
    assert set(signature.parameters) - {"self"} == set(RecallRequest.model_fields) - {"workspace"}
    assert signature.parameters["limit"].default == 10
    assert signature.return_annotation is RecallReply


def test_help_shows_the_summary_and_what_the_fields_mean(sent):
    shown = pydoc.plain(pydoc.render_doc(sent.recall))
    assert "recall(query: str, *, limit: int = 10" in shown
    assert "as_of: datetime.datetime | None = None" in shown
    assert "Find cited memories." in shown
    assert "known_at: What the vault believed then." in shown


def test_arguments_become_fields_and_none_stands_for_the_default(sent):
    request = sent.recall("why", limit=None, effort="deep")
    assert request == RecallRequest(workspace="shop", query="why", effort="deep")
    assert sent.explain_path("a", "b").edges == ("a", "b")


@pytest.mark.parametrize(
    ("positional", "keywords"),
    [((), {}), (("why", 3), {}), (("why",), {"limt": 3}), (("why",), {"workspace": "x"})],
)
def test_a_wrong_call_fails_as_that_of_any_function(sent, positional, keywords):
    with pytest.raises(TypeError, match=r"recall\(\)"):
        sent.recall(*positional, **keywords)


@pytest.mark.parametrize("owner", [Vault, Conversations])
def test_every_declaration_names_fields_that_exist(owner):
    for name, declared in inspect.getmembers_static(owner):
        if isinstance(declared, Method | AsyncMethod):
            method = getattr(owner, name)
            assert method.__name__ == name
            assert "Validator" not in str(inspect.signature(method))
            assert set(declared._adapters) <= set(inspect.signature(method).parameters)
            assert inspect.iscoroutinefunction(method) == isinstance(declared, AsyncMethod)


def calls_on_a_vault():
    for path in (*REPOSITORY.glob("src/**/*.py"), *REPOSITORY.glob("services/**/*.py")):
        text = path.read_text("utf-8")
        uses_library = re.search(r"\b(Vault|ToolCall|\w+Methods)\b", text)
        for node in ast.walk(ast.parse(text)) if uses_library else ():
            match node:
                case ast.Call(ast.Attribute(holder, name)) if ast.unparse(holder).endswith("vault"):
                    yield f"{path.name}:{node.lineno}", name, node


def test_the_source_calls_declared_methods_with_arguments_that_they_take():
    """To mypy they take anything."""
    wrong, checked = [], 0
    for place, name, call in calls_on_a_vault():
        if isinstance(inspect.getattr_static(Vault, name, None), Method):
            signature, checked = inspect.signature(getattr(Vault, name)), checked + 1
            keywords = {each.arg: None for each in call.keywords if each.arg}
            is_whole = len(keywords) == len(call.keywords)
            try:
                (signature.bind if is_whole else signature.bind_partial)(None, *call.args, **keywords)
            except TypeError as error:
                wrong.append(f"{place}: {name}: {error}")
    assert checked
    assert wrong == []


def test_the_command_recall_names_its_options_as_the_requests_fields():
    options = set(inspect.signature(recall).parameters) - {"context", "as_json"}
    assert options == set(RecallRequest.model_fields) - {"include_shared"}
