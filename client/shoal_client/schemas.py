# Written from the OpenAPI document by `python client/generate.py`. Do not edit.
# fmt: off
# ruff: noqa: E501
"""The service's bodies and answers. Each is a plain dictionary, with times in ISO 8601."""

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypedDict

from shoal_client.files import File


class Addition(TypedDict):
    added: int
    replaced: int
    unchanged: int
    corpus: Corpus
    job: Job | None
    reading: ReadReport | None


class AdditionFile(TypedDict):
    text_column: NotRequired[list[str]]
    id_column: NotRequired[str | None]
    label_column: NotRequired[str | None]
    time_column: NotRequired[str | None]
    date_order: NotRequired[Literal["day_first", "month_first"] | None]
    format: NotRequired[Literal["csv", "tsv", "txt", "jsonl", "json", "xlsx", "xlsb", "xls", "ods", "parquet", "zip"] | None]
    sheet: NotRequired[str | None]
    member: NotRequired[str | None]
    encoding: NotRequired[str | None]
    delimiter: NotRequired[str | None]
    header_line: NotRequired[int | None]
    quoted: NotRequired[bool | None]
    dry_run: NotRequired[bool]
    file: File


class AdditionJson(TypedDict):
    dry_run: NotRequired[bool]
    documents: list[Document | str | None]


class Algorithm(TypedDict):
    name: str
    summary: str
    params: dict[str, Any]
    capabilities: list[str]


class AlgorithmPage(TypedDict):
    items: list[Algorithm]
    next_cursor: str | None
    encoders: list[str]


class Alternative(TypedDict):
    cluster: int
    name: str
    confidence: float


class AssignedDocument(TypedDict):
    cluster: int | None
    name: str | None
    confidence: float | None
    fits: bool
    moved: bool
    reason: str | None
    alternatives: list[Alternative]
    id: str
    document_id: str
    text: str | None
    label: str | None
    time: str | None
    metadata: dict[str, Any]


class Category(TypedDict):
    name: str
    words: NotRequired[list[str]]
    examples: NotRequired[list[str]]
    document_ids: NotRequired[list[str]]


class ChangedCorpus(TypedDict):
    id: str
    name: str
    document_count: int
    layout: Contents
    model_id: str | None
    reading: ReadReport | None
    created_at: str
    job: NotRequired[Job | None]


class Cluster(TypedDict):
    id: int
    name: str
    size: int
    words: list[str]
    examples: list[Snippet]


class ClusterSize(TypedDict):
    id: int
    name: str
    size: int


class Clusters(TypedDict):
    model_id: str
    items: list[Cluster]


class Comparison(TypedDict):
    id: str
    corpus_id: str
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    jobs: dict[str, int]
    items: list[Setting]
    created_at: str


class ComparisonPage(TypedDict):
    items: list[Comparison]
    next_cursor: str | None


class ComparisonRequest(TypedDict):
    algorithms: list[str | Entrant]
    k: NotRequired[list[int | Literal["auto"]]]
    seeds: NotRequired[list[int]]
    language: NotRequired[str]
    stop_words: NotRequired[list[str]]


class Confusion(TypedDict):
    model_id: str
    labels: list[str]
    items: list[ConfusionRow]


class ConfusionRow(TypedDict):
    cluster: int | None
    name: str | None
    counts: list[int]


class Contents(TypedDict):
    columns: list[str]
    has_labels: bool
    has_times: bool
    has_vectors: bool


class Corpus(TypedDict):
    id: str
    name: str
    document_count: int
    layout: Contents
    model_id: str | None
    reading: ReadReport | None
    created_at: str


class CorpusChange(TypedDict):
    model_id: NotRequired[str | None]
    name: NotRequired[str | None]


class CorpusFile(TypedDict):
    text_column: NotRequired[list[str]]
    id_column: NotRequired[str | None]
    label_column: NotRequired[str | None]
    time_column: NotRequired[str | None]
    date_order: NotRequired[Literal["day_first", "month_first"] | None]
    format: NotRequired[Literal["csv", "tsv", "txt", "jsonl", "json", "xlsx", "xlsb", "xls", "ods", "parquet", "zip"] | None]
    sheet: NotRequired[str | None]
    member: NotRequired[str | None]
    encoding: NotRequired[str | None]
    delimiter: NotRequired[str | None]
    header_line: NotRequired[int | None]
    quoted: NotRequired[bool | None]
    dry_run: NotRequired[bool]
    file: File
    k: NotRequired[int | Literal["auto"]]
    algorithm: NotRequired[str]
    seed: NotRequired[int]
    language: NotRequired[str]
    stop_words: NotRequired[list[str]]
    encoder: NotRequired[str]
    params: NotRequired[dict[str, Any]]
    categories: NotRequired[list[Category]]
    activate: NotRequired[bool | None]
    name: NotRequired[str | None]
    train: NotRequired[bool]


