"""What a column's name says about its content."""

import re


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_RECORD = _any_of("case comment conversation doc document incident issue message post record review ticket tweet")
_QUALIFIER = _any_of(f"{_RECORD} customer user email feedback full short raw")
_PROSE = _any_of(
    "abstract answer body comment complaint content description detail document feedback headline message note "
    "question response review sentence subject summary text title tweet "
    "asunto beschreibung betreff commentaire comentario descripción kommentar mensaje nachricht objet texte texto"
)
_WHEN = _any_of("created date datetime opened posted published received sent submitted time timestamp datum fecha")
_NOT_PROSE = _any_of("address adresse agent assignee author city company file link location name path street tag url")

TEXT = re.compile(f"(?:{_QUALIFIER} )?{_PROSE}s?")
HEADING = re.compile(f"(?:{_QUALIFIER} )?{_any_of('asunto betreff headline objet subject title')}")
ID = re.compile(f"(?:{_RECORD} )?(?:id|uuid|guid)|{_RECORD} ?(?:id|key|no|nr|number)")
TIME = re.compile(f"(?:{_RECORD} |creation )?{_WHEN}(?: (?:at|on|utc|{_WHEN}))?")
NOT_TEXT = re.compile(f"(?:.* )?{_NOT_PROSE}s?(?: line)?(?: ?\\d)?")
KNOWN = re.compile(f"{TEXT.pattern}|{ID.pattern}|{TIME.pattern}|label|category|name|product|status")


def is_named(kind: re.Pattern[str], name: str) -> bool:
    """Takes `ticketId`, `Ticket ID` and `ticket_id` for the same name."""
    if len(name) > 60:
        return False
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\s_-]+", " ", name)
    return kind.fullmatch(words.strip().lower()) is not None


def find_column(name: str, columns: list[str]) -> str | None:
    """The column of that name or, failing that, the first that differs only in case or padding."""
    if name in columns:
        return name
    return next((column for column in columns if folded(column) == folded(name)), None)


def folded(name: str) -> str:
    return name.strip().casefold()
