"""The words that a corpus's fits and models show, and taking some of them out."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, Text, select, update

from store import tables as t


def shown(connection: Connection, corpus_key: int) -> set[str]:
    """Every topic word and automatic name."""
    lists = [row.words for row in _components(connection, corpus_key)]
    lists += [words for row in _dimension_topics(connection, corpus_key) for words in row.dimension_topics]
    return {word for words in lists for word, _ in words} | set(_names(connection, corpus_key))


def remove(connection: Connection, corpus_key: int, words: set[str], rename: Callable[[str], str]) -> None:
    """`rename` gives an automatic name without the words."""

    def without(weighted: list[Any]) -> list[Any]:
        return [pair for pair in weighted if pair[0] not in words]

    for row in _components(connection, corpus_key):
        if (kept := without(row.words)) != row.words:
            its_row = (t.components.c.fit_key == row.fit_key) & (t.components.c.number == row.number)
            connection.execute(update(t.components).where(its_row).values(words=kept))
    for row in _dimension_topics(connection, corpus_key):
        if (topics := list(map(without, row.dimension_topics))) != row.dimension_topics:
            connection.execute(update(t.fits).where(t.fits.c.key == row.key).values(dimension_topics=topics))
    for name in _names(connection, corpus_key):
        if (shorter := rename(name)) != name:
            named = update(t.model_clusters).where(_is_automatic(corpus_key), t.model_clusters.c.name == name)
            connection.execute(named.values(name=shorter or "cluster " + t.model_clusters.c.cluster.cast(Text)))


def _components(connection: Connection, corpus_key: int) -> Any:
    return connection.execute(select(t.components).join(t.fits).where(t.fits.c.corpus_key == corpus_key)).all()


def _dimension_topics(connection: Connection, corpus_key: int) -> Any:
    own = (t.fits.c.corpus_key == corpus_key) & t.fits.c.dimension_topics.is_not(None)
    return connection.execute(select(t.fits.c.key, t.fits.c.dimension_topics).where(own)).all()


def _names(connection: Connection, corpus_key: int) -> Any:
    return connection.scalars(select(t.model_clusters.c.name).where(_is_automatic(corpus_key)).distinct()).all()


def _is_automatic(corpus_key: int) -> Any:
    own = t.model_clusters.c.model_key.in_(select(t.models.c.key).where(t.models.c.corpus_key == corpus_key))
    return own & ~t.model_clusters.c.is_renamed
