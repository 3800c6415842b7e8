"""An example of each main body and answer, by its schema's name. Ids and numbers are made up."""

from typing import Any

# fmt: off
_CORPUS_ID, _MODEL_ID, _TIME = "corpus_5f1c0e9a7b3d2c48", "model_8d2e4b6a1c9f0e73", "2026-10-01T09:30:00Z"
_ANSWER = {"model_id": _MODEL_ID}
_OPTIONS = {
    "k": "auto", "algorithm": "nvtc", "seed": 0, "language": "en", "stop_words": [], "encoder": "none",
    "params": {"dimensions": 50}, "categories": [],
}
_READING = {
    "format": "csv", "encoding": "utf-8", "delimiter": ",", "header_line": 1,
    "columns": ["id", "created", "product", "subject", "body"], "text_columns": ["subject", "body"],
    "id_column": "id", "time_column": "created", "skipped_count": 0, "skipped": [], "warnings": [],
}
_CORPUS = {
    "id": _CORPUS_ID, "name": "tickets.csv", "document_count": 300,
    "layout": {
        "columns": ["created", "product", "subject", "body"],
        "has_labels": False, "has_times": True, "has_vectors": False,
    },
    "model_id": _MODEL_ID, "reading": _READING, "created_at": _TIME,
}
_JOB: dict[str, Any] = {
    "id": "job_3a7c9e1f5b2d6a04", "corpus_id": _CORPUS_ID, "kind": "train", "queue": "cpu", "status": "succeeded",
    "progress": {"stage": "succeeded", "fraction": 1}, "options": _OPTIONS, "model_id": _MODEL_ID,
    "warnings": [], "error": None, "attempt": 1, "failures": 0,
    "created_at": _TIME, "started_at": _TIME, "finished_at": "2026-10-01T09:30:02Z",
}
_QUEUED = _JOB | {
    "status": "queued", "progress": {"stage": "queued", "fraction": 0}, "attempt": 0,
    **dict.fromkeys(["model_id", "started_at", "finished_at"]),
}
_BILLING = {"cluster": 0, "name": "invoice, charge, card"}
_PLACEMENT = _BILLING | {
    "confidence": 0.97, "fits": True, "moved": False, "reason": None,
    "alternatives": [{"cluster": 2, "name": "parcel, courier, tracking", "confidence": 0.02}],
}
_SNIPPET = {"document_id": "T-1002", "snippet": "There is a charge on my invoice that I don't recognise."}
_TICKET = {"id": "T-1002", "text": _SNIPPET["snippet"], "time": _TIME, "metadata": {"product": "Web app"}}
_CLUSTER = {"id": 0, "name": _BILLING["name"]}

EXAMPLES: dict[str, Any] = {
    "CorpusJson": {
        "name": "tickets",
        "k": 2,
        "documents": [
            "The courier lost my parcel.",
            "My parcel is late, and the courier does not answer.",
            "The invoice shows the same charge twice.",
            _TICKET,
        ],
    },
    "AdditionJson": {"documents": [{"id": "T-1301", "text": "Please send a corrected invoice.", "time": _TIME}]},
    "RetrainingOptions": {"k": 2, "stop_words": ["thanks"]},
    "CorpusChange": {"model_id": _MODEL_ID},
    "PredictRequest": {"texts": ["I was charged twice.", "Where is my parcel?"]},
    "SimilarRequest": {"text": "I was charged twice."},
    "Rename": {"cluster": 0, "name": "Billing"},
    "Merge": {"clusters": [0, 1], "name": "Orders"},
    "Move": {"document_ids": ["T-1002"], "cluster": 1},
    "Split": {"cluster": 0, "k": 2},
    "ComparisonRequest": {"algorithms": ["nvtc", "lda", "kmeans"], "k": [2], "seeds": [0, 1, 2]},
    "Corpus": _CORPUS,
    "CreatedCorpus": {"corpus": _CORPUS | {"model_id": None}, "job": _QUEUED},
    "Addition": {
        "added": 1, "replaced": 0, "unchanged": 0, "reading": None,
        "corpus": _CORPUS | {"document_count": 301}, "job": _QUEUED | {"kind": "assign"},
    },
    "DryRun": {
        "added": 300,
        "replaced": 0,
        "unchanged": 0,
        "reading": _READING,
        "documents": [_TICKET | {"label": None}],
    },
    "Job": _JOB,
    "Clusters": _ANSWER | {"items": [_CLUSTER | {"size": 58, "words": ["invoice", "charge"], "examples": [_SNIPPET]}]},
    "Topics": _ANSWER | {"items": [_CLUSTER | {"words": [{"word": "invoice", "weight": 0.09}]}]},
    "DocumentCluster": _ANSWER | {"document_id": "T-1002"} | _PLACEMENT,
    "DocumentEmbedding": _ANSWER | {"document_id": "T-1002", "embedding": [0.42, -1.3, 0.07], "reason": None},
    "Predictions": _ANSWER | {"items": [_PLACEMENT]},
    "Neighbours": _ANSWER | {"items": [_SNIPPET | _BILLING | {"score": 0.91}], "reason": None},
    "DocumentPage": _ANSWER
    | {"items": [_TICKET | {"document_id": "T-1002", "label": None} | _PLACEMENT], "next_cursor": None},
    "Problem": {
        "type": "about:blank", "title": "Unprocessable Entity", "status": 422, "code": "k_too_large",
        "detail": 'k is 500, but the corpus has 300 documents. Lower k, or use "auto".',
    },
}
