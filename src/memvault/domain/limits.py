"""Bounds on input. The owner can change those in `ReadLimits` through the settings."""

from pydantic import Field, PositiveInt

from memvault.domain.reading import Format
from memvault.domain.value import Value

MIB = 1024 * 1024
QUERY_CHARS_MAX = 8_000
NOTE_CHARS_MAX = 200_000
RESULT_CHARS_MAX = 2_000
RESULTS_MAX = 200
REQUEST_BYTES_MAX = 4 * MIB


class ReadLimits(Value):
    text_mib: PositiveInt = 32
    """Largest Markdown, text or conversation file, and the most text taken from any one file."""
    document_mib: PositiveInt = 128
    """Largest PDF or DOCX file."""
    unzipped_mib: PositiveInt = 512
    """Most that a DOCX file may unpack to."""
    parse_seconds: float = Field(120, gt=0, le=86_400)
    """Time allowed for reading one file."""
    parse_memory_mib: PositiveInt = 2048
    """Memory allowed for reading one file."""

    def oversize(self, file_format: Format, size_bytes: int) -> str | None:
        """Why a file of this size is refused, if it is."""
        setting = self._size_setting(file_format)
        if size_bytes <= self.bytes_max(file_format):
            return None
        return f"larger than the limit of {getattr(self, setting)} MiB (setting `limits.{setting}`)"

    def bytes_max(self, file_format: Format) -> int:
        return int(getattr(self, self._size_setting(file_format))) * MIB

    @staticmethod
    def _size_setting(file_format: Format) -> str:
        return "document_mib" if file_format in (Format.PDF, Format.DOCX) else "text_mib"
