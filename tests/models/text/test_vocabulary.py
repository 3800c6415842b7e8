import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfTransformer

from models.text import analyzer
from models.text.analyzer import Analyzer
from models.text.vocabulary import Vocabulary
from tests.harness.corpora import subject_texts

ENGLISH = Analyzer.for_corpus([], "en")


def words_of(text, using=ENGLISH):
    return set(Vocabulary.fit([text], using)[0].words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Error E404 in C++ and C#, 3 times", "error e404 c++ c# times"),
        ("Mail help@shop.example or see https://shop.example/faq?page=2 &amp; wait", "mail see wait"),
        ("ＦＵＬＬ width, cafe\u0301, İstanbul", "full width café istanbul"),
        ("I don't have the computer's problem", "computer problem"),
        ("From: Sales Desk\nX-Mailer: postbox\nSubject: late parcel\n\nRefund: pending", "late parcel refund pending"),
        ("From: warehouse\nTo: doorstep", "warehouse doorstep"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
    ],
)
def test_what_counts_as_a_word(text, words):
    assert words_of(text) == set(words.split())


def test_a_term_is_shown_as_its_commonest_spelling():
    assert words_of("deliveries delivery deliveries") == {"deliveries"}


def test_own_stop_words_cover_their_inflections():
    own = Analyzer.for_corpus([], "en", ["Ticket", "help desk"])
    assert words_of("ticket tickets help desk refund", own) == {"refund"}


def test_each_document_of_a_mixed_corpus_is_read_in_its_own_language():
    english = "The war was long and many soldiers would die in the cold houses."
    german = "Die Rechnung war falsch und die Rechnungen sind noch nicht bezahlt."
    vocabulary, terms = Vocabulary.fit([german, english, english + " Again."] * 4)
    assert vocabulary.analyzer.languages == ["en", "de"]
    assert {vocabulary.words[term] for term in terms.counts[[0]].indices} == {"rechnung", "falsch", "bezahlt"}
    assert {"war", "die"} < {vocabulary.words[term] for term in terms.counts[[1]].indices}


def test_weights_are_sublinear_tf_idf():
    texts = [f"{text} {text[: 9 * (row % 4)]}" for row, text in enumerate(subject_texts(50)[0])]
    vocabulary, terms = Vocabulary.fit(texts)
    expected = TfidfTransformer(sublinear_tf=True).fit_transform(terms.counts)
    np.testing.assert_allclose(vocabulary.weights(terms.counts).toarray(), expected.toarray(), rtol=1e-5)


@given(st.lists(st.text(st.characters(codec="utf-8")) | st.sampled_from(["die Katze", "the cats", "猫"]), min_size=1))
def test_counts_do_not_depend_on_the_batch(texts):
    both = Analyzer.for_corpus([], "en,de")
    vocabulary, terms = Vocabulary.fit(texts, both)
    alone = [vocabulary.count([text]) for text in texts]
    assert np.array_equal(np.vstack([each.counts.toarray() for each in alone]), terms.counts.toarray())
    assert [each.content_words[0] for each in alone] == list(terms.content_words)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(analyzer, "_BATCH_CHARACTERS", 7)
        again, in_batches = Vocabulary.fit(texts, both)
    assert again.words == vocabulary.words
    assert np.array_equal(in_batches.counts.toarray(), terms.counts.toarray())
