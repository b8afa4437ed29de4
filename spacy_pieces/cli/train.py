"""`spacy pieces train`"""

import json
from typing import Annotated

from typer import Option, echo

from . import options
from .application import command, tell
from .vocabulary_tools import Output, shown_texts, writer_for


@command("train")
def train(
    corpus: options.CorpusPath,
    output: Output,
    kind: Annotated[
        str,
        Option(
            "--kind", "-k", help="word, char, unit, mora, bpe, wordpiece or unigram."
        ),
    ],
    size: Annotated[int | None, Option("--size", "-s", help="The most ids.")] = None,
    min_count: Annotated[int, Option(help="How often a piece must occur.")] = 1,
    reserve: Annotated[
        list[str] | None, Option(help="A control piece to add. May be repeated.")
    ] = None,
    bos_piece: Annotated[str | None, Option(help="The opening marker.")] = None,
    eos_piece: Annotated[str | None, Option(help="The closing marker.")] = None,
    unk_piece: Annotated[str | None, Option(help="The unknown piece.")] = None,
    lower: Annotated[
        bool | None, Option(help="Put text in lower case. By default only for words.")
    ] = None,
    column: options.Column = None,
    input_format: options.InputFormat = None,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Train a vocabulary on a corpus."""
    from ..corpora import Corpus
    from ..training import train_vocabulary

    source = Corpus(corpus, column=column, format=input_format)
    write = writer_for(output, force, source.paths)
    vocabulary = train_vocabulary(
        shown_texts(source),
        kind,
        size=size,
        min_count=min_count,
        reserved=reserve or (),
        bos_piece=bos_piece,
        eos_piece=eos_piece,
        unk_piece=unk_piece,
        lower=lower,
    )
    write(vocabulary, output)
    if as_json:
        echo(json.dumps({"kind": kind, "size": len(vocabulary)}))
    tell(f"✔ Wrote {len(vocabulary):,} pieces to {output}")
