"""`server.json`: the server that `memvault connect` tied this home to."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import Field, ValidationError, field_validator

from memvault.domain.value import Value
from memvault.errors import Damaged

SAVED_SERVER_NAME = "server.json"

Port = Annotated[int, Field(ge=1, le=65_535)]


class SshTarget(Value):
    """How SSH reaches the server."""

    destination: str
    port: Port | None = None
    identity: Path | None = None
    config: Path | None = None

    @field_validator("destination")
    @classmethod
    def _is_a_host(cls, destination: str) -> str:
        if not re.fullmatch(
            r"(\w[\w.@-]*@)?(\w[\w.-]*|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*)", destination
        ):
            raise ValueError(
                "give user@server, or a Host of your SSH configuration; a port goes in --ssh-port"
            )
        return destination


class Forward(Value):
    """One port of the tunnel."""

    local: Port
    remote: Port


class IssuedToken(Value):
    """A token that the server gave this machine."""

    name: str
    secret: str = Field(repr=False)


class Displaced(Value):
    """What this home used before it was connected, for rollback."""

    agents_url: str | None = None
    agents_token: str | None = Field(None, repr=False)
    server_service: str | None = None
    """The text of the local server's service file."""


class SavedServer(Value):
    """A server, the tunnel to it, and its tokens."""

    ssh: SshTarget
    forwards: dict[str, Forward]
    """By service: `api`, `web`, and `control_plane` where there is one."""
    owner: IssuedToken | None = None
    agents: IssuedToken | None = None
    displaced: Displaced = Displaced()

    @field_validator("forwards")
    @classmethod
    def _reach_the_api(cls, forwards: dict[str, Forward]) -> dict[str, Forward]:
        if "api" not in forwards:
            raise ValueError("the API is not forwarded")
        return forwards

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.forwards['api'].local}"


def load_saved_server(home: Path) -> SavedServer | None:
    """A file that cannot be read is an error: to pass over it would be to fall back to a local vault."""
    path = home / SAVED_SERVER_NAME
    try:
        return SavedServer.model_validate_json(path.read_text("utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Damaged(f"{path} cannot be read: {error.strerror}.") from None
    except (ValidationError, UnicodeDecodeError):
        raise Damaged(f"{path} is damaged. Delete it, and run `memvault connect` again.") from None
