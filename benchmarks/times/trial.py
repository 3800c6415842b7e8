"""One size of corpus on one running service, which the parts of the benchmark share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.tickets import as_export
from tests.harness.servers import wait_for
from tests.harness.service import Service, checked


@dataclass
class Trial:
    K = 20

    service: Service
    documents: list[dict[str, Any]]
    """The corpus, and then those that are added to it."""
    size: int
    folder: Path
    patience: float

    def __post_init__(self) -> None:
        self.file = as_export(self.documents[: self.size])

    def upload(self, **fields: Any) -> Any:
        # Any column serves as labels, so that scoring is timed too.
        fields |= {"k": self.K, "encoder": "none", "label_column": "priority"}
        return checked(self.service.http.post("/corpora", files=self.file, data=fields))

    def stored(self, train: bool) -> str:
        """The id of the corpus that an earlier part left, or of a new one."""
        if corpora := self.service.get("/corpora")["items"]:
            return corpora[0]["id"]
        made = self.upload(train=train)
        if train:
            self.service.succeeded(made["job"])
        return made["corpus"]["id"]

    def warm_up(self) -> None:
        """Waits out the imports of the training process that replaces one after a large job or a cancellation."""
        job = self.service.submit(self.documents[:9], k=2, encoder="none")
        self.service.succeeded(job)
        self.service.http.delete(f"/corpora/{job['corpus_id']}").raise_for_status()

    def outcome(self, job: dict[str, Any], seconds: float) -> dict[str, Any]:
        """The job once it has ended. Raises `TimeoutError`."""

        def ended() -> Any:
            now = self.service.get(f"/jobs/{job['id']}")
            return now["finished_at"] and now

        return wait_for(ended, "the job", seconds)


def added_to(size: int) -> int:
    return min(1000, size // 10)


def figure(number: float) -> str:
    """At least two digits that count."""
    return f"{number:,.{2 if number < 1 else 1 if number < 10 else 0}f}"
