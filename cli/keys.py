"""`shoal keys`."""

import time
from typing import Annotated

import typer

from cli.options import DataDir, read_settings

keys = typer.Typer(help="Manage API keys. Once one has been made, every request needs a key.", no_args_is_help=True)


@keys.command()
def create(
    name: Annotated[str, typer.Argument(help="Who or what it is for.")] = "key",
    workspace: Annotated[str, typer.Option(help="It sees only this one's corpora. A new name makes one.")] = "default",
    read_only: Annotated[bool, typer.Option("--read-only", help="It can read and predict, but not change.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Make a key and print it. It cannot be shown again."""
    from cli.database import open_database
    from store import keys

    with open_database(read_settings(data_dir=data_dir)).write() as connection:
        key_id, secret = keys.create(connection, workspace, name, can_write=not read_only)
    time.sleep(keys.REFRESH_SECONDS)
    typer.echo(f"Made {key_id} for the workspace {workspace!r}. Keep the key below; only its hash is stored.", err=True)
    typer.echo(secret)


@keys.command("list")
def list_keys(data_dir: DataDir = None) -> None:
    """Show each key's id, workspace, rights, day and name."""
    from cli.database import open_database
    from store import keys

    with open_database(read_settings(data_dir=data_dir)).read() as connection:
        for key in keys.every(connection):
            rights = "revoked" if key.revoked_at else "read-write" if key.can_write else "read-only"
            typer.echo(f"{key.id}\t{key.workspace}\t{rights}\t{key.created_at:%Y-%m-%d}\t{key.name}")


@keys.command()
def revoke(key_id: Annotated[str, typer.Argument(help="From `shoal keys list`.")], data_dir: DataDir = None) -> None:
    """End a key. When this returns, no API process takes it any more."""
    from cli.database import open_database
    from store import keys

    with open_database(read_settings(data_dir=data_dir)).write() as connection:
        if not keys.revoke(connection, key_id):
            raise SystemExit("There is no key in force with that id. `shoal keys list` shows the ids.")
    time.sleep(keys.REFRESH_SECONDS)
