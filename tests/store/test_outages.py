import resource
import time

import pytest

from migrations.upgrade import upgrade
from store import tables
from store.database import OUTAGES, Database
from tests.harness.rows import add_corpus


def test_a_transaction_that_postgres_ended_as_idle_is_an_outage(postgres):
    def dawdle():
        with Database(postgres.new_database()).write() as connection:
            while connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '50ms'"):
                time.sleep(0.3)

    with pytest.raises(OUTAGES):
        dawdle()


def test_a_read_replaces_a_connection_that_postgres_has_closed(postgres):
    database = Database(postgres.new_database())
    with database.read() as connection:
        closed = connection.exec_driver_sql("SELECT pg_backend_pid()").scalar()
    postgres.execute(f"SELECT pg_terminate_backend({closed}, 5000), pg_sleep(0.05)")
    with database.read() as connection:
        assert connection.exec_driver_sql("SELECT pg_backend_pid()").scalar() != closed
    database.close()


def test_statistics_that_cannot_be_gathered_fail_no_request(postgres):
    database = Database(postgres.new_database() + "?options=-c%20lock_timeout%3D10ms")
    upgrade(database)
    with database.write() as connection:
        connection.exec_driver_sql("LOCK TABLE documents")
        with pytest.raises(OUTAGES), database.write() as other:
            other.exec_driver_sql("ANALYZE documents")
        database.note_new_rows(tables.documents, 10_000)
    database.close()


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_log_that_cannot_be_emptied_on_a_full_disk_fails_no_deletion(database):
    add_corpus(database)
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, before[1]))
    try:
        database.erase_deleted()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    with database.read() as connection:
        assert connection.exec_driver_sql("PRAGMA busy_timeout").scalar() == 60_000
