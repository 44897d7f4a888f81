"""An agent's tools for access: what it may do, and asking the owner's leave to act outside.

Only a contract with an external use is offered the latter.
"""

from memvault.client.mcp.tool import NoArguments, Tool, ToolCall, listed
from memvault.domain.agents import frame, quoted
from memvault.domain.contract import Right
from memvault.domain.freshness import Use
from memvault.domain.value import Value


class RequestArguments(Value):
    """The arguments of the tool `request_action`."""

    content: str
    """Exactly what you would send or do, with its recipient."""
    use: Use | None = None
    """`external_draft` for a message, `external_system_update` for a change. Defaults to your contract's."""
    memories: tuple[str, ...] = ()
    """The ids of the memories that it rests on."""


def request_action(call: ToolCall, arguments: RequestArguments) -> str:
    """Ask the owner's leave before you send a message or change an outside system. Nothing is sent. Tell the
    user that it waits, and do not act until `redeem_action` succeeds.
    """
    action = call.vault.request_action(arguments.content, use=arguments.use, memories=arguments.memories)
    return f"{action.state} [{action.id}]: the owner decides, with `memvault action list`."


class RedeemArguments(Value):
    """The arguments of the tool `redeem_action`."""

    id: str
    """From `request_action`."""
    content: str
    """The same content, to the character."""


def redeem_action(call: ToolCall, arguments: RedeemArguments) -> str:
    """Use the owner's confirmation, just before you act. It succeeds once, for that exact content, while its
    memories are fresh. If it fails, do not act.
    """
    action = call.vault.redeem_action(arguments.id, arguments.content)
    return f"confirmed [{action.id}]: do exactly this, once."


def status(call: ToolCall, arguments: NoArguments) -> str:
    """This session's workspace, rights and capture. Use it when memory seems to be missing."""
    workspace, contract = call.vault.show_workspace(), call.caller.contract
    sessions = [
        f"Session {session.working_set_id}: {session.events} events, coverage {session.coverage}, "
        f"{session.gaps} gap(s)"
        for session in call.vault.list_sessions(session=call.session, limit=1).sessions
    ]
    lines = [
        f"Workspace {quoted(workspace.name)}: {workspace.memories} memories",
        f"Shared workspaces: {listed(call.caller.shared_workspaces)}",
        f"Caller {quoted(call.caller.name)} may {', '.join(contract.rights)}, "
        f"up to {contract.max_sensitivity} sensitivity",
        f"Domains: {', '.join(contract.domains)}. Uses: {', '.join(contract.uses)}",
        *(sessions or ["Session: not captured"]),
    ]
    return frame("Status.", lines)


STATUS_TOOL = Tool(status, "Memory status")
ACTION_TOOLS = tuple(
    Tool(act, title, read_only=False, idempotent=False, needs=Right.WRITE, is_external=True)
    for act, title in ((request_action, "Ask to act outside"), (redeem_action, "Use a confirmation"))
)
