import os
from pathlib import Path

from memvault.client.connection import Connection, PathLike
from memvault.core.forgetting.api import (
    CERTIFY,
    EXPIRE,
    HOLD,
    PLAN_PURGE,
    PURGE,
    REVOKE,
    ExpireReply,
    PurgePlan,
    Standing,
)
from memvault.core.vault.api import MEND, MendReply
from memvault.domain.fields import checked_input
from memvault.domain.forgetting import Certificate
from memvault.errors import InvalidInput
from memvault.features.backups.api import (
    CREATE_BACKUP,
    LIST_BACKUPS,
    PLACES,
    RETIRE,
    BackupsReply,
    NewBackup,
    Place,
    PlacesReply,
)


class Forgetting(Connection):
    def plan_forget(self, target: str) -> PurgePlan:
        """What `forget` would remove."""
        return self._call(PLAN_PURGE, target=target)

    def forget(
        self, target: str, *, confirm: str, idempotency_key: str | None = None, plan: str | None = None
    ) -> Certificate:
        """Purge a source, by id or label, or one memory. `confirm` is the same name again.

        With `plan`, the `digest` from `plan_forget`, it removes exactly what that listed, or nothing.
        """
        return self._call(PURGE, target=target, confirm=confirm, idempotency_key=idempotency_key, plan=plan)

    def certificate(self, purge: str) -> Certificate:
        """Try a purge's outstanding copies again, and give its certificate as it then stands."""
        return self._call(CERTIFY, purge=purge)

    def revoke(self, target: str, revoked: bool = True) -> Standing:
        """Take a source or a memory out of recall, and keep it as proof."""
        return self._call(REVOKE, target=target, revoked=revoked)

    def hold(self, source: str, held: bool = True) -> Standing:
        """While a source is on legal hold, nothing of it can be purged."""
        return self._call(HOLD, source=source, held=held)

    def expire(self, *, dry_run: bool = False) -> ExpireReply:
        """Apply retention now, in every workspace. The vault does so by itself once a day."""
        return self._call(EXPIRE, dry_run=dry_run)

    def create_backup(self, directory: PathLike, *, new: bool = False, take_over: bool = False) -> NewBackup:
        """Back up into a folder on the vault's machine, verify it, and prune old backups.

        `new` starts a second drive at a known path. With `take_over`, this home takes another's place.
        """
        return self._call(CREATE_BACKUP, directory=self._place(directory), new=new, take_over=take_over)

    def mend(self, directory: PathLike | None = None, *, give_up: str | None = None) -> MendReply:
        """Put back what is damaged, from one backup folder or from all that the vault knows."""
        return self._call(MEND, directory=self._place(directory) if directory else None, give_up=give_up)

    def list_backups(self, directory: PathLike) -> BackupsReply:
        """A folder's backups, each checked file by file."""
        return self._call(LIST_BACKUPS, directory=self._place(directory))

    def pull_backup(self, directory: PathLike) -> NewBackup:
        """Copy a new backup from the server into a folder on this machine, verify it, and prune old ones."""
        from memvault.client.identity import client_id
        from memvault.features.backups.client import pull

        if not self.backend.url:
            raise InvalidInput("There is no server to pull from. For a local vault, use `backup create`.")
        with checked_input():
            return pull(self.backend, client_id(self.settings), Path(directory).resolve())

    def backup_folders(self) -> PlacesReply:
        """Every folder that holds this vault's keys, on its machine or on a client."""
        return self._call(PLACES)

    def retire_backup_folder(self, place: PathLike, *, confirm: PathLike) -> Place:
        """Say that a folder, by path or id, is destroyed, so that certificates stop naming it."""
        from memvault.client.identity import client_id

        named, again = os.fspath(place), os.fspath(confirm)
        here = str(Path(named).resolve())
        known = self.backup_folders().places
        own = [each for each in known if each.client in (None, client_id(self.settings))]
        for each in own:
            if each.client and {named, here} & {each.id, each.path} and Path(each.path, "keyring").exists():
                raise InvalidInput(f"place: {each.path} still holds keys. Delete it first.")
        if named == again and any(each.path == here for each in own):
            named = again = here
        return self._call(RETIRE, place=named, confirm=again)

    def _place(self, directory: PathLike) -> str:
        return str(Path(directory) if self.settings.url else Path(directory).absolute())
