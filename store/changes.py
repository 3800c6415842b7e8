"""Adding, replacing and deleting a corpus's documents. The caller holds the corpus's lock."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, select, update

from store import documents, wording
from store import tables as t
from store.database import Row, insert_many
from store.records import Layout
from store.wording import WordsOf

_FIELDS = "id", "label", "time", "text", "metadata", "embedding"


@dataclass
class Changes:
    added: int = 0
    replaced: int = 0
    unchanged: int = 0


def add_or_replace(
    connection: Connection, corpus: Row, batches: Iterable[Sequence[Sequence[Any]]], words_of: WordsOf
) -> Changes:
    """Each document is (id, label, time, text, metadata, embedding). A replaced one keeps its place."""
    changes = Changes()
    lost: set[str] = set()
    its_row = (t.documents.c.corpus_key == corpus.key) & (t.documents.c.position == bindparam("at"))
    for batch in batches:
        stored = documents.with_ids(connection, corpus.key, [document[0] for document in batch])
        new: list[Sequence[Any]] = []
        replacements, old_texts = [], []
        for document in batch:
            if (old := stored.get(document[0])) is None:
                new.append((corpus.key, corpus.next_position + changes.added + len(new), 0, *document))
            elif not _is_same(document, old):
                fields = dict(zip(_FIELDS, document, strict=True))
                # Assignments hold for a revision, and a new status or label is no reason for another.
                revision = old.revision + ((old.text, old.embedding) != (fields["text"], fields["embedding"]))
                replacements.append(fields | {"revision": revision, "at": old.position})
                old_texts += [old.text or ""] * (old.text != fields["text"])
        if new:
            insert_many(connection, t.documents, new)
        if replacements:
            connection.execute(update(t.documents).where(its_row), replacements)
        lost |= words_of(old_texts) if old_texts else set()
        changes.added += len(new)
        changes.replaced += len(replacements)
        changes.unchanged += len(batch) - len(new) - len(replacements)
    if changes.added or changes.replaced:
        _note_change(connection, corpus, changes.added, next_position=corpus.next_position + changes.added)
    wording.forget(connection, corpus.key, lost, words_of)
    return changes


def _is_same(document: Sequence[Any], old: Row) -> bool:
    # To Python, true is 1.
    is_equal = tuple(document) == old[-len(_FIELDS) :]
    return is_equal and all(type(value) is type(old.metadata[name]) for name, value in document[4].items())


def set_layout(connection: Connection, corpus_key: int, layout: Layout, reading: Any, next_generated_id: int) -> None:
    values = {"layout": layout, "reading": reading, "next_generated_id": next_generated_id}
    connection.execute(update(t.corpora).where(t.corpora.c.key == corpus_key).values(values))


def embedding_length(connection: Connection, corpus_key: int) -> int:
    """Of a corpus whose documents all have one; 0 if it has no documents."""
    first = select(func.length(t.documents.c.embedding)).where(t.documents.c.corpus_key == corpus_key).limit(1)
    return (connection.scalar(first) or 0) // 4


def all_have_embeddings(connection: Connection, corpus_key: int) -> bool:
    """Of one length."""
    lengths = select(func.length(t.documents.c.embedding)).where(t.documents.c.corpus_key == corpus_key).distinct()
    found = connection.scalars(lengths.limit(2)).all()
    return len(found) == 1 and None not in found


def remove(connection: Connection, corpus: Row, rows: Sequence[Row], words_of: WordsOf) -> None:
    """With their assignments and moves in every model. Their positions are never used again."""
    positions = [row.position for row in rows]
    for table, owners, owner in (t.assignments, t.fits, "fit_key"), (t.moved_documents, t.models, "model_key"):
        own = table.c[owner].in_(select(owners.c.key).where(owners.c.corpus_key == corpus.key))
        connection.execute(delete(table).where(own, table.c.position.in_(positions)))
    own = t.documents.c.corpus_key == corpus.key
    connection.execute(delete(t.documents).where(own, t.documents.c.position.in_(positions)))
    _note_change(connection, corpus, -len(positions))
    wording.forget(connection, corpus.key, words_of([row.text or "" for row in rows]), words_of)


def _note_change(connection: Connection, corpus: Row, growth: int, **values: int) -> None:
    values |= {"version": corpus.version + 1, "document_count": corpus.document_count + growth}
    connection.execute(update(t.corpora).where(t.corpora.c.key == corpus.key).values(values))
