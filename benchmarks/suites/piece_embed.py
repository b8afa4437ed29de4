"""PieceEmbed.v1 beside the embedding layer of spaCy's stock pipelines, both 96 wide."""

from functools import cache, partial

from harness import Case, calls
from short_inputs import short_inputs
from spacy.ml.models import MultiHashEmbed

from spacy_pieces.encoders import get_vocabulary, set_vocabulary
from spacy_pieces.layers.piece_embed import piece_embed

TOKENS = 10_000
ENGLISH = "MiniLM", "sentence-transformers/all-MiniLM-L6-v2"
OTHERS = "mBERT", "google-bert/bert-base-multilingual-cased"


@cache
def model(name):
    return piece_embed(name=name, width=96).initialize()


def predictor(name):
    set_vocabulary(model(name), get_vocabulary(model(name)))  # empties the cache
    return model(name).predict


def stock_predictor():
    attrs, rows = ["NORM", "PREFIX", "SUFFIX", "SHAPE"], [5000, 1000, 2500, 2500]
    return MultiHashEmbed(96, attrs, rows, False).initialize().predict


def cases(corpus):
    variant, name = ENGLISH if corpus.lang == "en" else OTHERS
    for given in short_inputs(corpus, TOKENS):
        timed = partial(calls, timed=given.timed, warm=given.warm)
        ours = timed(partial(predictor, name))
        peers = {"MultiHashEmbed": timed(stock_predictor)}
        yield Case("`PieceEmbed.v1`", given.name, variant, ours, peers, given.tokens)
