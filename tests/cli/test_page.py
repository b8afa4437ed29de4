"""The visualiser, in a real browser."""

import shutil
import sys
from unittest.mock import Mock

import pytest

from spacy_pieces.display import Piece, Split, render
from spacy_pieces.display.page import to_html

from ..helpers import make_doc
from .samples import PIECES, output_of, write_vocabulary

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=OFFLINE, timeout=600_000
        )
        page = browser.new_page(viewport={"width": 500, "height": 600})
        page.set_default_timeout(600_000)
        yield page
        browser.close()


def style(element, name, part=None):
    script = "(element, [name, part]) => getComputedStyle(element, part)[name]"
    return element.evaluate(script, [name, part])


def test_pieces_are_coloured_inside_tokens_with_ids_on_hover(page, vocab, tmp_path):
    output_of("show", vocab, "unbelievable 東京 🦄", "--html", tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    texts = page.locator(".token:not(.marker) .text").all_inner_texts()
    assert texts == ["unbelievable", "東京", "🦄"]
    token = page.locator(".token").nth(1)
    pieces, outer = token.locator(".piece").all(), token.bounding_box()
    assert [piece.inner_text() for piece in pieces] == ["un", "##believ", "##able"]
    for box in (piece.bounding_box() for piece in pieces):
        assert outer["x"] < box["x"] < outer["x"] + outer["width"] - box["width"]
        assert outer["y"] < box["y"] < outer["y"] + outer["height"] - box["height"]
    unknown = page.locator(".unknown")
    assert unknown.inner_text() == "[UNK]"
    assert len({style(piece, "backgroundColor") for piece in [*pieces, unknown]}) == 4

    assert style(pieces[1], "content", "::after") == "none"
    pieces[1].hover()
    assert style(pieces[1], "content", "::after") == f'"{PIECES.index("##believ")}"'


def test_markup_stays_text(page, tmp_path):
    tokens = ["<script>document.title=1</script>", '"><img/src=""/onerror=f()>', "&lt;"]
    vocab = write_vocabulary(tmp_path / "vocab.txt", [*PIECES, "<b>"])
    doc = make_doc(*tokens)
    page.set_content(render(doc, {"<i>name</i>": vocab}, page=True))
    assert page.locator(".token:not(.marker) .text").all_inner_texts() == tokens
    assert page.locator(".name").inner_text().startswith("<i>name</i>")
    assert (page.locator("script, img, i").count(), page.title()) == (0, "Pieces")

    page.set_content(
        to_html([[Split("", ["a"], [[], [Piece(tokens[0], 1, False)], []])]])
    )
    assert page.locator(".piece").inner_text() == tokens[0]


def test_long_text_wraps_and_hebrew_runs_leftwards(page, vocab):
    page.set_content(
        render(["the cat " * 50 + "x" * 300, "שלום עולם"], vocab, page=True)
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 500
    first, second = (page.get_by_text(word).bounding_box() for word in ("שלום", "עולם"))
    assert first["x"] > second["x"]


def test_notebook_gets_the_markup(vocab, monkeypatch):
    notebook = Mock(HTML=str)
    monkeypatch.setitem(sys.modules, "IPython.display", notebook)
    span = make_doc("the ", "cat")[1:]
    assert render(span, vocab, jupyter=True) is None
    notebook.display.assert_called_once_with(render(span, vocab))
