import json
import sys

from benchmarks import gpu
from tests.harness.corpora import subject_documents


def test_the_stand_in_is_measured_beside_the_cpu(tmp_path, monkeypatch, capsys):
    path = tmp_path / "subjects.jsonl"
    path.write_text("\n".join(map(json.dumps, subject_documents(60))))
    monkeypatch.setattr(gpu, "MOST_DOCUMENTS", 50)
    options = "--devices cpu stand-in --encoder none --seeds 1 --synthetic 0"
    monkeypatch.setattr(sys, "argv", ["gpu", str(path), *options.split()])
    gpu.main()
    names, _, *rows = (line.strip("| ").split(" | ") for line in capsys.readouterr().out.splitlines())
    table = [dict(zip(names, row, strict=True)) for row in rows]
    assert [row["device"] for row in table] == ["cpu", "stand-in"]
    for row in table:
        assert (row["documents"], row["acc"], row["agreement"]) == ("60", "1.000", "1.0000")
