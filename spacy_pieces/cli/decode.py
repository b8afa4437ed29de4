"""`spacy pieces decode`"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from . import options
from .application import command


@command("decode")
def decode(
    vocabulary: options.VocabularyName,
    corpus: Annotated[
        str,
        Argument(help="What `encode` wrote, or - for JSONL on standard input."),
    ],
    output: Annotated[
        str, Argument(help="A .txt or .jsonl file, or - for standard output.")
    ] = "-",
    keep_control: Annotated[
        bool, Option("--keep-control", help="Keep markers and padding.")
    ] = False,
    column: options.Column = None,
    input_format: options.InputFormat = None,
    force: options.Force = False,
    as_json: Annotated[
        bool, Option("--json", help="Write JSONL, which keeps a text on one line.")
    ] = False,
) -> None:
    """Turn ids back into text."""
    from ..corpora import Corpus
    from ..corpora.sources import format_of, is_packed
    from ..jobs import decode_corpus
    from ..jobs.formats import json_string
    from ..outputs import check_output, write_lines
    from ..printable import printable

    source = Corpus(corpus, column=column, format=input_format)
    named = format_of(Path(output))
    if named not in (None, "text", "jsonl") or is_packed(Path(output)):
        raise ValueError(f"'{output}' can't be written. End it in .txt or .jsonl.")
    if output != "-":
        check_output(output, force=force, inputs=[*source.paths, vocabulary])
    on_screen = output == "-" and sys.stdout.isatty()
    lines = decode_corpus(
        vocabulary, source, skip_control=not keep_control, progress=not on_screen
    )
    if as_json or named == "jsonl":
        lines = (f'{{"text":{json_string(text)}}}' for text in lines)
    elif on_screen:
        lines = map(printable, lines)
    write_lines(output, lines)
