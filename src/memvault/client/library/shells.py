from typing import TYPE_CHECKING

from memvault.client.library.files import Files
from memvault.domain.contract import Right
from memvault.domain.fields import checked_input
from memvault.protocol.workspaces import WHOAMI

if TYPE_CHECKING:
    from memvault.client.shell.shell import Shell


class Shells(Files):
    def shell(self, *, read_only: bool = False, as_agent: bool = True, **limits: float) -> "Shell":
        """A virtual bash over the workspace's files. A token that may not write gets a read-only one.

        What it writes is an agent's word, even under the owner's token, unless `as_agent` is false.
        The `limits` are `seconds`, `memory_mib`, `commands`, `changes`, `written_mib` and `output_chars`.
        """
        from memvault.client.shell.limits import ShellLimits
        from memvault.client.shell.shell import Shell

        with checked_input():
            checked = ShellLimits.model_validate(limits)
        may_write = Right.WRITE in self._call(WHOAMI).contract.rights
        return Shell(self, checked, read_only=read_only or not may_write, as_agent=as_agent)
