"""Loads a vocab.json with its merges.txt."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..files import read_json_object, read_lines
from ..registry import model_loaders
from ..vocabularies import Vocabulary
from ..vocabularies.converting import add_control_pieces, from_tokenizer
from ..vocabularies.roles import BRACKETED, find_roles
from .base import Loader
from .checks import check_ids


def read_merges(path: str | Path, vocab: Mapping[str, int]) -> list[tuple[str, str]]:
    merges = []
    for number, line in enumerate(read_lines(path), start=1):
        parts = line.split()
        if not parts or line.startswith("#version"):
            continue
        if len(parts) != 2 or not all(p in vocab for p in (*parts, "".join(parts))):
            raise ValueError(
                f"Line {number} of '{path}' ({line[:40]!r}) is not a merge of two of "
                "the vocabulary's pieces. The file is cut off, or belongs to another "
                "vocab.json: download both again."
            )
        merges.append((parts[0], parts[1]))
    # A piece that two others would make, but no merge does, shows a lost line.
    # Some vocabularies do end with a few of those.
    unmade = vocab.keys() - {left + right for left, right in merges}
    n_lost = sum(
        any(piece[:cut] in vocab and piece[cut:] in vocab for cut in range(len(piece)))
        for piece in unmade
        if len(piece) < 100 and not BRACKETED.fullmatch(piece)
    )
    if n_lost > max(8, len(vocab) // 1000):
        raise ValueError(
            f"'{path}' is cut off: it lacks the merges for at least {n_lost:,} of "
            "the vocabulary's pieces. Download it again."
        )
    return merges


@model_loaders.register("spacy-pieces.ByteBpeLoader.v1")
@dataclass(frozen=True, kw_only=True)
class ByteBpeLoader(Loader):
    """vocab_path, merges_path: The vocab.json and the merges.txt.
    add_prefix_space: Whether to mark a text's first word with `Ġ`.
    bos_piece, eos_piece: The markers. By default `<s>` and `</s>`, if listed.
    """

    vocab_path: str | Path
    merges_path: str | Path
    add_prefix_space: bool = False
    bos_piece: str | None = None
    eos_piece: str | None = None

    def load(self) -> Vocabulary:
        from tokenizers import Tokenizer, decoders, models, pre_tokenizers

        vocab = read_json_object(self.vocab_path)
        if isinstance(vocab.get("model"), dict) or "Ġ" not in vocab:
            raise ValueError(
                f"'{self.vocab_path}' is not a byte-level vocab.json: it has no piece "
                "`Ġ`. Use spacy-pieces.TokenizerJsonLoader.v1 for a tokenizer.json, "
                "or spacy-pieces.HFPieceEncoderLoader.v1 for a checkpoint's folder."
            )
        check_ids(vocab, self.vocab_path)
        merges = read_merges(self.merges_path, vocab)
        tokenizer = Tokenizer(models.BPE(vocab, merges))
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(self.add_prefix_space)
        tokenizer.decoder = decoders.ByteLevel()

        made = {left + right for left, right in merges}
        control = {
            piece: id_
            for piece, id_ in vocab.items()
            if BRACKETED.fullmatch(piece) and piece not in made
        }
        chosen = {"bos": self.bos_piece, "eos": self.eos_piece}
        named = {name: vocab[name] for name in chosen.values() if name in vocab}
        roles = find_roles(control | named, self.vocab_path, **chosen)
        add_control_pieces(tokenizer, roles, list(control))
        return from_tokenizer(tokenizer, roles=roles)
