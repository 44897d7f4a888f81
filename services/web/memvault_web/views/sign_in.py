"""Signing in, by a one-time link or a pasted token. Either is exchanged for a browser session."""

from datetime import UTC
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import QueryParams

from memvault.errors import Forbidden, Unauthenticated
from memvault.features.access.api import SIGN_IN, SIGN_IN_PATH, SIGN_OUT, SignInRequest
from memvault_web.credentials import NOT_SIGNED_IN, new_credentials, session_cookie
from memvault_web.rendering import render
from memvault_web.visit import SignedIn, fields_of

router = APIRouter()


@router.get(SIGN_IN_PATH)
def follow_link(request: Request, code: str = "", w: str = "") -> Response:
    if not code:
        raise Unauthenticated(NOT_SIGNED_IN)
    return _sign_in(request, code, w)


@router.post(SIGN_IN_PATH)
def paste_token(request: Request, fields: Annotated[QueryParams, Depends(fields_of)]) -> Response:
    return _sign_in(request, fields.get("token", ""), "")


@router.post("/sign-out")
def sign_out(visit: SignedIn) -> Response:
    visit.call(SIGN_OUT, secret=visit.credentials.secret)
    response = RedirectResponse("/signed-out", HTTPStatus.SEE_OTHER)
    response.delete_cookie(session_cookie(visit.request))
    return response


@router.get("/signed-out")
def signed_out() -> Response:
    return render("sign_in.html", problem=None)


@router.get("/alive", status_code=HTTPStatus.NO_CONTENT)
async def alive() -> None:
    """The script asks this, to tell whether the tunnel is up."""


def _sign_in(request: Request, token: str, workspace: str) -> Response:
    try:
        issued = request.app.state.open_api(token).call(SIGN_IN, SignInRequest())
    except Forbidden:
        raise Unauthenticated("That is an agent's token. The web app needs an owner's.") from None
    credentials = new_credentials(issued.secret)
    address = f"/?{QueryParams(w=workspace)}" if workspace else "/"
    response = render("opening.html", key=credentials.key, address=address)
    response.set_cookie(
        session_cookie(request),
        credentials.sealed(),
        expires=issued.expires_at.astimezone(UTC),
        httponly=True,
        samesite="strict",
        secure=request.url.scheme == "https",
    )
    return response
