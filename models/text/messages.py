"""Where a text's own message stands, among the passages that it shares with other texts."""

import numpy as np

from models.arrays import Integers, Mask
from models.text.passages import LONG_PASSAGE, count_within, covered, stretches, with_names
from models.text.stream import Stream

_MESSAGE_WORDS = 3
# Where neither punctuation nor a capital shows a passage's edge, the words next to it may still be part of it.
_UNSURE_BEFORE, _UNSURE_AFTER = 4, 2


def find_messages(stream: Stream, is_repeated: Mask, is_usual: Mask, is_content: Mask) -> tuple[Mask, Integers]:
    """The words of the messages and, for each text, the place before which a passage may be the message itself.

    The message is the text's own prose or, in a text made of stock sentences, the first that is not a usual one.
    """
    starts, ends = _prose(stream, is_repeated, is_content)
    has_prose = np.isin(np.arange(stream.text_count), stream.text_of(starts))
    is_message, free_from = covered(len(stream), starts, ends), np.where(has_prose, 0, len(stream))

    starts, ends = np.flatnonzero(stream.starts_clause), np.flatnonzero(stream.ends_clause) + 1
    is_stock = ~has_prose[stream.text_of(starts)] & ~is_usual[starts] & ~stream.is_label[ends - 1]
    is_stock &= (count_within(is_content, starts, ends) >= 2) & (count_within(~stream.is_name, starts, ends) > 0)
    texts, first = np.unique(stream.text_of(starts[is_stock]), return_index=True)
    starts, ends = starts[is_stock][first], ends[is_stock][first]
    free_from[texts] = ends
    return is_message | covered(len(stream), starts, ends), free_from


def _prose(stream: Stream, is_repeated: Mask, is_content: Mask) -> tuple[Integers, Integers]:
    starts, ends = stretches(stream, ~with_names(stream, is_repeated, after_labels=True))
    opens = stream.starts_clause[starts]
    closes = stream.ends_clause[ends - 1] | stream.is_capital[ends % len(stream)]
    # The values that fill the gaps in an alert's sentence are no prose.
    is_prose = ends - starts >= np.where(opens & closes, _MESSAGE_WORDS, LONG_PASSAGE)
    is_prose &= count_within(is_content, starts, ends) > 0
    starts, ends = starts + _UNSURE_AFTER * ~opens, ends - _UNSURE_BEFORE * ~closes
    return starts[is_prose], ends[is_prose]
