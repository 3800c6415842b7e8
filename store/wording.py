"""Takes words that no document holds any more, such as a customer's name, out of a corpus's topics and names."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from sqlalchemy import Connection, Text, select, update

from store import tables as t
from store.batches import in_batches
from store.database import Row

WordsOf: TypeAlias = Callable[[Sequence[str]], set[str]]
"""The distinct words of some texts, as training splits them."""


def forget(connection: Connection, corpus_key: int, lost: set[str], words_of: WordsOf) -> None:
    """`lost` are the words of texts that have left the corpus. Names that a user gave stay."""
    if not lost:
        return
    components, topics = _components(connection, corpus_key), _dimension_topics(connection, corpus_key)
    names = connection.scalars(select(t.model_clusters.c.name).where(_is_automatic(corpus_key)).distinct()).all()
    lists = [row.words for row in components] + [words for row in topics for words in row.dimension_topics]
    shown = {word for words in lists for word, _ in words} | words_of(names)
    if not (gone := _held_by_none(connection, corpus_key, lost & shown, words_of)):
        return

    def without(weighted: list[Any]) -> list[Any]:
        return [pair for pair in weighted if pair[0] not in gone]

    for row in components:
        if (kept := without(row.words)) != row.words:
            its_row = (t.components.c.fit_key == row.fit_key) & (t.components.c.number == row.number)
            connection.execute(update(t.components).where(its_row).values(words=kept))
    for row in topics:
        if (kept := list(map(without, row.dimension_topics))) != row.dimension_topics:
            connection.execute(update(t.fits).where(t.fits.c.key == row.key).values(dimension_topics=kept))
    for name in (name for name in names if any(word in name for word in gone)):
        shorter = ", ".join(phrase for phrase in name.split(", ") if gone.isdisjoint(words_of([phrase])))
        named = update(t.model_clusters).where(_is_automatic(corpus_key), t.model_clusters.c.name == name)
        connection.execute(named.values(name=shorter or "cluster " + t.model_clusters.c.cluster.cast(Text)))


def _held_by_none(connection: Connection, corpus_key: int, words: set[str], words_of: WordsOf) -> set[str]:
    """Reads the corpus from its newest document, until each word has turned up. Topic words mostly do at once."""
    position = t.documents.c.position
    texts = select(position, t.documents.c.text).where(t.documents.c.corpus_key == corpus_key)

    def older(last: Row | None, limit: int) -> Sequence[Row]:
        unread = texts if last is None else texts.where(position < last.position)
        return connection.execute(unread.order_by(position.desc()).limit(limit)).all()

    batches = in_batches(older)
    while words and (rows := next(batches, None)):
        words = words - words_of([row.text or "" for row in rows])
    return words


def _components(connection: Connection, corpus_key: int) -> Any:
    return connection.execute(select(t.components).join(t.fits).where(t.fits.c.corpus_key == corpus_key)).all()


def _dimension_topics(connection: Connection, corpus_key: int) -> Any:
    own = (t.fits.c.corpus_key == corpus_key) & t.fits.c.dimension_topics.is_not(None)
    return connection.execute(select(t.fits.c.key, t.fits.c.dimension_topics).where(own)).all()


def _is_automatic(corpus_key: int) -> Any:
    own = t.model_clusters.c.model_key.in_(select(t.models.c.key).where(t.models.c.corpus_key == corpus_key))
    return own & ~t.model_clusters.c.is_renamed
