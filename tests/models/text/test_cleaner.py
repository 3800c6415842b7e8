import csv
import json
import random

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st

from models.fitted.saved import load_fit, save_fit
from models.options import TrainingOptions
from models.text.analyzer import Analyzer
from models.text.stream import Stream
from models.training import train
from tests.harness.corpora import EXAMPLE, subject_texts

TEXTS, LABELS = subject_texts(400)
NAMES = ["Ada Quill", "Bo Marsh", "Cy Ferrow", "Di Holt", "Eli Stroud"]
DISCLAIMER = "This message is confidential. If it reached you in error, delete it and tell the sender (ref {number})."
TEMPLATES = {
    "signature": "{text}\n\nKind regards,\n{name}\nCustomer Care | Brightwater Ltd\n+44 20 {number}",
    "run in": "{text} Sent from my iPhone",
    "greeting": "Thank you for contacting Brightwater, my name is {name}. {text}",
    "disclaimer": "{text} " + DISCLAIMER,
    "form": "Customer: {name}\nOrder number: {number}\nDescribe the problem: {text}\nPriority: High",
    "form on one line": "Customer: {name} Order number: {number} Describe the problem: {text}",
    "chinese": "{text}此致敬礼，客服中心工号{number}，感谢您的来信",
}


def polluted(texts, shares):
    draw, texts = random.Random(0), list(texts)
    for kind, share in shares.items():
        for row in draw.sample(range(len(texts)), int(share * len(texts))):
            texts[row] = TEMPLATES[kind].format(text=texts[row], name=draw.choice(NAMES), number=draw.randrange(10**6))
    return texts


def cleaner_for(texts):
    return Analyzer.for_corpus(texts, "en").cleaner


def cleaned(texts):
    return [text.strip() for text in cleaner_for(texts).clean(texts)]


MIXED = polluted(TEXTS, {"signature": 0.3, "run in": 0.1, "disclaimer": 0.6, "greeting": 0.2})
CLEANER = cleaner_for(MIXED)


@pytest.mark.parametrize("share", [0.05, 0.6, 1])
@pytest.mark.parametrize("kind", TEMPLATES)
def test_a_template_goes_and_the_message_stays(kind, share):
    for text, message in zip(cleaned(polluted(TEXTS, {kind: share})), TEXTS, strict=True):
        # At the smallest share, a name is too rare to be learned.
        left = text.replace(message, "").split()
        assert message in text
        assert not left or (share == 0.05 and " ".join(left[:2]) in NAMES and len(left) <= 3)


def test_several_templates_go_together():
    assert cleaned(MIXED) == TEXTS


def test_a_corpus_without_templates_is_left_alone():
    assert len(cleaner_for(TEXTS).template_keys) == 0


def test_a_signature_goes_even_if_its_agent_keeps_to_one_subject():
    signature = "\nBest wishes,\nAda Quill\nLaunch Desk"
    assert cleaned([text + signature * (label == "space") for text, label in zip(TEXTS, LABELS, strict=True)]) == TEXTS


@pytest.mark.parametrize("subject", ["Mission update\n\n", "Subject: Mission Update\n", "Mission: "])
def test_a_common_subject_line_stays(subject):
    texts = [subject * (label == "space") + text for text, label in zip(TEXTS, LABELS, strict=True)]
    assert cleaned(polluted(texts, {"run in": 0.3})) == texts


def test_a_flood_of_one_alert_stays_and_loses_its_signature():
    alerts = [f"Disk usage is over {row} percent on host web-{row}. Free some space now." for row in range(200)]
    assert cleaned(polluted(TEXTS + alerts, {"signature": 0.3})) == TEXTS + alerts


def test_a_corpus_of_nothing_but_alerts_stays():
    draw, places = random.Random(0), ["alpha", "bravo", "delta", "echo", "kilo", "lima", "oscar", "tango"]
    kinds = ["The disk is nearly full on", "Too many failed logins came from", "The nightly backup did not finish on"]
    alerts = [
        f"A notice from the monitor. {draw.choice(kinds)} {' in '.join(draw.sample(places, 2))}, since 10:{row}."
        for row in range(300)
    ]
    assert cleaned(alerts) == alerts


def test_stock_sentences_stay_where_they_are_the_message():
    with EXAMPLE.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    texts = [f"{row['subject']}\n\n{row['body']}" for row in rows]
    for text, result in zip(texts, cleaned(polluted(texts, {"signature": 0.3, "disclaimer": 0.5})), strict=True):
        assert result.replace(text.split("\n")[0], "", 1) != result
        assert "Brightwater" not in result
        assert "confidential" not in result
        assert len(result) >= len(text) - len(" This is urgent. Thanks in advance.")


def test_a_quoted_reply_stays():
    assert CLEANER.clean([f"Yes.\n> {TEXTS[0]}\n> Sent from my iPhone"])[0].startswith(f"Yes.\n> {TEXTS[0]}")


@pytest.mark.parametrize("text", ["Sent from my iPhone", "Photos sent from my iPhone never arrive", ""])
def test_a_template_stays_as_a_whole_text_or_inside_a_sentence(text):
    assert CLEANER.clean([text]) == [text]


PIECES = st.sampled_from([*MIXED[:9], "Sent from my iPhone", "Kind regards,", "Ada", "<p>a</p>", " ", "\n", "猫", "-"])


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.lists(PIECES | st.text(st.characters(codec="utf-8"), max_size=4)).map(" ".join), min_size=1))
def test_a_text_is_cleaned_the_same_in_any_batch(texts):
    assert CLEANER.clean(texts) == [CLEANER.clean([text])[0] for text in texts]


def test_the_hashes_in_saved_fits_keep_their_meaning():
    assert [keys.tolist() for _, keys in Stream(["Order: sent from my 手"]).phrases()] == [
        [11900785397719113529],
        [],
        [6252729864242267891],
        [6842695731155370415],
    ]


def test_templates_decide_no_cluster_and_are_saved_as_hashes():
    options = TrainingOptions(k=3, algorithm="mixture", encoder="none")
    clean, training = train(TEXTS, options), train([f"<div>{text}</div>" for text in MIXED], options)
    assert np.array_equal(training.assignments.component, clean.assignments.component)
    assert [each.name for each in training.components] == [each.name for each in clean.components]
    saved = save_fit(training.fit)
    assert b"rightwater" not in saved
    assert np.array_equal(load_fit(saved).predict(MIXED).embeddings, clean.assignments.embeddings)


def test_a_fit_saved_without_a_cleaner_reads_texts_as_they_are():
    arrays = safetensors.numpy.load(
        save_fit(train(MIXED, TrainingOptions(k=3, algorithm="mixture", encoder="none")).fit)
    )
    description = json.loads(arrays["description.json"].tobytes())
    del description["fit"]["featurizer"]["vocabulary"]["analyzer"]["cleaner"]
    arrays["description.json"] = np.frombuffer(json.dumps(description).encode(), np.uint8)
    cleaner = load_fit(safetensors.numpy.save(arrays)).featurizer.vocabulary.analyzer.cleaner
    texts = [f"<p>{text}</p> ann@shop.example" for text in MIXED]
    assert cleaner.clean(texts) == cleaner.for_encoder(texts) == texts
