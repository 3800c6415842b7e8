"""Deleting documents, with the words that the corpus's models would otherwise go on showing of them."""

from collections.abc import Sequence

from sqlalchemy import Connection

from models.text.words import split_words
from store import changes, documents, wording
from store.database import Row


def erase(connection: Connection, corpus: Row, rows: Sequence[Row]) -> None:
    """A topic word that no other document holds, such as a customer's name, goes too."""
    changes.remove(connection, corpus, [row.position for row in rows])
    shown = wording.shown(connection, corpus.key)
    own_words = set(split_words([row.text or "" for row in rows]).words)
    suspects = own_words & {*shown, *split_words(list(shown)).words}
    if gone := {word for word in suspects if not documents.any_mentions(connection, corpus.key, word)}:
        wording.remove(connection, corpus.key, gone, lambda name: _without(name, gone))


def _without(name: str, words: set[str]) -> str:
    if not any(word in name for word in words):
        return name
    return ", ".join(phrase for phrase in name.split(", ") if words.isdisjoint(split_words([phrase]).words))
