"""How every service logs. No line carries content."""

import json
import logging
import os
from datetime import UTC, datetime

from memvault.errors import InvalidInput, whereabouts


class JsonLines(logging.Formatter):
    """Formats each record as one line of JSON."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = whereabouts(error)  # An exception's own text may quote content.
        return json.dumps(line)


def configure_logging(level: int = logging.WARNING) -> None:
    """Log to standard error, as `MEMVAULT_LOG_FORMAT` says. `level` is for our own loggers only."""
    formats = {"text": logging.Formatter("%(asctime)s %(levelname)s %(message)s"), "json": JsonLines()}
    chosen = os.environ.get("MEMVAULT_LOG_FORMAT", "").strip().lower() or "text"
    if chosen not in formats:
        raise InvalidInput(f"MEMVAULT_LOG_FORMAT: give {' or '.join(formats)}.")
    handler = logging.StreamHandler()
    handler.setFormatter(formats[chosen])
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for package in ("memvault", "memvault_api", "memvault_graphd", "memvault_web", "memvault_worker"):
        logging.getLogger(package).setLevel(level)
