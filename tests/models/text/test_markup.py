import pytest

from models.text.markup import without_html

OUTLOOK = """<!DOCTYPE html><HTML><head><title>Mail</title><style>p {margin: 0}</style></head>
<body lang=EN><!--[if mso]><p>hidden</p><![endif]--><p class="a>b"><b>Re</b>fund&nbsp;<o:p></o:p></p>
<script type="text/javascript">if (a < b) track()</script><img hidden src="logo.png" alt=logo></body></HTML>"""


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (OUTLOOK, "Refund"),
        ("one<br>two<br />three", "one two three"),
        ("<table><tr><td>one</td><td nowrap>two</td></tr></table>", "one two"),
        ("Caf&eacute; &amp; don&#39;t", "Café & don't"),
        ("&lt;b&gt;Late&lt;/b&gt; again", "Late again"),
        (
            "<p>Why does &lt;b&gt;x&lt;/b&gt; fail for List<int> if a < b?</p>",
            "Why does <b>x</b> fail for List<int> if a < b?",
        ),
        ('<p>Cut off</p><span style="font-family: Cal', "Cut off"),
        ("<p>Cut off</p><style>p {margin: 0", "Cut off"),
    ],
)
def test_markup_goes_and_its_words_stay(text, words):
    assert without_html(["plain", text])[1].split() == words.split()


@pytest.mark.parametrize(
    "text",
    [
        "if a < b and c > d",
        "if a<b and c>d",
        "Convert List<int> to Map<String, B>",
        "How do I centre a <div> inside a <table>?",
        "Where does <script> go, and <style>?",
        "Ask Ann <ann@shop.example> about R&D at ?a=1&copy=2 <3",
    ],
)
def test_prose_that_looks_like_markup_stays(text):
    assert without_html([text]) == [text]
