"""Which languages a corpus is in, and their stop words and stemmers."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import Stemmer
import stopwordsiso
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from models.text import english
from models.text.words import split_words

UNDETERMINED = "und"
_STEMMED = "ar ca cs da de el en eo es et eu fa fi fr ga hi hu hy id it lt ne nl no pl pt ro ru sr st sv ta tr"
LANGUAGES = sorted({*stopwordsiso.langs(), *_STEMMED.split()})
# The identifier's names for Chinese dialects, Arabic dialects, Nynorsk and Nigerian Pidgin, which headlines trigger.
_VARIETIES = {"wuu": "zh", "yue": "zh", "ary": "ar", "arz": "ar", "nn": "no", "pcm": "en"}
_SAMPLED_TEXTS = 400
_SAMPLED_CHARACTERS = 300
# Short texts are misread a few times in a hundred, each time as another language.
_SMALLEST_SHARE = 0.04


def detect_languages(texts: Sequence[str], clean: Callable[[Sequence[str]], list[str]] = list) -> list[str]:
    """The corpus's languages, the commonest first. Empty where the texts are in none that is known."""
    sample = [text for text in clean(texts[:: max(1, len(texts) // _SAMPLED_TEXTS)]) if text.strip()]
    votes: defaultdict[str, float] = defaultdict(float)
    for guess, probability in (identifier().classify(_middle(text)) for text in sample):
        votes[_VARIETIES.get(guess, guess)] += probability
    needed = max(_SMALLEST_SHARE * sum(votes.values()), min(2.0, 0.3 * len(sample)))
    found = [language for language in votes if votes[language] >= needed and language in LANGUAGES]
    return sorted(found, key=lambda language: -votes[language])


@cache
def identifier() -> Any:
    loaded = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # "zxx" is its name for what is no language.
    loaded.set_languages({*LANGUAGES, *_VARIETIES, "zxx"} & set(loaded.labels))
    return loaded


@cache
def stop_words(language: str) -> frozenset[str]:
    if language in ("en", UNDETERMINED):
        return frozenset(english.STOP_WORDS)
    return frozenset(split_words([word for word in stopwordsiso.stopwords(language) if " " not in word]).words)


def stem(words: list[str], language: str) -> list[str]:
    if language not in _STEMMED.split():
        return words
    # A stemmer is not thread-safe, and its cache only slows a list of distinct words.
    stems: list[str] = Stemmer.Stemmer(language, 0).stemWords(words)
    return stems


def _middle(text: str) -> str:
    """Headers, greetings and signatures sit at the ends."""
    start = max(0, (len(text) - _SAMPLED_CHARACTERS) // 2)
    return text[start : start + _SAMPLED_CHARACTERS]
