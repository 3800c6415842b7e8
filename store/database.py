"""Connections and transactions, alike on SQLite and Postgres."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from importlib import import_module
from importlib.util import find_spec
from itertools import chain
from time import monotonic
from typing import Any, TypeAlias

import psycopg
import sqlalchemy
from pydantic_core import from_json
from sqlalchemy import ColumnElement, Connection, Double, Table, create_engine, event, exc, literal_column, make_url
from sqlalchemy.dialects import postgresql, sqlite

Row: TypeAlias = sqlalchemy.Row[*tuple[Any, ...]]
OUTAGES = (
    *(exc.OperationalError, exc.InterfaceError, exc.TimeoutError, psycopg.OperationalError),
    # Postgres has ended an idle transaction, or is read-only after a failover.
    *(exc.InternalError, psycopg.InternalError),
)
"""What is raised when the database is down, busy or full."""
_BUSY_SECONDS = 60
_POSTGRES_OPTIONS = {
    "client_encoding": "utf8",
    "connect_timeout": 5,
    # Without these two, a connection across a broken network waits for hours.
    "keepalives_idle": 15,
    "tcp_user_timeout": 60_000,
    # A prepared statement's plan is made for the average corpus, and corpora differ in size by millions.
    # So only statements with the option `prepared` are; None would forbid those too.
    "prepare_threshold": 2**62,
}
_ROWS_WORTH_ANALYSING = 500
_FRESH_SECONDS = 0.05
_ROWS_A_STATEMENT = 100
_SQLITE_PRAGMAS = (
    *("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"),
    # Or the log would keep the size of the largest transaction.
    f"journal_size_limit={2**26}",
)
_to_json = json.JSONEncoder(separators=(",", ":")).encode


class Database:
    def __init__(self, url: str) -> None:
        self.url = url
        address = make_url(url)
        # Bound parameters would put users' text in logged errors.
        options: dict[str, Any] = {"hide_parameters": True, "pool_size": 5, "max_overflow": 45}
        # The form in which SQLite gives a list back, so that a filter on one is alike on both databases.
        options |= {"json_serializer": _to_json, "json_deserializer": from_json}
        self._writer: AbstractContextManager[Any] = nullcontext()
        if address.get_backend_name() == "sqlite":
            driver = import_module("pysqlite3.dbapi2") if find_spec("pysqlite3") else sqlite3
            self.engine = create_engine(address, module=driver, connect_args={"timeout": _BUSY_SECONDS}, **options)
            event.listen(self.engine, "connect", _prepare_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)
            # SQLite's waiters poll, so a busy writer would starve this process's others.
            self._writer = threading.Lock()
            self._reader = self.engine
        else:
            address = address.set(drivername="postgresql+psycopg")
            options["connect_args"] = _POSTGRES_OPTIONS
            self.engine = create_engine(address, pool_pre_ping=True, **options)
            # Each statement sees its own moment anyway, and BEGIN and ROLLBACK would be two more round trips.
            self._reader = create_engine(address, isolation_level="AUTOCOMMIT", **options)
            event.listen(self._reader, "checkout", self._ping_unless_fresh)
            event.listen(self._reader, "do_execute", _execute_prepared)

    def close(self) -> None:
        for engine in self.engine, self._reader:
            engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._reader.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction. Keep it short: SQLite has one writer, and a lease's renewal waits for it."""
        with self._writer, self.engine.connect() as connection, connection.execution_options(writes=True).begin():
            if connection.dialect.name == "postgresql":
                # A process that freezes here would hold its locks for ever.
                connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = '{_BUSY_SECONDS}s'")
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """All that is read in it is from one moment."""
        with self.engine.connect() as connection:
            is_postgres = connection.dialect.name == "postgresql"
            yield connection.execution_options(isolation_level="REPEATABLE READ") if is_postgres else connection

    def note_new_rows(self, table: Table, count: int) -> None:
        """Postgres takes a corpus or fit that is newer than its statistics to be empty, and plans quadratic joins."""
        if self.engine.dialect.name == "postgresql" and count >= _ROWS_WORTH_ANALYSING:
            # The rows are stored already, and an error would tell the caller otherwise.
            with suppress(*OUTAGES), self.write() as connection:
                connection.exec_driver_sql(f"ANALYZE {table.name}")

    def erase_deleted(self) -> None:
        """SQLite overwrites deleted rows, but their old pages stay in its log until that is emptied."""
        if self.engine.dialect.name == "sqlite":
            with self._writer, closing(self.engine.raw_connection()) as connection:
                # It holds up writers while it waits for readers.
                for pragma in "busy_timeout=2000", "wal_checkpoint(TRUNCATE)", f"busy_timeout={1000 * _BUSY_SECONDS}":
                    # Later writes overwrite what a long read or a full disk keeps.
                    with suppress(self.engine.dialect.loaded_dbapi.OperationalError):
                        connection.cursor().execute(f"PRAGMA {pragma}")

    def _ping_unless_fresh(self, connection: Any, record: Any, _: object) -> None:
        """As `pool_pre_ping`, whose round trip would be half of a look-up's. No server restarts that quickly."""
        if monotonic() - record.info.get("pinged_at", -_FRESH_SECONDS) >= _FRESH_SECONDS:
            try:
                self._reader.dialect.do_ping(connection)
            except psycopg.OperationalError as error:
                raise exc.InvalidatePoolError from error
            record.info["pinged_at"] = monotonic()


