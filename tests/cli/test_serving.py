import re
from pathlib import Path

import memvault


def test_a_host_that_is_no_address_is_refused_before_a_vault_is_made(cli, home):
    assert "--host: give an IP address" in cli("serve", "--host", "my server", expect=2).stderr
    assert not (home / "vault").exists()


def test_fetching_leaves_out_no_model(cli):
    """The stack's containers cannot download one later."""
    sources = "".join(path.read_text() for path in Path(memvault.__file__).parent.rglob("*.py"))
    assert sorted(cli.json("fetch-models")["models"]) == sorted(re.findall(r'repository="(.+)"', sources))
