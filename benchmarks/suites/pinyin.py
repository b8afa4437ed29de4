"""Readings. Ours include finding bert-base-chinese's pieces; the peers read strings."""

from functools import cache, partial

from harness import Case, calls
from pinyin_readings import BY_CHARACTER, BY_TEXT, NETWORK, peers
from short_inputs import short_inputs

from spacy_pieces.encoders import set_vocabulary
from spacy_pieces.encoders.architectures import piece_encoder
from spacy_pieces.loaders import HFPieceEncoderLoader
from spacy_pieces.pinyin.architectures import pinyin_encoder

TOKENS = 10_000
# Each feature's settings, and the peers that read in the same way.
FEATURES = {
    "pinyin, `context=false`": ({"context": False}, [BY_CHARACTER]),
    "pinyin, `dictionary`": ({"source": "dictionary"}, [BY_TEXT]),
    "pinyin, `combined`": ({}, [BY_TEXT, NETWORK]),
    "pinyin, `g2pm`": ({"source": "g2pm"}, [NETWORK]),
}


@cache
def vocabulary():
    return HFPieceEncoderLoader(name="google-bert/bert-base-chinese").load()


def predictor(settings):
    model = pinyin_encoder(piece_encoder(), **settings).initialize()
    set_vocabulary(model, vocabulary())
    return model.predict


def peers_reader(name):
    read = peers()[name]
    return lambda texts: list(map(read, texts))


def cases(corpus):
    for given in short_inputs(corpus, TOKENS) if corpus.lang == "zh" else ():
        texts = given.as_strings().timed
        setups = {
            name: calls(partial(peers_reader, name), texts)
            for name in (BY_CHARACTER, BY_TEXT, NETWORK)
        }
        for feature, (settings, names) in FEATURES.items():
            ours = calls(partial(predictor, settings), given.timed, given.warm)
            theirs = {name: setups[name] for name in names}
            yield Case(feature, given.name, "", ours, theirs, given.tokens)
