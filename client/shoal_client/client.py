"""The operations, and what takes several of them: clustering, adding, waiting and paging."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from shoal_client.clustering import Clustering
from shoal_client.errors import (
    ConflictError,
    JobCancelledError,
    JobFailedError,
    UnavailableError,
    UnreachableError,
)
from shoal_client.operations import Operations
from shoal_client.progress import Progress, report
from shoal_client.schemas import Addition, CreatedCorpus, DryRun, Job
from shoal_client.sources import Source, as_file, frame_of, is_document, is_file, joined, rows_of

_SHORTEST_POLL_SECONDS, _LONGEST_POLL_SECONDS = 0.05, 2
_OUTAGE_SECONDS = 120


class Shoal(Operations):
    """In each method that takes a `source`, `options` are the form fields of its route, such as `k` or `id_column`."""

    def cluster(self, source: Source, *, progress: Progress = True, **options: Any) -> Clustering:
        """Stores a file, a data frame, or a list of texts or dictionaries, and waits for its clusters."""
        frame = frame_of(source)
        created = self.upload(source if frame is None else frame, train=True, **options)
        assert created["job"]
        result = self.finish(created["job"], progress=progress)
        return result if frame is None else replace(result, frame=joined(frame, result.rows()))

    def retrain(self, corpus_id: str, *, progress: Progress = True, **options: Any) -> Clustering:
        """Trains on a stored corpus, and waits."""
        return self.finish(self.create_job(corpus_id, **options), progress=progress)

    def upload(self, source: Source, **options: Any) -> CreatedCorpus:
        """Stores a corpus and starts its job, without waiting."""
        with as_file(source) as file:
            return cast(CreatedCorpus, self.create_corpus_from_file(file=file, dry_run=False, **options))

    def preview(self, source: Source, **options: Any) -> DryRun:
        """How it would be read. Nothing is stored."""
        with as_file(source) as file:
            return cast(DryRun, self.create_corpus_from_file(file=file, dry_run=True, **options))

    def add(self, corpus_id: str, source: Source, *, progress: Progress = True, **options: Any) -> Addition:
        """Adds or replaces documents, and waits until the current model has assigned them."""
        rows: Any = None if is_file(source) else list(rows_of(source))
        # A file has to have the columns of the corpus's first, and plain texts or documents need not.
        if rows is not None and not options and all(map(is_document, rows)):
            addition = cast(Addition, self.add_documents(corpus_id, documents=rows))
        else:
            with as_file(source if rows is None else rows) as file:
                addition = cast(Addition, self.add_documents_from_file(corpus_id, file=file, dry_run=False, **options))
        if addition["job"]:
            addition["job"] = self.wait(addition["job"], progress=progress)
        return addition

    def finish(self, job: Job | str, *, progress: Progress = True) -> Clustering:
        """Waits for a job's model. Ctrl-C cancels the job."""
        try:
            job = self.wait(job, progress=progress)
        except KeyboardInterrupt:
            with suppress(ConflictError):
                self.cancel_job(_id_of(job))
            raise
        assert job["model_id"]
        return Clustering(self, self.get_corpus(job["corpus_id"]), job, job["model_id"])

    def wait(self, job: Job | str, *, progress: Progress = True, timeout: float | None = None) -> Job:
        """Returns the job once it has succeeded. It runs on after a TimeoutError, and through a service's restart."""
        started = answered = time.monotonic()
        while True:
            try:
                job, answered = self.get_job(_id_of(job)), time.monotonic()
            except (UnreachableError, UnavailableError):
                if time.monotonic() - answered > _OUTAGE_SECONDS:
                    raise
            else:
                report(progress, job)
                if job["status"] == "succeeded":
                    return job
                if job["status"] == "cancelled":
                    raise JobCancelledError(job)
                if job["status"] == "failed" and job["error"]:
                    raise JobFailedError(job["error"], job)
            waited = time.monotonic() - started
            if timeout is not None and waited >= timeout:
                raise TimeoutError(f"{_id_of(job)} has not finished in {timeout} s.")
            time.sleep(min(_SHORTEST_POLL_SECONDS + waited / 50, _LONGEST_POLL_SECONDS))

    def each(self, listing: Callable[..., Any], **query: Any) -> Iterator[Any]:
        """The items of every page, as in `shoal.each(shoal.list_documents, cluster=3)`. All are of one model."""
        while True:
            page = listing(**query)
            yield from page["items"]
            if not page.get("next_cursor"):
                return
            query |= {"cursor": page["next_cursor"]} | ({"model": page["model_id"]} if "model_id" in page else {})


def _id_of(job: Job | str) -> str:
    return job if isinstance(job, str) else job["id"]
