"""Initializing an encoder from a cached checkpoint, and loading a saved one."""

from functools import partial

from harness import Case
from peers import CHECKPOINTS, curated_model, empty_curated, load_curated, new_model

from spacy_pieces.encoders.architectures import piece_encoder
from spacy_pieces.loaders import HFPieceEncoderLoader


def initializing(family):
    loader = HFPieceEncoderLoader(name=CHECKPOINTS[family])
    return piece_encoder(loader=loader).initialize


def loading(family):
    return partial(piece_encoder().from_bytes, new_model(family).to_bytes())


def curated_initializing(family):
    return partial(load_curated, family)


def curated_loading(family):
    return partial(empty_curated(family).from_bytes, curated_model(family).to_bytes())


def cases(corpus):
    if corpus.name != "UD en":  # no text is involved
        return
    for family in CHECKPOINTS:
        for feature, ours, theirs in (
            ("initialize", initializing, curated_initializing),
            ("load", loading, curated_loading),
        ):
            peers = {"curated": partial(theirs, family)}
            yield Case(feature, "", family, partial(ours, family), peers)
