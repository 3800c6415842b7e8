"""The `shoal` command. Each command imports what it needs when it runs, so that --help answers at once."""

from pathlib import Path
from typing import Annotated

import typer

shoal = typer.Typer(
    help="Shoal clusters text. Settings come from SHOAL_* variables.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@shoal.command()
def serve(
    host: Annotated[str | None, typer.Option(help="Beyond loopback, SHOAL_API_KEY is needed. [127.0.0.1]")] = None,
    port: Annotated[int | None, typer.Option(help="0 takes a free one. [8000]")] = None,
    data_dir: Annotated[Path | None, typer.Option(help="Where the SQLite database lives. [~/.shoal]")] = None,
) -> None:
    """Run the API and, unless SHOAL_BROKER_URL is set, a local worker."""
    from cli import service

    service.serve(service.read_settings(host=host, port=port, data_dir=data_dir))


@shoal.command()
def worker() -> None:
    """Run a Celery worker on SHOAL_BROKER_URL and SHOAL_DATABASE_URL."""
    from cli import service

    service.work(service.read_settings())
