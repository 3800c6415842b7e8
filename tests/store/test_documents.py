import re
from dataclasses import replace

import numpy as np
import pytest
from sqlalchemy import event

from migrations.upgrade import upgrade
from store import fits
from store.database import Database
from store.documents import AssignedDocuments
from store.filters import Filter, Members
from store.records import NewAssignments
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
    with database.read() as connection:
        event.listen(connection, "before_cursor_execute", lambda *call: asked.append(call[2:4]))
        documents = AssignedDocuments(connection, *keys, model_key=1)
        assert documents.assignment_of("d1500").position == 1500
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
