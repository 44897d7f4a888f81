"""`memvault conversation`."""

import asyncio
import json
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from memvault import Conversations
from memvault.cli.options import DomainOption, Json, MemoryId, SensitivityOption, Workspace
from memvault.cli.output import counted, emit, one_line, print_json, say, show_table, warn, when
from memvault.domain.conversation import MemoryType, Role, own_workspace
from memvault.errors import InvalidInput, Unreadable
from memvault.features.conversations import api
from memvault.text.decoding import decode

T = TypeVar("T")

Name = Annotated[str, typer.Argument(help="The conversation's name.")]
Limit = Annotated[int | None, typer.Option(help="At most this many.")]
PersonaOption = Annotated[
    str | None, typer.Option("--persona", metavar="JSON", help='Such as {"name": "Mira"}.')
]
WorldOption = Annotated[
    str | None, typer.Option("--world", metavar="JSON", help='Such as {"place": "an inn"}.')
]
TimeOption = Annotated[
    str | None, typer.Option("--time", metavar="JSON", help='Such as {"day": 2, "time_of_day": "night"}.')
]
FollowsStory = Annotated[bool | None, typer.Option(help="Whether the provider rewrites world and time.")]

commands = typer.Typer()
conversation = typer.Typer(no_args_is_help=True, help="Memory for chat apps.")
commands.add_typer(conversation, name="conversation")


