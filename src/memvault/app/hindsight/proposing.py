from memvault.app.vault import OpenVault
from memvault.app.views import Viewer


def propose(vault: OpenVault, viewer: Viewer, workspace_name: str, text: str, limit: int) -> list[str]:
    return []
