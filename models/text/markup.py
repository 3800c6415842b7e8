"""The words of a text that is HTML. A parser would also swallow `List<int>`, and a `<div>` that is asked about."""

import html
import re
from collections.abc import Sequence

import polars as pl

_BLOCKS = (
    "address|article|aside|blockquote|body|br|button|caption|center|col|colgroup|dd|details|div|dl|dt|fieldset|"
    "figcaption|figure|footer|form|h[1-6]|head|header|hr|html|iframe|img|input|label|li|link|main|meta|nav|ol|option|p|"
    "pre|section|select|summary|table|tbody|td|textarea|tfoot|th|thead|title|tr|ul"
)
# Outlook adds tags such as <o:p>.
_INLINE = "a|abbr|b|big|cite|code|del|em|font|i|ins|kbd|mark|s|small|span|strike|strong|sub|sup|tt|u|wbr|[a-z]:[a-z]+"
# Without the equals sign, `a<b and c>d` would be a tag.
_ATTRIBUTES = r"""(?:\s+[a-z:-]+)*\s+[a-z0-9:_-]+\s*=(?:"[^"<]*"|[^<>])*"""
_KNOWN = f"(?:{_BLOCKS}|{_INLINE}|style|script)"
# Prose names a tag by its opening alone.
_IS_HTML = rf"(?i)</{_KNOWN}\s*>|<{_KNOWN}(?:{_ATTRIBUTES}|\s*/)>|<br>|<!doctype html"
# One pattern of all these would search to the text's end again after each match, if one of them never closes.
_UNSEEN = (
    r"<!--.*?-->",
    *(rf"<{name}(?:\s[^<>]*)?>.*?</{name}\s*>" for name in ("head", "style", "script", "svg", "xml")),
    r"<[!?][a-z\[][^<>]*>",
    # An export may cut a text off in the middle of its markup.
    rf"<style(?:\s[^<>]*)?>[^<]*\{{[^<]*$|<{_KNOWN}\s+[a-z-]+=[^<>]*$",
)
_BLOCK_TAG = rf"</?(?:{_BLOCKS})(?:{_ATTRIBUTES}|\s+nowrap)?\s*/?>"
_OTHER_TAG = rf"<(?:{_INLINE})\s*/?>|</[a-z][a-z0-9:-]*\s*>|<[a-z][a-z0-9:-]*{_ATTRIBUTES}>"
# `html.unescape` alone also takes the `&copy` of `?a=1&copy=2`.
_ENTITY = re.compile(r"&#?\w{1,30};")


def without_html(texts: Sequence[str]) -> list[str]:
    plain = list(texts)
    were_html = _strip_tags(plain, [row for row, text in enumerate(plain) if "<" in text])
    escaped = [row for row, text in enumerate(plain) if "&" in text]
    for row in escaped:
        plain[row] = _ENTITY.sub(_character, plain[row])
    # Feeds escape their markup. But in a text that was HTML already, an escaped tag is one that its writer typed.
    _strip_tags(plain, [row for row in escaped if row not in were_html and "&lt;" in texts[row]])
    return plain


def _strip_tags(texts: list[str], rows: list[int]) -> set[int]:
    """Changes those of the rows that are HTML, and returns them."""
    if not rows:
        return set()
    text = pl.col("text")
    prose = text
    for unseen in _UNSEEN:
        prose = prose.str.replace_all(f"(?is){unseen}", "")
    prose = prose.str.replace_all(f"(?i)(?:{_BLOCK_TAG}\\s*)+", "\n")
    stripped = (
        pl.DataFrame({"row": rows, "text": [texts[row] for row in rows]})
        .filter(text.str.contains(_IS_HTML))
        .with_columns(prose.str.replace_all(f"(?i){_OTHER_TAG}", "").str.strip_chars())
    )
    for row, plain in stripped.iter_rows():
        texts[row] = plain
    return set(stripped["row"])


def _character(entity: re.Match[str]) -> str:
    return html.unescape(entity[0])
