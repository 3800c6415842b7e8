"""The two forms in which documents are sent, JSON and a file, read into one."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Generic, Literal, TypeVar

from fastapi import UploadFile
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator, model_validator
from starlette.datastructures import FormData

from app.cleaning import clean_json, clean_text
from app.problems import ProblemError
from app.uploads.source import as_string
from app.uploads.times import parse_time
from app.uploads.upload import ColumnChoice, ReadReport, read_upload
from models.algorithms.registry import ALGORITHMS
from models.options import TrainingOptions
from store.records import NewDocument

Schema = TypeVar("Schema", bound=BaseModel)
LONGEST_NAME = 200
_REPEATABLE = "text_column", "stop_words", "categories"


class JobOptions(TrainingOptions):
    activate: bool | None = Field(
        None,
        description="Whether the result becomes the corpus's current model. By default it does if there is none, "
        "or if that one has the same algorithm.",
    )

    @field_validator("*", mode="before")
    @classmethod
    def _storable(cls, value: Any, field: Any) -> Any:
        return value if field.field_name == "documents" else clean_json(value)

    @property
    def queue(self) -> str:
        return "gpu" if ALGORITHMS[self.algorithm].uses_gpu else "cpu"

    def for_training(self) -> dict[str, Any]:
        return self.model_dump(include=set(TrainingOptions.model_fields))


class RetrainingOptions(JobOptions):
    start: Literal["auto", "fresh", "current"] = Field(
        "auto",
        description="Whether to continue from the current model's clusters, which keeps them stable. By default it "
        "does if the documents or the model have changed since that was trained.",
    )


class Sending(BaseModel):
    model_config = ConfigDict(extra="forbid")

    dry_run: bool = Field(False, description="If true, nothing is stored, and the answer shows what would be.")


class CorpusOptions(JobOptions, Sending):
    name: str | None = Field(None, max_length=LONGEST_NAME, description="By default, the file's name.")
    train: bool = Field(True, description="If false, the corpus is only stored.")


def _as_name(value: Any) -> Any:
    """Data frames write whole numbers as floats, and a missing value as NaN."""
    return as_string(value) if isinstance(value, int | float) else value


def _nan_as_null(value: Any) -> Any:
    return clean_json(value) if isinstance(value, float) else value


def _as_time(value: Any) -> datetime | None:
    cell = _as_name(value)
    if cell in (None, ""):
        return None
    if not isinstance(cell, str) or not (time := parse_time(cell.strip(), None)):
        raise ValueError("must be a time such as 2026-12-31 or 2026-12-31T18:30:00Z")
    return time


class Document(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: Annotated[str | None, BeforeValidator(_nan_as_null)]
    id: Annotated[str | None, BeforeValidator(_as_name, str | int | None)] = None
    label: Annotated[str | None, BeforeValidator(_as_name, str | int | None)] = Field(
        None, description="The true class. It is used for scoring, and never reaches training."
    )
    time: Annotated[datetime | None, BeforeValidator(_as_time)] = Field(None, description="UTC unless it says.")
    metadata: dict[str, Any] | None = None
    embedding: list[float] | None = Field(None, description='For `encoder: "provided"`.')


class AdditionJson(Sending):
    documents: list[Document | str | None] = Field(examples=[["I was charged twice.", "The app crashes at login."]])


class AdditionFile(Sending, ColumnChoice):
    file: UploadFile = Field(description="CSV, TSV, XLSX, Parquet, JSON, JSON Lines, text, a zip of texts, or gzip.")


class CorpusJson(CorpusOptions, AdditionJson):
    pass


class CorpusFile(CorpusOptions, AdditionFile):
    @model_validator(mode="before")
    @classmethod
    def _from_form_fields(cls, fields: dict[str, Any]) -> dict[str, Any]:
        if "params" in fields:
            fields = fields | {"params": _parsed("params", fields["params"], '{"dimensions": 200}')}
        # A person sends one list, and a generated client a field for each item.
        parts = [_parsed("categories", part, '[{"name": "Refunds"}]') for part in fields.get("categories", [])]
        return fields | {
            "categories": [each for part in parts for each in (part if isinstance(part, list) else [part])]
        }


def _parsed(name: str, written: Any, example: str) -> Any:
    try:
        return json.loads(written)
    except (ValueError, TypeError, RecursionError):
        raise ValueError(f"{name}: must be JSON, such as {example}") from None


Json = TypeVar("Json", bound=AdditionJson)
File = TypeVar("File", bound=AdditionFile)


@dataclass(frozen=True)
class Submission(Generic[Schema]):
    options: Schema
    documents: Iterator[NewDocument]
    place: str = "document"
    """What the user calls a document's row."""
    filename: str = ""
    report: ReadReport | None = None
    known_count: int = 0
    """How many documents there are, where that is known before they are read."""

    @property
    def reading(self) -> Any:
        """The report as it is stored, which is complete once the documents have been read."""
        return self.report and clean_json(self.report.model_dump())


def read_submission(
    body: bytes | FormData, as_json: type[Json], as_file: type[File], earlier: ReadReport | None = None
) -> Submission[Json] | Submission[File]:
    """`earlier` is how the corpus's first file was read."""
    return _from_json(body, as_json) if isinstance(body, bytes) else _from_form(body, as_file, earlier)


def _from_json(body: bytes, schema: type[Json]) -> Submission[Json]:
    try:
        # Unlike faster parsers, this one takes the NaN and lone surrogates that real exports hold.
        fields = json.loads(body)
    except ValueError as error:
        raise ProblemError("malformed_request", f"The body is not valid JSON: {str(error)[:200]}.") from None
    items = fields.get("documents") if isinstance(fields, dict) else None
    if not isinstance(items, list):
        raise ProblemError("invalid_request", 'documents: must be a list, as in {"documents": ["a text", "another"]}.')
    options = validated(schema, fields | {"documents": []})
    return Submission(options, (_document(item, index) for index, item in enumerate(items)), known_count=len(items))


def _from_form(form: FormData, schema: type[File], earlier: ReadReport | None) -> Submission[File]:
    # A form sends an empty string for a field that was left blank.
    given = {name: values for name in form if (values := [value for value in form.getlist(name) if value != ""])}
    for name, values in given.items():
        if len(values) > 1 and name not in _REPEATABLE:
            raise ProblemError("invalid_request", f"{name}: was sent {len(values)} times. Send one.")
    fields = {name: values if name in _REPEATABLE else values[0] for name, values in given.items()}
    options = validated(schema, fields)
    filename = clean_text(options.file.filename or "")
    upload = read_upload(options.file.file, filename, options, earlier)
    return Submission(options, upload.documents, upload.place, filename, upload.report)


def _document(item: Any, index: int) -> NewDocument:
    if isinstance(item, str) or _nan_as_null(item) is None:
        return NewDocument(row=index + 1, text=_nan_as_null(item))
    if not isinstance(item, dict):
        raise ProblemError("invalid_request", f"documents.{index}: must be a string, or an object with `text`.")
    given = validated(Document, item, "documents", index)
    return NewDocument(index + 1, given.text, given.id, given.label, given.time, given.metadata or {}, given.embedding)


def validated(schema: type[Schema], fields: dict[str, Any], *place: str | int) -> Schema:
    try:
        return schema.model_validate(fields)
    except ValidationError as error:
        raise RequestValidationError([fault | {"loc": (*place, *fault["loc"])} for fault in error.errors()]) from None
