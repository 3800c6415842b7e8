# Written from the OpenAPI document by `python client/generate.py`. Do not edit.
# fmt: off
"""A method for each of the service's operations."""

from typing import Literal, Unpack, cast

from shoal_client import schemas as s
from shoal_client.downloads import Download
from shoal_client.transport import Transport, path


class Operations(Transport):
    def create_corpus(
        self, *, idempotency_key: str | None = None, **body: Unpack[s.CorpusJson],
    ) -> s.CreatedCorpus | s.DryRun:
        """Stores documents, given as JSON or as a file, and starts a job that clusters them. The answer is 202 with the
        job, 201 with `train: false`, or 200 with `dry_run`."""
        return cast(s.CreatedCorpus | s.DryRun, self._call(
            "POST", "/corpora", idempotency_key=idempotency_key, json=body,
        ))

    def create_corpus_from_file(
        self, *, idempotency_key: str | None = None, **body: Unpack[s.CorpusFile],
    ) -> s.CreatedCorpus | s.DryRun:
        """Stores documents, given as JSON or as a file, and starts a job that clusters them. The answer is 202 with the
        job, 201 with `train: false`, or 200 with `dry_run`."""
        return cast(s.CreatedCorpus | s.DryRun, self._call(
            "POST", "/corpora", idempotency_key=idempotency_key, form=body,
        ))

    def list_corpora(self, *, limit: int | None = None, cursor: str | None = None) -> s.CorpusPage:
        """The newest first. Each has its current model's id and, if it came from a file, how that was read."""
        query = {"limit": limit, "cursor": cursor}
        return cast(s.CorpusPage, self._call("GET", "/corpora", query))

    def get_corpus(self, corpus_id: str) -> s.Corpus:
        """Its size, its current model's id and, if it came from a file, how that was read."""
        return cast(s.Corpus, self._call("GET", path("/corpora/{}", corpus_id)))

    def update_corpus(self, corpus_id: str, **body: Unpack[s.CorpusChange]) -> s.ChangedCorpus:
        """Sets the corpus's current model, or its name. Choosing an earlier model rolls back a retraining or an
        edit."""
        return cast(s.ChangedCorpus, self._call("PATCH", path("/corpora/{}", corpus_id), json=body))

    def delete_corpus(self, corpus_id: str) -> None:
        """Deletes the corpus with its documents, jobs and models."""
        self._call("DELETE", path("/corpora/{}", corpus_id))

    def add_documents(
        self, corpus_id: str, *, idempotency_key: str | None = None, **body: Unpack[s.AdditionJson],
    ) -> s.Addition | s.DryRun:
        """Adds documents, or replaces those with the same id, and starts a job in which the current model assigns
        them."""
        return cast(s.Addition | s.DryRun, self._call(
            "POST", path("/corpora/{}/documents", corpus_id), idempotency_key=idempotency_key, json=body,
        ))

    def add_documents_from_file(
        self, corpus_id: str, *, idempotency_key: str | None = None, **body: Unpack[s.AdditionFile],
    ) -> s.Addition | s.DryRun:
        """Adds documents, or replaces those with the same id, and starts a job in which the current model assigns
        them."""
        return cast(s.Addition | s.DryRun, self._call(
            "POST", path("/corpora/{}/documents", corpus_id), idempotency_key=idempotency_key, form=body,
        ))

    def delete_documents(self, corpus_id: str, *, id: list[str]) -> None:
        """Deletes documents from the corpus and from all of its models' answers: all that are named, or none."""
        query = {"id": id}
        self._call("DELETE", path("/corpora/{}/documents", corpus_id), query)

    def create_job(
        self, corpus_id: str, *, idempotency_key: str | None = None, **body: Unpack[s.RetrainingOptions],
    ) -> s.Job:
        """Trains another model on a stored corpus. If it takes over, clusters that persist keep their ids and names."""
        return cast(s.Job, self._call(
            "POST", path("/corpora/{}/jobs", corpus_id), idempotency_key=idempotency_key, json=body,
        ))

    def list_jobs(
        self, *, corpus: str | None = None,
        status: Literal["queued", "running", "succeeded", "failed", "cancelled"] | None = None,
        limit: int | None = None, cursor: str | None = None,
    ) -> s.JobPage:
        """The newest first. Finished jobs are listed too."""
        query = {"corpus": corpus, "status": status, "limit": limit, "cursor": cursor}
        return cast(s.JobPage, self._call("GET", "/jobs", query))

    def get_job(self, job_id: str) -> s.Job:
        """Its status and progress. Once it has succeeded it has a `model_id`, and if it failed an `error`."""
        return cast(s.Job, self._call("GET", path("/jobs/{}", job_id)))

    def cancel_job(self, job_id: str) -> s.Job:
        """Ends a queued or running job. It publishes nothing."""
        return cast(s.Job, self._call("POST", path("/jobs/{}/cancel", job_id)))

    def list_models(
        self, *, corpus: str | None = None, limit: int | None = None, cursor: str | None = None,
    ) -> s.ModelPage:
        """The newest first. Each training and each edit makes one."""
        query = {"corpus": corpus, "limit": limit, "cursor": cursor}
        return cast(s.ModelPage, self._call("GET", "/models", query))

    def get_model(self, model_id: str) -> s.Model:
        """Its options, its metrics and the history of its training."""
        return cast(s.Model, self._call("GET", path("/models/{}", model_id)))

    def delete_model(self, model_id: str) -> None:
        """A corpus's current model can be deleted only if it is its last."""
        self._call("DELETE", path("/models/{}", model_id))

    def list_clusters(self, *, model: str | None = None, corpus: str | None = None) -> s.Clusters:
        """All clusters, the largest first. Each has a name, a size, its words and typical examples."""
        query = {"model": model, "corpus": corpus}
        return cast(s.Clusters, self._call("GET", "/clusters", query))

    def get_document_cluster(
        self, document_id: str, *, model: str | None = None, corpus: str | None = None,
    ) -> s.DocumentCluster:
        """The cluster of one document, by the document's id."""
        query = {"model": model, "corpus": corpus}
        return cast(s.DocumentCluster, self._call("GET", path("/clusters/{}", document_id), query))

    def list_topics(
        self, *, by: Literal["cluster", "dimension"] | None = None, top: int | None = None, model: str | None = None,
        corpus: str | None = None,
    ) -> s.Topics:
        """The words of each cluster or, as in the paper, of each latent dimension."""
        query = {"by": by, "top": top, "model": model, "corpus": corpus}
        return cast(s.Topics, self._call("GET", "/topics", query))

    def download_embeddings(
        self, *, format: Literal["npy", "parquet"] | None = None, model: str | None = None, corpus: str | None = None,
        cluster: int | None = None, since: str | None = None, until: str | None = None, where: list[str] | None = None,
        q: str | None = None, fits: bool | None = None,
    ) -> Download:
        """All embeddings, in the export's order. A document without a cluster has a row of zeros."""
        query = {
            "format": format, "model": model, "corpus": corpus, "cluster": cluster, "since": since, "until": until,
            "where": where, "q": q, "fits": fits,
        }
        return self._download("GET", "/embeddings", query)

    def get_embedding(
        self, document_id: str, *, model: str | None = None, corpus: str | None = None,
    ) -> s.DocumentEmbedding:
        """One document's vector in the model's space, by the document's id."""
        query = {"model": model, "corpus": corpus}
        return cast(s.DocumentEmbedding, self._call("GET", path("/embeddings/{}", document_id), query))

    def similar_to_text(
        self, *, model: str | None = None, corpus: str | None = None, cluster: int | None = None,
        since: str | None = None, until: str | None = None, where: list[str] | None = None, q: str | None = None,
        fits: bool | None = None, **body: Unpack[s.SimilarRequest],
    ) -> s.Neighbours:
        """The documents most like a text."""
        query = {
            "model": model, "corpus": corpus, "cluster": cluster, "since": since, "until": until, "where": where,
            "q": q, "fits": fits,
        }
        return cast(s.Neighbours, self._call("POST", "/similar", query, json=body))

    def similar_to_document(
        self, document_id: str, *, top: int | None = None, model: str | None = None, corpus: str | None = None,
        cluster: int | None = None, since: str | None = None, until: str | None = None, where: list[str] | None = None,
        q: str | None = None, fits: bool | None = None,
    ) -> s.Neighbours:
        """The documents most like a stored one, which is not among them."""
        query = {
            "top": top, "model": model, "corpus": corpus, "cluster": cluster, "since": since, "until": until,
            "where": where, "q": q, "fits": fits,
        }
        return cast(s.Neighbours, self._call("GET", path("/similar/{}", document_id), query))

    def predict(
        self, *, model: str | None = None, corpus: str | None = None, **body: Unpack[s.PredictRequest],
    ) -> s.Predictions:
        """Assigns new texts to the model's clusters, without storing them."""
        query = {"model": model, "corpus": corpus}
        return cast(s.Predictions, self._call("POST", "/predict", query, json=body))

    def list_documents(
        self, *, id: str | None = None, limit: int | None = None, cursor: str | None = None, model: str | None = None,
        corpus: str | None = None, cluster: int | None = None, since: str | None = None, until: str | None = None,
        where: list[str] | None = None, q: str | None = None, fits: bool | None = None,
    ) -> s.DocumentPage:
        """Documents with their assignments, in input order or, for one cluster, the most typical first."""
        query = {
            "id": id, "limit": limit, "cursor": cursor, "model": model, "corpus": corpus, "cluster": cluster,
            "since": since, "until": until, "where": where, "q": q, "fits": fits,
        }
        return cast(s.DocumentPage, self._call("GET", "/documents", query))

    def export(
        self, *, format: Literal["jsonl", "csv", "xlsx", "parquet"] | None = None, model: str | None = None,
        corpus: str | None = None, cluster: int | None = None, since: str | None = None, until: str | None = None,
        where: list[str] | None = None, q: str | None = None, fits: bool | None = None,
    ) -> Download:
        """Every document once, in input order, with the user's columns and its cluster."""
        query = {
            "format": format, "model": model, "corpus": corpus, "cluster": cluster, "since": since, "until": until,
            "where": where, "q": q, "fits": fits,
        }
        return self._download("GET", "/export", query)

    def get_map(
        self, *, limit: int | None = None, model: str | None = None, corpus: str | None = None,
        cluster: int | None = None, since: str | None = None, until: str | None = None, where: list[str] | None = None,
        q: str | None = None, fits: bool | None = None,
    ) -> s.Map:
        """The documents, or a sample of them, on a plane: t-SNE of their embeddings. A filter moves no point."""
        query = {
            "limit": limit, "model": model, "corpus": corpus, "cluster": cluster, "since": since, "until": until,
            "where": where, "q": q, "fits": fits,
        }
        return cast(s.Map, self._call("GET", "/map", query))

    def get_hierarchy(self, *, model: str | None = None, corpus: str | None = None) -> s.Hierarchy:
        """A tree in which clusters that are hard to tell apart are joined first."""
        query = {"model": model, "corpus": corpus}
        return cast(s.Hierarchy, self._call("GET", "/hierarchy", query))

    def get_trends(
        self, *, interval: Literal["day", "week", "month"] | Literal["all"] | None = None, by: str | None = None,
        top: int | None = None, model: str | None = None, corpus: str | None = None, cluster: int | None = None,
        since: str | None = None, until: str | None = None, where: list[str] | None = None, q: str | None = None,
        fits: bool | None = None,
    ) -> s.Trends:
        """Each cluster's counts and shares in every period, empty ones too."""
        query = {
            "interval": interval, "by": by, "top": top, "model": model, "corpus": corpus, "cluster": cluster,
            "since": since, "until": until, "where": where, "q": q, "fits": fits,
        }
        return cast(s.Trends, self._call("GET", "/trends", query))

    def get_emerging(
        self, *, days: int | None = None, until: str | None = None, model: str | None = None, corpus: str | None = None,
    ) -> s.Emerging:
        """Clusters that have suddenly grown, and new subjects that no cluster stands for."""
        query = {"days": days, "until": until, "model": model, "corpus": corpus}
        return cast(s.Emerging, self._call("GET", "/emerging", query))

    def list_duplicates(
        self, *, similarity: float | None = None, limit: int | None = None, cursor: str | None = None,
        model: str | None = None, corpus: str | None = None, cluster: int | None = None, since: str | None = None,
        until: str | None = None, where: list[str] | None = None, q: str | None = None, fits: bool | None = None,
    ) -> s.DuplicatePage:
        """Groups of documents with the same or nearly the same text, the largest first."""
        query = {
            "similarity": similarity, "limit": limit, "cursor": cursor, "model": model, "corpus": corpus,
            "cluster": cluster, "since": since, "until": until, "where": where, "q": q, "fits": fits,
        }
        return cast(s.DuplicatePage, self._call("GET", "/duplicates", query))

    def get_confusion(
        self, *, top: int | None = None, model: str | None = None, corpus: str | None = None,
    ) -> s.Confusion:
        """How many documents of each label each cluster has."""
        query = {"top": top, "model": model, "corpus": corpus}
        return cast(s.Confusion, self._call("GET", "/confusion", query))

    def diff_models(self, *, from_: str | None = None, model: str | None = None, corpus: str | None = None) -> s.Diff:
        """What appeared, vanished, split and merged between two models."""
        query = {"from": from_, "model": model, "corpus": corpus}
        return cast(s.Diff, self._call("GET", "/diff", query))

    def rename_cluster(
        self, *, model: str | None = None, corpus: str | None = None, idempotency_key: str | None = None,
        **body: Unpack[s.Rename],
    ) -> s.Model:
        """Gives a cluster a name, which it keeps through retraining."""
        query = {"model": model, "corpus": corpus}
        return cast(s.Model, self._call("POST", "/edits/rename", query, idempotency_key=idempotency_key, json=body))

    def merge_clusters(
        self, *, model: str | None = None, corpus: str | None = None, idempotency_key: str | None = None,
        **body: Unpack[s.Merge],
    ) -> s.Model:
        """Makes one cluster of several."""
        query = {"model": model, "corpus": corpus}
        return cast(s.Model, self._call("POST", "/edits/merge", query, idempotency_key=idempotency_key, json=body))

    def move_documents(
        self, *, model: str | None = None, corpus: str | None = None, idempotency_key: str | None = None,
        **body: Unpack[s.Move],
    ) -> s.Model:
        """Puts documents in a cluster. Predictions do not change."""
        query = {"model": model, "corpus": corpus}
        return cast(s.Model, self._call("POST", "/edits/move", query, idempotency_key=idempotency_key, json=body))

    def split_cluster(
        self, *, model: str | None = None, corpus: str | None = None, idempotency_key: str | None = None,
        **body: Unpack[s.Split],
    ) -> s.Job:
        """Starts a job that clusters a cluster's members. The largest part keeps the id."""
        query = {"model": model, "corpus": corpus}
        return cast(s.Job, self._call("POST", "/edits/split", query, idempotency_key=idempotency_key, json=body))

    def undo_edit(
        self, *, model: str | None = None, corpus: str | None = None, idempotency_key: str | None = None,
    ) -> s.Model:
        """Makes the model before the last edit current again. If that edit is a split still under way, cancels it."""
        query = {"model": model, "corpus": corpus}
        return cast(s.Model, self._call("POST", "/edits/undo", query, idempotency_key=idempotency_key))

    def create_comparison(
        self, corpus_id: str, *, idempotency_key: str | None = None, **body: Unpack[s.ComparisonRequest],
    ) -> s.Comparison:
        """Starts a job for each algorithm, k and seed. The corpus's current model stays."""
        return cast(s.Comparison, self._call(
            "POST", path("/corpora/{}/comparisons", corpus_id), idempotency_key=idempotency_key, json=body,
        ))

    def list_comparisons(
        self, *, corpus: str | None = None, limit: int | None = None, cursor: str | None = None,
    ) -> s.ComparisonPage:
        """The newest first. Each has the means and spreads of its finished runs."""
        query = {"corpus": corpus, "limit": limit, "cursor": cursor}
        return cast(s.ComparisonPage, self._call("GET", "/comparisons", query))

    def get_comparison(self, comparison_id: str) -> s.Comparison:
        """Means and spreads of the runs that have finished."""
        return cast(s.Comparison, self._call("GET", path("/comparisons/{}", comparison_id)))

    def delete_comparison(self, comparison_id: str) -> None:
        """Deletes it with its jobs and models, except for a model that has been made current."""
        self._call("DELETE", path("/comparisons/{}", comparison_id))

    def cancel_comparison(self, comparison_id: str) -> s.Comparison:
        """Ends the runs that have not finished."""
        return cast(s.Comparison, self._call("POST", path("/comparisons/{}/cancel", comparison_id)))

    def list_algorithms(self) -> s.AlgorithmPage:
        """Each algorithm's parameters and what it can do, and the encoders that may be named."""
        return cast(s.AlgorithmPage, self._call("GET", "/algorithms"))

    def get_health(self, *, require: Literal["workers"] | None = None) -> s.Health:
        """200 when the service can take and answer requests, else 503 with the reason."""
        query = {"require": require}
        return cast(s.Health, self._call("GET", "/health", query))

    def get_metrics(self) -> Download:
        """For Prometheus: this process's requests, and the jobs and workers of the whole service."""
        return self._download("GET", "/metrics")