@conversation.command()
def create(
    name: Name,
    persona: PersonaOption = None,
    world: WorldOption = None,
    time: TimeOption = None,
    follows_story: FollowsStory = None,
    sensitivity: SensitivityOption = None,
    domain: DomainOption = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Start a conversation."""
    given = _parsed(persona=persona, world=world, time=time)
    given.update(sensitivity=sensitivity, domain=domain)
    reply = _run(workspace, lambda c: c.create(name, follows_story=follows_story, **given))
    emit(reply, as_json, _show_conversation)


@conversation.command("list")
def list_conversations(workspace: Workspace = None, as_json: Json = False) -> None:
    """List the conversations."""
    reply = api.ConversationsReply(conversations=_run(workspace, Conversations.list), next=None)
    emit(reply, as_json, _show_list)


@conversation.command()
def show(name: Name, workspace: Workspace = None, as_json: Json = False) -> None:
    """Show its persona, world state and narrative time."""
    emit(_run(workspace, lambda c: c.show(name)), as_json, _show_conversation)


@conversation.command()
def update(
    name: Name,
    persona: PersonaOption = None,
    world: WorldOption = None,
    time: TimeOption = None,
    follows_story: FollowsStory = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Set its persona, world state or narrative time."""
    given = _parsed(persona=persona, world=world, time=time)
    reply = _run(workspace, lambda c: c.update(name, follows_story=follows_story, **given))
    emit(reply, as_json, _show_conversation)


@conversation.command()
def delete(
    name: Name,
    confirm: Annotated[str, typer.Option(metavar="NAME", help="The same name again.")],
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Purge a conversation for good."""
    if confirm != name:
        raise InvalidInput("confirm: give the same name again, to purge it for good.")
    certificate = _run(workspace, lambda c: c.delete(name))
    emit(
        certificate,
        as_json,
        lambda done: say((f"Purged: {counted(done.keys_destroyed, 'key')} destroyed.", "green")),
    )
    warn(f"Not reached: {copy}" for copy in certificate.outstanding)
    if certificate.outstanding:
        place = own_workspace(certificate.target)
        warn([f"`memvault certificate {certificate.purge} --workspace {place}` tries again."])


@conversation.command()
def add(
    name: Name,
    text: str,
    role: Role = Role.USER,
    speaker: Annotated[str | None, typer.Option(help="Who said it.", show_default="the role")] = None,
    time: Annotated[str | None, typer.Option(metavar="TIME", help="When it was said.")] = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Add a message."""
    reply = _run(workspace, lambda c: c.add(name, text, role=role, speaker=speaker, time=time))
    emit(reply, as_json, _show_added)


@conversation.command()
def remember(
    name: Name,
    text: str,
    subject: Annotated[str | None, typer.Option(help="It supersedes what was said on this.")] = None,
    type: Annotated[str | None, typer.Option(help="fact, preference or event.")] = None,
    importance: Annotated[float | None, typer.Option(help="From 0 to 1.")] = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Keep a fact that nobody said."""
    reply = _run(
        workspace, lambda c: c.remember(name, text, subject=subject, type=type, importance=importance)
    )
    emit(reply, as_json, _show_added)


@conversation.command()
def recall(
    name: Name, query: str, limit: Limit = None, workspace: Workspace = None, as_json: Json = False
) -> None:
    """Search it, archived memories included."""
    emit(_run(workspace, lambda c: c.recall(name, query, limit=limit)), as_json, _show_memories)


@conversation.command()
def context(
    name: Name,
    query: Annotated[str | None, typer.Argument(show_default="the user's last message")] = None,
    budget_tokens: Annotated[int | None, typer.Option(help="For the whole text.")] = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Print the text for a prompt."""
    reply = _run(workspace, lambda c: c.context(name, query, budget_tokens=budget_tokens))
    emit(reply, as_json, lambda shown: say(shown.text))
    warn(reply.notices)


@conversation.command()
def memories(
    name: Name,
    type: MemoryType | None = None,
    state: api.MemoryState | None = None,
    offset: int = 0,
    limit: Limit = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """List its memories, the newest first."""
    reply = _run(workspace, lambda c: c.memories(name, type=type, state=state, offset=offset, limit=limit))
    emit(reply, as_json, _show_memories)


@conversation.command()
def explain(
    name: Name,
    memory_id: MemoryId,
    query: Annotated[str | None, typer.Option(help="Also show how it scores for this.")] = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Say why a memory stands as it does."""
    emit(_run(workspace, lambda c: c.explain(name, memory_id, query=query)), as_json, _show_explanation)


@conversation.command()
def save(name: Name, workspace: Workspace = None, as_json: Json = False) -> None:
    """Print it as one JSON document, with or without --json."""
    print_json(_run(workspace, lambda c: c.save(name)).model_dump(mode="json", exclude_none=True))


@conversation.command()
def load(name: Name, file: Path, workspace: Workspace = None, as_json: Json = False) -> None:
    """Start a conversation from a saved one."""
    try:
        saved = decode(file.read_bytes()).text
    except OSError as error:
        raise InvalidInput(f"{file} cannot be read: {error.strerror}.") from None
    except Unreadable as cause:
        raise InvalidInput(f"{file} cannot be read as text: {cause}.") from None
    emit(_run(workspace, lambda c: c.load(name, saved)), as_json, _show_conversation)


def _run(workspace: str | None, call: Callable[[Conversations], Coroutine[None, None, T]]) -> T:
    with Conversations(workspace=workspace) as conversations:
        return asyncio.run(call(conversations))


def _parsed(**options: str | None) -> dict[str, Any]:
    documents = {}
    for name, text in options.items():
        try:
            documents[name] = None if text is None else json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InvalidInput(f"{name}: it is not JSON ({error}).") from None
    return documents


def _show_list(reply: api.ConversationsReply) -> None:
    if not reply.conversations:
        say("No conversations yet.")
        return
    rows = (
        (c.name, c.messages, c.persona and c.persona.name, when(c.created_at)) for c in reply.conversations
    )
    show_table(("Name", "Messages", "Persona", "Created"), rows)


def _show_conversation(view: api.ConversationView) -> None:
    say((view.name, "bold"), (f"  {counted(view.messages, 'message')}, in {view.own_workspace}", "dim"))
    for heading, value in (("Persona", view.persona), ("World", view.world), ("Time", view.time)):
        if value:
            say(f"{heading}: {value.model_dump_json()}")


def _show_added(reply: api.AddedReply) -> None:
    for memory in dict.fromkeys((*reply.memories, *reply.superseded)):
        _show_memory(memory)
    warn(reply.notices)


def _show_memories(reply: api.MemoriesReply) -> None:
    if not reply.memories:
        say("Nothing found.")
    for memory in reply.memories:
        _show_memory(memory)
    warn([*reply.notices, *([f"There are more, from --offset {reply.next}."] if reply.next else [])])


def _show_memory(memory: api.ConversationMemory) -> None:
    state = "" if memory.state is api.MemoryState.CURRENT else f"({memory.state}) "
    say((state, "yellow"), (f"{memory.speaker}: ", "bold"), one_line(memory.text))
    places = "; ".join(dict.fromkeys(str(citation.locator) for citation in memory.citations))
    details = (
        f"{memory.type} {memory.importance:g}",
        memory.subject and f"on {memory.subject}",
        places,
        memory.id,
    )
    say(("  ".join(filter(None, details)), "dim"), indent=4)


def _show_explanation(explanation: api.Explanation) -> None:
    _show_memory(explanation.memory)
    say(f"Judged by {explanation.memory.judge}. {explanation.reason}")
    say("Score: ", ", ".join(f"{name} {part:+.2f}" for name, part in explanation.score_parts.items()))
    for name in ("supersedes", "consolidated_from", "consolidated_into"):
        if ids := getattr(explanation, name):
            say(f"{name.replace('_', ' ').capitalize()}: {', '.join(ids)}")
