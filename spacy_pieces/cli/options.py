"""Arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

_SOURCES = "hub name, folder, vocabulary file or saved pipeline"

VocabularyName = Annotated[str, Argument(metavar="VOCABULARY", help=f"A {_SOURCES}.")]
VocabularyNames = Annotated[
    list[str], Argument(metavar="VOCABULARY...", help=f"Each a {_SOURCES}.")
]
CorpusPath = Annotated[
    str,
    Argument(
        metavar="CORPUS",
        help="A text, JSONL, CSV, parquet or .spacy file, a folder of them, "
        "or - for standard input.",
    ),
]
Column = Annotated[
    str | None, Option("--column", "-c", help="The field or column to read.")
]
InputFormat = Annotated[
    str | None,
    Option(
        "--input-format",
        "-i",
        help="text, jsonl, csv, parquet or spacy, where the corpus's name doesn't say.",
    ),
]
Mode = Annotated[
    str | None,
    Option(
        "--mode",
        "-m",
        help="context, text or token. By default a pipeline's own, or context.",
    ),
]
Lang = Annotated[
    str | None,
    Option(
        "--lang",
        "-l",
        help="The language of spaCy's tokenizer. By default a pipeline's own, or en.",
    ),
]
NProcess = Annotated[
    int, Option("--n-process", "-n", help="Processes to use; -1 for one a core.")
]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", help="Work on the Dask cluster with this address."),
]
Force = Annotated[
    bool, Option("--force", "-F", help="Replace an output file that exists.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
