"""One JSON line for each event. No line holds a document's text or a key."""

import json
import logging
import traceback
from datetime import UTC, datetime

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message", "data"}


class _Lines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage().strip(),
            **{name: value for name, value in vars(record).items() if name not in _STANDARD},
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own message may quote whatever it was working on.
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = type(error).__name__
            line["traceback"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        return json.dumps(line, default=str)


def log_as_json(level: str) -> None:
    """`level` is for Shoal's own events; libraries are heard from warnings up."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Lines())
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in "app", "cli", "store", "worker":
        logging.getLogger(package).setLevel(level.upper())
