import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from memvault.hook.project import ensure_project, find_project, save_project, workspace_for


def git(folder, *arguments):
    settings = ("user.name=Ada", "user.email=ada@example.com", "protocol.file.allow=always")
    command = ["git", *(word for setting in settings for word in ("-c", setting)), *map(str, arguments)]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    return subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True).stdout


def repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "Begin")
    return folder


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop")


def test_a_repository_its_worktree_and_a_namesake_are_two_projects(shop, tmp_path):
    git(shop, "worktree", "add", tmp_path / "fix")
    namesake = repository(tmp_path / "other" / "shop")
    worktree, main, other = (ensure_project(str(path)) for path in (tmp_path / "fix", shop / "src", namesake))
    assert worktree.workspace == main.workspace != other.workspace
    assert worktree.name == main.name == other.name == "shop"
    assert git(shop, "status", "--porcelain") == b""


def test_a_moved_folder_keeps_its_identity(shop, tmp_path):
    before = workspace_for(str(shop))
    assert workspace_for(str(shop.rename(tmp_path / "store"))) == before


def test_a_clone_and_a_submodule_are_projects_of_their_own(shop, tmp_path):
    workspace_for(str(shop))
    git(tmp_path, "clone", shop, "clone")
    git(shop, "submodule", "add", tmp_path / "clone", "library")
    assert find_project(str(tmp_path / "clone")) is None
    assert len({workspace_for(str(path)) for path in (shop, tmp_path / "clone", shop / "library")}) == 3


def test_hooks_that_race_agree_on_one_identity(shop):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(ensure_project, [str(shop)] * 8))) == 1


def test_outside_and_excluded_folders(shop, tmp_path):
    save_project(ensure_project(str(shop))._replace(excluded=True))
    assert (workspace_for(str(shop)), workspace_for(str(tmp_path))) == (None, "sessions")


@pytest.mark.parametrize("content", ["", "[]", '{"project_id": 1, "workspace": 2, "checkout_id": 3}'])
def test_a_damaged_marker_excludes_and_is_not_overwritten(shop, content):
    (shop / ".git/memvault.json").write_text(content)
    assert workspace_for(str(shop)) is None
    assert (shop / ".git/memvault.json").read_text() == content
