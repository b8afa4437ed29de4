"""Pieces as HTML, for notebooks and files, in displaCy's manner."""

from collections.abc import Iterable, Sequence
from html import escape
from unicodedata import bidirectional

from spacy.util import is_in_jupyter

from ..opening import VocabularySources
from ..printable import printable
from .splits import Piece, Split, Text, split_texts
from .terminal import label

_COLOURS = ("#7aecec", "#bfeeb7", "#feca74", "#cdbcfd", "#ffeb80")
_STYLE = """
.spacy-pieces { font: 16px/1.4 system-ui, sans-serif; margin: 0 0 2em }
.spacy-pieces .name { font-size: .8em; font-weight: bold; margin: 1em 0 .3em }
.spacy-pieces .name span { font-weight: normal; opacity: .7; margin-left: .6em }
.spacy-pieces .tokens { display: flex; flex-wrap: wrap; gap: .35em }
.spacy-pieces .token { border: 1px solid #8886; border-radius: .45em;
  padding: .1em .2em .15em; text-align: center; overflow-wrap: anywhere }
.spacy-pieces .marker { border-color: transparent }
.spacy-pieces .text { font-size: .75em; opacity: .8; min-height: 1.4em }
.spacy-pieces .piece { display: inline-block; position: relative; margin: 1px;
  padding: .1em .3em; border-radius: .3em; color: #111; cursor: default }
.spacy-pieces .marker .piece { background: #ddd }
.spacy-pieces .piece.unknown { background: #b3261e; color: #fff;
  text-decoration: underline wavy }
.spacy-pieces .piece:hover::after { content: attr(data-id); position: absolute;
  top: 100%; left: 50%; transform: translate(-50%, .2em); z-index: 1;
  padding: .1em .5em; border-radius: .3em; background: #222; color: #fff;
  font-size: .8em; white-space: nowrap; pointer-events: none }
""" + "".join(
    f".spacy-pieces .c{number} {{ background: {colour} }}\n"
    for number, colour in enumerate(_COLOURS)
)
_PAGE = """<!DOCTYPE html>
<html>
<head><meta charset="utf-8"><title>Pieces</title></head>
<body style="margin: 1.5em">
{}
</body>
</html>
"""


def render(
    texts: Text | Iterable[Text],
    vocabularies: VocabularySources,
    *,
    mode: str | None = None,
    lang: str | None = None,
    page: bool = False,
    jupyter: bool | None = None,
) -> str | None:
    """Show pieces inside their tokens: in a notebook, or else as a string of HTML.

    texts: Strings, Docs or Spans.
    vocabularies: One or several: pipelines, vocabularies, hub names or paths.
    page: Whether to make a whole page, for a file.
    jupyter: Whether to display it in a notebook. By default, if running in one.
    """
    splits = split_texts(texts, vocabularies, mode=mode, lang=lang)
    markup = to_html(splits, page=page)
    if jupyter or (jupyter is None and not page and is_in_jupyter()):
        from IPython.display import HTML, display

        display(HTML(markup))
        return None
    return markup


def to_html(texts: Iterable[Sequence[Split]], *, page: bool = False) -> str:
    figures = "".join(
        f'<div class="spacy-pieces">{"".join(map(_split, splits))}</div>\n'
        for splits in texts
    )
    # The class keeps a notebook from reading `$...$` as mathematics.
    markup = (
        f"<style>{_STYLE}</style>\n"
        f'<div class="tex2jax_ignore mathjax_ignore">\n{figures}</div>'
    )
    return _PAGE.format(markup) if page else markup


def _split(split: Split) -> str:
    boxes = [
        _token(text, row)
        for text, row in zip(["", *split.tokens, ""], split.rows, strict=True)
        if text or row
    ]
    return (
        f'<div class="name">{escape(printable(split.name))}'
        f"<span>{len(split.ids):,} ids</span></div>"
        f'<div class="tokens" dir="{_direction(split)}">{"".join(boxes)}</div>'
    )


def _direction(split: Split) -> str:
    """That of the text's first letter: a marker's letters must not decide."""
    classes = (bidirectional(letter) for token in split.tokens for letter in token)
    first = next((name for name in classes if name in ("L", "R", "AL")), "L")
    return "ltr" if first == "L" else "rtl"


def _token(text: str, row: Sequence[Piece]) -> str:
    pieces = "".join(
        f'<bdi class="piece c{place % len(_COLOURS)}{" unknown" * piece.unknown}" '
        f'data-id="{piece.id}">{escape(label(piece.text))}</bdi>'
        for place, piece in enumerate(row)
    )
    return (
        f'<div class="token{"" if text else " marker"}">'
        f'<div class="text" dir="auto">{escape(label(text))}</div>{pieces}</div>'
    )
