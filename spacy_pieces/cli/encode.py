"""`spacy pieces encode`"""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option, echo

from . import options
from .application import command, tell


@command("encode")
def encode(
    vocabulary: options.VocabularyName,
    corpus: options.CorpusPath,
    output: Annotated[
        str,
        Argument(
            help="A .parquet, .jsonl or .spacy file, a folder (with --format), "
            "or - for JSONL on standard output."
        ),
    ] = "-",
    format: Annotated[
        str | None,
        Option("--format", "-f", help="parquet, jsonl or spacy, for a folder."),
    ] = None,
    align: Annotated[
        bool, Option(help="Without alignment, only the checkpoint's ids are written.")
    ] = True,
    column: options.Column = None,
    input_format: options.InputFormat = None,
    mode: options.Mode = None,
    lang: options.Lang = None,
    n_process: options.NProcess = 1,
    scheduler: options.Scheduler = None,
    force: options.Force = False,
    as_json: Annotated[
        bool, Option("--json", help="Print the counts as JSON.")
    ] = False,
) -> None:
    """Write a corpus's ids and alignment. Run it again to resume."""
    from ..corpora import Corpus
    from ..jobs import encode_corpus

    report = encode_corpus(
        vocabulary,
        Corpus(corpus, column=column, format=input_format),
        output,
        format=format,
        align=align,
        mode=mode,
        lang=lang,
        n_process=n_process,
        scheduler=scheduler,
        force=force,
        progress=True,
    )
    if output == "-":
        return
    if as_json:
        echo(json.dumps(asdict(report)))
        return
    reused = f" ({report.reused_shards:,} of {report.shards:,} shards were done before)"
    tell(
        f"✔ Wrote {report.texts:,} texts and {report.pieces:,} ids to {output}"
        + reused * bool(report.reused_shards)
    )
