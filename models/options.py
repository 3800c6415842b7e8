"""What a user can ask of training."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from models.algorithms.interface import Params
from models.algorithms.registry import ALGORITHMS
from models.errors import ModelError
from models.text.languages import LANGUAGES, UNDETERMINED

MOST_CLUSTERS = 1000
FEWEST_DOCUMENTS = 2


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
