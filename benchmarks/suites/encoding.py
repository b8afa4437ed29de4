"""The encoder on Docs: as a model, as a component, and read back from a Doc."""

from functools import partial
from itertools import accumulate, islice

import spacy
from common import batches
from corpora import Input
from harness import Case, calls
from peers import CHECKPOINTS, curated_model, new_model, tokenize_and_align

from spacy_pieces.encoders.encoder import MODES
from spacy_pieces.pipeline import PieceAnnotator


def predict(family, mode):
    return new_model(family, mode).predict


def component(family, mode="context"):
    pipe = PieceAnnotator(new_model(family, mode))
    return lambda docs: pipe(docs[0]) if len(docs) == 1 else list(pipe.pipe(docs))


def curated_predict(family):
    return curated_model(family).predict


def aligned_cases(family, given):
    """No peer has a component for pieces alone, so its model stands in."""
    timed = partial(calls, timed=given.timed, warm=given.warm[-1:])
    peers = {"curated": timed(partial(curated_predict, family))}
    # Its alignment takes minutes over a long doc, which it would cut into spans.
    if given.name != "long doc":
        peers["spacy-transformers"] = timed(partial(tokenize_and_align, family))
    systems = {f"model, `{mode}`": partial(predict, family, mode) for mode in MODES}
    systems["component"] = partial(component, family)
    for feature, build in systems.items():
        ours = calls(build, given.timed, given.warm)
        yield Case(feature, given.name, family, ours, peers, given.tokens)


def read_doc(doc):
    return doc._.pieces


def read_tokens(doc):
    return [token._.pieces for token in doc]


def read_peers_doc(doc):
    strings, align = doc._.peer_pieces
    return [strings[index] for index in align.dataXd.ravel().tolist()]


def read_peers_tokens(doc):
    strings, align = doc._.peer_pieces
    return [[strings[i] for i in align[t.i].dataXd.ravel().tolist()] for t in doc]


def access_cases(family, given):
    """spacy-transformers keeps the strings and an alignment in `doc._.trf_data`."""
    docs = [doc for batch in given.timed for doc in batch]

    def ours(read):
        component(family)(docs)
        return read

    def theirs(read):
        spacy.tokens.Doc.set_extension("peer_pieces", default=None, force=True)
        run = tokenize_and_align(family)
        for doc in docs:
            (strings,), align = run([doc])
            doc._.peer_pieces = strings, align
        return read

    for feature, read, peers_read in (
        ("`doc._.pieces`", read_doc, read_peers_doc),
        ("`token._.pieces`", read_tokens, read_peers_tokens),
    ):
        own = calls(partial(ours, read), docs)
        peers = {"spacy-transformers": calls(partial(theirs, peers_read), docs)}
        yield Case(feature, given.name, family, own, peers, given.tokens)


def first_batch(corpus):
    """A new encoder's first 25,000 tokens, or as many as there are before the end."""
    docs = [doc for batch in corpus.inputs["batch"].warm for doc in batch]
    docs = docs[: sum(total <= 25_000 for total in accumulate(map(len, docs)))]
    return Input("first batch", [], batches(docs, 64), sum(map(len, docs)))


def cases(corpus):
    for family in CHECKPOINTS:
        yield from islice(aligned_cases(family, first_batch(corpus)), 1)
        for given in corpus.inputs.values():
            yield from aligned_cases(family, given)
    for name in ("sentence", "batch"):
        yield from access_cases("XLM-R", corpus.inputs[name])
