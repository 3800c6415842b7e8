"""Times every route, command and algorithm on synthetic tickets, on both databases. Prints Markdown tables."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.daily import corpus
from benchmarks.service import settle, warm_service
from benchmarks.tickets import spliced
from benchmarks.times import algorithms, commands, routes
from benchmarks.times.trial import Trial, added_to

_PARTS = {"routes": routes, "commands": commands, "algorithms": algorithms}
_DATABASES = {"sqlite": "SQLite", "postgres": "Postgres"}


def main() -> None:
    arguments = _parse()
    largest = max(arguments.sizes)
    documents = list(spliced(corpus("reddit"), largest + added_to(largest)))
    tables: dict[str, dict[str, dict[str, str]]] = {}
    try:
        for database in arguments.databases:
            # An algorithm's own work is the same on both, and is most of the benchmark's time.
            parts = [part for part in arguments.parts if part != "algorithms" or database == arguments.databases[0]]
            with warm_service(database == "postgres") as service:
                for size in arguments.sizes if parts else ():
                    with tempfile.TemporaryDirectory() as folder:
                        trial = Trial(service, documents, size, Path(folder), arguments.patience)
                        for part in parts:
                            column = tables.setdefault(part, {}).setdefault(f"{_DATABASES[database]}, {size:,}", {})
                            for row, cell in _PARTS[part].measure(trial):
                                print(database, size, row, cell, file=sys.stderr)
                                column[row] = cell
                    settle(service)
    finally:
        print(f'Synthetic CSVs of six columns and 40 words a text, with k = {Trial.K} and `encoder: "none"`.')
        for part, columns in tables.items():
            print(f"\n{_PARTS[part].__doc__}\n\n{_table(part, columns)}")


def _table(corner: str, columns: dict[str, dict[str, str]]) -> str:
    rows = dict.fromkeys(row for column in columns.values() for row in column)
    lines = [[corner, *columns], ["---"] * (len(columns) + 1)]
    lines += [[row, *(column.get(row, "") for column in columns.values())] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.times", description=__doc__)
    add = parser.add_argument
    add("--parts", nargs="+", choices=list(_PARTS), default=list(_PARTS))
    add("--sizes", nargs="+", type=int, default=[300, 20_000, 200_000], metavar="DOCUMENTS", help="200 or more")
    add("--databases", nargs="+", choices=list(_DATABASES), default=list(_DATABASES), help="algorithms use the first")
    add("--patience", type=float, default=40, metavar="SECONDS", help="after which an algorithm's job is cancelled")
    return parser.parse_args()


if __name__ == "__main__":
    main()
