"""The work behind `spacy pieces`, and the commands as whole processes."""

import subprocess
import sys
from functools import partial
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

import peer_script
from harness import Case
from peers import CHECKPOINTS, new_vocabulary, unused_tokenizer, vocabulary

from spacy_pieces.encoders.encoder import MODES
from spacy_pieces.jobs import corpus_stats, decode_corpus, encode_corpus
from spacy_pieces.outputs import write_lines

FILE_CHARACTERS = 300_000
FAMILY = "BERT"


def job_cases(corpus, folder):
    totals = accumulate(map(len, corpus.sentences))
    count = sum(total <= FILE_CHARACTERS for total in totals)
    tokens, lang = sum(map(len, corpus.docs[:count])), corpus.lang
    source, encoded = folder / "in.txt", folder / "ids.parquet"
    output = folder / "out.parquet"
    write_lines(source, corpus.sentences[:count])
    encode_corpus(vocabulary(FAMILY), source, encoded, align=False)

    def case(feature, ours, theirs):
        own = lambda: partial(ours, new_vocabulary(FAMILY))  # noqa: E731
        return Case(feature, "file", FAMILY, own, {"a script": theirs}, tokens)

    def script(job, source, *more):
        return lambda: partial(job, unused_tokenizer(FAMILY), source, output, *more)

    encode = partial(encode_corpus, corpus=source, output=output, lang=lang, force=True)
    aligning = script(peer_script.encode, source, lang)
    for mode in MODES:
        yield case(f"`encode_corpus`, `{mode}`", partial(encode, mode=mode), aligning)
    yield case(
        "`encode_corpus`, ids alone",
        partial(encode, align=False),
        script(peer_script.ids, source),
    )
    yield case(
        "`decode_corpus`",
        lambda pieces: write_lines(output, decode_corpus(pieces, encoded)),
        script(peer_script.decode, encoded),
    )
    yield case(
        "`corpus_stats`",
        partial(corpus_stats, corpus=source, lang=lang),
        script(peer_script.stats, source, lang),
    )


def process(*arguments):
    line = [sys.executable, *map(str, arguments)]
    return lambda: partial(subprocess.run, line, check=True, capture_output=True)


def process_cases(corpus, folder):
    """With Python's start, the imports and the checkpoint's loading."""
    name, output = CHECKPOINTS[FAMILY], folder / "out.parquet"
    sentence, whole = folder / "sentence.txt", folder / "whole.txt"
    write_lines(sentence, corpus.sentences[:1])
    write_lines(whole, corpus.sentences)
    for command, given, source, job, rest in (
        ("show", "sentence", sentence, "encode", [corpus.sentences[0]]),
        ("encode", "whole corpus", whole, "encode", [whole, output, "--force"]),
        ("stats", "whole corpus", whole, "stats", [whole]),
        ("decode", "file", folder / "ids.parquet", "decode", [folder / "ids.parquet"]),
    ):
        ours = process("-m", "spacy", "pieces", command, name, *rest)
        peers = {"a script": process(peer_script.__file__, job, name, source, output)}
        yield Case(f"`spacy pieces {command}`", given, FAMILY, ours, peers)


def cases(corpus):
    with TemporaryDirectory() as folder:
        yield from job_cases(corpus, Path(folder))
        if corpus.lang == "en":
            yield from process_cases(corpus, Path(folder))
