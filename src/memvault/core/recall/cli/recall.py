"""The command `recall`. It stands alone, so that with a server running it loads next to nothing."""

import os
from typing import Annotated

import typer

from memvault.cli.display import show_recall
from memvault.cli.options import AsOf, ClaimType, EpisodeOption, Explain, Json, KnownAt, UseOption, Workspace
from memvault.cli.output import print_json
from memvault.client.shortcut import note_settings, shortcut
from memvault.domain.engines import Effort, Engine
from memvault.hook.project import find_project

commands = typer.Typer()


@commands.command()
def recall(
    context: typer.Context,
    query: Annotated[str, typer.Argument(help="A question, words, a path or an identifier.")],
    workspace: Workspace = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="The most results to show.")] = 10,
    effort: Annotated[Effort, typer.Option(help="How hard to search.")] = Effort.FAST,
    engines: Annotated[
        list[Engine] | None,
        typer.Option("--engine", help="Ask just these; repeat it. Otherwise the question decides."),
    ] = None,
    working_set_id: Annotated[
        str | None, typer.Option("--working-set", metavar="ID", help="Draw on this session's working memory.")
    ] = None,
    episode: EpisodeOption = None,
    usefulness: Annotated[bool, typer.Option(help="Let reported outcomes move the ranking.")] = True,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    budget_tokens: Annotated[
        int | None, typer.Option(metavar="TOKENS", help="Show only what fits in this.")
    ] = None,
    half_life_days: Annotated[
        float | None, typer.Option(metavar="DAYS", help="Let confidence fade with age.")
    ] = None,
    use: UseOption = None,
    type: ClaimType = None,
    explain: Explain = False,
    as_json: Json = False,
) -> None:
    """Find what the vault knows, with citations."""
    from memvault import Vault

    # The other options are named as the request's fields.
    request = {name: value for name, value in context.params.items() if name not in ("workspace", "as_json")}
    with Vault(workspace=workspace) as vault:
        note_settings(vault.settings)
        reply = vault.recall(**request | {"engines": engines or None}).model_dump(mode="json")
    print_json(reply) if as_json else show_recall(reply)


def by_shortcut(workspace: str | None = None, as_json: bool = False, **request: object) -> None:
    """`recall` through a running server. `cli.main` tries this first, since it loads next to nothing."""
    project = find_project(os.curdir) if workspace is None else None
    if project and not project.excluded:
        workspace, request["include_shared"] = project.workspace, True
    with shortcut() as server:
        reply = server.send("/v1/recall", request | {"workspace": workspace}, expecting="receipt")
        server.watch.after_call()
    print_json(reply) if as_json else show_recall(reply)
