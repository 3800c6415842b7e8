"""docs/algorithms.md against the code."""

import importlib
import re

from models.algorithms.registry import ALGORITHMS
from models.fitted.saved import load_fit, save_fit
from models.metrics import agreement
from models.options import TrainingOptions
from models.training import train
from tests.harness.corpora import ROOT, subject_texts

PAGE = (ROOT / "docs/algorithms.md").read_text(encoding="utf-8")


def test_the_example_is_a_whole_algorithm(tmp_path, monkeypatch):
    (source,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    (tmp_path / "nearest_mean.py").write_text(source, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(ALGORITHMS, "nearest_mean", importlib.import_module("nearest_mean").ALGORITHM)

    training = train(subject_texts(60)[0], TrainingOptions(algorithm="nearest_mean", params={"sharpness": 5}))
    texts, labels = subject_texts(30, seed=1)
    assert agreement(labels, load_fit(save_fit(training.fit)).predict(texts).component)["acc"] == 1


def test_the_table_says_what_each_algorithm_serves():
    rows = [line.split(" | ") for line in PAGE.split("\n## ")[0].splitlines() if line.startswith("| `")]
    served = {row[0].strip("|` "): (row[3] != "None", row[4] == "Yes") for row in rows}
    for name, algorithm in ALGORITHMS.items():
        assert served[name] == (algorithm.has_embeddings, algorithm.has_dimension_topics)
