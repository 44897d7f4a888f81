"""Templates, the filters that they use, and an error as a page. Everything that goes into one is escaped."""

import secrets
from datetime import datetime, tzinfo
from http import HTTPStatus
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from starlette.responses import HTMLResponse

from memvault.domain.fields import well_formed
from memvault.errors import MemvaultError, Unauthenticated
from memvault.text.strings import counted
from memvault.transport.http import status_of


def render(template: str, status: int = HTTPStatus.OK, /, **context: Any) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(template).render(context).encode(errors="replace"), status)


@pass_context
def _when(context: Context, moment: datetime, form: str = "%d %b %Y, %H:%M") -> str:
    zone: tzinfo = context["visit"].zone
    try:
        return moment.astimezone(zone).strftime(form).removeprefix("0")
    except OverflowError:  # The first and the last day of the calendar exist in one zone only.
        return moment.strftime(form)


def _size(size_bytes: int) -> str:
    if size_bytes < 1 << 10:
        return counted(size_bytes, "byte")
    return (
        f"{size_bytes / (1 << 10):.0f} KiB" if size_bytes < 1 << 20 else f"{size_bytes / (1 << 20):.1f} MiB"
    )


def _with_commands(message: str) -> list[tuple[str, bool]]:
    """Our messages put a command between backticks."""
    return [(part, index % 2 == 1) for index, part in enumerate(message.split("`"))]


_templates = Environment(
    loader=PackageLoader("memvault_web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


_templates.globals["new_key"] = lambda: secrets.token_hex(16)


_templates.filters |= {
    "when": _when,
    "counted": counted,
    "size": _size,
    "with_commands": _with_commands,
    "number": "{:,}".format,
    "words": lambda name: str(name).replace("_", " "),
}


def problem_page(error: MemvaultError) -> HTMLResponse:
    """The script lifts its message into the form that caused it."""
    template = "sign_in.html" if isinstance(error, Unauthenticated) else "problem.html"
    return render(template, status_of(error), problem=well_formed(str(error)))
