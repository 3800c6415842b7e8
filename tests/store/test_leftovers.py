import random
from datetime import timedelta

import numpy as np
from sqlalchemy import select, update

from store import corpora, fits, leftovers, tables
from tests.harness.rows import add_corpus, add_job, claim, new_fit


def test_a_broken_upload_is_never_seen_and_is_collected(database):
    ready, broken, arriving = add_corpus(database), add_corpus(database, False), add_corpus(database, False)
    with database.write() as connection:
        assert [corpus.key for corpus in corpora.newest(connection, tables.DEFAULT_WORKSPACE, None, 9)] == [ready]
        backdated = update(tables.corpora).values(touched_at=tables.now() - timedelta(hours=1))
        connection.execute(backdated.where(tables.corpora.c.key.in_([ready, broken])))
    leftovers.remove_abandoned_corpora(database)
    with database.read() as connection:
        assert set(connection.scalars(select(tables.documents.c.corpus_key))) == {ready, arriving}


def test_a_fit_in_progress_is_kept_whole_over_several_chunks(database):
    add_job(database, add_corpus(database))
    saved = random.Random(0).randbytes(9 * 2**20)
    key = fits.write(database, claim(database), new_fit(saved=saved))
    leftovers.remove_unused_fits(database)
    with database.read() as connection:
        assert fits.saved_form(connection, key) == saved
        assert fits.embeddings(connection, key, 2, np.arange(2), np.zeros(2)).tolist() == [[1, 0], [0, 1]]
