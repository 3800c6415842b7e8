"""A large synthetic export, spliced from a labelled corpus."""

import csv
import io
import random
from datetime import date, timedelta
from typing import Any


def spliced(documents: list[dict[str, Any]], size: int, seed: int = 0) -> list[dict[str, Any]]:
    """Each has the first 20 words of two documents of one class."""
    draw, by_label = random.Random(seed), {}
    for document in documents:
        by_label.setdefault(document["label"], []).append(document["text"].split()[:20])
    labels = [draw.choice(documents)["label"] for _ in range(size)]
    texts = [" ".join(draw.choice(by_label[label]) + draw.choice(by_label[label])) for label in labels]
    return [{"id": str(row), "text": texts[row], "label": labels[row]} for row in range(size)]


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
