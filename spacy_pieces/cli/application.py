"""The `spacy pieces` group, on which every command registers."""

import typer
from spacy.cli import app as spacy_app

app = typer.Typer(
    name="pieces", help="Look at, count and store pieces.", no_args_is_help=True
)
spacy_app.add_typer(app)