class CorpusJson(TypedDict):
    dry_run: NotRequired[bool]
    documents: list[Document | str | None]
    k: NotRequired[int | Literal["auto"]]
    algorithm: NotRequired[str]
    seed: NotRequired[int]
    language: NotRequired[str]
    stop_words: NotRequired[list[str]]
    encoder: NotRequired[str]
    params: NotRequired[dict[str, Any]]
    categories: NotRequired[list[Category]]
    activate: NotRequired[bool | None]
    name: NotRequired[str | None]
    train: NotRequired[bool]


class CorpusPage(TypedDict):
    items: list[Corpus]
    next_cursor: str | None


class CreatedCorpus(TypedDict):
    corpus: Corpus
    job: Job | None


class Diff(TypedDict):
    model_id: str
    from_model_id: str
    kept: list[Kept]
    appeared: list[ClusterSize]
    vanished: list[ClusterSize]
    split: list[SplitUp]
    merged: list[Merged]
    flows: list[Flow]
    same_cluster_share: float
    information_distance: float


class Document(TypedDict):
    text: str | None
    id: NotRequired[str | int | None]
    label: NotRequired[str | int | None]
    time: NotRequired[str | None]
    metadata: NotRequired[dict[str, Any] | None]
    embedding: NotRequired[list[float] | None]


class DocumentCluster(TypedDict):
    model_id: str
    cluster: int | None
    name: str | None
    confidence: float | None
    fits: bool
    moved: bool
    reason: str | None
    alternatives: list[Alternative]
    document_id: str


class DocumentEmbedding(TypedDict):
    model_id: str
    document_id: str
    embedding: list[float] | None
    reason: str | None


class DocumentPage(TypedDict):
    model_id: str
    items: list[AssignedDocument]
    next_cursor: str | None


class DryRun(TypedDict):
    added: int
    replaced: int
    unchanged: int
    reading: ReadReport | None
    documents: list[ReadDocument]


class DuplicateGroup(TypedDict):
    size: int
    document_ids: list[str]
    snippet: str | None
    cluster: int | None
    name: str | None


class DuplicatePage(TypedDict):
    model_id: str
    items: list[DuplicateGroup]
    next_cursor: str | None
    total: int


class Edit(TypedDict):
    action: Literal["rename", "merge", "split", "move"]
    clusters: list[int]


class Emerging(TypedDict):
    model_id: str
    spikes: list[Spike]
    groups: list[NewGroup]
    examined: int


class Entrant(TypedDict):
    algorithm: str
    params: NotRequired[dict[str, Any]]
    encoder: NotRequired[str]


class Flow(TypedDict):
    before: int
    after: int
    documents: int


class Health(TypedDict):
    status: Literal["ok", "no_workers"]
    workers: dict[str, int]


class Hierarchy(TypedDict):
    model_id: str
    items: list[Node]


class Job(TypedDict):
    id: str
    corpus_id: str
    kind: Literal["train", "assign", "split"]
    queue: Literal["cpu", "gpu"]
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    progress: Progress
    options: ResolvedOptions
    model_id: str | None
    warnings: list[str]
    error: Problem | None
    attempt: int
    failures: int
    created_at: str
    started_at: str | None
    finished_at: str | None


class JobPage(TypedDict):
    items: list[Job]
    next_cursor: str | None


class KScore(TypedDict):
    k: int
    score: float


class Kept(TypedDict):
    before: ClusterSize
    after: ClusterSize


class Map(TypedDict):
    model_id: str
    items: list[Point]
    total: int


class Merge(TypedDict):
    clusters: list[int]
    name: NotRequired[str | None]


class Merged(TypedDict):
    before: list[ClusterSize]
    after: ClusterSize


class Model(TypedDict):
    id: str
    corpus_id: str
    is_current: bool
    parent_id: str | None
    edit: Edit | None
    continued_from: NotRequired[str | None]
    algorithm: str
    k: int
    options: ResolvedOptions
    encoder_revision: str | None
    dimensions: int
    vocabulary_size: int
    metrics: dict[str, float]
    k_scores: list[KScore]
    history: list[dict[str, float]]
    created_at: str


class ModelPage(TypedDict):
    items: list[Model]
    next_cursor: str | None


class Move(TypedDict):
    document_ids: list[str]
    cluster: int


class Neighbour(TypedDict):
    document_id: str
    score: float
    cluster: int | None
    name: str | None
    snippet: str | None


