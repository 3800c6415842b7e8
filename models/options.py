"""What a user can ask of training."""

from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from models.algorithms.interface import Params
from models.algorithms.registry import ALGORITHMS
from models.errors import ModelError
from models.text.languages import LANGUAGES, UNDETERMINED

MOST_CLUSTERS = 1000
FEWEST_DOCUMENTS = 2
MOST_CATEGORIES = 200
_MOST_EXAMPLES = 5000

_Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class Category(BaseModel):
    """A cluster that the user wants. With no words, examples or documents, the name's own words serve."""

    model_config = ConfigDict(extra="forbid")

    name: _Phrase = Field(description="The cluster's name.", examples=["Refunds"])
    words: list[_Phrase] = Field(
        [], max_length=100, description="Words or phrases that mark its documents.", examples=[["refund", "money back"]]
    )
    examples: list[Annotated[str, Field(min_length=1, max_length=100_000)]] = Field(
        [], max_length=100, description="Texts that belong in it. They need not be in the corpus."
    )
    document_ids: list[Annotated[str, Field(min_length=1, max_length=1000)]] = Field(
        [], max_length=1000, description="Documents of the corpus that belong in it."
    )


class TrainingOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    k: Annotated[int, Field(ge=1, le=MOST_CLUSTERS)] | Literal["auto"] = Field(
        "auto", description="Number of clusters."
    )
    algorithm: str = Field("nvtc", description="A name from GET /algorithms.", examples=list(ALGORITHMS))
    seed: int = Field(0, ge=0, lt=2**31, description="The same documents, options and seed give the same result.")
    language: str = Field("auto", description='ISO 639-1 codes for stop words and stemming, such as "de" or "de,en".')
    stop_words: list[Annotated[str, Field(max_length=200)]] = Field(
        [], max_length=10_000, description="Words to ignore, beside the language's own."
    )
    encoder: str = Field(
        "auto",
        min_length=1,
        max_length=500,
        description='"none", a hub model or folder, or "provided" for the documents\' own vectors.',
    )
    params: dict[str, Any] = Field({}, description="The algorithm's own parameters; see GET /algorithms.")
    categories: list[Category] = Field(
        [], max_length=MOST_CATEGORIES, description="Each gets one of the k clusters; the others are found freely."
    )
    # The API sets this from the operator's list, which the worker does not have. It is no part of a request.
    gpu_encoder_allowed: SkipJsonSchema[bool] = Field(True, exclude_if=bool)

    @field_validator("k", mode="wrap")
    @classmethod
    def _one_message_for_k(cls, value: Any, validate: Any) -> Any:
        try:
            return validate(None if isinstance(value, bool) else value)
        except ValidationError:
            raise ValueError(f'must be "auto" or a whole number from 1 to {MOST_CLUSTERS}') from None

    @field_validator("algorithm")
    @classmethod
    def _known_algorithm(cls, name: str) -> str:
        if name not in ALGORITHMS:
            raise ValueError(f"must be one of {', '.join(ALGORITHMS)}")
        return name

    @field_validator("language")
    @classmethod
    def _known_language(cls, language: str) -> str:
        codes = list(dict.fromkeys(code.strip() for code in language.lower().split(",")))
        if codes != ["auto"] and not set(codes) <= {UNDETERMINED, *LANGUAGES}:
            raise ValueError(f'must be "auto", or codes with commas between them from {", ".join(LANGUAGES)}')
        return ",".join(codes)

    @model_validator(mode="after")
    def _fill_in_params(self) -> Self:
        schema = ALGORITHMS[self.algorithm].params
        try:
            self.params = schema.model_validate(self.params).model_dump()
        except ValidationError as error:
            faults = "; ".join(
                f"{'.'.join(map(str, ('params', *fault['loc'])))}: {fault['msg']}" for fault in error.errors()
            )
            raise ValueError(f"{faults}. {self.algorithm} takes {', '.join(schema.model_fields) or 'none'}") from None
        if self.encoder not in ("auto", "none") and not self.typed_params.reads_vectors:
            raise ValueError(f'encoder: {self.algorithm}, with these params, reads words alone. Use "none"')
        return self

    @model_validator(mode="after")
    def _check_categories(self) -> Self:
        count = len(self.categories)
        if count and not self.typed_params.takes_guidance:
            raise ValueError(f'categories: {self.algorithm}, with these params, cannot follow them. Use "nvtc"')
        if self.k != "auto" and self.k < count:
            raise ValueError(
                f'k is {self.k}, but each of the {count} categories needs a cluster. Raise k, or use "auto"'
            )
        for name, uses in Counter(category.name.casefold() for category in self.categories).items():
            if uses > 1:
                raise ValueError(f'categories: {uses} are named "{name}". Join them, or give each its own name')
        if sum(len(category.examples) + len(category.document_ids) for category in self.categories) > _MOST_EXAMPLES:
            raise ValueError(
                f"categories: at most {_MOST_EXAMPLES} examples and document_ids in all. Five each will do"
            )
        return self

    @property
    def typed_params(self) -> Params:
        return ALGORITHMS[self.algorithm].params.model_validate(self.params)

    def check_corpus(self, documents: int, has_vectors: bool) -> None:
        """Refuses what is plain from a corpus's size alone, before a job is made."""
        if documents < FEWEST_DOCUMENTS:
            detail = f"Clustering needs at least {FEWEST_DOCUMENTS} documents, and the corpus has {documents}."
            raise ModelError("too_few_documents", detail)
        if self.k != "auto" and self.k > documents:
            detail = f'k is {self.k}, but the corpus has {documents} documents. Lower k, or use "auto".'
            raise ModelError("k_too_large", detail)
        if self.encoder == "provided" and not has_vectors:
            raise ModelError("vectors_missing", 'With encoder "provided", every document needs an `embedding`.')
