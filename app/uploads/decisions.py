"""What the user may say about a file, and what the reader reports back."""

from typing import Literal

from pydantic import BaseModel, Field

DateOrder = Literal["day_first", "month_first"]
Format = Literal["csv", "tsv", "txt", "jsonl", "json", "xlsx", "xlsb", "xls", "ods", "parquet", "zip"]

MAX_LISTED_SKIPS = 20
_PLACES = {"csv": "line", "tsv": "line", "txt": "line", "jsonl": "line", "json": "item", "zip": "file"}


class ColumnChoice(BaseModel):
    """How to read a file. Whatever is left out is worked out from the file."""

    text_column: list[str] = Field(default=[], description="The column to cluster. Repeat it to join several.")
    id_column: str | None = Field(default=None, description="The column of document ids, or `none`.")
    label_column: str | None = Field(default=None, description="The column of true classes, for scoring, or `none`.")
    time_column: str | None = Field(default=None, description="The column of dates or times, or `none`.")
    date_order: DateOrder | None = Field(default=None, description="How to read a date such as 01/02/2026.")
    format: Format | None = Field(
        default=None, description="What a text file is, whatever its name; or `zip` for a document in each entry."
    )
    sheet: str | None = Field(default=None, description="The name of the workbook's sheet to read.")
    member: str | None = Field(default=None, description="The path of the one table to read from a zip.")
    encoding: str | None = Field(default=None, description="The file's encoding, such as `utf-8` or `cp1252`.")
    delimiter: str | None = Field(
        default=None, description="The character between cells, `tab`, or `none` for a file of one column."
    )
    header_line: int | None = Field(
        default=None, ge=0, le=1000, description="The line or row that names the columns, or 0 if there is none."
    )
    quoted: bool | None = Field(
        default=None, description="Whether double quotes enclose cells. If false, they are ordinary characters."
    )


class SkippedRow(BaseModel):
    row: int = Field(description="The number of the line, row, item or zip entry, from 1.")
    reason: str


class ReadReport(BaseModel):
    """How a file was read."""

    format: Format
    compression: Literal["gzip", "zip"] | None = None
    member: str | None = Field(default=None, description="The table that was read from a zip.")
    sheet: str | None = None
    sheets: list[str] = Field(default=[], description="All of a workbook's sheets.")
    encoding: str | None = None
    delimiter: str | None = None
    quoted: bool | None = None
    header_line: int | None = None
    columns: list[str] = Field(default=[], description="All of the file's columns, in order.")
    text_columns: list[str] = []
    id_column: str | None = None
    label_column: str | None = None
    time_column: str | None = None
    date_order: DateOrder | None = None
    skipped_count: int = 0
    skipped: list[SkippedRow] = Field(default=[], description=f"The first {MAX_LISTED_SKIPS} skipped rows.")
    warnings: list[str] = Field(default=[], description="What the reader was unsure of, and how to settle it.")

    @property
    def place(self) -> str:
        """What the user calls a document's row."""
        return _PLACES.get(self.format, "row")

    def skip(self, row: int, reason: str) -> None:
        self.skipped_count += 1
        if len(self.skipped) < MAX_LISTED_SKIPS:
            self.skipped.append(SkippedRow(row=row, reason=reason))
