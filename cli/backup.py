"""A backup is a SQLite file with everything in it, whichever database the service has."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import inspect

from cli.database import explained, open_database
from cli.settings import Settings, sqlite_address
from migrations.upgrade import upgrade
from store import copying
from store.database import Database


def back_up(settings: Settings, file: Path) -> None:
    """The file appears only once it is whole."""
    if file.exists():
        raise SystemExit(f"{file} exists. Choose another name.")
    if not settings.database_url and not settings.database_file.exists():
        raise SystemExit(f"There is no database at {settings.database_file}. Set --data-dir or SHOAL_DATABASE_URL.")
    with explained(), tempfile.TemporaryDirectory(dir=file.parent) as folder:
        draft = Path(folder, "backup")
        draft.touch(mode=0o600)
        source = Database(settings.database_address())
        if source.engine.dialect.name == "sqlite":
            # As it is, so that the backup before an upgrade is one that the older release can open.
            with closing(source.engine.raw_connection()) as raw:
                raw.cursor().execute("VACUUM INTO ?", (str(draft),))
        else:
            with _opened(draft) as target:
                upgrade(target)
                with target.write() as connection:
                    copying.copy(open_database(settings), connection)
        draft.rename(file)


def restore(settings: Settings, file: Path) -> None:
    """In one transaction. The backup is left as it is; a copy of it is brought to this release's schema."""
    target = open_database(settings)
    with (
        explained(),
        tempfile.TemporaryDirectory() as folder,
        _opened(shutil.copyfile(file, Path(folder, "b"))) as source,
    ):
        if not inspect(source.engine).has_table("alembic_version"):
            raise SystemExit(f"{file} is not a backup of Shoal.")
        upgrade(source)
        with target.write() as connection:
            if not copying.is_empty(connection):
                raise SystemExit("The database has corpora or keys. Restore into a new data folder or database.")
            copying.copy(source, connection)


@contextmanager
def _opened(file: Path) -> Iterator[Database]:
    database = Database(sqlite_address(file))
    try:
        yield database
    finally:
        # The last connection to close moves SQLite's log into the file.
        database.close()
