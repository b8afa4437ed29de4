"""Docs to token vectors with all-MiniLM-L6-v2, in every language.

curated gets our pieces and Transformer.v1's windows, so that the two do the same work.
"""

from functools import cache, partial

import spacy
from harness import Case, calls
from short_inputs import short_inputs
from spacy_curated_transformers.models import architectures, hf_loader, pooling
from spacy_curated_transformers.models.with_strided_spans import (
    build_with_strided_spans_v1,
)
from spacy_transformers.span_getters import configure_strided_spans
from thinc.api import reduce_mean

from spacy_pieces.accelerate.architectures import accelerated_transformer
from spacy_pieces.curated import architectures as drop_ins
from spacy_pieces.encoders.architectures import piece_encoder
from spacy_pieces.loaders import HFPieceEncoderLoader
from spacy_pieces.transformer.architectures import transformer

NAME = "sentence-transformers/all-MiniLM-L6-v2"
TOKENS = 1000
WINDOWS = {"window": 144, "stride": 104}
PEERS_ARCHITECTURE = "spacy-transformers.Tok2VecTransformer.v3"


def new_transformer(precision="float32"):
    return transformer(name=NAME, width=384, precision=precision)


def new_spacy_transformers(build=None):
    build = build or spacy.registry.architectures.get(PEERS_ARCHITECTURE)
    spans = configure_strided_spans(window=128, stride=96)
    return build(name=NAME, get_spans=spans, tokenizer_config={}, pooling=reduce_mean())


def new_accelerated():
    build = partial(accelerated_transformer, architecture=PEERS_ARCHITECTURE)
    return new_spacy_transformers(build)


@cache
def initialized(build, *arguments):
    return build(*arguments).initialize()


def predictor(build, *arguments):
    return initialized(build, *arguments).predict


@cache
def curated_predictor(drop_in):
    model = architectures.build_bert_transformer_model_v1(
        vocab_size=30522,
        hidden_width=384,
        intermediate_width=1536,
        num_hidden_layers=6,
        piece_encoder=piece_encoder(loader=HFPieceEncoderLoader(name=NAME)),
        with_spans=(drop_ins.windows if drop_in else build_with_strided_spans_v1)(
            **WINDOWS
        ),
    )
    inner = model.get_ref("transformer")
    inner.init = hf_loader.build_hf_transformer_encoder_loader_v1(name=NAME)
    inner.attrs["_all_layer_outputs"] = False
    model.initialize()
    pool = pooling.with_ragged_last_layer(
        drop_ins.pooling() if drop_in else reduce_mean()
    )
    return lambda docs: pool.predict(model.predict(docs).last_hidden_layer_states)


def prediction_cases(given):
    """In an order that lets neighbours share their peers' timings."""
    warm = [given.warm[0][:2]]
    timed = partial(calls, timed=given.timed, warm=warm)
    first = {"spacy-transformers": timed(partial(predictor, new_spacy_transformers))}
    second = {"curated": timed(partial(curated_predictor, False))}
    for feature, build, peers in (
        ("`AcceleratedTransformer.v1`", partial(predictor, new_accelerated), first),
        ("`Transformer.v1`", partial(predictor, new_transformer), first | second),
        (
            "`Transformer.v1`, bfloat16",
            partial(predictor, new_transformer, "bfloat16"),
            first | second,
        ),
        ("`Windows.v1` and `Pooling.v1`", partial(curated_predictor, True), second),
    ):
        yield Case(feature, given.name, "MiniLM", timed(build), peers, given.tokens)


def loading(build, doc):
    data = initialized(build).to_bytes()
    return lambda: build().from_bytes(data).predict([doc])


def cases(corpus):
    for given in short_inputs(corpus, TOKENS):
        yield from prediction_cases(given)
    if corpus.name == "UD en":
        ours, theirs = (
            partial(loading, build, corpus.docs[0])
            for build in (new_transformer, new_spacy_transformers)
        )
        peers = {"spacy-transformers": theirs}
        yield Case("`Transformer.v1`", "load and first call", "MiniLM", ours, peers)
