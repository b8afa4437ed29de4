"""A tiny vocabulary, texts for it, and a way to run commands."""

import random
import string

from typer.testing import CliRunner

from spacy_pieces.cli import app

PIECES = [
    *["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"],
    *["the", "cat", "sat", "un", "##believ", "##able", "##s", "東", "京", "The"],
    *string.ascii_lowercase,
    *(f"##{letter}" for letter in string.ascii_lowercase if letter != "s"),
    *string.punctuation,
]
TEXTS = ["The cats sat.", "unbelievable 東京 🦄", "the cat, the  cat"]


def write_vocabulary(path, pieces=PIECES):
    path.write_text("\n".join(pieces), encoding="utf-8")
    return path


def write_texts(path, texts):
    path.write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
    return path


def random_texts(count, seed=0):
    chance = random.Random(seed)
    words = [*" ".join(TEXTS).split(), *(f"w{letter}" for letter in "abcdefgh")]
    return [
        " ".join(chance.choices(words, k=chance.randint(1, 30))) for _ in range(count)
    ]


def run(*arguments, stdin=None):
    arguments = [str(argument) for argument in arguments]
    return CliRunner().invoke(app, arguments, input=stdin, catch_exceptions=False)


def output_of(*arguments, stdin=None):
    result = run(*arguments, stdin=stdin)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def error_of(*arguments, stdin=None):
    """Every error is one line on standard error, with status 1."""
    result = run(*arguments, stdin=stdin)
    assert result.exit_code == 1
    assert result.stderr.count("\n") == 1
    return result.stderr
