"""What several commands take."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from cli.settings import Settings

DataDir = Annotated[Path | None, typer.Option(help="Where the SQLite database lives. [~/.shoal]")]


def read_settings(**given: Any) -> "Settings":
    """From SHOAL_* variables, with the options that were given in their place."""
    from pydantic import ValidationError

    from cli.settings import Settings

    try:
        return Settings(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        faults = (f"SHOAL_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        raise SystemExit("\n".join(faults)) from None
