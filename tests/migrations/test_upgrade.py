from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, select

from migrations.upgrade import alembic_config, upgrade
from store import tables
from store.database import Database


def test_the_revisions_build_the_schema_in_tables(database):
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.schema) == []


def test_processes_may_upgrade_together(database_url):
    code = f"from migrations.upgrade import *; upgrade(Database({database_url!r}))"
    with ProcessPoolExecutor(4, get_context("spawn")) as pool:
        list(pool.map(exec, [code] * 4, [{}] * 4))
    with Database(database_url).read() as connection:
        assert connection.scalars(select(tables.workspaces.c.key)).all() == [tables.DEFAULT_WORKSPACE]


def test_an_interrupted_upgrade_leaves_nothing(database_url):
    database = Database(database_url)

    def interrupted():
        with database.write() as connection:
            command.upgrade(alembic_config(connection), "head")
            raise InterruptedError

    with pytest.raises(InterruptedError):
        interrupted()
    assert inspect(database.engine).get_table_names() == []
    upgrade(database)
    assert set(tables.schema.tables) < set(inspect(database.engine).get_table_names())
