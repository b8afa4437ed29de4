"""Pinyin models over real checkpoints, and their output as strings."""

from itertools import pairwise

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_pieces.encoders import set_vocabulary
from spacy_pieces.encoders.architectures import piece_encoder
from spacy_pieces.pinyin import SYMBOLS
from spacy_pieces.pinyin.architectures import pinyin_encoder

from ..checkpoints import BERT_CHINESE, vocabulary

CHINESE_ENCODER = {
    "@architectures": "spacy-pieces.PieceEncoder.v1",
    "loader": {
        "@model_loaders": "spacy-pieces.HFPieceEncoderLoader.v1",
        "name": BERT_CHINESE,
    },
}


def pieces_model(name=BERT_CHINESE, mode="context"):
    model = piece_encoder(mode=mode)
    set_vocabulary(model, vocabulary(name))
    return model


def pinyin_model(name=BERT_CHINESE, mode="context", **settings):
    return pinyin_encoder(pieces_model(name, mode), **settings).initialize()


def glued(words):
    return Doc(Vocab(), list(words), [False] * len(words))


def spelled(ragged):
    symbols = [SYMBOLS[id_] for id_ in ragged.dataXd]
    bounds = pairwise(np.append(0, ragged.lengths.cumsum()))
    return " ".join("".join(symbols[first:stop]) for first, stop in bounds)
