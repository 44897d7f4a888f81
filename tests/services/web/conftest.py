import pytest

from memvault import Vault
from tests.support.browser import Tab, chromium, serving


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def url(cli):
    with serving(cli) as address:
        yield address


@pytest.fixture
def owner(cli, url):
    """The library, through the server, which must be able to close the vault."""
    with Vault(url=url, token=cli("token", "create", "me", "--owner").stdout.strip()) as vault:
        yield vault


@pytest.fixture
def tab(browser, cli, url):
    opened = Tab(browser)
    opened.follow(cli.json("open", "--port", url.rpartition(":")[2])["url"])
    yield opened
    opened.context.close()
    assert opened.errors == []
    assert all(address.startswith(url) for address in opened.requests)
