from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from app.choosing import Chosen
from app.cleaning import clean_json
from app.intake import LONGEST_TEXT
from app.problems import ProblemError
from app.results import Answer, Placement, Result
from models.fitted.assignments import Assignments
from store.records import Assignment

router = APIRouter(tags=["results"])
MOST_TEXTS = 10_000
Text = Annotated[Annotated[str, Field(max_length=LONGEST_TEXT)] | None, BeforeValidator(clean_json)]
Vector = list[Annotated[float, Field(ge=-3e38, le=3e38)]]


class PredictRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    texts: list[Text] = Field(max_length=MOST_TEXTS, examples=[["I was charged twice."]])
    embeddings: list[Vector] | None = Field(None, description='One for each text, for `encoder: "provided"`.')
    include_embeddings: bool = Field(False, description="Whether to return each text's embedding in the model.")


class Prediction(Placement):
    embedding: list[float] | None = Field(None, description="If asked for, and the text has a cluster.")


class Predictions(Answer):
    items: list[Prediction]


@router.post("/predict", response_model=Predictions, response_model_exclude_unset=True)
def predict(request: PredictRequest, chosen: Chosen) -> Any:
    """Assigns new texts to the model's clusters, without storing them."""
    with chosen.open() as result:
        if request.include_embeddings:
            result.require_embeddings()
        if not request.texts:
            return result.answer(items=[])
        assignments = assign(result, request.texts, request.embeddings)
        items = [result.placement(Assignment._make(row), None) for row in assignments.rows()]
        if request.include_embeddings:
            for item, embedding in zip(items, assignments.embeddings.tolist(), strict=True):
                item["embedding"] = None if item["cluster"] is None else embedding
        return result.answer(items=items)


def assign(result: Result, texts: list[str | None], vectors: list[list[float]] | None) -> Assignments:
    if vectors is not None and result.fit.featurizer.encoder != "provided":
        raise ProblemError("invalid_request", "This model was not trained on your own vectors. Send only texts.")
    if vectors and len(set(map(len, vectors))) > 1:
        raise ProblemError("invalid_request", "embeddings: have different lengths. Use one.")
    return result.fit.predict(
        [text or "" for text in texts], None if vectors is None else np.array(vectors, np.float32)
    )
