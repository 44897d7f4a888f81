"""What a tool is, and the lines that its replies are made of.

A tool is a function of a call and its checked arguments, and its docstring describes it to the agent. A reply
is short and cited, with all stored text quoted inside a frame.
"""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar, get_type_hints

from memvault.domain.agents import frame, quoted
from memvault.domain.contract import Contract, Right
from memvault.domain.fields import checked_input
from memvault.domain.memory_view import Citation, MemoryView
from memvault.domain.value import Value
from memvault.errors import NotFound
from memvault.features.access.api import CallerReply
from memvault.features.sessions.api import EventView
from memvault.text.strings import when

if TYPE_CHECKING:
    from memvault.client.library import Vault


T = TypeVar("T")

CITATIONS_SHOWN = 3
SNAPSHOT_CHARS_SHOWN = 12


@dataclass(frozen=True)
class ToolCall:
    """One call's view of the vault."""

    vault: "Vault"
    """In the bound workspace."""
    caller: CallerReply
    session: str | None = None
    """The agent's own id for its session, where it gives one."""
    catch_up: Callable[[], object] = lambda: None
    """Delivers what the hooks have spooled, so that the current turn is in the vault."""

    def in_reach(self, find: Callable[["Vault"], T]) -> T:
        """What `find` gives in the bound workspace, else in the first shared one that has it."""
        from memvault.client.library import Vault

        try:
            return find(self.vault)
        except NotFound:
            for workspace in self.caller.shared_workspaces:
                try:
                    return find(
                        Vault(self.vault.settings.home, workspace=workspace, backend=self.vault.backend)
                    )
                except NotFound:
                    continue
            raise


@dataclass(frozen=True)
class Tool:
    """One MCP tool, and who is offered it."""

    act: Callable[[ToolCall, Any], str]
    title: str
    read_only: bool = True
    idempotent: bool = True
    needs: Right | None = None
    """Without this right the tool is neither listed nor known."""
    is_external: bool = False
    """Nor is it then without an external use."""
    fails_without: Right | None = None
    """Without this right it is not listed, and a call is told why it fails."""
    asks_provider: bool = False
    """The same, without a provider."""

    def is_offered_to(self, contract: Contract) -> bool:
        return self.needs in (None, *contract.rights) and (
            bool(contract.external_uses) or not self.is_external
        )

    @property
    def name(self) -> str:
        return self.act.__name__

    @property
    def description(self) -> str:
        return " ".join((inspect.getdoc(self.act) or "").split())

    @property
    def arguments(self) -> type[Value]:
        model: type[Value] = get_type_hints(self.act)["arguments"]
        return model

    def run(self, call: ToolCall, given: Mapping[str, Any]) -> str:
        with checked_input():
            arguments = self.arguments.model_validate(given)
        return self.act(call, arguments)


class NoArguments(Value):
    """The arguments of a tool that takes none."""


def served(heading: str, lines: Iterable[str], memories: Sequence[MemoryView]) -> str:
    """Capture drops the frame, so the ids stand outside it: by them an echo of these memories is known."""
    rivals = [rival.id for memory in memories for rival in memory.conflicts]
    ids = dict.fromkeys([memory.id for memory in memories] + rivals)
    return frame(heading, lines) + (f"\nMemory ids: {' '.join(ids)}" if ids else "")


def lines_of(memories: Iterable[MemoryView]) -> list[str]:
    return [line for memory in memories for line in memory_lines(memory)]


def memory_lines(memory: MemoryView) -> Iterator[str]:
    yield f"[{memory.id}] {quoted(memory.text)}"
    yield f"  {'; '.join(_standing(memory))}"
    for citation in memory.citations[:CITATIONS_SHOWN]:
        yield f"  {_cited(citation, memory.text)}"
    if (unshown := len(memory.citations) - CITATIONS_SHOWN) > 0:
        yield f"  and {unshown} more citation(s)"
    for rival in memory.conflicts:
        side = "preferred" if rival.preferred else "not preferred"
        yield f"  conflicts with [{rival.id}] {quoted(rival.text)} ({side}: {rival.rule})"
        yield from (f"    {_cited(citation, rival.text)}" for citation in rival.citations[:1])


def notes(notices: Iterable[str]) -> list[str]:
    return [f"Note: {quoted(notice)}" for notice in notices]


def withheld(keys: Sequence[str]) -> list[str]:
    return [f"Withheld from you: {listed(keys)}"] if keys else []


def event_line(event: EventView) -> str:
    marks = (
        f"[{event.id}] {event.kind}",
        event.tool and quoted(event.tool),
        event.command and quoted(event.command, 200),
        event.failed and "failed",
        event.pinned and "pinned",
        when(event.time),
        f"{event.tokens} tokens",
        event.offset and f"from offset {event.offset}",
    )
    return f"{', '.join(str(mark) for mark in marks if mark)}: {quoted(event.text)}"


def listed(names: Iterable[str]) -> str:
    return ", ".join(map(quoted, names)) or "none"


def _standing(memory: MemoryView) -> Iterator[str]:
    yield memory.status
    yield f"valid from {when(memory.valid_from)}" + (
        f" to {when(memory.valid_to)}" if memory.valid_to else ""
    )
    if memory.speaker:
        yield f"{'from the words of' if memory.claim else 'said by'} {quoted(memory.speaker)}"
    if claim := memory.claim:
        fields = f" {quoted(claim.subject)} {quoted(claim.key)} = {quoted(claim.value)}"
        yield claim.type + ("" if claim.value == memory.text else fields)
        if claim.superseded_by:
            yield f"superseded by [{claim.superseded_by}]"


def _cited(citation: Citation, text: str) -> str:
    place = str(citation.locator)
    parts = (
        f"source {quoted(citation.source)}",
        place and f"at {quoted(place)}",
        f"snapshot {citation.snapshot[:SNAPSHOT_CHARS_SHOWN]}",
        citation.quote != text and f"quote {quoted(citation.quote, 400)}",
    )
    return ", ".join(part for part in parts if part)
