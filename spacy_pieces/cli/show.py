"""`spacy pieces show`"""

import json
import shutil
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from . import options
from .application import command, tell


@command("show")
def show(
    vocabularies: options.VocabularyNames,
    text: Annotated[str, Argument(help="The text, or - for standard input.")],
    mode: options.Mode = None,
    lang: options.Lang = None,
    html: Annotated[
        Path | None, Option("--html", help="Also write a page to this file.")
    ] = None,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Show a text's tokens over their pieces and ids."""
    from ..display import format_splits, split_texts
    from ..display.page import to_html
    from ..outputs import check_output, write_lines

    if html:
        check_output(html, force=force)
    if text == "-":
        text = _standard_input()
    (splits,) = split_texts(text, vocabularies, mode=mode, lang=lang)
    if as_json:
        echo(json.dumps([split.to_dict() for split in splits]))
    else:
        echo(format_splits(splits, shutil.get_terminal_size().columns))
    if html:
        write_lines(html, [to_html([splits], page=True)])
        tell(f"✔ Wrote {html}")


def _standard_input() -> str:
    from ..limits import MAX_RECORD_CHARACTERS

    text = sys.stdin.read(MAX_RECORD_CHARACTERS + 1)
    if len(text) > MAX_RECORD_CHARACTERS:
        raise ValueError(
            f"Standard input is over the limit of {MAX_RECORD_CHARACTERS:,} "
            "characters for one text. For a corpus, use `stats` or `encode`."
        )
    return text.removeprefix("\ufeff").removesuffix("\n")
