"""Opens the database for a command, or says why it cannot."""

from collections.abc import Iterator
from contextlib import contextmanager

from alembic.util import CommandError
from sqlalchemy.exc import DBAPIError

from cli.settings import Settings
from migrations.upgrade import is_of_another_release, upgrade
from store.database import Database, cause_of


def open_database(settings: Settings, migrates: bool = False) -> Database:
    """Only a service that starts may migrate: one of the older release may still be running."""
    with explained():
        database = Database(settings.database_address())
        if not migrates and is_of_another_release(database):
            raise SystemExit("The database is of another release. Use that one, or start this one's service first.")
        upgrade(database)
    return database


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SystemExit(f"Cannot use a file or folder: {error}.") from None
    except DBAPIError as error:
        raise SystemExit(f"Cannot use the database: {cause_of(error)}") from None
    except CommandError as error:
        raise SystemExit(f"The database is from a later release of Shoal. Upgrade to use it. ({error})") from None
