"""Where a model's files come from: a folder of the owner's, or the Hugging Face hub, once."""

import os
from dataclasses import dataclass
from pathlib import Path

from memvault.disk import file_sha256
from memvault.domain.errors import Unavailable

HUB_REPLY_SECONDS_MAX = 10


@dataclass(frozen=True)
class HubModel:
    repository: str
    revision: str
    sha256_by_file: dict[str, str]

    def folder_in(self, cache: Path) -> Path:
        return cache / self.repository.replace("/", "--") / self.revision

    def is_in(self, cache: Path) -> bool:
        return all((self.folder_in(cache) / name).is_file() for name in self.sha256_by_file)

    def fetch_into(self, cache: Path) -> None:
        """Download what is absent or damaged. With everything in place, no connection is made."""
        folder = self.folder_in(cache)
        for name, sha256 in self.sha256_by_file.items():
            path = folder / name
            if path.is_file() and file_sha256(path) == sha256:
                continue
            path.unlink(missing_ok=True)
            self._download(name, folder)
            if file_sha256(path) != sha256:
                path.unlink()
                raise Unavailable(f"{name} of {self.repository} arrived with the wrong checksum")

    def _download(self, name: str, folder: Path) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
        os.environ.setdefault("HF_HUB_VERBOSITY", "error")
        from huggingface_hub import hf_hub_download  # Slow to import, and needed once.

        try:
            hf_hub_download(
                self.repository,
                name,
                revision=self.revision,
                local_dir=folder,
                etag_timeout=HUB_REPLY_SECONDS_MAX,
                token=False,
            )
        except Exception as error:  # The hub client raises several unrelated families.
            cause = type(error.__cause__ or error).__name__
            raise Unavailable(f"{self.repository} could not be downloaded ({cause})") from error
