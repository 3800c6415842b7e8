"""API keys and their workspaces. Only a key's hash is stored."""

import hashlib
import secrets
from collections.abc import Sequence

from sqlalchemy import Connection, insert, select, update

from store import tables as t
from store.database import Row, insert_unless_taken

REFRESH_SECONDS = 1
"""How long an API process may go on with the keys that it has read."""


def digest(secret: bytes) -> str:
    """A key is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret).hexdigest()


def create(connection: Connection, workspace: str, name: str, can_write: bool) -> tuple[str, str]:
    """Makes the workspace if there is none of that name. Returns the key's id and its secret."""
    named = select(t.workspaces.c.key).where(t.workspaces.c.name == workspace)
    if connection.scalar(named) is None:
        insert_unless_taken(connection, t.workspaces, {"name": workspace})
    secret = f"shoal_{secrets.token_hex(32)}"
    row = {"workspace_key": connection.scalar(named), "name": name, "can_write": can_write}
    made = insert(t.api_keys).values(secret_hash=digest(secret.encode()), **row)
    return connection.execute(made.returning(t.api_keys.c.id)).scalar_one(), secret


def every(connection: Connection) -> Sequence[Row]:
    """Revoked ones too: a service that has had keys never falls open."""
    rows = select(t.api_keys, t.workspaces.c.name.label("workspace")).join(t.workspaces)
    return connection.execute(rows.order_by(t.api_keys.c.key)).all()


def revoke(connection: Connection, key_id: str) -> bool:
    """False if there is no such key in force."""
    in_force = update(t.api_keys).where(t.api_keys.c.id == key_id, t.api_keys.c.revoked_at.is_(None))
    return connection.execute(in_force.values(revoked_at=t.now())).rowcount == 1
