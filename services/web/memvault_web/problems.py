"""An error as a page. The script lifts its message into the form that caused it."""

from starlette.requests import Request
from starlette.responses import Response

from memvault.domain.fields import well_formed
from memvault.errors import MemvaultError, Unauthenticated
from memvault.transport.http import status_of
from memvault_web.rendering import render


def problem_page(request: Request, error: MemvaultError) -> Response:
    template = "sign_in.html" if isinstance(error, Unauthenticated) else "problem.html"
    return render(template, status_of(error), problem=well_formed(str(error)))
