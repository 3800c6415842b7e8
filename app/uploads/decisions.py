"""What the user may say about a file, and what the reader reports back."""

from typing import Literal

from pydantic import BaseModel, Field

DateOrder = Literal["day_first", "month_first"]
Format = Literal["csv", "tsv", "txt", "jsonl", "json"]

MAX_LISTED_SKIPS = 20


class ColumnChoice(BaseModel):
    """How to read a file. Whatever is left out is worked out from the file."""

    text_column: list[str] = Field(default=[], description="The column to cluster. Repeat it to join several.")
    id_column: str | None = Field(default=None, description="The column of document ids, or `none`.")
    label_column: str | None = Field(default=None, description="The column of true classes, for scoring, or `none`.")
    time_column: str | None = Field(default=None, description="The column of dates or times, or `none`.")
    date_order: DateOrder | None = Field(default=None, description="How to read a date such as 01/02/2026.")
    encoding: str | None = Field(default=None, description="The file's encoding, such as `utf-8` or `cp1252`.")
    delimiter: str | None = Field(
        default=None, description="The character between cells, `tab`, or `none` for a file of one column."
    )
    header_line: int | None = Field(
        default=None, ge=0, le=1000, description="The line that names the columns, or 0 if there is none."
    )
    quoted: bool | None = Field(
        default=None, description="Whether double quotes enclose cells. If false, they are ordinary characters."
    )


class SkippedRow(BaseModel):
    row: int = Field(description="The line of the file.")
    reason: str


class ReadReport(BaseModel):
    """How a file was read."""

    format: Format
    encoding: str
    delimiter: str | None = None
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

    def skip(self, row: int, reason: str) -> None:
        self.skipped_count += 1
        if len(self.skipped) < MAX_LISTED_SKIPS:
            self.skipped.append(SkippedRow(row=row, reason=reason))
