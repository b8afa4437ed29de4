"""Japanese BERT beside its tokenizer class, with spacy-alignments for the alignment.

The checkpoints' vocabularies are learnt from the first half of the corpus.
"""

from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Case, calls
from japanese_ids import KINDS, build_checkpoint
from short_inputs import short_inputs
from spacy_alignments import get_alignments
from transformers import AutoTokenizer

from spacy_pieces.encoders import Encoder
from spacy_pieces.loaders import HFPieceEncoderLoader

TOKENS = 10_000


def load(texts, dictionary, kind):
    with TemporaryDirectory() as temporary:
        folder = build_checkpoint(Path(temporary, "bert"), texts, dictionary, kind)
        vocabulary = HFPieceEncoderLoader(name=folder).load()
        return vocabulary, AutoTokenizer.from_pretrained(folder)


def encoder(checkpoint, mode=None):
    """A copy of the vocabulary, which has caches of its own."""
    vocabulary = checkpoint()[0]
    built = Encoder(vocabulary.from_bytes(vocabulary.to_bytes()), mode or "text")
    return built.encode if mode else built.encode_strings


def tokenizer(checkpoint):
    return checkpoint()[1]


def aligner(checkpoint):
    reference = tokenizer(checkpoint)

    def run(docs):
        rows = reference([doc.text for doc in docs]).input_ids
        return [
            get_alignments([t.text for t in doc], reference.convert_ids_to_tokens(ids))
            for doc, ids in zip(docs, rows, strict=True)
        ]

    return run


def checkpoint_cases(checkpoint, variant, given):
    texts = given.as_strings()
    ours = calls(partial(encoder, checkpoint), texts.timed, texts.warm)
    peers = {"its class": calls(partial(tokenizer, checkpoint), texts.timed)}
    yield Case("Japanese BERT, strings", given.name, variant, ours, peers, given.tokens)
    peers = {"its class, aligned": calls(partial(aligner, checkpoint), given.timed)}
    for mode in ("text", "context"):
        ours = calls(partial(encoder, checkpoint, mode), given.timed, given.warm)
        feature = f"Japanese BERT, `{mode}`"
        yield Case(feature, given.name, variant, ours, peers, given.tokens)


def cases(corpus):
    texts = corpus.sentences[: len(corpus.sentences) // 2]
    for dictionary, kind in KINDS if corpus.lang == "ja" else ():
        checkpoint = cache(partial(load, texts, dictionary, kind))
        for given in short_inputs(corpus, TOKENS):
            yield from checkpoint_cases(checkpoint, f"{dictionary} {kind}", given)
