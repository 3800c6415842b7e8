"""The `shoal` command. Each command imports what it needs when it runs, so that --help answers at once."""

from pathlib import Path
from typing import Annotated

import typer

from cli.cluster import cluster
from cli.keys import keys
from cli.options import DataDir, read_settings

shoal = typer.Typer(
    help="Shoal clusters text. Settings come from SHOAL_* variables.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
shoal.command()(cluster)
shoal.add_typer(keys, name="keys")


@shoal.command()
def serve(
    host: Annotated[str | None, typer.Option(help="Beyond loopback, a key is needed. [127.0.0.1]")] = None,
    port: Annotated[int | None, typer.Option(help="0 takes a free one. [8000]")] = None,
    data_dir: DataDir = None,
) -> None:
    """Run the API and, unless SHOAL_BROKER_URL is set, a local worker."""
    from cli import service

    service.serve(read_settings(host=host, port=port, data_dir=data_dir))


@shoal.command()
def worker(
    queues: Annotated[str | None, typer.Option(help="Which jobs it takes: cpu, gpu or both. [cpu,gpu]")] = None,
) -> None:
    """Run a Celery worker on SHOAL_BROKER_URL and SHOAL_DATABASE_URL."""
    from cli.database import open_database
    from worker.celery_worker import run_celery_worker
    from worker.logs import log_as_json

    settings = read_settings(queues=queues)
    if not settings.broker_url:
        raise SystemExit("Set SHOAL_BROKER_URL to run a Celery worker. Without it, `shoal serve` has its own worker.")
    log_as_json(settings.log_level)
    run_celery_worker(open_database(settings, migrates=True), settings.broker_url.get_secret_value(), settings.terms)


@shoal.command()
def backup(file: Annotated[Path, typer.Argument(help="A new file.")], data_dir: DataDir = None) -> None:
    """Copy all corpora, models, jobs and keys to one file, while the service runs."""
    from cli.backup import back_up

    back_up(read_settings(data_dir=data_dir), file)


@shoal.command()
def restore(file: Annotated[Path, typer.Argument(help="From `shoal backup`.")], data_dir: DataDir = None) -> None:
    """Fill an empty database, of either kind, from a backup."""
    from cli import backup

    backup.restore(read_settings(data_dir=data_dir), file)


@shoal.command()
def health() -> None:
    """Exit with 0 if the API on SHOAL_PORT is ready or, where there is none, a worker on this host is alive."""
    from cli.health import check

    check(read_settings())


@shoal.command()
def openapi() -> None:
    """Print the OpenAPI document, to generate a client from. No service needs to run."""
    import json

    from app.access import Access
    from app.limits import Limits
    from app.main import create_app
    from store.database import Database

    app = create_app(Database("sqlite:///never-opened"), lambda: None, Access(), Limits())
    print(json.dumps(app.openapi(), indent=2))
