"""What `shoal cluster` shows. Names, words and columns come from users' files, so all of it is made plain text."""

import io
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Column, Table

from cli.cluster import READING_OPTIONS
from shoal_client.schemas import Cluster, Corpus, Model

# Control characters, and those that turn the direction of writing.
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_FIELD = re.compile(r"`({0})`|\b({0})(?==)".format("|".join(READING_OPTIONS)))
_WORDS, _NAME_WIDTH = 8, 48
_PIPE_WIDTH = 400
Step = Callable[[str, float | None], None]
"""Shows a stage, and the fraction done if that is known."""


def plain(text: str) -> str:
    return _NOT_TEXT.sub(" ", text)


def with_flags(message: str) -> str:
    """The service names form fields, which here are options."""
    flagged = _FIELD.sub(lambda match: "--" + (match[1] or match[2]).replace("_", "-"), message)
    return flagged.replace("--quoted=false", "--no-quoted").replace("--quoted=true", "--quoted")


class Terminal:
    """The table goes to standard output, and everything else to standard error."""

    def __init__(self) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        width = None if sys.stdout.isatty() else _PIPE_WIDTH
        self._out = Console(width=width, markup=False, emoji=False, highlight=False)
        self._notes = Console(stderr=True, soft_wrap=True, markup=False, emoji=False, highlight=False)

    def say(self, message: str) -> None:
        self._notes.print(plain(message))

    def warn(self, message: str) -> None:
        self._notes.print(f"Warning: {plain(with_flags(message))}", style="yellow")

    def fail(self, message: str) -> None:
        self._notes.print(f"Error: {plain(with_flags(message))}", style="red")

    @contextmanager
    def progress(self) -> Iterator[Step]:
        columns = BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
        with Progress(*columns, console=self._notes, transient=True, disable=not sys.stderr.isatty()) as bar:
            task = bar.add_task("starting", total=None)

            def step(stage: str, fraction: float | None) -> None:
                bar.tasks[task].total = None if fraction is None else 1
                bar.update(task, description=plain(stage), completed=min(fraction or 0, 0.999))

            yield step

    def show_reading(self, corpus: Corpus) -> None:
        reading = corpus["reading"]
        assert reading
        roles = {
            "Sheet": reading.get("sheet"),
            "Text": " + ".join(reading.get("text_columns", [])),
            "Id": reading.get("id_column"),
            "Time": reading.get("time_column"),
            "Label, for scoring only": reading.get("label_column"),
        }
        chosen = " ".join(f"{role}: {column}." for role, column in roles.items() if column)
        self.say(f"Read {corpus['document_count']:,} documents from {corpus['name']}. {chosen}")
        if skipped := reading.get("skipped"):
            first = "; ".join(f"{row['row']} ({row['reason'].rstrip('.')})" for row in skipped[:3])
            count = reading.get("skipped_count", 0)
            self.say(f"Rows skipped: {count:,}. {'They are' if count <= 3 else 'The first are'} {first}.")
        for warning in reading.get("warnings", []):
            self.warn(warning)

    def show_clusters(self, clusters: list[Cluster], model: Model, documents: int) -> None:
        numbers = (Column(name, justify="right", no_wrap=True) for name in ("id", "size", "share"))
        texts = Column("name", no_wrap=True, max_width=_NAME_WIDTH), Column("words", style="dim", no_wrap=True, ratio=1)
        # On a terminal, the words get the room that is left.
        table = Table(*numbers, *texts, box=None, pad_edge=False, expand=sys.stdout.isatty())
        for each in clusters:
            size, words = each["size"], plain(", ".join(each["words"][:_WORDS]))
            table.add_row(str(each["id"]), f"{size:,}", f"{size / documents:.1%}", plain(each["name"]), words)
        self._out.print(table)
        unplaced = documents - sum(each["size"] for each in clusters)
        if unplaced > 0:
            self.say(f"Documents with nothing to go on, and so no cluster: {unplaced:,}.")
        if "acc" in (metrics := model["metrics"]):
            self.say(f"Against the labels: accuracy {metrics['acc']:.3f}, NMI {metrics['nmi']:.3f}.")
