from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import Json
from memvault.cli.output import emit, say, show_table
from memvault.domain.classification import Domain, Sensitivity
from memvault.domain.contract import Right, Role
from memvault.domain.errors import InvalidInput
from memvault.domain.uses import Use
from memvault.protocol.tokens import TokensReply

commands = typer.Typer()
group = typer.Typer(name="token", help="Create, list and revoke bearer tokens.", no_args_is_help=True)
commands.add_typer(group)


@group.command()
def create(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="Who or what will use it.")],
    owner: Annotated[bool, typer.Option("--owner", help="Every right, in every workspace.")] = False,
    workspaces: Annotated[
        list[str] | None,
        typer.Option("--workspace", "-w", help="A workspace it may recall from. Repeatable."),
    ] = None,
    max_sensitivity: Annotated[Sensitivity | None, typer.Option(help="The most it may read.")] = None,
    role: Annotated[Role, typer.Option(help="The shipped contract to start from.")] = Role.READER,
    domains: Annotated[
        list[Domain] | None, typer.Option("--domain", help="A domain it may read. Repeatable.")
    ] = None,
    uses: Annotated[list[Use] | None, typer.Option("--use", help="A use it may name. Repeatable.")] = None,
    write: Annotated[bool, typer.Option("--write", help="It may also propose claims.")] = False,
    agent: Annotated[bool, typer.Option("--agent", help="For hooks and MCP, in every project.")] = False,
    curate: Annotated[bool, typer.Option("--curate", help="It may also use the curation tools.")] = False,
    worker: Annotated[bool, typer.Option("--worker", help="It leases jobs, and nothing else.")] = False,
    as_json: Json = False,
) -> None:
    """Create a token and print it, this once."""
    role_given_by = context.get_parameter_source("role")
    has_role = role_given_by is not None and role_given_by.name != "DEFAULT"
    limited = workspaces or max_sensitivity or agent or domains or uses or has_role
    if owner and limited:
        raise InvalidInput("An owner's token has no limits: leave out --owner, or the limits.")
    if worker and (owner or limited or write or curate):
        raise InvalidInput("A worker's token takes no other right or limit: leave out --worker, or the rest.")
    with Vault() as vault:
        created = (
            vault.create_worker_token(name)
            if worker
            else vault.create_token(
                name,
                owner=owner,
                workspaces=workspaces or (),
                max_sensitivity=max_sensitivity,
                role=role,
                domains=domains or (),
                uses=uses or (),
                write=write,
                agent=agent,
                curate=curate,
            )
        )
    emit(created, as_json, lambda token: print(token.token))


@group.command("list")
def list_tokens(as_json: Json = False) -> None:
    """List tokens, without their secrets."""
    with Vault() as vault:
        emit(vault.list_tokens(), as_json, _show_tokens)


@group.command()
def revoke(name: Annotated[str, typer.Argument(help="Its name or id.")], as_json: Json = False) -> None:
    """Refuse a token from now on."""
    with Vault() as vault:
        emit(vault.revoke_token(name), as_json, lambda token: say(f"Revoked {token.name}."))


def _show_tokens(reply: TokensReply) -> None:
    if not reply.tokens:
        return say("No tokens. Make one with `memvault token create NAME`.")
    rows = (
        (
            token.name,
            "revoked" if token.revoked else ", ".join(token.contract.rights),
            "all" if token.contract.is_owner else ", ".join(token.contract.workspaces),
            token.contract.max_sensitivity if Right.READ in token.contract.rights else "",
            ", ".join(token.contract.domains),
            "all" if token.contract.is_owner else ", ".join(token.contract.uses),
            token.id,
        )
        for token in reply.tokens
    )
    return show_table(("Name", "Rights", "Workspaces", "Up to", "Domains", "Uses", "Id"), rows)
