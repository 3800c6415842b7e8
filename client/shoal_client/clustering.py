"""What a finished job gives."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, get_args, get_type_hints

from shoal_client.files import Location
from shoal_client.operations import Operations
from shoal_client.schemas import Cluster, Corpus, Job, Prediction

_TEXTS_AT_ONCE = 1000


@dataclass(frozen=True)
class Clustering:
    """It stays with the model that the job made. Edits and retraining make other models."""

    service: Operations = field(repr=False)
    corpus: Corpus = field(repr=False)
    job: Job = field(repr=False)
    model_id: str
    frame: Any = field(default=None, repr=False)
    """If a data frame was clustered, a copy with `cluster`, `cluster_name`, `confidence` and `fits`."""

    @property
    def warnings(self) -> list[str]:
        """The reader's, then the job's."""
        reading = self.corpus["reading"]
        return [*(reading.get("warnings", []) if reading else []), *self.job["warnings"]]

    def clusters(self) -> list[Cluster]:
        """The largest first."""
        return self.service.list_clusters(model=self.model_id)["items"]

    def rows(self) -> Iterator[dict[str, Any]]:
        """Each document in input order, with its own columns and its cluster."""
        return self.service.export(model=self.model_id, format="jsonl").rows()

    def save(self, path: Location) -> None:
        """The same rows, in the format that the extension names."""
        self.service.export(model=self.model_id, format=export_format(path)).save(path)

    def predict(self, texts: Iterable[str | None]) -> list[Prediction]:
        """Where new texts belong, however many. They are not stored."""
        waiting, predictions = iter([texts] if isinstance(texts, str) else texts), []
        while batch := list(islice(waiting, _TEXTS_AT_ONCE)):
            predictions += self.service.predict(model=self.model_id, texts=batch)["items"]
        return predictions


def export_format(path: Location) -> Any:
    formats = get_args(get_args(get_type_hints(Operations.export)["format"])[0])
    if (extension := Path(path).suffix[1:].lower()) not in formats:
        raise ValueError(f"{Path(path).name} must end in one of .{', .'.join(formats)}.")
    return extension
