import json

import pytest

from benchmarks.paper import runs, systems
from benchmarks.paper.command import main
from models.training import train
from tests.harness.corpora import subject_documents


def write(path, documents):
    path.write_text("".join(json.dumps(each) + "\n" for each in documents))
    return str(path)


@pytest.fixture
def corpus(tmp_path):
    return write(tmp_path / "tiny.jsonl", subject_documents(120))


@pytest.fixture
def trained(monkeypatch):
    """The options of each training. The networks' schedules are cut short."""
    seen = []

    def briefly(texts, options):
        seen.append(options)
        params = options.params | {name: 4 for name in ("steps", "sweeps") if name in options.params}
        return train(texts, options.model_copy(update={"params": params, "encoder": "none"}))

    monkeypatch.setattr(runs, "train", briefly)
    return seen


def test_every_experiment_is_reported_and_shares_its_runs(corpus, tmp_path, trained):
    main([corpus, "--trials", "1", "--output", str(tmp_path)])
    # Tables II and III, the longer schedules, and Figure 5's other values of k.
    assert len(trained) == len({each.model_dump_json() for each in trained}) == 8 + 8 + 4 + 3
    report = (tmp_path / "report.md").read_text()
    assert all(f"| {title} |" in report for title in systems.TITLES.values())
    assert report.count("|\n|---") == 5
    assert sorted(path.name for path in tmp_path.glob("*.png")) == [f"figure{number}-tiny.png" for number in (4, 5, 6)]


def test_it_resumes_until_the_corpus_changes(corpus, tmp_path, trained, capsys):
    def seeds_trained(*more):
        trained.clear()
        main([corpus, "--output", str(tmp_path), "--experiments", "table2", "--systems", "default_words", *more])
        return [options.seed for options in trained]

    assert seeds_trained("--report-only") == []
    assert seeds_trained("--trials", "2") == [0, 1]
    assert seeds_trained() == [2]
    assert seeds_trained() == []
    assert "| 1.000 ± 0.000 |" in capsys.readouterr().out
    write(tmp_path / "tiny.jsonl", subject_documents(120, seed=1))
    assert seeds_trained("--trials", "1") == [0]


@pytest.mark.parametrize(
    ("documents", "cure"), [([{"text": "no label"}], '"text" and a "label"'), ([], "two classes")], ids=str
)
def test_a_file_without_labels_is_refused(tmp_path, documents, cure):
    with pytest.raises(SystemExit, match=cure):
        main([write(tmp_path / "bad.jsonl", documents), "--output", str(tmp_path)])
