"""`spacy pieces accelerate`: a faster copy of a trained transformer pipeline."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from .application import command, tell


@command("accelerate")
def accelerate_command(
    source: Annotated[
        str, Argument(metavar="SRC", help="An installed pipeline's name, or a folder.")
    ],
    out: Annotated[Path, Argument(help="The folder to write the faster pipeline to.")],
    precision: Annotated[str, Option(help="float32 or bfloat16.")] = "float32",
    sample: Annotated[
        Path | None,
        Option(help="A corpus to measure speed and agreement on ('-' for stdin)."),
    ] = None,
    column: Annotated[str | None, Option(help="The sample's column of texts.")] = None,
    limit: Annotated[int, Option(min=1, help="The most texts to measure on.")] = 200,
    code: Annotated[
        Path | None, Option(help="A Python file that registers custom components.")
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Replace a pipeline that is already at OUT.")
    ] = False,
) -> None:
    """Make a pipeline built on spacy-curated-transformers or spacy-transformers
    several times faster on a CPU, with the same weights.
    """
    import spacy
    from spacy.cli._util import import_code

    from ..accelerate import comparison
    from ..accelerate.conversion import accelerate
    from ..accelerate.folders import find_pipeline

    texts = _read_sample(sample, column, limit) if sample else []
    import_code(code)
    nlp = accelerate(source, out, precision=precision, force=force)
    tell(f"✔ Saved the faster pipeline to {out}")
    _tell_if_unused(precision)
    if texts:
        converted = comparison.run(nlp, texts)
        del nlp
        original = comparison.run(spacy.load(find_pipeline(source)), texts)
        echo(comparison.report(original, converted))


def _read_sample(sample: Path, column: str | None, limit: int) -> list[str]:
    from itertools import islice

    from ..corpora import read_texts

    texts = list(islice(filter(str.strip, read_texts(sample, column=column)), limit))
    if not texts:
        raise ValueError(f"'{sample}' has no text. Give a file with one text a line.")
    return texts


def _tell_if_unused(precision: str) -> None:
    from ..transformer.kernels import has_fast_bfloat16

    if precision == "bfloat16" and not has_fast_bfloat16():
        tell("This processor has no fast bfloat16, so here it will run in float32.")
