"""The OpenAPI document's prose. An operation's description is its route's docstring, then its note here."""

INTRODUCTION = """\
1. `POST /corpora` with a file or a list of texts. The answer has a job.
2. `GET /jobs/{job_id}` until its `status` is `succeeded`.
3. `GET /clusters`, `GET /export` and the other results.

Every error is an RFC 9457 problem, whose `code` is stable and whose `detail` names the cause and the cure.
A list is paged by passing its `next_cursor` as `cursor`.
A request that creates something is safe to repeat if it has an `Idempotency-Key`.
"""

TAGS = {
    "corpora": "A corpus is a set of documents, which can grow and shrink. It points to its current model.",
    "jobs": "Training, assigning and splitting run as jobs. An accepted job always reaches a final status.",
    "models": "A model is the result of a training or of an edit. Earlier ones stay, to compare or to go back to.",
    "results": "Each takes `model`, or `corpus` for its current model, or neither if only one corpus has a model.",
    "edits": "Corrections by hand. Each makes a new current model, and can be undone.",
    "comparisons": "Several algorithms, values of k and seeds on one corpus, with their scores side by side.",
    "service": "What the service can do, and how it is doing.",
}

SUMMARIES = {
    "create_corpus": "Upload and cluster a corpus",
    "list_corpora": "List corpora",
    "get_corpus": "Get a corpus",
    "update_corpus": "Choose a corpus's model, or rename it",
    "delete_corpus": "Delete a corpus",
    "add_documents": "Add or replace documents",
    "delete_documents": "Delete several documents",
    "create_job": "Train again",
    "list_jobs": "List jobs",
    "get_job": "Poll a job",
    "cancel_job": "Cancel a job",
    "list_models": "List models",
    "get_model": "Get a model and its metrics",
    "delete_model": "Delete a model",
    "list_clusters": "List the clusters",
    "get_document_cluster": "Get a document's cluster",
    "list_topics": "List topic words",
    "download_embeddings": "Download all embeddings",
    "get_embedding": "Get a document's embedding",
    "similar_to_text": "Find documents like a text",
    "similar_to_document": "Find documents like a document",
    "predict": "Assign new texts",
    "list_documents": "List and search documents",
    "export": "Download the documents with their clusters",
    "get_map": "Get the map",
    "get_hierarchy": "Get the tree of clusters",
    "get_trends": "Count clusters over time",
    "get_emerging": "Find spikes and new subjects",
    "list_duplicates": "List duplicates",
    "get_confusion": "Compare clusters with labels",
    "diff_models": "Compare two models",
    "rename_cluster": "Name a cluster",
    "merge_clusters": "Merge clusters",
    "move_documents": "Move documents to a cluster",
    "split_cluster": "Split a cluster",
    "undo_edit": "Undo the last edit",
    "create_comparison": "Start a comparison",
    "list_comparisons": "List comparisons",
    "get_comparison": "Poll a comparison",
    "delete_comparison": "Delete a comparison",
    "cancel_comparison": "Cancel a comparison",
    "list_algorithms": "List the algorithms",
    "get_health": "Check the service's health",
    "get_metrics": "Scrape the service's metrics",
}

NOTES = {
    "create_corpus": "The answer is 202 with the job, 201 with `train: false`, or 200 with `dry_run`.",
    "list_corpora": "Each has its current model's id and, if it came from a file, how that was read.",
    "get_corpus": "Its size, its current model's id and, if it came from a file, how that was read.",
    "update_corpus": "Choosing an earlier model rolls back a retraining or an edit.",
    "list_jobs": "Finished jobs are listed too.",
    "get_job": "Its status and progress. Once it has succeeded it has a `model_id`, and if it failed an `error`.",
    "list_models": "Each training and each edit makes one.",
    "get_model": "Its options, its metrics and the history of its training.",
    "list_clusters": "Each has a name, a size, its words and typical examples.",
    "get_embedding": "One document's vector in the model's space, by the document's id.",
    "list_comparisons": "Each has the means and spreads of its finished runs.",
    "list_algorithms": "Each algorithm's parameters and what it can do, and the encoders that may be named.",
}
