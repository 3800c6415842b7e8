"""The options of `shoal cluster`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

READING_OPTIONS = (
    *("text_column", "id_column", "label_column", "time_column", "date_order"),
    *("sheet", "member", "format", "encoding", "delimiter", "header_line", "quoted"),
)
_OR_NONE = "or none. [found by its name]"


def cluster(
    context: typer.Context,
    file: Annotated[
        Path,
        typer.Argument(
            exists=True, dir_okay=False, help="CSV, TSV, XLSX, Parquet, JSON, JSON Lines, text, zip or gzip."
        ),
    ],
    out: Annotated[
        Path | None, Option("--out", "-o", help="Write your rows with their clusters: .csv, .xlsx, .jsonl or .parquet.")
    ] = None,
    report: Annotated[Path | None, Option(help="Write an .html page with the map, which opens offline.")] = None,
    k: Annotated[str | None, Option("--k", "-k", metavar="N", help="The number of clusters. [auto]")] = None,
    text_column: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="The column to cluster. Repeat it to join several. [those with prose]"),
    ] = None,
    id_column: Annotated[str | None, Option(metavar="COLUMN", help=f"The column of ids, {_OR_NONE}")] = None,
    label_column: Annotated[
        str | None, Option(metavar="COLUMN", help=f"True classes, used only to score, {_OR_NONE}")
    ] = None,
    time_column: Annotated[
        str | None, Option(metavar="COLUMN", help="The column of dates, or none. [the first with dates]")
    ] = None,
    date_order: Annotated[str | None, Option(help="day_first or month_first. [found from the dates]")] = None,
    sheet: Annotated[str | None, Option(help="The workbook's sheet to read.")] = None,
    member: Annotated[str | None, Option(help="The one table to read from a zip.")] = None,
    format: Annotated[str | None, Option(help="What FILE is, such as csv or txt, whatever its name.")] = None,
    encoding: Annotated[str | None, Option(help="Such as utf-8 or cp1252. [found]")] = None,
    delimiter: Annotated[str | None, Option(help="A character, tab, or none for one column. [found]")] = None,
    header_line: Annotated[int | None, Option(help="The line that names the columns, or 0. [found]")] = None,
    quoted: Annotated[bool | None, Option(help="Whether double quotes enclose cells. [found]")] = None,
    algorithm: Annotated[str | None, Option(help="Such as mixture, gsdpmm, lda or kmeans. [nvtc]")] = None,
    param: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="One of the algorithm's own, such as dimensions=200.")
    ] = None,
    encoder: Annotated[str | None, Option(help="none for words alone, or a hub model or a folder. [auto]")] = None,
    language: Annotated[str | None, Option(help="Such as de, or de,en. [auto]")] = None,
    stop_word: Annotated[list[str] | None, Option(metavar="WORD", help="A word to ignore. Repeat it for more.")] = None,
    category: Annotated[
        list[str] | None,
        Option(metavar="NAME[=WORD,...]", help="A cluster that you want, such as Refunds=refund,chargeback."),
    ] = None,
    seed: Annotated[int | None, Option(help="The same file, options and seed give the same clusters. [0]")] = None,
    url: Annotated[
        str | None, Option(help="Use this running service, where the corpus then stays. SHOAL_API_KEY is its key.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the result, or the problem, as JSON.")] = False,
) -> None:
    """Cluster a file and print its clusters. No service needs to run.

    \b
    shoal cluster tickets.csv --out clustered.xlsx --report report.html
    shoal cluster survey.xlsx --text-column Answer --k 12 --json

    It exits with 0 when done, 1 if the job, the service or the disk failed, 2 if the file or an option has to change,
    and 130 after Ctrl-C, which cancels the job.
    """
    reading = {name: context.params[name] for name in READING_OPTIONS}
    training = {name: context.params[name] for name in ("k", "algorithm", "encoder", "language", "seed")} | {
        "stop_words": stop_word,
        "params": dict(map(_param, param or [])),
        "categories": list(map(_category, category or [])),
    }
    from cli.cluster_run import Order, run

    given = {name: value for name, value in training.items() if value not in (None, [], {})}
    raise typer.Exit(run(Order(file, out, report, reading, given), url, as_json))


def _param(written: str) -> tuple[str, Any]:
    name, equals, value = written.partition("=")
    if not equals:
        raise typer.BadParameter("must be NAME=VALUE, such as dimensions=200.", param_hint="--param")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def _category(written: str) -> dict[str, Any]:
    name, _, words = written.partition("=")
    return {"name": name, "words": [word for word in words.split(",") if word.strip()]}
