"""Adding, replacing and deleting a corpus's documents. A caller that writes holds the corpus's lock."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, count
from typing import Any, TypeAlias

from sqlalchemy import Connection, bindparam, delete, func, select, update

from store import documents, wording
from store import tables as t
from store.database import Row, insert_many
from store.records import Layout
from store.wording import WordsOf

_FIELDS = "id", "label", "time", "text", "metadata", "embedding"
Batches: TypeAlias = Iterable[Sequence[Sequence[Any]]]
"""Of documents, each with those fields."""


@dataclass(frozen=True)
class Changes:
    added: int = 0
    replaced: int = 0
    unchanged: int = 0


@dataclass(frozen=True)
class Survey:
    """What some documents would do to one version of a corpus."""

    version: int
    fates: list[list[str]]
    """For each document of each batch, the field of `Changes` that counts it."""

    @cached_property
    def changes(self) -> Changes:
        return Changes(**Counter(chain.from_iterable(self.fates)))


def survey(connection: Connection, corpus: Row, batches: Batches) -> Survey:
    """The slow half of an addition, which needs no lock. A document whose id is None is new."""
    fates = []
    for batch in batches:
        stored = documents.with_ids(connection, corpus.key, [document[0] for document in batch if document[0]])
        fates.append([_fate(document, stored.get(document[0])) for document in batch])
    return Survey(corpus.version, fates)


def add_or_replace(connection: Connection, corpus: Row, batches: Batches, surveyed: Survey, words_of: WordsOf) -> None:
    """`surveyed` is of these batches, and of this version of the corpus. A replaced document keeps its place."""
    changes, positions = surveyed.changes, count(corpus.next_position)
    if not (changes.added or changes.replaced):
        return
    lost: set[str] = set()
    for batch, fates in zip(batches, surveyed.fates, strict=True):
        if new := list(compress(batch, (fate == "added" for fate in fates))):
            insert_many(connection, t.documents, [(corpus.key, next(positions), 0, *document) for document in new])
        if replacing := list(compress(batch, (fate == "replaced" for fate in fates))):
            old_texts = _replace(connection, corpus.key, replacing)
            lost |= words_of(old_texts) if old_texts else set()
    _note_change(connection, corpus, changes.added, next_position=corpus.next_position + changes.added)
    wording.forget(connection, corpus.key, lost, words_of)


def _replace(connection: Connection, corpus_key: int, batch: Sequence[Sequence[Any]]) -> list[str]:
    """Returns the texts that are gone."""
    stored = documents.with_ids(connection, corpus_key, [document[0] for document in batch])
    replacements, old_texts = [], []
    for document in batch:
        old, fields = stored[document[0]], dict(zip(_FIELDS, document, strict=True))
        # Assignments hold for a revision, and a new status or label is no reason for another.
        revision = old.revision + ((old.text, old.embedding) != (fields["text"], fields["embedding"]))
        replacements.append(fields | {"revision": revision, "at": old.position})
        old_texts += [old.text or ""] * (old.text != fields["text"])
    its_row = (t.documents.c.corpus_key == corpus_key) & (t.documents.c.position == bindparam("at"))
    connection.execute(update(t.documents).where(its_row), replacements)
    return old_texts


def _fate(document: Sequence[Any], old: Row | None) -> str:
    if old is None:
        return "added"
    stored = old[-len(_FIELDS) :]
    # To Python, true is 1.
    if tuple(document) == stored and all(type(value) is type(stored[4][name]) for name, value in document[4].items()):
        return "unchanged"
    return "replaced"


def set_layout(connection: Connection, corpus_key: int, layout: Layout, reading: Any, next_generated_id: int) -> None:
    values = {"layout": layout, "reading": reading, "next_generated_id": next_generated_id}
    connection.execute(update(t.corpora).where(t.corpora.c.key == corpus_key).values(values))


def embedding_length(connection: Connection, corpus: Row) -> int:
    """0 unless the corpus has documents, and all of them have one."""
    first = select(func.length(t.documents.c.embedding)).where(t.documents.c.corpus_key == corpus.key).limit(1)
    return (connection.scalar(first) or 0) // 4 if corpus.layout["has_vectors"] else 0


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
