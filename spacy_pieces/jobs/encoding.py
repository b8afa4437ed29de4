"""Encodes a corpus to ids and alignment."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

import srsly
from spacy.tokens import DocBin

from ..corpora import Shard, Source, as_corpus, read_shards
from ..corpora.texts import SHARD_CHARACTERS
from ..opening import Opened, VocabularySource, open_source, token_rules
from ..pipeline.annotations import annotate
from ..tokenizing import DocMaker
from .formats import import_arrow, pack_arrow, pack_jsonl
from .outputs import Output
from .progress import with_progress
from .rows import IDS_COLUMN, Columns, aligned_columns, id_columns
from .stamps import STAMP_COLUMN, stamp_of
from .workers import Workers, in_order, start_workers

_SHAPING_PACKAGES = ("spacy-pieces", "spacy", "tokenizers", "sentencepiece")


@dataclass
class EncodeReport:
    texts: int = 0
    pieces: int = 0  # with markers
    shards: int = 0
    reused_shards: int = 0  # left by an interrupted run


def encode_corpus(
    vocabulary: VocabularySource,
    corpus: Source,
    output: str | Path,
    *,
    format: str | None = None,
    align: bool = True,
    mode: str | None = None,
    lang: str | None = None,
    n_process: int = 1,
    scheduler: str | None = None,
    force: bool = False,
    progress: bool = False,
    shard_characters: int = SHARD_CHARACTERS,
) -> EncodeReport:
    """Write a row for each text, in order. An interrupted call resumes when repeated.

    output: A .parquet, .jsonl or .spacy file; a folder, with `format`; or `"-"`.
    align: False writes `text` mode's ids alone, and runs no spaCy tokenizer.
    mode, lang: By default a pipeline's own, or else `context` and `en`.
    force: Whether to replace an output file that exists.
    """
    corpus = as_corpus(corpus)
    target = Output(output, format, corpus, force)
    if not align and (target.format == "spacy" or mode not in (None, "text")):
        raise ValueError(
            "Ids without alignment have no tokens, which .spacy files and the modes "
            "`context` and `token` need. Keep the alignment."
        )
    if target.format == "parquet":
        import_arrow()
    annotated = any(file.format == "spacy" for file in corpus.files)
    job = EncodeJob(
        open_source(vocabulary), target.format, align, mode, lang, annotated
    )
    with target.reserved(), start_workers(job, n_process, scheduler) as workers:
        run = _Run(job, workers, target)
        parts = run.parts(read_shards(corpus, shard_characters))
        target.write(with_progress(parts, corpus, progress))
    return run.report


class EncodeJob:
    """Turns a shard into its counts of texts and pieces, and its part of the output."""

    def __init__(
        self,
        opened: Opened,
        format: str,
        align: bool,
        mode: str | None,
        lang: str | None,
        annotated: bool,
    ) -> None:
        self._encoder = opened.encoder(mode if align else "text")
        self._docs = DocMaker(token_rules([opened], lang)) if align else None
        self._format = format
        self._annotated = annotated
        self._stamp = stamp_of(opened.vocabulary)

    def digest(self) -> str:
        """Of everything but the shard that shapes a part."""
        vocabulary = self._encoder.vocabulary
        settings = [
            [version(package) for package in _SHAPING_PACKAGES],
            [vocabulary.to_bytes(), sorted(vocabulary.allowed), self._encoder.mode],
            list(self._docs.rules) if self._docs else None,
            [self._format, self._annotated],
        ]
        return hashlib.sha256(srsly.msgpack_dumps(settings)).hexdigest()

    def __call__(self, shard: Shard) -> bytes:
        counts = EncodeReport()
        if self._docs and self._format == "spacy":
            part = self._docbin(self._docs, shard, counts)
        else:
            pack = pack_arrow if self._format == "parquet" else pack_jsonl
            part = pack(self._batches(shard, counts))
        return bytes(srsly.msgpack_dumps([counts.texts, counts.pieces, part]))

    def _batches(self, shard: Shard, counts: EncodeReport) -> Iterator[Columns]:
        for columns in self._columns(shard):
            ids, bounds = columns[IDS_COLUMN]
            counts.texts += len(bounds) - 1
            counts.pieces += len(ids)
            yield {**columns, STAMP_COLUMN: [self._stamp] * (len(bounds) - 1)}

    def _columns(self, shard: Shard) -> Iterator[Columns]:
        if self._docs is None:
            texts = shard.texts or [doc.text for doc in shard.docs()]
            yield id_columns(self._encoder.encode_strings(texts))
            return
        for docs in self._docs.batches(shard):
            texts = shard.texts or [doc.text for doc in docs]
            yield aligned_columns(self._encoder.encode(docs), docs, texts)

    def _docbin(self, maker: DocMaker, shard: Shard, counts: EncodeReport) -> bytes:
        docbin = DocBin(store_user_data=True)
        if not self._annotated:
            docbin = DocBin(attrs=[], store_user_data=True)
        for docs in maker.batches(shard):
            encoded = self._encoder.encode(docs, spans=True)
            annotate(docs, encoded, self._encoder.vocabulary.piece_array)
            for doc in docs:
                docbin.add(doc)
            counts.texts += len(docs)
            counts.pieces += len(encoded.ids)
        return docbin.to_bytes()


class _Run:
    """Takes each part from an earlier run if it can, and else from the workers."""

    def __init__(self, job: EncodeJob, workers: Workers, target: Output) -> None:
        self.report = EncodeReport()
        self._job, self._workers, self._target = job, workers, target
        self._settings = job.digest()[:24]

    def parts(self, shards: Iterator[Shard]) -> Iterator[bytes]:
        for result in in_order(map(self._submit, shards), self._workers):
            texts, pieces, part = srsly.msgpack_loads(result)
            self.report.shards += 1
            self.report.texts += texts
            self.report.pieces += pieces
            if texts:
                yield part
        if not self.report.texts:  # an empty corpus still has columns
            yield srsly.msgpack_loads(self._job(Shard()))[-1]

    def _submit(self, shard: Shard) -> Callable[[], bytes]:
        key = f"{self._settings}-{shard.digest()[:32]}"
        if (saved := self._target.saved_part(key)) is not None:
            self.report.reused_shards += 1
            return lambda: saved
        return partial(self._finish, key, self._workers.submit(shard))

    def _finish(self, key: str, wait: Callable[[], bytes]) -> bytes:
        result = wait()
        self._target.save_part(key, result)
        return result
