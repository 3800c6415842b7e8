"""Corpora, jobs and fits put straight into a database."""

import numpy as np

from models.fitted.layer import Layer, Part
from store import corpora, fits, jobs
from store.records import Assignment, Layout, NewAssignments, NewComponent, NewFit
from store.tables import DEFAULT_WORKSPACE
from worker import publishing

LAYOUT = Layout(columns=[], has_labels=False, has_times=False, has_vectors=False)


def add_corpus(database, ready=True, size=2):
    with database.write() as connection:
        key = corpora.start_loading(connection, DEFAULT_WORKSPACE, "corpus", LAYOUT, None)
    corpora.load(database, key, [[(f"d{row}", None, None, "text " * 20, {}, None) for row in range(size)]])
    if ready:
        with database.write() as connection:
            corpora.finish_loading(connection, key, 1)
    return key


def add_job(database, corpus_key, algorithm="nvtc", activate=None):
    with database.write() as connection:
        return jobs.create(connection, corpus_key, {"algorithm": algorithm}, activate)


def read_job(database, job_id):
    with database.read() as connection:
        return jobs.find(connection, DEFAULT_WORKSPACE, job_id)


def claim(database, lease_seconds=60):
    with database.write() as connection:
        return jobs.claim_next(connection, lease_seconds)


def new_fit(algorithm="nvtc", saved=b"saved"):
    assignments = [Assignment(0, 1.0, None, None, None, None, True, 0, None)] * 2
    assigned = NewAssignments([(0, 0), (1, 0)], assignments, np.eye(2))
    components = [NewComponent(2, [("word", 1.0)], ["d0"])]
    return NewFit({"algorithm": algorithm}, {}, None, saved, components, 2, [assigned], 0, 2)


def publish(database, held, fit_key=None, algorithm="nvtc"):
    fit = new_fit(algorithm)
    fit_key = fit_key or fits.write(database, held, fit)
    with database.write() as connection:
        publishing.publish(connection, held, fit_key, Layer([Part(0, "name")], {}), {}, fit.options, [])
