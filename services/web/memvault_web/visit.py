"""One request of a signed-in browser: what it asks, the API as it may see it, and the ways to answer."""

import hmac
from datetime import UTC, date, datetime, time, tzinfo
from functools import cached_property
from http import HTTPStatus
from typing import Annotated, Any
from urllib.parse import parse_qsl, quote, unquote, urlencode

from fastapi import Depends, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import QueryParams

from memvault.client.backend import Backend
from memvault.core.memory.api import REVIEW
from memvault.domain.contract import ActionState
from memvault.domain.fields import MIB, REQUEST_BYTES_MAX, checked_input
from memvault.domain.operation import (
    DEFAULT_WORKSPACE,
    Operation,
    ReplyT,
    RequestT,
    WorkspaceRequest,
    WriteRequest,
)
from memvault.errors import Forbidden, InvalidInput, TooLarge
from memvault.features.access.api import LIST_ACTIONS, WORKSPACES, WorkspaceView
from memvault.features.journal.periods import zone_named
from memvault_web.credentials import Credentials, credentials_of
from memvault_web.rendering import render

_NOTICE_COOKIE = "memvault-notice"
_ZONE_COOKIE = "memvault-zone"
_FORM_FIELDS_MAX = 20_000
_FORM_TYPE = "application/x-www-form-urlencoded"


class Visit:
    """One request of a signed-in browser."""

    def __init__(self, request: Request, credentials: Credentials, fields: QueryParams) -> None:
        self.request = request
        self.credentials = credentials
        self.fields = fields
        self.csrf = hmac.digest(credentials.secret.encode(), b"csrf", "sha256").hex()

    def __getitem__(self, name: str) -> str | None:
        """A field of the form or the address. One that is left blank is absent."""
        value = self.fields.get(name, "")
        return value.replace("\r\n", "\n") if value.strip() else None

    @cached_property
    def api(self) -> Backend:
        api: Backend = self.request.app.state.open_api(self.credentials.secret)
        return api

    @cached_property
    def workspaces(self) -> tuple[WorkspaceView, ...]:
        return self.api.call(WORKSPACES, WORKSPACES.request()).workspaces

    @cached_property
    def workspace(self) -> str:
        if chosen := self["w"]:
            with checked_input():
                return WorkspaceRequest(workspace=chosen).workspace
        fullest = max(self.workspaces, key=lambda each: each.memories, default=None)
        return fullest.name if fullest else DEFAULT_WORKSPACE

    @cached_property
    def zone_name(self) -> str:
        name = unquote(self.request.cookies.get(_ZONE_COOKIE, "UTC"))
        try:
            zone_named(name)
        except ValueError:
            return "UTC"
        return name

    @cached_property
    def zone(self) -> tzinfo:
        return zone_named(self.zone_name)

    @property
    def offset(self) -> int:
        given = self["offset"] or "0"
        if not (given.isascii() and given.isdigit() and len(given) < 10):
            raise InvalidInput("offset: it must be a whole number.")
        return int(given)

    def moment(self, name: str, usual: time = time.max) -> datetime | None:
        """From a date and a time of day, in the browser's zone."""
        day, hour = self[name], self[f"{name}_time"]
        try:
            at = time.fromisoformat(hour) if hour else usual
            return datetime.combine(date.fromisoformat(day), at, self.zone).astimezone(UTC) if day else None
        except (ValueError, OverflowError):
            raise InvalidInput(f"{name}: give a date such as 2026-03-31.") from None

    @property
    def times(self) -> dict[str, datetime | None]:
        return {name: self.moment(name) for name in ("as_of", "known_at")}

    def shown(self, target: str) -> str | None:
        """When the source or memory that the form showed was recorded."""
        return self[f"shown {target}"]

    def call(self, operation: Operation[RequestT, ReplyT], step: str = "", /, **fields: Any) -> ReplyT:
        """A form that is sent twice writes once. `step` tells its writes apart."""
        given = {name: value for name, value in fields.items() if value is not None}
        if issubclass(operation.request, WorkspaceRequest):
            given.setdefault("workspace", self.workspace)
        if issubclass(operation.request, WriteRequest) and self["once"]:
            given["idempotency_key"] = f"{self['once']} {step}"
        with checked_input():
            request = operation.request.model_validate(given)
        return self.api.call(operation, request)

    def url(self, path: str, /, **query: Any) -> str:
        given = {name: value for name, value in {"w": self.workspace, **query}.items() if value is not None}
        return f"{quote(path)}?{urlencode(given, doseq=True)}"

    def file_url(self, path: str, /, **query: Any) -> str:
        """For a picture or a download."""
        return self.url(path, **query, ticket=self.credentials.ticket(path))

    def here(self, **changes: Any) -> str:
        return self.url(self.request.scope["path"], **{**self.request.query_params, **changes})

    def page(self, template: str, /, **context: Any) -> Response:
        actions = self.call(LIST_ACTIONS).actions
        waiting = sum(group.count for group in self.call(REVIEW, limit=0).groups)
        waiting += sum(action.state is ActionState.WAITING for action in actions)
        notice = unquote(self.request.cookies.get(_NOTICE_COOKIE, ""))
        response = render(template, visit=self, waiting=waiting, notice=notice, **context)
        if notice:
            response.delete_cookie(_NOTICE_COOKIE)
        return response

    def done(self, notice: str, url: str) -> Response:
        """The notice rides in a cookie, so it must hold no content. A form may name where to go back to."""
        back = self["back"] or ""
        is_own = back.startswith("/") and back[1:2] not in ("/", "\\") and back.isprintable()
        response = RedirectResponse(back if is_own else url, HTTPStatus.SEE_OTHER)
        response.set_cookie(_NOTICE_COOKIE, quote(notice), max_age=60, httponly=True, samesite="strict")
        return response


async def body_of(request: Request, bytes_max: int = REQUEST_BYTES_MAX) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > bytes_max:
            raise TooLarge(f"The request is larger than the limit of {bytes_max // MIB} MiB.")
    return bytes(body)


async def fields_of(request: Request) -> QueryParams:
    is_form = request.headers.get("content-type", "").startswith(_FORM_TYPE)
    body = await body_of(request) if is_form else b""
    if body.count(b"&") >= _FORM_FIELDS_MAX:
        raise TooLarge(f"The form holds more than the limit of {_FORM_FIELDS_MAX:,} fields.")
    form = parse_qsl(body.decode(errors="replace"))
    return QueryParams([*request.query_params.multi_items(), *form])


async def _signed_in(request: Request) -> Visit:
    visit = Visit(request, credentials_of(request), await fields_of(request))
    presented = request.headers.get("x-csrf") or visit["csrf"] or ""
    if request.method != "GET" and not hmac.compare_digest(presented.encode(), visit.csrf.encode()):
        raise Forbidden("This form is from an earlier sign-in, or from another site. Reload the page.")
    return visit


SignedIn = Annotated[Visit, Depends(_signed_in)]
