"""Print the pieces that each checkpoint gives each line of a text file."""

import argparse
import sys
from pathlib import Path

from spacy.language import Language
from spacy.util import load_config, load_model_from_config

from spacy_pieces.files import read_lines


def build(config: Path, name: str) -> Language:
    settings = load_config(config, overrides={"vars.name": name})
    nlp = load_model_from_config(settings, auto_fill=True)
    nlp.initialize()
    return nlp


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path, help="a config with a `pieces` component")
    parser.add_argument("texts", type=Path, help="a text file")
    parser.add_argument("names", nargs="+", help="hub names or folders")
    arguments = parser.parse_args()
    texts = [line for line in read_lines(arguments.texts) if line.strip()]
    for name in arguments.names:
        nlp = build(arguments.config, name)
        print(f"\n{name} (| separates tokens)")
        for doc in nlp.pipe(texts):
            print(f"  {doc.text}")
            print("    " + " | ".join(" ".join(token._.pieces) for token in doc))


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(str(error))
