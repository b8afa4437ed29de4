"""`spacy pieces stats`"""

import json
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from . import options
from .application import command, tell


@command("stats")
def stats(
    vocabularies: options.VocabularyNames,
    corpus: options.CorpusPath,
    top: Annotated[int, Option("--top", "-t", help="Words to list.")] = 10,
    words: Annotated[
        Path | None,
        Option(
            "--words",
            "-w",
            help="Write the first vocabulary's listed words here, for `edit --add`.",
        ),
    ] = None,
    max_length: Annotated[
        int | None,
        Option("--max-length", min=1, help="A limit to use in place of the model's."),
    ] = None,
    column: options.Column = None,
    input_format: options.InputFormat = None,
    mode: options.Mode = None,
    lang: options.Lang = None,
    n_process: options.NProcess = 1,
    scheduler: options.Scheduler = None,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Measure how well one or more vocabularies fit a corpus."""
    from ..corpora import Corpus
    from ..display import format_stats
    from ..jobs import corpus_stats
    from ..outputs import check_output, write_lines

    source = Corpus(corpus, column=column, format=input_format)
    if words:
        check_output(words, force=force, inputs=[*source.paths, *vocabularies])
    results = corpus_stats(
        vocabularies,
        source,
        mode=mode,
        lang=lang,
        max_length=max_length,
        top=top,
        n_process=n_process,
        scheduler=scheduler,
        progress=True,
    )
    if words:
        write_lines(words, results[0].words)
        tell(f"✔ Wrote {len(results[0].words):,} words to {words}")
    if as_json:
        echo(json.dumps([result.to_dict() for result in results]))
    else:
        echo(format_stats(results))
