"""Trains byte-level BPE, WordPiece and Unigram with `tokenizers`' trainers."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from tokenizers import (
    Regex,
    Tokenizer,
    decoders,
    models,
    normalizers,
    pre_tokenizers,
    trainers,
)

from ..vocabularies import Vocabulary
from ..vocabularies.converting import add_control_pieces, from_tokenizer
from ..vocabularies.spec import build
from .plan import Plan, no_pieces_error

DEFAULT_SIZE = 30_000
# The trainers set aside memory for the whole size before they start.
MAX_SIZE = 5_000_000
# They take quadratic time over a word, so texts are cut: after a word, if one ends.
_LONGEST_PART = 1000
_PARTS = re.compile(rf"(?s).{{1,{_LONGEST_PART}}}(?<=\S)(?!\S)|.{{1,{_LONGEST_PART}}}")
_CONTROL = {
    "bpe": {"bos": "<s>", "pad": "<pad>", "eos": "</s>", "mask": "<mask>"},
    "wordpiece": {
        "pad": "[PAD]",
        "unk": "[UNK]",
        "bos": "[CLS]",
        "eos": "[SEP]",
        "mask": "[MASK]",
    },
    "unigram": {
        "bos": "<s>",
        "pad": "<pad>",
        "eos": "</s>",
        "unk": "<unk>",
        "mask": "<mask>",
    },
}


def train_subwords(
    batches: Iterable[list[str]], plan: Plan, kind: str, lower: bool
) -> Vocabulary:
    control, roles = plan.control_pieces(**_CONTROL[kind])
    plan.room_after(len(control) + 256 * (kind == "bpe"))
    size = plan.size or DEFAULT_SIZE
    if size > MAX_SIZE:
        raise ValueError(f"size is over the limit of {MAX_SIZE:,} pieces. Lower it.")
    common = {"vocab_size": size, "special_tokens": control, "show_progress": False}
    unknown = control[roles["unk"]] if "unk" in roles else None
    if kind == "bpe":
        tokenizer, trainer = _byte_bpe(common, plan.min_count, lower)
    elif kind == "wordpiece":
        tokenizer, trainer = _wordpiece(common, plan.min_count, lower, unknown)
    else:
        tokenizer, trainer = _unigram(common, lower, unknown)

    # Only Unigram's trainer has no minimum count of its own.
    counting = kind == "unigram" and plan.min_count > 1
    words: Counter[str] = Counter()
    _run(tokenizer, trainer, _noting_words(batches, words, counting), size)
    if not words:
        raise no_pieces_error(1)
    if counting:
        tokenizer = _without_rare(tokenizer, words, plan.min_count, len(control))
    if tokenizer.get_vocab_size() > size:
        raise _too_small_error(size)
    add_control_pieces(tokenizer, roles, control)
    return from_tokenizer(tokenizer, roles=roles)


def _byte_bpe(common: dict[str, Any], min_count: int, lower: bool) -> tuple[Any, Any]:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = normalizers.Lowercase() if lower else None
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    return tokenizer, trainers.BpeTrainer(
        min_frequency=min_count, initial_alphabet=alphabet, **common
    )


def _wordpiece(
    common: dict[str, Any], min_count: int, lower: bool, unknown: str | None
) -> tuple[Any, Any]:
    tokenizer = Tokenizer(models.WordPiece(unk_token=unknown))
    # Stripping accents would also turn `が` into `か`.
    tokenizer.normalizer = normalizers.BertNormalizer(
        lowercase=lower, strip_accents=False
    )
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.decoder = decoders.WordPiece()
    return tokenizer, trainers.WordPieceTrainer(min_frequency=min_count, **common)


def _unigram(
    common: dict[str, Any], lower: bool, unknown: str | None
) -> tuple[Any, Any]:
    tokenizer = Tokenizer(models.Unigram())
    steps = [normalizers.NFKC(), normalizers.Replace(Regex(r"\s"), " ")]
    tokenizer.normalizer = normalizers.Sequence(
        steps + [normalizers.Lowercase()] * lower
    )
    # No piece joins a word to its punctuation, which spaCy would part it from.
    punctuation = pre_tokenizers.Split(Regex(r"▁?\p{P}+"), "isolated")
    stages = [pre_tokenizers.Metaspace(), punctuation]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(stages)
    tokenizer.decoder = decoders.Metaspace()
    return tokenizer, trainers.UnigramTrainer(unk_token=unknown, **common)


def _noting_words(
    batches: Iterable[list[str]], words: Counter[str], every: bool
) -> Iterator[str]:
    """Pass the texts on in parts, and count the words of every one or of the first."""
    for batch in batches:
        for text in chain.from_iterable(map(_parts, batch)):
            if every or not words:
                words.update(text.split())
            yield text


def _parts(text: str) -> list[str]:
    return [text] if len(text) <= _LONGEST_PART else _PARTS.findall(text)


def _run(tokenizer: Any, trainer: Any, texts: Iterator[str], size: int) -> None:
    try:
        tokenizer.train_from_iterator(texts, trainer)
    except Exception as error:  # `tokenizers` raises nothing narrower
        if "not large enough" in str(error):
            raise _too_small_error(size) from None
        raise


def _too_small_error(size: int) -> ValueError:
    return ValueError(
        f"A size of {size:,} has no room for the corpus's characters, which each need "
        'a piece. Raise the size, or use kind="bpe", which needs only 256.'
    )


def _without_rare(
    tokenizer: Any, words: Counter[str], min_count: int, n_control: int
) -> Any:
    """Drop the pieces of several characters that the corpus uses too seldom."""
    uses = np.zeros(tokenizer.get_vocab_size(), dtype=np.int64)
    for word, count in words.items():
        np.add.at(uses, tokenizer.encode(word).ids, count)
    spec = json.loads(tokenizer.to_str())
    spec["model"]["vocab"] = [
        (piece, score)
        for id_, (piece, score) in enumerate(spec["model"]["vocab"])
        if id_ < n_control or len(piece) == 1 or uses[id_] >= min_count
    ]
    return build(spec)