class Neighbours(TypedDict):
    model_id: str
    items: list[Neighbour]
    reason: str | None


class NewGroup(TypedDict):
    name: str
    words: list[str]
    size: int
    document_ids: list[str]
    examples: list[Snippet]


class Node(TypedDict):
    node: int
    name: str
    size: int
    clusters: list[int]
    children: list[int]
    distance: float


class Period(TypedDict):
    start: str | None
    end: str | None
    total: int
    is_complete: bool


class Point(TypedDict):
    document_id: str
    x: float
    y: float
    cluster: int | None
    label: str | None


class PredictRequest(TypedDict):
    texts: list[str | None]
    embeddings: NotRequired[list[list[float]] | None]
    include_embeddings: NotRequired[bool]


class Prediction(TypedDict):
    cluster: int | None
    name: str | None
    confidence: float | None
    fits: bool
    moved: bool
    reason: str | None
    alternatives: list[Alternative]
    embedding: NotRequired[list[float] | None]


class Predictions(TypedDict):
    model_id: str
    items: list[Prediction]


class Problem(TypedDict):
    type: NotRequired[str]
    title: str
    status: int
    code: str
    detail: str


class Progress(TypedDict):
    stage: str
    fraction: float


class ReadDocument(TypedDict):
    id: str | None
    text: str | None
    label: str | None
    time: str | None
    metadata: dict[str, Any]


class ReadReport(TypedDict):
    format: Literal["csv", "tsv", "txt", "jsonl", "json", "xlsx", "xlsb", "xls", "ods", "parquet", "zip"]
    compression: NotRequired[Literal["gzip", "zip"] | None]
    member: NotRequired[str | None]
    sheet: NotRequired[str | None]
    sheets: NotRequired[list[str]]
    encoding: NotRequired[str | None]
    delimiter: NotRequired[str | None]
    quoted: NotRequired[bool | None]
    header_line: NotRequired[int | None]
    columns: NotRequired[list[str]]
    text_columns: NotRequired[list[str]]
    id_column: NotRequired[str | None]
    label_column: NotRequired[str | None]
    time_column: NotRequired[str | None]
    date_order: NotRequired[Literal["day_first", "month_first"] | None]
    skipped_count: NotRequired[int]
    skipped: NotRequired[list[SkippedRow]]
    warnings: NotRequired[list[str]]


class Rename(TypedDict):
    cluster: int
    name: str


class ResolvedOptions(TypedDict):
    k: int | Literal["auto"]
    algorithm: str
    seed: int
    language: str
    stop_words: list[str]
    encoder: str
    params: dict[str, Any]
    categories: NotRequired[list[Category]]


class RetrainingOptions(TypedDict):
    k: NotRequired[int | Literal["auto"]]
    algorithm: NotRequired[str]
    seed: NotRequired[int]
    language: NotRequired[str]
    stop_words: NotRequired[list[str]]
    encoder: NotRequired[str]
    params: NotRequired[dict[str, Any]]
    categories: NotRequired[list[Category]]
    activate: NotRequired[bool | None]
    start: NotRequired[Literal["auto", "fresh", "current"]]


class Run(TypedDict):
    seed: int
    job_id: str
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    model_id: str | None
    error: Problem | None


class Series(TypedDict):
    cluster: int | None
    name: str | None
    value: str | None
    total: int
    counts: list[int]
    shares: list[float]


class Setting(TypedDict):
    algorithm: str
    params: NotRequired[dict[str, Any]]
    encoder: NotRequired[str]
    k: int | Literal["auto"]
    metrics: dict[str, Spread]
    runs: list[Run]


class SimilarRequest(TypedDict):
    text: str | None
    embedding: NotRequired[list[float] | None]
    top: NotRequired[int | None]


class SkippedRow(TypedDict):
    row: int
    reason: str


class Snippet(TypedDict):
    document_id: str
    snippet: str | None


class Spike(TypedDict):
    cluster: int
    name: str
    since: str
    until: str
    count: int
    expected: float


class Split(TypedDict):
    cluster: int
    k: NotRequired[int | Literal["auto"]]


class SplitUp(TypedDict):
    before: ClusterSize
    after: list[ClusterSize]


class Spread(TypedDict):
    mean: float
    std: float | None
    min: float
    max: float
    runs: int


class Topic(TypedDict):
    id: int
    name: str
    words: list[TopicWord]


class TopicWord(TypedDict):
    word: str
    weight: float


class Topics(TypedDict):
    model_id: str
    items: list[Topic]


class Trends(TypedDict):
    model_id: str
    interval: Literal["day", "week", "month"] | Literal["all"]
    by: str | None
    periods: list[Period]
    items: list[Series]
    undated: int
