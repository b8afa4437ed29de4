"""The `spacy pieces` group, on which every command registers."""

import functools
import os
import re
from collections.abc import Callable
from typing import Any, ParamSpec

import typer
from spacy.cli import app as spacy_app

P = ParamSpec("P")

app = typer.Typer(
    name="pieces", help="Look at, count and store pieces.", no_args_is_help=True
)
spacy_app.add_typer(app)


def command(
    name: str, **settings: Any
) -> Callable[[Callable[P, None]], Callable[P, None]]:
    """Register a command whose errors are a short message and exit status 1.

    Bad input is a ValueError, an OSError or an ImportError. Any other exception
    is a bug, and keeps its traceback.
    """

    def register(function: Callable[P, None]) -> Callable[P, None]:
        @functools.wraps(function)
        def run(*args: P.args, **kwargs: P.kwargs) -> None:
            # Or `transformers` remarks that torch is missing, where none is needed.
            os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")
            try:
                function(*args, **kwargs)
            except BrokenPipeError:
                raise  # the reader, such as `head`, has had enough: Typer ends quietly
            except (ValueError, OSError, ImportError) as error:
                tell("✘ " + re.sub(r"\s*\n\s*", " ", str(error).strip()))
                raise typer.Exit(1) from None

        app.command(name, **settings)(run)
        return function

    return register


def tell(message: str) -> None:
    """Print one line that is not a result, on standard error."""
    from ..printable import printable

    typer.echo(printable(message), err=True)
