"""Made-up corpora with plain subjects, and the way to the labelled public ones."""

import json
import lzma
import random
from pathlib import Path

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/tickets.csv"
LABELLED = ROOT.parent / "shared/data"
SUBJECTS = {
    "space": "rocket orbit planet astronaut launch satellite telescope galaxy comet lunar asteroid spacecraft",
    "cooking": "recipe oven flour butter garlic simmer sauce onion pepper skillet dough basil",
    "football": "striker penalty referee goalkeeper stadium midfield league tackle offside coach trophy fans",
}
MORE_SUBJECTS = {
    "music": "guitar piano violin melody chord drummer concert album lyrics tempo orchestra singer",
    "garden": "tulip compost shovel seedling hedge lawn mulch pruning weeds blossom trellis orchard",
}
_FILLER = "today people morning little often place week friend"


def subject_texts(count, seed=0, subjects=SUBJECTS):
    """Texts and their labels, taking the subjects in turn."""
    draw = random.Random(seed)
    labels = [list(subjects)[row % len(subjects)] for row in range(count)]
    words = [[*draw.sample(subjects[label].split(), 6), *draw.sample(_FILLER.split(), 2)] for label in labels]
    return [f"The {' '.join(draw.sample(each, len(each)))}." for each in words], labels


def subject_documents(count, seed=0, subjects=SUBJECTS, prefix="d"):
    texts, labels = subject_texts(count, seed, subjects)
    return [{"id": f"{prefix}{row}", "text": texts[row], "label": labels[row]} for row in range(count)]


def read_labelled(path):
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
