from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.memory_display import show_recall
from memvault.cli.options import AsOf, ClaimType, EpisodeOption, Explain, Json, KnownAt, UseOption, Workspace
from memvault.cli.output import emit
from memvault.domain.query import Effort, Engine

commands = typer.Typer()


@commands.command()
def recall(
    query: Annotated[str, typer.Argument(help="A question, words, a path or an identifier.")],
    workspace: Workspace = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="The most results to show.")] = 10,
    effort: Annotated[Effort, typer.Option(help="How hard to search.")] = Effort.FAST,
    engine: Annotated[
        list[Engine] | None, typer.Option(help="Ask just these; repeat it. Otherwise the question decides.")
    ] = None,
    working_set: Annotated[
        str | None, typer.Option(metavar="ID", help="Draw on this session's working memory.")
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
    claim_type: ClaimType = None,
    explain: Explain = False,
    as_json: Json = False,
) -> None:
    """Find what the vault knows, with citations."""
    with Vault(workspace=workspace) as vault:
        reply = vault.recall(
            query,
            limit=limit,
            effort=effort,
            engines=engine or None,
            working_set_id=working_set,
            episode=episode,
            usefulness=usefulness,
            as_of=as_of,
            known_at=known_at,
            use=use,
            type=claim_type,
            half_life_days=half_life_days,
            budget_tokens=budget_tokens,
            explain=explain,
        )
    emit(reply, as_json, show_recall)
