"""Chooses the columns that hold the text, the id, the label and the time."""

import re
from collections.abc import Callable
from statistics import fmean

from app.problems import ProblemError
from app.uploads import names, times
from app.uploads.decisions import ColumnChoice, DateOrder, ReadReport
from app.uploads.source import Cells, Table, as_string, listed

# Scripts without spaces count two characters as a word. Codes, URLs and e-mail addresses have no words.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{1,2}|(?<!\S)[^\s\d@/_=]+(?!\S)")

Samples = dict[str, list[str]]
"""Each column's first values that are not blank."""


def choose_columns(table: Table, sample: list[Cells], choice: ColumnChoice, report: ReadReport) -> None:
    """Writes the choices into the report."""
    samples = {
        column: [value for cells in sample if (value := (as_string(cells.get(column)) or "").strip())]
        for column in report.columns
    }

    def choose(option: str, name: str | None, guess: Callable[[], str | None]) -> str | None:
        if not name:
            return guess()
        if name == "none" and not names.find_column(name, report.columns):
            return None
        return _require(option, name, report.columns)

    report.label_column = choose(
        "label_column", choice.label_column, lambda: names.find_column("label", report.columns)
    )
    report.id_column = choose("id_column", choice.id_column, lambda: _guess_id(table, report))
    report.time_column = choose("time_column", choice.time_column, lambda: _guess_time(samples, report))
    taken = (report.label_column, report.id_column, report.time_column)
    chosen = [_require("text_column", name, report.columns) for name in choice.text_column if name]
    report.text_columns = list(dict.fromkeys(chosen)) or _guess_text(
        {c: v for c, v in samples.items() if c not in taken}
    )
    if not report.text_columns:
        raise ProblemError(
            "no_text_column", f"No column looks like text. Pass one of {listed(report.columns)} as `text_column`."
        )


def _require(option: str, name: str, columns: list[str]) -> str:
    column = names.find_column(name, columns)
    if column is None:
        raise ProblemError(
            "unknown_column", f"There is no column {name!r}. Pass one of {listed(columns)} as `{option}`."
        )
    return column


def _guess_text(samples: Samples) -> list[str]:
    if column := names.find_column("text", list(samples)):
        return [column]
    prose: list[str] = []
    doubtful: dict[str, float] = {}
    for column, values in samples.items():
        words = [word for value in values for word in _WORD.findall(value[:300])]
        if not words or names.is_named(names.NOT_TEXT, column):
            continue
        length = len(words) / len(values)
        is_named_text = names.is_named(names.TEXT, column)
        is_category = length < 8 and len(set(values)) <= min(30, len(values) / 3)
        # Names and addresses are capitalised throughout.
        reads_as_sentences = length >= 3 and fmean(not word.istitle() for word in words) >= 0.4
        if not is_category and (reads_as_sentences or (is_named_text and length >= 1.5)):
            prose.append(column)
        elif is_named_text or length >= 2 or len(samples) == 1:
            doubtful[column] = length + 100 * is_named_text
    prose.sort(key=lambda column: not names.is_named(names.HEADING, column))
    return prose or sorted(doubtful, key=doubtful.__getitem__)[-1:]


def _guess_id(table: Table, report: ReadReport) -> str | None:
    if column := names.find_column("id", report.columns):
        return column
    candidates = [column for column in report.columns if names.is_named(names.ID, column)]
    if len(candidates) != 1:
        return None
    seen: set[int] = set()
    for value in map(as_string, table.values(candidates[0])):
        if not value or hash(value) in seen:
            report.warnings.append(
                f"{candidates[0]!r} is not used for ids, as some of its values are blank or repeated."
            )
            return None
        seen.add(hash(value))
    return candidates[0]


def _guess_time(samples: Samples, report: ReadReport) -> str | None:
    def holds_times(values: list[str], *, is_named: bool) -> bool:
        # Without the name's support, an order number or a version such as 1.2.10 must not pass for a date.
        plain = (
            values
            if is_named
            else [v for v in values if not v.replace(".", "", 1).isdigit() and re.search(r"\d{4}", v)]
        )
        parsed = sum(bool(times.parse_time(v, "day_first") or times.parse_time(v, "month_first")) for v in plain[:50])
        return parsed > min(len(values), 50) / 2

    named = [column for column, values in samples.items() if values and names.is_named(names.TIME, column)]
    for column in (*named, *samples):
        if column not in (report.id_column, report.label_column) and holds_times(
            samples[column], is_named=column in named
        ):
            return column
    if named:
        report.warnings.append(
            f"No times are set: {samples[named[0]][0]!r:.60} in {named[0]!r} is not a date. "
            "Write dates as 2026-12-31, or pass another `time_column`."
        )
    return None


def settle_date_order(
    table: Table, sample: list[Cells], choice: ColumnChoice, report: ReadReport, usual: DateOrder | None
) -> None:
    """`usual` is the order of the corpus's earlier dates."""
    if not (column := report.time_column):
        return
    report.date_order = choice.date_order
    example = next(filter(times.has_year_last, (str(cells.get(column)).strip() for cells in sample)), None)
    if report.date_order or not example:
        report.date_order = report.date_order or usual
        return
    report.date_order = times.find_date_order((str(value).strip() for value in table.values(column)), usual)
    if not report.date_order:
        doubt = (
            f"The dates in {column!r}, such as {example!r:.60}, do not show whether the day or the month comes first. "
            "Pass date_order=day_first or date_order=month_first."
        )
        if choice.time_column:
            raise ProblemError("ambiguous_file", doubt)
        report.time_column = None
        report.warnings.append(f"No times are set. {doubt}")
