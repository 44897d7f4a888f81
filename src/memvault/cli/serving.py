"""The commands that start the embedded server, and take the owner's browser to its web app."""

import os
import shlex
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from ipaddress import ip_address
from pathlib import PurePosixPath
from typing import Annotated
from urllib.parse import urlencode

import httpx2
import typer

from memvault import ImportReport, Vault
from memvault.cli.display import show_recall
from memvault.cli.options import Json, Workspace
from memvault.cli.output import print_json, say
from memvault.client.backend import saved_server_at
from memvault.core.sources.cli import progress_display, show_plan, show_report
from memvault.core.vault.settings import Settings, load_settings
from memvault.errors import InvalidInput, Unavailable
from memvault.features.access.api import SIGN_IN_PATH

_PATIENCE_SECONDS = 60
"""A server that has just started takes connections before it answers. A closed port refuses at once."""

commands = typer.Typer()

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 4310
Port = Annotated[int, typer.Option(min=0, max=65535, help="The port; 0 picks a free one.")]


def web_port(settings: Settings) -> int | None:
    """Where the tunnel brings the saved server's web app."""
    server = saved_server_at(settings.home, settings.url)
    return server.forwards["web"].local if server and "web" in server.forwards else None


def find_web_app(api_url: str | None, port: int) -> str:
    """An embedded server has it at the API's address. A stack has it on a port of its own."""
    usual = f"http://127.0.0.1:{port}"
    for address in filter(None, (api_url, usual)):
        address = (address if "://" in address else f"http://{address}").rstrip("/")
        with suppress(httpx2.TransportError, httpx2.InvalidURL):
            answer = httpx2.get(f"{address}/alive", trust_env=False, timeout=_PATIENCE_SECONDS)
            if answer.status_code == HTTPStatus.NO_CONTENT:
                return address
    raise Unavailable(f"No web app answers at {usual}. Start it with `memvault serve`, or give its --port.")


def sign_in_link(vault: Vault, address: str, workspace: str | None) -> str:
    query = {"code": vault.create_pass(once=True).secret} | ({"w": workspace} if workspace else {})
    return f"{address}{SIGN_IN_PATH}?{urlencode(query)}"


def launch_browser(link: str) -> None:
    """Only on a desktop: a text browser would take over the terminal, and use the link up."""
    if sys.platform == "darwin" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        threading.Thread(target=webbrowser.open, args=(link,)).start()  # It may wait for the browser.


@commands.command()
def serve(
    port: Port = DEFAULT_PORT,
    host: Annotated[
        str, typer.Option(help="The address to listen on. There is no TLS, so change it only in a container.")
    ] = DEFAULT_HOST,
    as_json: Json = False,
) -> None:
    """Run the API, the web app and background jobs, on 127.0.0.1."""
    try:
        ip_address(host)
    except ValueError:
        raise InvalidInput("--host: give an IP address, such as 127.0.0.1.") from None
    shown = "Serving at {}. Ctrl-C stops. `memvault open` signs your browser in."
    _serve(port, lambda url: print_json({"url": url}) if as_json else say(shown.format(url)), host)


@commands.command("fetch-models")
def fetch_models(as_json: Json = False) -> None:
    """Download and prepare every local model now, for a machine that will be offline."""
    from memvault.models.catalogue import (
        embedder_loader,
        entailment_loader,
        multilingual_loader,
        reranker_loader,
        session_model_loader,
    )

    settings = load_settings()
    cache = settings.model_cache
    own_embedder, names = partial(embedder_loader, settings.embedder), []
    for open_loader in (
        own_embedder,
        multilingual_loader,
        reranker_loader,
        entailment_loader,
        session_model_loader,
    ):
        loader = open_loader(cache)
        loader.fetch()
        names.append(loader.name)
    print_json({"models": names}) if as_json else say(f"Ready in {cache}: {', '.join(names)}.")


@commands.command("open")
def open_page(
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, help="The web app's port on 127.0.0.1.", show_default="4310"),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the link, besides printing it.")] = True,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Sign your browser in to the web app, by a link that works once."""
    with Vault(workspace=workspace) as vault:
        usual = web_port(vault.settings) or DEFAULT_PORT
        address = find_web_app(None if port else vault.settings.url, port or usual)
        link = sign_in_link(vault, address, vault.workspace if workspace or vault.in_project else None)
    print_json({"url": link}) if as_json else print(link, flush=True)
    if browser and not as_json:
        launch_browser(link)


@commands.command()
def tour(
    path: Annotated[str, typer.Argument(help="A folder of notes.")],
    ask: Annotated[
        str | None, typer.Option(help="The question to show. Left out, a note's title is used.")
    ] = None,
    workspace: Workspace = None,
    port: Port = DEFAULT_PORT,
    as_json: Json = False,
) -> None:
    """Import a folder without asking, show a cited answer, then serve."""
    _require_no_url()
    with Vault(workspace=workspace) as vault, progress_display() as progress:
        plan = vault.plan_import(path, progress=progress)
        report = vault.commit_import(plan, progress=progress)
        question = ask or _a_title(report)
        answer = vault.recall(question, limit=1).model_dump(mode="json")
    if as_json:
        return _serve(port, lambda url: print_json({"url": url, "recall": answer}))
    in_workspace = ["--workspace", workspace] if workspace else []
    show_plan(plan, verbose=False)
    show_report(plan, report)
    say((f"\n$ {shlex.join(['memvault', 'recall', question, '--limit', '1', *in_workspace])}\n", "bold"))
    show_recall(answer)
    return _serve(port, lambda url: _show_next_steps(url, workspace))


def _serve(port: int, on_listening: Callable[[str], None], host: str = DEFAULT_HOST) -> None:
    from memvault import embedded
    from memvault.transport.logs import configure_logging

    _require_no_url()
    configure_logging()
    embedded.serve(load_settings(), port, on_listening, host)


def _require_no_url() -> None:
    if load_settings().url:
        raise InvalidInput(
            "The setting `url` points at another server. Unset MEMVAULT_URL to serve this vault."
        )


def _a_title(report: ImportReport) -> str:
    imported = [file for file in report.files if file.source_id and file.sha256]
    if not imported:
        raise InvalidInput("There is nothing to import there. `memvault import PATH --dry-run` says why.")
    name = PurePosixPath(max(imported, key=lambda file: file.size_bytes).label).stem
    return name.replace("-", " ").replace("_", " ").strip() or name


def _show_next_steps(url: str, workspace: str | None) -> None:
    in_workspace = ["--workspace", workspace] if workspace else []
    program = sys.argv[0] if sys.argv[0].endswith("memvault") else "memvault"
    say((f"Serving at {url}. Ctrl-C stops.", "bold"), " In another terminal:")
    for purpose, arguments in (
        ("ask", ["recall", "your question", *in_workspace]),
        ("add your notes", ["import", "FOLDER"]),
        ("check the vault", ["verify"]),
        ("use the API", ["token", "create", "me", "--owner"]),
    ):
        say((f"{purpose:<17}", "dim"), shlex.join([program, *arguments]), indent=2)
    say(f"The API is described at {url}/openapi.json, and the manual is in docs/.")
    with Vault() as vault:
        link = sign_in_link(vault, url, workspace)
    say(("\nOpen the web app (this link works once): ", "bold"), link)
    if sys.stdout.isatty():
        launch_browser(link)
