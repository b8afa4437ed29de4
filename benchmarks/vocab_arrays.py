"""Training and arrays beside Keras, AutoTokenizer and a pandas unit table.

Needs keras, which runs here on torch.
"""

import os
import re
import statistics
import tempfile
from pathlib import Path

import numpy as np
import pandas
from common import batches, parser, print_header, print_row, read_texts, seconds

from spacy_pieces.arrays import decode_batch, to_arrays
from spacy_pieces.loaders import HFPieceEncoderLoader, ParquetLoader
from spacy_pieces.training import train_vocabulary
from spacy_pieces.vocabularies.units import SMALL_KANA

CHECKPOINTS = {
    "google-bert/bert-base-cased": None,
    "FacebookAI/roberta-base": None,
    "FacebookAI/xlm-roberta-base": None,
    "openai-community/gpt2": "<|endoftext|>",
}


def compare(task, peer, ours, inputs, same=np.array_equal, repeats=5):
    """Time both in turn on each input, and print the medians."""
    equal = all(same(peer(item), ours(item)) for item in inputs)
    times = [(seconds(peer, inputs), seconds(ours, inputs)) for _ in range(repeats)]
    theirs, own = map(statistics.median, zip(*times, strict=True))
    print_row(
        task, equal, f"{theirs * 1e3:.1f}", f"{own * 1e3:.1f}", f"{theirs / own:.1f}"
    )


def with_keras(corpora):
    os.environ["KERAS_BACKEND"] = "torch"
    from keras.src.legacy.preprocessing.text import Tokenizer
    from keras.utils import pad_sequences

    def fit(texts):
        tokenizer = Tokenizer(num_words=5000, oov_token="<unk>")
        tokenizer.fit_on_texts(texts)
        return tokenizer

    def train(texts):
        return train_vocabulary(texts, "word", num_words=5000)

    def same_index(tokenizer, words):
        return words.pieces[1:] == list(tokenizer.word_index)[:4999]

    def encode(name, texts, size, sides):
        tokenizer, words = fit(texts), train(texts)
        theirs = dict(zip(("padding", "truncating"), sides, strict=True))
        pad, cut = ({"pre": "left", "post": "right"}[side] for side in sides)
        compare(
            f"Keras, encode {name}, {size:,} a call",
            lambda part: pad_sequences(
                tokenizer.texts_to_sequences(part), 32, **theirs
            ),
            lambda part: to_arrays(
                words, part, width=32, pad_side=pad, truncate_side=cut
            )["ids"],
            batches(texts, size),
        )

    for name, texts in corpora.items():
        compare(f"Keras, fit {name}", fit, train, [texts], same_index)
        encode(name, texts, len(texts), ("pre", "pre"))
    encode("en", corpora["en"], 64, ("post", "pre"))
    encode("en", corpora["en"][:2000], 1, ("pre", "post"))


def with_pandas(texts, folder):
    find_units = re.compile(f".[{SMALL_KANA}]?").findall
    # From half of the texts, so that the other half has unknown units.
    seen = dict.fromkeys(unit for text in texts[::2] for unit in find_units(text))
    table = pandas.Series(range(10, 10 + len(seen)), index=list(seen))
    table.to_frame().to_parquet(folder / "units.parquet")
    units = ParquetLoader(path=folder / "units.parquet").load()
    by_id = pandas.Series([" ", *table.index], index=[2, *table])

    def encode(part):
        rows = np.ones((len(part), 64), dtype=np.int32)
        for row, text in zip(rows, part, strict=True):
            ids = [
                2 if unit == " " else table.get(unit, 0) for unit in find_units(text)
            ]
            row[: len(ids[:63]) + 1] = [*ids[:63], 3]
        return rows

    def decode(rows):
        return [
            "".join([by_id.get(i, "") for i in row[: row.index(3)]])
            for row in rows.tolist()
        ]

    trained = train_vocabulary(texts[::2], "unit")
    print_row("Unit table, trained ids", trained.pieces == units.pieces, "", "", "")
    for size in (len(texts), 64):
        parts = batches(texts, size)
        compare(
            f"pandas, encode, {size:,} a call",
            encode,
            lambda part: to_arrays(units, part, width=64)["ids"],
            parts,
        )
        compare(
            f"pandas, decode, {size:,} a call",
            decode,
            lambda rows: decode_batch(units, rows),
            list(map(encode, parts)),
        )


def with_auto_tokenizer(name, pad, texts):
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name, split_special_tokens=True)
    tokenizer.pad_token = pad or tokenizer.pad_token
    vocabulary = HFPieceEncoderLoader(name=name).load()
    settings = {"padding": "max_length", "truncation": True, "max_length": 32}
    compare(
        f"AutoTokenizer, {name}",
        lambda part: tokenizer(part, return_tensors="np", **settings),
        lambda part: to_arrays(vocabulary, part, width=32, pad=pad),
        batches(texts, 256),
        lambda theirs, ours: (
            np.array_equal(theirs["input_ids"], ours["ids"])
            and np.array_equal(theirs["attention_mask"], ours["mask"])
        ),
        repeats=3,
    )


def main():
    folder = parser(__doc__).parse_args().ud
    corpora = {}
    for path in sorted(folder.glob("*.conllu")):
        corpora.setdefault(path.name[:2], []).extend(read_texts(path, 1))
    print_header("task", "same result", "peer, ms", "ours, ms", "times as fast")
    with_keras(corpora)
    with tempfile.TemporaryDirectory() as temporary:
        with_pandas(corpora["ja"], Path(temporary))
    mixed = [text for texts in corpora.values() for text in texts[:1000]]
    for name, pad in CHECKPOINTS.items():
        with_auto_tokenizer(name, pad, mixed)


if __name__ == "__main__":
    main()
