from collections import Counter
from importlib import import_module

from memvault.core.vault.dispatch import handler_of
from memvault.core.vault.operations import OPERATIONS
from memvault.core.vault.projections import Projection
from memvault.core.vault.registry import CAPABILITIES, Feature, features
from memvault.domain.job import JobKind
from memvault.domain.operation import Operation
from tests.support.folders import REPOSITORY

PACKAGE = REPOSITORY / "src" / "memvault"


def has_something_to_register(capability):
    folder = PACKAGE.joinpath(*capability.split("."))
    api = vars(import_module(f"memvault.{capability}.api")) if (folder / "api.py").exists() else {}
    return (folder / "feature.py").exists() or any(isinstance(each, Operation) for each in api.values())


def test_every_folder_is_in_the_list_or_has_nothing_to_register():
    packages = (
        path.parent for part in ("core", "features") for path in PACKAGE.glob(f"{part}/*/__init__.py")
    )
    folders = [f"{each.parent.name}.{each.name}" for each in packages]
    assert sorted(CAPABILITIES) == sorted(filter(has_something_to_register, folders))


def test_every_kind_of_job_has_one_feature():
    assert Counter(kind for feature in features() for kind in feature.jobs()) == dict.fromkeys(JobKind, 1)


def test_every_operation_has_its_handler():
    assert all(map(handler_of, OPERATIONS))


def test_every_hook_is_used():
    for base in (Feature, Projection):
        for hook in (name for name, each in vars(base).items() if callable(each)):
            assert any(hook in vars(type(feature)) for feature in features()), hook


def test_no_feature_has_a_method_that_nothing_calls():
    """As it would if it misspelt a hook."""
    for kind in map(type, features()):
        own = (name for name, each in vars(kind).items() if callable(each) and not name.startswith("_"))
        assert [name for name in own if not any(hasattr(base, name) for base in kind.__bases__)] == []
