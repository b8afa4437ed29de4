"""PieceEmbed.v1 beside the embedding layer of spaCy's stock pipelines, both 96 wide;
and configs/cpu.cfg beside spaCy's stock morphologizer, both untrained.
"""

from functools import cache, partial
from pathlib import Path

from harness import Case, calls
from short_inputs import short_inputs
from spacy.cli.init_config import init_config
from spacy.ml.models import MultiHashEmbed
from spacy.parts_of_speech import IDS
from spacy.util import load_config, load_model_from_config

from spacy_pieces.encoders import get_vocabulary, set_vocabulary
from spacy_pieces.layers.piece_embed import piece_embed

TOKENS = 10_000
CPU_CONFIG = Path(__file__).parents[2] / "configs" / "cpu.cfg"
ENGLISH = "MiniLM", "sentence-transformers/all-MiniLM-L6-v2"
OTHERS = "mBERT", "google-bert/bert-base-multilingual-cased"


@cache
def model(name):
    return piece_embed(name=name, width=96).initialize()


def empty_cache(model):
    set_vocabulary(model, get_vocabulary(model))


def predictor(name):
    empty_cache(model(name))
    return model(name).predict


def stock_predictor():
    attrs, rows = ["NORM", "PREFIX", "SUFFIX", "SHAPE"], [5000, 1000, 2500, 2500]
    return MultiHashEmbed(96, attrs, rows, False).initialize().predict


@cache
def pipeline(stock):
    config = (
        init_config(pipeline=["morphologizer"]) if stock else load_config(CPU_CONFIG)
    )
    nlp = load_model_from_config(config, auto_fill=True)
    for tag in filter(None, IDS):
        nlp.get_pipe("morphologizer").add_label(f"POS={tag}")
    nlp.initialize()
    return nlp


def tagger(stock):
    nlp = pipeline(stock)
    if not stock:
        empty_cache(nlp.get_pipe("tok2vec").model)
    return lambda texts: nlp(texts[0]) if len(texts) == 1 else list(nlp.pipe(texts))


def pipeline_case(given):
    ours, stock = (
        calls(partial(tagger, stock), given.timed, given.warm)
        for stock in (False, True)
    )
    peers = {"stock config": stock}
    return Case("`cpu.cfg` pipeline", given.name, "MPNet", ours, peers, given.tokens)


def cases(corpus):
    variant, name = ENGLISH if corpus.lang == "en" else OTHERS
    for given in short_inputs(corpus, TOKENS):
        timed = partial(calls, timed=given.timed, warm=given.warm)
        ours = timed(partial(predictor, name))
        peers = {"MultiHashEmbed": timed(stock_predictor)}
        yield Case("`PieceEmbed.v1`", given.name, variant, ours, peers, given.tokens)
        if corpus.lang == "en":
            yield pipeline_case(given.as_strings())
