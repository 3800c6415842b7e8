"""A large synthetic export, spliced from a labelled corpus."""

import csv
import io
import random
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

_WORDS, _LONGEST_RUN = 40, 20


def spliced(documents: list[dict[str, Any]], size: int, seed: int = 0) -> Iterator[dict[str, Any]]:
    """Distinct texts of 40 words: runs of up to 20 from documents of one `group`, or label, which is their label."""
    draw, seen, by_label = random.Random(seed), set(), {}
    labels = [each.get("group", each["label"]) for each in documents]
    for document, label in zip(documents, labels, strict=True):
        by_label.setdefault(label, []).append(document["text"].split()[: 10 * _LONGEST_RUN])
    while len(seen) < size:
        label, words = draw.choice(labels), []
        while len(words) < _WORDS:
            source = draw.choice(by_label[label])
            start = draw.randrange(max(1, len(source) - _LONGEST_RUN + 1))
            words += source[start : start + _LONGEST_RUN]
        if hash(text := " ".join(words[:_WORDS])) not in seen:
            yield {"id": str(len(seen)), "text": text, "label": label}
            seen.add(hash(text))


def as_export(documents: list[dict[str, Any]]) -> dict[str, tuple[str, bytes]]:
    """An upload of a CSV with six columns, and 500 tickets a day."""
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(["id", "created", "product", "status", "priority", "description"])
    for document in documents:
        row = int(document["id"])
        created = date(2025, 1, 1) + timedelta(days=row // 500)
        writer.writerow([row, created, f"Product {row % 7}", ["open", "closed"][row % 2], row % 3, document["text"]])
    return {"file": ("tickets.csv", file.getvalue().encode())}
