"""Corpora: making, finding and deleting them."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Select, delete, insert, select, update

from store import fits, jobs
from store import tables as t
from store.database import Database, Row, insert_many
from store.records import Claim, Layout
from store.scope import newest_first, visible_in

_DELETED_AT_ONCE = 10_000


def start_loading(connection: Connection, workspace: int, name: str, layout: Layout, reading: Any) -> int:
    """A corpus that nobody sees until `finish_loading`, so that its documents can go in by short transactions."""
    row = {"workspace_key": workspace, "name": name, "state": "loading", "layout": layout, "reading": reading}
    key: int = connection.execute(insert(t.corpora).returning(t.corpora.c.key), row).scalar_one()
    return key


def load(database: Database, key: int, batches: Iterable[Sequence[Iterable[Any]]]) -> None:
    """Each document is (id, label, time, text, metadata, embedding)."""
    count = 0
    for batch in batches:
        with database.write() as connection:
            _append(connection, key, batch)
        count += len(batch)
    database.note_new_rows(t.documents, count)


def _append(connection: Connection, key: int, documents: Sequence[Iterable[Any]]) -> None:
    count = len(documents)
    end: int = connection.execute(
        update(t.corpora)
        .where(t.corpora.c.key == key, t.corpora.c.state == "loading")
        .values(
            touched_at=t.now(),
            next_position=t.corpora.c.next_position + count,
            document_count=t.corpora.c.document_count + count,
        )
        .returning(t.corpora.c.next_position)
    ).scalar_one()
    insert_many(connection, t.documents, ((key, at, 0, *rest) for at, rest in enumerate(documents, end - count)))


def finish_loading(connection: Connection, key: int, next_generated_id: int) -> None:
    loading = update(t.corpora).where(t.corpora.c.key == key, t.corpora.c.state == "loading")
    connection.execute(
        loading.values(state="ready", next_generated_id=next_generated_id).returning(t.corpora.c.key)
    ).one()


def find(connection: Connection, workspace: int, corpus_id: str) -> Row | None:
    return connection.execute(_visible(workspace).where(t.corpora.c.id == corpus_id)).first()


def find_by_key(connection: Connection, workspace: int, key: int) -> Row:
    return connection.execute(_visible(workspace).where(t.corpora.c.key == key)).one()


def newest(connection: Connection, workspace: int, before: int | None, limit: int) -> Sequence[Row]:
    return newest_first(connection, _visible(workspace), t.corpora, before, limit)


def version(connection: Connection, key: int) -> int:
    return connection.scalar(select(t.corpora.c.version).where(t.corpora.c.key == key)) or 0


def lock(connection: Connection, key: int) -> Row | None:
    """Whatever changes a corpus's documents, jobs or models takes this lock first. None once the corpus is deleted."""
    return connection.execute(_ready(key).with_for_update(key_share=True)).first()


def ready(connection: Connection, key: int) -> Row | None:
    return connection.execute(_ready(key)).first()


def lock_for(connection: Connection, claim: Claim) -> tuple[Row, Row]:
    """A running job, and its corpus under the lock."""
    corpus = lock(connection, jobs.held(connection, claim).corpus_key)
    if corpus is None:
        raise jobs.ClaimLostError
    return jobs.held(connection, claim), corpus


def find_locked(connection: Connection, workspace: int, corpus_id: str) -> Row | None:
    corpus = find(connection, workspace, corpus_id)
    return None if corpus is None else lock(connection, corpus.key)


def rename(connection: Connection, key: int, name: str) -> None:
    connection.execute(update(t.corpora).where(t.corpora.c.key == key).values(name=name))


def take_turn(connection: Connection, key: int, turn: int | None = None) -> None:
    """No earlier job will take over the current model. An explicit choice takes a new turn, and a job its own."""
    values = {"model_turn": turn} if turn else dict.fromkeys(["last_turn", "model_turn"], t.corpora.c.last_turn + 1)
    connection.execute(update(t.corpora).where(t.corpora.c.key == key).values(values))


def remove(database: Database, key: int, unless_ready: bool = False) -> None:
    """Hides the corpus at once, then deletes it piece by piece. The sweeper finishes what a crash leaves."""
    with database.write() as connection:
        wanted = update(t.corpora).where(t.corpora.c.key == key, *[t.corpora.c.state != "ready"] * unless_ready)
        if not connection.execute(wanted.values(state="deleted", touched_at=t.now())).rowcount:
            return
        jobs.cancel(connection, t.jobs.c.corpus_key == key)
        connection.execute(delete(t.receipts).where(t.receipts.c.corpus_key == key))
        fit_keys = connection.scalars(select(t.fits.c.key).where(t.fits.c.corpus_key == key)).all()
        end = connection.scalar(select(t.corpora.c.next_position).where(t.corpora.c.key == key)) or 0
    for fit_key in fit_keys:
        fits.remove(database, fit_key)
    for start in range(0, end, _DELETED_AT_ONCE):
        piece = t.documents.c.position.between(start, start + _DELETED_AT_ONCE - 1)
        with database.write() as connection:
            connection.execute(delete(t.documents).where(t.documents.c.corpus_key == key, piece))
    with database.write() as connection:
        connection.execute(delete(t.corpora).where(t.corpora.c.key == key))
    database.erase_deleted()


def _ready(key: int) -> Select[*tuple[Any, ...]]:
    return select(t.corpora).where(t.corpora.c.key == key, t.corpora.c.state == "ready")


def _visible(workspace: int) -> Select[*tuple[Any, ...]]:
    with_model = t.corpora.outerjoin(t.models, t.models.c.key == t.corpora.c.model_key)
    return select(t.corpora, t.models.c.id.label("model_id")).select_from(with_model).where(visible_in(workspace))
