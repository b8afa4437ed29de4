"""Describes a vocabulary as a tokenizer.json."""

import json
import sys
import unicodedata
from typing import Any

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers

from ..vocabularies import units
from ..vocabularies.converting import add_control_pieces
from ..vocabularies.listed import ListedVocabulary
from ..vocabularies.spec import Spec


def tokenizer_spec(vocabulary: Any) -> Spec:
    if isinstance(vocabulary, ListedVocabulary):
        return _listed_spec(vocabulary)
    spec: Spec = json.loads(vocabulary.spec) | {"padding": None, "truncation": None}
    model = spec["model"]
    if model["type"] == "BPE":
        model["dropout"] = None
    if isinstance(vocab := model["vocab"], dict):
        # Added tokens are numbered from the model's size, so it may have no gaps.
        added = {token["id"]: token["content"] for token in spec["added_tokens"]}
        gaps = set(range(len(vocabulary))).difference(vocab.values(), added)
        last = max([*gaps, *vocab.values()])
        vocab |= {_filler(id_): id_ for id_ in gaps}
        vocab |= {piece: id_ for id_, piece in added.items() if id_ < last}
    return spec


def _filler(id_: int) -> str:
    """The name of an id that no text gets."""
    return f"<no piece {id_}>"


def _listed_spec(vocabulary: Any) -> Spec:
    pieces, roles = vocabulary.pieces, vocabulary.roles
    if "unk" not in roles:
        raise ValueError(
            "`tokenizers` cannot drop unknown words, as this vocabulary does. Train "
            "it with an unknown piece, or save it as a .pieces file."
        )
    control = {pieces[id_]: id_ for id_ in sorted(vocabulary.control_ids)}
    named = {id_: p for p, id_ in (vocabulary.listed | control).items() if p}
    vocab = {named.get(id_) or _filler(id_): id_ for id_ in range(len(pieces))}
    tokenizer = Tokenizer(models.WordLevel(vocab, pieces[roles["unk"]]))
    normalizing, splitting = _STAGES[vocabulary.stored_as](vocabulary)
    tokenizer.normalizer = normalizers.Sequence(normalizing)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(splitting)
    if vocabulary.kind != "word":
        tokenizer.decoder = decoders.Fuse()
    add_control_pieces(tokenizer, roles, list(control))
    spec: Spec = json.loads(tokenizer.to_str())
    processor = spec["post_processor"]
    second = [{"Sequence": {"id": "B", "type_id": 1}}]
    second += [{"SpecialToken": {"id": "eos", "type_id": 1}}] * ("eos" in roles)
    processor["pair"] = processor["single"] + second
    return spec


def _any_of(strings: list[str]) -> Regex:
    return Regex("|".join("".join(f"\\x{{{ord(c):x}}}" for c in s) for s in strings))


def _word_stages(vocabulary: Any) -> tuple[list[Any], list[Any]]:
    # Python gives a word's last sigma its final form, and `tokenizers` does not.
    ignored = r"\p{Case_Ignorable}*"
    final = Regex(
        rf"(?!\p{{Case_Ignorable}})\p{{Cased}}{ignored}\KΣ(?!{ignored}\p{{Cased}})"
    )
    lowering = [normalizers.Replace(final, "ς"), normalizers.Lowercase()]
    gaps = pre_tokenizers.Split(_any_of(vocabulary.rules.separators), "removed")
    return lowering * vocabulary.rules.lower, [gaps]


def _char_stages(vocabulary: Any) -> tuple[list[Any], list[Any]]:
    listed, form = vocabulary.listed, vocabulary.state()["normalize"]
    unstable = [p for p in listed if len(p) == 1 and vocabulary.normalize(p) != p]
    # A listed character hides from normalising as a private-use one.
    hidden = [(piece, chr(0x10F000 - n)) for n, piece in enumerate(unstable)]
    steps = [normalizers.Replace(piece, stand_in) for piece, stand_in in hidden]
    steps += [getattr(normalizers, form)()] if form else []
    steps += [normalizers.Replace(stand_in, piece) for piece, stand_in in hidden]
    aliases = {vocabulary.normalize(piece): piece for piece in unstable}
    steps += [
        normalizers.Replace(alias, piece)
        for alias, piece in aliases.items()
        if len(alias) == 1 and alias not in listed
    ]
    everything = map(chr, range(sys.maxunicode + 1))
    dropped = [c for c in everything if c.isspace() and c not in listed]
    splitting = [pre_tokenizers.Split(_any_of(dropped), "removed")] if dropped else []
    return steps, [*splitting, pre_tokenizers.Split(Regex(r"[\s\S]"), "isolated")]


def _unit_stages(vocabulary: Any) -> tuple[list[Any], list[Any]]:
    forms = {}
    if vocabulary.rule == "mora":
        half_width = map(chr, range(ord("ｦ"), 0xFFA0))
        forms = {kana: unicodedata.normalize("NFKC", kana) for kana in half_width}
        voiced = map(chr, range(ord("ぁ"), ord("ヺ") + 1))
        forms |= {unicodedata.normalize("NFD", kana): kana for kana in voiced}
    pattern = Regex(units.PATTERNS[vocabulary.rule])
    return (
        [normalizers.Replace(old, new) for old, new in forms.items() if old != new],
        [
            pre_tokenizers.Split("\n", "removed"),
            pre_tokenizers.Split(pattern, "isolated"),
        ],
    )


_STAGES = {"words": _word_stages, "chars": _char_stages, "units": _unit_stages}
