"""`spacy pieces train` and `spacy pieces edit`"""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, echo

from ..vocabularies import Vocabulary
from . import options
from .application import command, tell

if TYPE_CHECKING:
    from ..corpora import Corpus

Output = Annotated[
    Path,
    Argument(
        help="A .pieces file, a .parquet unit table, or a new folder for AutoTokenizer."
    ),
]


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
    write = _writer(output, force, source.paths)
    vocabulary = train_vocabulary(
        _texts(source),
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
    write = _writer(output, force, inputs)
    words = [*(() if add is None else read_texts(add)), *(word or ())]
    edited, report = edit_vocabulary(
        open_vocabulary(vocabulary),
        add=words,
        remove_regex=remove_regex,
        prune=_texts(corpus) if corpus else None,
        prune_exact=prune_exact,
    )
    write(edited, output)
    lines = map(printable, str(report).split("\n"))
    echo(json.dumps(asdict(report)) if as_json else "\n".join(lines))
    tell(f"✔ Wrote {len(edited):,} pieces to {output}")


def _texts(corpus: "Corpus") -> Iterator[str]:
    from ..corpora import read_texts
    from ..jobs.progress import with_progress

    return with_progress(read_texts(corpus), corpus, True)


def _writer(
    output: Path, force: bool, inputs: list[Any]
) -> Callable[[Vocabulary, Path], None]:
    """How to write what the name asks for, once it is known to be free."""
    from ..opening import FILE_SUFFIXES
    from ..outputs import check_output, check_output_folder
    from ..saving import export_tokenizer, save_vocabulary, write_unit_table

    suffix = output.suffix.lower()
    if suffix in (".pieces", ".parquet"):
        check_output(output, force=force, inputs=inputs)
        return save_vocabulary if suffix == ".pieces" else write_unit_table
    if suffix in FILE_SUFFIXES:
        raise ValueError(
            f"A vocabulary can't be written as '{output}'. End the name in .pieces, "
            "or name a folder, which gets a tokenizer.json."
        )
    check_output_folder(output)
    return export_tokenizer
