"""`spacy pieces edit`"""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Option, echo

from . import options
from .application import command, tell
from .vocabulary_tools import Output, shown_texts, writer_for


@command("edit")
def edit(
    vocabulary: options.VocabularyName,
    output: Output,
    add: Annotated[
        str | None,
        Option("--add", "-a", help="A file of words to add, one a line, or -."),
    ] = None,
    word: Annotated[
        list[str] | None, Option("--word", "-w", help="A word to add. May be repeated.")
    ] = None,
    remove_regex: Annotated[
        str | None,
        Option("--remove-regex", "-r", help="Remove the pieces whose start matches."),
    ] = None,
    prune: Annotated[
        str | None, Option("--prune", "-p", help="Remove what this corpus cannot use.")
    ] = None,
    prune_exact: Annotated[
        bool, Option("--prune-exact", help="Keep only what `text` mode uses.")
    ] = False,
    column: options.Column = None,
    input_format: options.InputFormat = None,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Add words to a vocabulary, remove pieces, or prune it to a corpus."""
    from ..corpora import Corpus, read_texts
    from ..editing import edit_vocabulary
    from ..opening import open_vocabulary
    from ..printable import printable

    if add == prune == "-":
        raise ValueError("Only one of --add and --prune can read standard input.")
    if prune_exact and prune is None:
        raise ValueError("--prune-exact needs a corpus. Give one with --prune.")
    corpus = (
        None if prune is None else Corpus(prune, column=column, format=input_format)
    )
    inputs = [vocabulary, *(corpus.paths if corpus else ()), *filter(None, [add])]
    write = writer_for(output, force, inputs)
    words = [*(() if add is None else read_texts(add)), *(word or ())]
    edited, report = edit_vocabulary(
        open_vocabulary(vocabulary),
        add=words,
        remove_regex=remove_regex,
        prune=shown_texts(corpus) if corpus else None,
        prune_exact=prune_exact,
    )
    write(edited, output)
    lines = map(printable, str(report).split("\n"))
    echo(json.dumps(asdict(report)) if as_json else "\n".join(lines))
    tell(f"✔ Wrote {len(edited):,} pieces to {output}")
