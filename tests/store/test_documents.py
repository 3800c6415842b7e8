import json
import re
from dataclasses import replace
from datetime import UTC, date, datetime

import numpy as np
import pytest
from sqlalchemy import event

from migrations.upgrade import upgrade
from store import corpora, fits, models
from store.database import Database
from store.documents import AssignedDocuments
from store.filters import EVERYTHING, Breakdown, Filter, Members
from store.records import NewAssignments, NewModel
from store.tables import DEFAULT_WORKSPACE
from tests.harness.rows import add_corpus, add_job, claim, new_fit


def add_assigned(database, size):
    corpus, fit = add_corpus(database, size=size), new_fit()
    add_job(database, corpus)
    assignments = [
        fit.assigned[0].assignments[0]._replace(component=row % 5, rank=row * 7919 % size) for row in range(size)
    ]
    versions = [(row, 0) for row in range(size)]
    fit = replace(fit, dimensions=1, assigned=[NewAssignments(versions, assignments, np.ones((size, 1)))])
    return corpus, fits.write(database, claim(database), fit)


@pytest.mark.parametrize("size", [2000, 20_000])
def test_postgres_reads_little_of_a_corpus_however_new(postgres, size):
    database = Database(postgres.new_database())
    upgrade(database)
    add_assigned(database, size)
    with database.write() as connection:
        connection.exec_driver_sql("ANALYZE")
    keys, asked = add_assigned(database, size), []
    with database.write() as connection:
        model = models.create(connection, keys[0], NewModel(keys[1], {}, [(0, "name", False)], {}))
    with database.read() as connection:
        event.listen(connection, "before_cursor_execute", lambda *call: asked.append(call[2:4]))
        documents = AssignedDocuments(connection, *keys, model.key)
        assert models.chosen(connection, DEFAULT_WORKSPACE, model.id, document_id="d1500")[0].position == 1500
        assert (
            len(documents.in_order(size // 2, 100))
            == len(documents.members((-1, -1), 100, Filter(Members(1, (1,)))))
            == 100
        )
        assert len(documents.snippets_at([5, 1900])) == len(documents.snippets_of(["d5", "d1900"])) == 2
    with database.read() as connection:
        for statement, values in asked[-5:]:
            plan = "\n".join(connection.exec_driver_sql(f"EXPLAIN ANALYZE {statement}", values).scalars())
            assert sum(map(int, re.findall(r"Rows Removed by [\w ]+: (\d+)", plan))) < 100, plan
            assert max(map(float, re.findall(r"actual time=\S+ rows=([\d.]+)", plan))) < 1000, plan


def with_cells(database, cells, times):
    key = add_corpus(database, ready=False, size=1)
    rows = [
        (f"n{row}", None, time, "", {"c": cell}, None)
        for row, (cell, time) in enumerate(zip(cells, times, strict=True))
    ]
    corpora.load(database, key, [rows])
    return key


def test_a_number_is_found_as_json_spells_it(database):
    numbers = [1e-7, 1e22, 0.1 + 0.2, 5e-324, 2.0, -0.0, 2**63 - 1, 2**63, -(10**30), [1e-7, 10**30]]
    key = with_cells(database, numbers, [None] * len(numbers))
    with database.read() as connection:
        for row, number in enumerate(numbers):
            only = Filter(values=(("c", (json.dumps(number, separators=(",", ":")),)),))
            [found] = AssignedDocuments(connection, key, fit_key=0).in_order(-1, 9, only)
            assert (found.id, found.metadata) == (f"n{row}", {"c": number})


def test_only_the_commonest_values_of_dated_documents_leave_the_database(database):
    key = with_cells(database, [*"zzBaé", *"uuu"], [datetime(2026, 1, 2, tzinfo=UTC)] * 5 + [None] * 3)
    with database.read() as connection:
        rows = AssignedDocuments(connection, key, fit_key=0).by_day(Breakdown(column="c", top=2), EVERYTHING)
    day = date(2026, 1, 2)
    assert {row[2:] for row in rows} == {(day, "z", 2), (day, "B", 1), (day, None, 2), (None, None, 4)}
