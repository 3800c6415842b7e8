"""Reads an addition to a corpus in the way that the corpus's first file was read."""

from collections.abc import Callable, Iterable, Iterator

from app.exports.columns import ADDED, free_name
from app.exports.text import unguarded
from app.exports.xlsx_parts import CONTINUED
from app.problems import ProblemError
from app.uploads import names
from app.uploads.decisions import ColumnChoice, ReadReport
from app.uploads.source import Cells, Flaw, Row, Table, listed

_CUT = Flaw("A cell was too long for the workbook and is not whole. Send this row as CSV, JSON Lines or Parquet.")


def is_export(report: ReadReport, earlier: ReadReport) -> bool:
    """Whether the file is Shoal's own export. The first file may have been one too, and then has the same columns."""
    own = {"id", "text", "cluster", "cluster_name"}
    return own.issubset(report.columns) and (
        "cluster_name" not in earlier.columns or "original_cluster_name" in report.columns
    )


def match_spelling(table: Table, report: ReadReport, earlier: ReadReport) -> Table:
    """Otherwise `Product` and `product` would become two columns of the corpus."""
    spellings: dict[str, str | None] = {}
    missing = [column for column in earlier.columns if column not in report.columns]
    for column in report.columns:
        if column not in earlier.columns and (spelling := names.find_column(column, missing)):
            spellings[column] = spelling
            missing.remove(spelling)
    return _changed(table, report, spellings, lambda cells: cells) if spellings else table


def undo_export(table: Table, report: ReadReport, earlier: ReadReport) -> Table:
    """Drops the columns and the quotes that the export added."""

    def restore(cells: Cells) -> Cells | Flaw:
        if report.format == "csv":
            return {column: unguarded(cell) for column, cell in cells.items()}
        is_cut = report.format == "xlsx" and any(cell.endswith(CONTINUED) for cell in cells.values())
        return _CUT if is_cut else cells

    spellings: dict[str, str | None] = {column: unguarded(column) for column in report.columns}
    spellings |= dict.fromkeys(ADDED) | displaced(ADDED, earlier)
    return _changed(table, report, spellings, restore)


def displaced(own: Iterable[str], earlier: ReadReport) -> dict[str, str]:
    """The first file's columns that gave up their names to an export's `own`, by the names that they have there."""
    return {free_name(column, earlier.columns): column for column in own if column in earlier.columns}


def reuse_columns(choice: ColumnChoice, report: ReadReport, earlier: ReadReport, *, is_export: bool) -> ColumnChoice:
    """`choice` with what it leaves out filled in."""

    def find(column: str | None) -> str | None:
        return column and names.find_column(column, report.columns)

    def require(option: str, column: str, alternative: str = "") -> str:
        if found := find(column):
            return found
        raise ProblemError(
            "unknown_column",
            f"There is no column {column!r}, which was the `{option}` of the corpus's first file. Add it, or pass one "
            f"of {listed(report.columns)}{alternative} as `{option}`.",
        )

    def allow(role: str, column: str | None) -> str:
        if found := find(column):
            return found
        if is_export and role in report.columns and not names.find_column(role, earlier.columns):
            return role
        if column:
            report.warnings.append(
                f"No {role}s are set, as there is no column {column!r}. To use another, pass `{role}_column`."
            )
        return "none"

    # An export has its own names for the text and the id, and bare texts have no name at all.
    is_bare = report.format == "zip" or report.columns == ["text"]
    texts = ["text"] if is_export or is_bare else earlier.text_columns
    ids = "id" if is_export or report.format == "zip" else earlier.id_column
    return choice.model_copy(
        update={
            "text_column": [name for name in choice.text_column if name] or [require("text_column", c) for c in texts],
            "id_column": choice.id_column or (require("id_column", ids, " or `none`") if ids else "none"),
            "label_column": choice.label_column or allow("label", earlier.label_column),
            "time_column": choice.time_column or allow("time", earlier.time_column),
        }
    )


def _changed(
    table: Table, report: ReadReport, spellings: dict[str, str | None], change: Callable[[Cells], Cells | Flaw]
) -> Table:
    """A column that is spelled None is dropped."""
    found = report.columns

    def columns() -> list[str]:
        return [name for column in found if (name := spellings.get(column, column)) is not None]

    def rows() -> Iterator[Row]:
        for number, cells in table.rows():
            if not isinstance(cells, Flaw):
                cells = change({name: cell for c, cell in cells.items() if (name := spellings.get(c, c)) is not None})
            yield number, cells
        # A reader adds a column when it meets a longer row.
        report.columns = columns()

    report.columns = columns()
    return Table(rows)
