import numpy as np

from models.guidance import Hints
from models.options import Category, TrainingOptions
from models.training import train
from tests.harness.corpora import subject_texts

TEXTS, LABELS = subject_texts(120)


def test_categories_name_their_clusters():
    categories = [Category(name="Sky", words=["rocket"]), Category(name="zxqv"), Category(name="Food")]
    options = TrainingOptions(k=3, algorithm="mixture", encoder="none", categories=categories)
    training = train(TEXTS, options, hints=Hints(category_rows=[[], [], [1, 4]]))
    assert [training.components[c].category for c in training.assignments.component[:3]] == ["Sky", "Food", None]
    assert '"zxqv"' in training.warnings[0]


def test_earlier_clusters_are_kept():
    earlier = np.array([7 if label == "space" else 2 for label in LABELS])
    training = train(TEXTS, TrainingOptions(algorithm="mixture", encoder="none"), hints=Hints(earlier))
    assert list(training.assignments.component) == list(earlier == 7)
