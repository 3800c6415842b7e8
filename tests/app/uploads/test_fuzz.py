"""Whatever the bytes, a reader gives storable documents or a problem that is the sender's."""

import gzip
import io
import json
import os
import random
import zipfile
from datetime import datetime

import pytest

from app import intake
from app.limits import Limits
from app.problems import STATUS_OF, ProblemError
from app.submission import Submission
from tests.app.uploads.reading import read
from tests.app.uploads.writing import delimited, parquet, workbook, zipped

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "100"))
ROWS = [["id", "created", "body", "label"]] + [
    [str(row), f"{13 + row}/01/2026", f'Die "Lieferung" {row} ist spät,\nund kaputt.', "ab"[row % 2]]
    for row in range(6)
]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) | {"embedding": [1, 2], "metadata": {"a": [1]}} for row in ROWS[1:]]
LINES = "\n".join(map(json.dumps, RECORDS)).encode()
FILES = {
    "a.csv": delimited(ROWS).encode(),
    "b.csv": delimited(ROWS, delimiter=";").encode("utf-16"),
    "a.tsv": delimited(ROWS, delimiter="\t").encode("cp1252"),
    "a.txt": "\n".join(row[2] for row in ROWS).encode(),
    "a.jsonl": LINES,
    "a.json": json.dumps({"documents": RECORDS}).encode(),
    "a.jsonl.gz": gzip.compress(LINES, mtime=0),
    "a.xlsx": workbook({"one": [*ROWS, [7, datetime(2026, 1, 30), "more words", True]], "two": ROWS[:2]}),
    "a.parquet": parquet({name: [record[name] for record in RECORDS] for name in RECORDS[0]}, compression="none"),
    "a.zip": zipped({f"folder/{row[0]}.txt": row[2] for row in ROWS}),
}
PIECES = [*(bytes([byte]) for byte in b'\0\xff\r\n\t",;:[]{}<>&-09e'), b"\\ud800", b"1e999", b"null", b"\xef\xbb\xbf"]


def mutated(content, draw):
    for _ in range(draw.randint(1, 4)):
        start, other = draw.randrange(len(content) + 1), draw.randrange(len(content) + 1)
        piece = draw.choice([b"", draw.randbytes(1), draw.choice(PIECES), content[other : other + draw.randrange(60)]])
        content = content[:start] + piece + content[start + draw.choice([0, len(piece), len(piece), 9]) :]
    return content


def mutated_within(archive, draw):
    """Damage to a zip's own bytes rarely gets past its checksums."""

    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        entries = {name: opened.read(name) for name in opened.namelist()}
    name = draw.choice(sorted(entries))
    return zipped(entries | {name: mutated(entries[name], draw)})


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_read_or_refused(name):
    outcomes = set()
    # Each workbook and Parquet file starts a process.
    for seed in range(ROUNDS // 10 if name.endswith(("xlsx", "parquet")) else ROUNDS):
        draw = random.Random(seed)
        content = (mutated_within if name.endswith(("xlsx", "zip")) and seed % 4 else mutated)(FILES[name], draw)
        try:
            documents, report = read(content, name if seed % 10 else draw.choice([*FILES, "", "file"]))
            with intake.checked(Submission(None, iter(documents), report=report), Limits()) as checked:
                stored = [document[:2] + document[3:5] for batch in checked.batches() for document in batch]
            json.dumps(stored, allow_nan=False, ensure_ascii=False).encode()
            outcomes.add("read")
        except ProblemError as error:
            outcomes.add(STATUS_OF[error.code])
        except BaseException as error:
            error.add_note(f"with seed {seed}")
            raise
    assert "read" in outcomes
    assert outcomes <= {"read", 413, 415, 422}
