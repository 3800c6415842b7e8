"""Who may call, and as which workspace."""

import asyncio
from dataclasses import dataclass
from time import monotonic

from store import keys
from store.database import Database
from store.tables import DEFAULT_WORKSPACE


@dataclass(frozen=True)
class Access:
    api_key: str | None = None
    """The default workspace's."""
    hosts: frozenset[str] = frozenset()
    """The names that the service answers to, beside loopback's."""
    is_public: bool = False
    """Whether it listens beyond loopback."""


@dataclass(frozen=True)
class Caller:
    workspace: int = DEFAULT_WORKSPACE
    can_write: bool = True
    key_id: str | None = None


class Callers:
    """Reads the keys at most once a second, so that no request waits for a query of its own."""

    def __init__(self, database: Database, access: Access) -> None:
        self._database = database
        self._own_digest = access.api_key and keys.digest(access.api_key.encode())
        self._always_needs_key = bool(access.api_key) or access.is_public
        self._by_digest: dict[str, Caller | None] = {}
        self._read_at = -float("inf")
        self._reading: asyncio.Future[None] | None = None

    async def of(self, secret: bytes) -> Caller | None:
        """Hashes are compared, so the time that it takes tells nothing about a key."""
        digest = keys.digest(secret)
        if digest == self._own_digest:
            return Caller()
        if monotonic() - self._read_at > keys.REFRESH_SECONDS:
            if self._reading is None or self._reading.done():
                self._reading = asyncio.ensure_future(asyncio.to_thread(self._read))
            await asyncio.shield(self._reading)
        return self._by_digest.get(digest) if self._by_digest or self._always_needs_key else Caller()

    def _read(self) -> None:
        started = monotonic()
        with self._database.read() as connection:
            rows = keys.every(connection)
        self._by_digest = {
            row.secret_hash: None if row.revoked_at else Caller(row.workspace_key, row.can_write, row.id)
            for row in rows
        }
        self._read_at = started
