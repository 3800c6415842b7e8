from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from app.choosing import Chosen
from app.descriptions import described
from app.problems import ProblemError
from app.results import Answer, Result
from models.describe.topics import TOPIC_WORDS
from store import fits

router = APIRouter(tags=["results"])
_NAME_WORDS = 3


class TopicWord(BaseModel):
    word: str
    weight: float = Field(description=f"Its share among the topic's {TOPIC_WORDS} best words.")


class Topic(BaseModel):
    id: int
    name: str
    words: list[TopicWord]


class Topics(Answer):
    items: list[Topic]


@router.get("/topics", response_model=Topics)
def list_topics(
    chosen: Chosen,
    by: Literal["cluster", "dimension"] = "cluster",
    top: Annotated[int, Query(ge=1, le=TOPIC_WORDS, description="Words for each topic.")] = 10,
) -> Any:
    """The words of each cluster or, as in the paper, of each latent dimension."""
    with chosen.open() as result:
        items = [
            Topic(id=number, name=name, words=[TopicWord(word=word, weight=weight) for word, weight in words[:top]])
            for number, name, words in (_by_cluster(result) if by == "cluster" else _by_dimension(result))
        ]
        return result.answer(items=items)


def _by_cluster(result: Result) -> list[tuple[int, str, Any]]:
    return [(cluster.id, cluster.name, cluster.words) for cluster in described(result)]


def _by_dimension(result: Result) -> list[tuple[int, str, Any]]:
    topics = fits.dimension_topics(result.connection, result.model.fit_key)
    if topics is None:
        detail = f"A {result.model.algorithm} model has no topics by dimension. Use by=cluster, or train with nvtc."
        raise ProblemError("not_supported", detail)
    return [(number, ", ".join(word for word, _ in words[:_NAME_WORDS]), words) for number, words in enumerate(topics)]
