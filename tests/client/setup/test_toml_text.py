import pytest

from memvault.client.setup import toml_text
from memvault.errors import Unreadable

SERVER = ("mcp_servers", "memvault")


@pytest.mark.parametrize("text", ["[mcp_servers.memvault]", "[mcp_servers.memvault.env]\n"])
def test_a_table_that_is_only_begun_is_completed(text):
    edited = toml_text.set_values(text, SERVER, {"command": "/bin/\x7f"})
    assert (toml_text.table(edited, SERVER)["command"], edited.startswith(text)) == ("/bin/\x7f", True)


@pytest.mark.parametrize("value", ["1", "9" * 5_000, "[" * 5_000], ids=["number", "long", "deep"])
def test_an_entry_that_is_no_table_is_refused(value):
    with pytest.raises(Unreadable, match=r"inline|not valid TOML"):
        toml_text.set_values(f"[mcp_servers]\nmemvault = {value}\n", SERVER, {"command": "a"})
