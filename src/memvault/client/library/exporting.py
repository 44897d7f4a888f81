from memvault.client.library.connection import Connection, PathLike
from memvault.domain.local_paths import local_path
from memvault.protocol.exporting import ExportReport, LoadReport


class Exporting(Connection):
    def export(self, directory: PathLike, *, with_secrets: bool = False) -> ExportReport:
        """Write every workspace, unsealed, to a folder on this machine, or update an earlier export.

        Files and sessions have their secrets masked, unless `with_secrets` asks for their exact bytes.
        """
        from memvault.client.exporting.writing import write_export

        return write_export(self.backend, local_path(directory), with_secrets=with_secrets)

    def load_export(self, directory: PathLike) -> LoadReport:
        """Fill this vault, which must be empty, from an export on this machine. All of it loads, or none."""
        from memvault.client.exporting.loading import load_export

        return load_export(self.backend, local_path(directory))
