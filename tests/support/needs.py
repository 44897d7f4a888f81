import os

import pytest


def lacking(what):
    """A user's run may skip what needs a heavy program or a download. CI may not."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
