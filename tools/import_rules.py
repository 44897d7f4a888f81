"""The import rules as one contract for import-linter, whose own cannot rank the files within a folder."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any

from grimp import ImportGraph
from importlinter import Contract, ContractCheck, fields, output

_FEATURE = re.compile(r"memvault\.features\.(\w+)")


class Ranks(Contract):
    """Imports point down, and form no cycle. Those inside functions and those for types count too."""

    ranks = fields.ListField(subfield=fields.StringField())
    """Top first. A module takes the first rank whose pattern matches the start of its name."""
    feature_imports = fields.ListField(subfield=fields.StringField())
    """As `importer -> imported`. All other features are independent."""

    def check(self, graph: ImportGraph, verbose: bool, **kwargs: Any) -> ContractCheck:
        imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
        declared = {tuple(each.split(" -> ")) for each in self._option("feature_imports")}
        crossings = {pair for module in imports for pair in self._crossings(module, imports[module])}
        faults = [
            *(
                f"{module} imports {imported}, which is above it"
                for module in sorted(imports)
                for imported in imports[module]
                if self._rank(imported) < self._rank(module)
            ),
            *(f"the feature {a} imports {b}, which is not declared" for a, b in crossings - declared),
            *(f"the feature {a} no longer imports {b}" for a, b in declared - crossings),
            *_cycles({a: {b for other, b in declared if other == a} for a, _ in declared}),
            *_cycles(imports),
        ]
        return ContractCheck(kept=not faults, metadata={"faults": faults})

    def render_broken_contract(self, check: ContractCheck) -> None:
        for fault in check.metadata["faults"]:
            output.print_error(fault, bold=False)

    def _option(self, name: str) -> list[str]:
        values: Any = getattr(self, name)
        return list(values)

    def _rank(self, module: str) -> int:
        patterns = self._option("ranks")
        matching = (rank for rank, each in enumerate(patterns) if re.match(rf"(?:{each})(?:\.|$)", module))
        return next(matching, len(patterns))

    def _crossings(self, module: str, imports: set[str]) -> Iterator[tuple[str, str]]:
        """A feature's client and commands rank above all features, and may use any."""
        own = _FEATURE.match(module)
        if own and self._rank(module) == self._rank(own[0]):
            others = (match[1] for imported in imports if (match := _FEATURE.match(imported)))
            yield from ((own[1], other) for other in others if other != own[1])


def _cycles(imports: dict[str, set[str]]) -> Iterator[str]:
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        yield f"a cycle: {' -> '.join(cycle)}"
        yield from _cycles(imports | {cycle[0]: imports[cycle[0]] - {cycle[1]}})