def clock(connection: Connection) -> ColumnElement[float]:
    """Seconds since 1970 on the database's clock, which all workers share."""
    if connection.dialect.name == "sqlite":
        return literal_column("((julianday('now') - 2440587.5) * 86400)", Double)
    return literal_column("extract(epoch from clock_timestamp())", Double)


def cause_of(error: Exception) -> str:
    """The first line of the driver's message. Later ones may quote a row."""
    return str(getattr(error, "orig", error)).partition("\n")[0]


def insert_unless_taken(connection: Connection, table: Table, row: dict[str, Any]) -> bool:
    """False if a row with one of its unique values is there."""
    statement = (sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert)(table).values(row)
    return connection.execute(statement.on_conflict_do_nothing().returning(*table.primary_key)).first() is not None


def insert_many(connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
    """Each row has all of the table's columns, in order. Several times as fast as SQLAlchemy's executemany."""
    dialect = connection.dialect
    columns = [
        list(map(convert, values)) if (convert := column.type.dialect_impl(dialect).bind_processor(dialect)) else values
        for column, values in zip(table.columns, zip(*rows, strict=True), strict=False)
    ]
    names = ", ".join(f'"{column.name}"' for column in table.columns)
    if dialect.name == "sqlite":
        # For each statement the driver lets go of the interpreter, and may wait long to get it back.
        width, values = len(table.columns), tuple(chain.from_iterable(zip(*columns, strict=True)))
        for start in range(0, len(values), step := width * _ROWS_A_STATEMENT):
            some = values[start : start + step]
            marks = ",".join([f"({','.join('?' * width)})"] * (len(some) // width))
            connection.exec_driver_sql(f"INSERT INTO {table.name} ({names}) VALUES {marks}", some)
        return
    cursor: Any = connection.connection.cursor()
    with cursor, cursor.copy(f"COPY {table.name} ({names}) FROM STDIN") as copy:
        for row in zip(*columns, strict=True):
            copy.write_row(row)


def _execute_prepared(cursor: Any, statement: str, parameters: Any, context: Any) -> bool:
    """Planning a look-up by a unique key takes Postgres longer than running it."""
    if is_wanted := bool(context and context.execution_options.get("prepared")):
        cursor.execute(statement, parameters, prepare=True)
    return is_wanted


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # The driver's own BEGIN skips DDL, which would strand a killed migration.
    connection.isolation_level = None
    for pragma in _SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
    connection.create_function("json_as_stored", 2, lambda text, key: _to_json(from_json(text)[key]))


def _begin_sqlite(connection: Connection) -> None:
    # A deferred transaction that turns out to write fails at once, without waiting for the lock.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")
