"""What `spacy pieces train` and `spacy pieces edit` share."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from ..vocabularies import Vocabulary

if TYPE_CHECKING:
    from ..corpora import Corpus

Output = Annotated[
    Path,
    Argument(
        help="A .pieces file, a .parquet unit table, or a new folder for AutoTokenizer."
    ),
]


def shown_texts(corpus: "Corpus") -> Iterator[str]:
    """The corpus's texts, under a progress bar."""
    from ..corpora import read_texts
    from ..jobs.progress import with_progress

    return with_progress(read_texts(corpus), corpus, True)


def writer_for(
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
