"""Plain strings to ids and padded arrays, and ids back to text."""

import os
import re
from functools import cache, partial

import numpy as np
from harness import Case, calls
from peers import (
    CHECKPOINTS,
    auto_tokenizer,
    new_tokie,
    new_vocabulary,
    unused_tokenizer,
)

from spacy_pieces.arrays import decode_batch, to_arrays
from spacy_pieces.encoders import set_vocabulary
from spacy_pieces.encoders.architectures import piece_encoder
from spacy_pieces.training import train_vocabulary
from spacy_pieces.vocabularies.units import SMALL_KANA

WIDTH = 128
CHECKED = 50


def predict(family):
    model = piece_encoder(mode="text")
    set_vocabulary(model, new_vocabulary(family))
    return model.predict


def tokenizers_ids(family):
    encode = unused_tokenizer(family).backend_tokenizer.encode_batch_fast
    return lambda texts: [encoding.ids for encoding in encode(texts)]


def flat_ids(family):
    return new_vocabulary(family).encode


def tokie_ids(family):
    return new_tokie(family).encode_batch_flat


def decoding(family):
    decode = partial(decode_batch, new_vocabulary(family))
    decode([[5]])  # builds its tables, as the peers do at loading
    return decode


def tokenizers_texts(family):
    return auto_tokenizer(family).backend_tokenizer.decode_batch


def tokie_texts(family):
    return new_tokie(family).decode_batch


def padded(family):
    return partial(to_arrays, new_vocabulary(family), max_width=WIDTH)


def auto_padded(family):
    settings = {"padding": True, "truncation": True, "max_length": WIDTH}
    return partial(unused_tokenizer(family), return_tensors="np", **settings)


def checkpoint_cases(family, given):
    def case(feature, ours, given, **theirs):
        def timed(build):
            return calls(partial(build, family), given.timed, given.warm)

        peers = {name: timed(build) for name, build in theirs.items()}
        return Case(feature, given.name, family, timed(ours), peers, given.tokens)

    yield case("model, strings", predict, given, tokenizers=tokenizers_ids)
    yield case("`Vocabulary.encode`", flat_ids, given, tokie=tokie_ids)
    if given.name in ("sentence", "batch"):
        yield case("`to_arrays`", padded, given, AutoTokenizer=auto_padded)
    if given.name != "seen batch":
        ids = given.converted(tokenizers_ids(family))
        own = predict(family)(given.timed[-1])
        assert [row.dataXd.tolist() for row in own] == ids.timed[-1]
        yield case(
            "`decode_batch`",
            decoding,
            ids,
            tokenizers=tokenizers_texts,
            tokie=tokie_texts,
        )


def keras_padded(texts):
    os.environ["KERAS_BACKEND"] = "torch"
    from keras.src.legacy.preprocessing.text import Tokenizer
    from keras.utils import pad_sequences

    tokenizer = Tokenizer(num_words=5000, oov_token="<unk>")
    tokenizer.fit_on_texts(texts)
    sides = {"padding": "post", "truncating": "post"}
    return lambda part: pad_sequences(
        tokenizer.texts_to_sequences(part), WIDTH, **sides
    )


def pandas_padded(texts):
    """One look-up in a Series for each unit."""
    import pandas

    find_units = re.compile(f".[{SMALL_KANA}]?").findall
    seen = dict.fromkeys(unit for text in texts for unit in find_units(text))
    table = pandas.Series(range(10, 10 + len(seen)), index=list(seen))

    def encode(part):
        rows = np.ones((len(part), WIDTH), dtype=np.int32)
        for row, text in zip(rows, part, strict=True):
            units = find_units(text)[: WIDTH - 1]
            ids = [2 if unit == " " else table.get(unit, 0) for unit in units]
            row[: len(ids) + 1] = [*ids, 3]
        return rows

    return encode


def trained_cases(corpus, kind, peer, fit_peer, **settings):
    @cache
    def systems():
        texts = corpus.sentences[: len(corpus.sentences) // 2]
        trained, theirs = train_vocabulary(texts, kind, **settings), fit_peer(texts)

        def ours(part):
            return to_arrays(trained, part, width=WIDTH)["ids"]

        sample = corpus.sentences[-CHECKED:]
        assert np.array_equal(ours(sample), theirs(sample))
        return ours, theirs

    for name in ("sentence", "batch"):
        given = corpus.inputs[name].as_strings()
        own, theirs = (calls(lambda n=n: systems()[n], given.timed) for n in (0, 1))
        yield Case(f"`to_arrays`, {kind}s", name, "", own, {peer: theirs}, given.tokens)


def cases(corpus):
    for family in CHECKPOINTS:
        for given in corpus.inputs.values():
            yield from checkpoint_cases(family, given.as_strings())
    if corpus.lang in ("en", "de"):
        yield from trained_cases(corpus, "word", "Keras", keras_padded, num_words=5000)
    if corpus.lang == "ja":
        yield from trained_cases(corpus, "unit", "pandas", pandas_padded)
