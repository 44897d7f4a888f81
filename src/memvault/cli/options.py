"""Options and questions that many commands share."""

from typing import Annotated

import typer

from memvault.domain.classification import Domain, Reliability, Sensitivity
from memvault.domain.freshness import Use

Workspace = Annotated[
    str | None,
    typer.Option(
        "--workspace", "-w", help="The workspace to use.", show_default="the project's, else default"
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
SensitivityOption = Annotated[Sensitivity | None, typer.Option("--sensitivity", help="How guarded it is.")]
AsOf = Annotated[str | None, typer.Option("--as-of", metavar="TIME", help="What was true at this time.")]
KnownAt = Annotated[
    str | None, typer.Option("--known-at", metavar="TIME", help="What the vault believed at this time.")
]
ReliabilityOption = Annotated[
    Reliability | None, typer.Option("--reliability", help="How far it is believed.")
]
MemoryId = Annotated[str, typer.Argument(metavar="ID", help="A memory's id.")]
Subject = Annotated[str | None, typer.Option("--subject", help="Who or what the claim is about.")]
Key = Annotated[str | None, typer.Option("--key", help="Which property of it, such as package_manager.")]
ClaimValue = Annotated[str | None, typer.Option("--value", help="That property's value.")]
ClaimType = Annotated[
    str | None, typer.Option("--type", help="fact, preference, decision, lesson, person or event.")
]
ValidFrom = Annotated[str | None, typer.Option("--valid-from", metavar="TIME", help="Since when it is true.")]
ValidTo = Annotated[str | None, typer.Option("--valid-to", metavar="TIME", help="When it stops being true.")]
EpisodeOption = Annotated[
    str | None, typer.Option("--episode", metavar="ID", help="Count what is served towards this episode.")
]
Explain = Annotated[bool, typer.Option("--explain", help="Show why each memory was served or not.")]
DomainOption = Annotated[Domain | None, typer.Option("--domain", help="Which part of life it belongs to.")]
UseOption = Annotated[
    Use | None, typer.Option("--use", help="What it is wanted for; each use has its checks.")
]


def confirms(question: str) -> bool:
    """No answer, and Ctrl-C, mean no."""
    try:
        return typer.confirm(question)
    except typer.Abort:
        return False
