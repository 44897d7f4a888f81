"""Options that many commands share."""

from typing import Annotated

import typer

from memvault.domain.classification import Sensitivity

Workspace = Annotated[
    str | None, typer.Option("--workspace", "-w", help="The workspace to use.", show_default="default")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
SensitivityOption = Annotated[Sensitivity | None, typer.Option("--sensitivity", help="How guarded it is.")]
AsOf = Annotated[str | None, typer.Option("--as-of", metavar="TIME", help="What was true at this time.")]
KnownAt = Annotated[
    str | None, typer.Option("--known-at", metavar="TIME", help="What the vault believed at this time.")
]
