"""The library's methods for backups."""

import os
from pathlib import Path

from memvault.client.connection import Connection, PathLike
from memvault.client.methods import Method
from memvault.core.vault.identity import client_id
from memvault.domain.fields import checked_input
from memvault.errors import InvalidInput
from memvault.features.backups.api import (
    CREATE_BACKUP,
    LIST_BACKUPS,
    MEND,
    PLACES,
    RETIRE,
    NewBackup,
    Place,
)


def _on_the_vaults_machine(vault: Connection, directory: PathLike | None) -> str | None:
    if directory is None:
        return None
    return str(Path(directory) if vault.settings.url else Path(directory).absolute())


class BackupMethods(Connection):
    """The part of `Vault` that makes backups, and keeps track of their folders."""

    create_backup = Method(
        CREATE_BACKUP, "directory", "Old ones are pruned.", directory=_on_the_vaults_machine
    )
    list_backups = Method(LIST_BACKUPS, "directory", directory=_on_the_vaults_machine)
    backup_folders = Method(PLACES, note="That is every folder that holds its keys, on any machine.")
    mend = Method(
        MEND, "directory", directory=lambda vault, given: _on_the_vaults_machine(vault, given or None)
    )

    def pull_backup(self, directory: PathLike) -> NewBackup:
        """Copy a new backup from the server into a folder on this machine, verify it, and prune old ones."""
        from memvault.features.backups.client.pull import pull

        if not self.backend.url:
            raise InvalidInput("There is no server to pull from. For a local vault, use `backup create`.")
        with checked_input():
            return pull(self.backend, client_id(self.settings), Path(directory).resolve())

    def retire_backup_folder(self, place: PathLike, *, confirm: PathLike) -> Place:
        """Say that a folder, by path or id, is destroyed, so that certificates stop naming it."""
        named, again = os.fspath(place), os.fspath(confirm)
        here = str(Path(named).resolve())
        known = self.backup_folders().places
        own = [each for each in known if each.client in (None, client_id(self.settings))]
        for each in own:
            if each.client and {named, here} & {each.id, each.path} and Path(each.path, "keyring").exists():
                raise InvalidInput(f"place: {each.path} still holds keys. Delete it first.")
        if named == again and any(each.path == here for each in own):
            named = again = here
        return self.call(RETIRE, place=named, confirm=again)
