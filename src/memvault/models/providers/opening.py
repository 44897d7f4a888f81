"""Opening the owner's provider. Only the chosen one is imported."""

from typing import assert_never

from memvault.models.providers.base import Provider
from memvault.models.providers.settings import ProviderKind, ProviderSettings


def open_provider(settings: ProviderSettings) -> Provider | None:
    """Contacts nothing: a missing program or a wrong key shows at the first call."""
    if settings.kind is ProviderKind.NONE:
        return None
    from memvault.models.providers.service import Guarded

    match settings.kind:
        case ProviderKind.CODEX:
            from memvault.models.providers.codex import Codex

            return Guarded(Codex(settings))
        case ProviderKind.OPENAI:
            from memvault.models.providers.http_apis import ChatCompletions

            return Guarded(ChatCompletions(settings))
        case ProviderKind.ANTHROPIC:
            from memvault.models.providers.http_apis import AnthropicMessages

            return Guarded(AnthropicMessages(settings))
        case ProviderKind.CLAUDE_CLI:
            from memvault.models.providers.claude_cli import ClaudeCli

            return Guarded(ClaudeCli(settings))
        case _:
            assert_never(settings.kind)
