"""Small random encoders of every family."""

from functools import cache

import spacy
import torch
from transformers import AutoConfig, AutoModel, BertTokenizer

WIDTH = 16
POSITIONS = 40
PACKED = [
    "bert",
    "roberta",
    "xlm-roberta",
    "camembert",
    "electra",
    "distilbert",
    "mpnet",
    "albert",
]
PADDED = ["modernbert", "deberta-v2", "longformer", "convbert"]
_EXTRAS = {
    "albert": {"embedding_size": 8},
    "electra": {"embedding_size": 8},
    "convbert": {"embedding_size": WIDTH},
    "longformer": {"attention_window": 8},
    "distilbert": {"hidden_dim": 24},
    "modernbert": {
        "local_attention": 8,
        **dict.fromkeys(["pad_token_id", "bos_token_id", "cls_token_id"], 0),
        **dict.fromkeys(["eos_token_id", "sep_token_id"], 3),
    },
}


def tiny_module(family, vocab_size=60, auto=AutoModel, dropout=0.0):
    config = AutoConfig.for_model(
        family,
        vocab_size=vocab_size,
        hidden_size=WIDTH,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=24,
        max_position_embeddings=POSITIONS,
        **_EXTRAS.get(family, {}),
    )
    for key, value in config.to_dict().items():
        if "dropout" in key and isinstance(value, float):
            setattr(config, key, dropout)
    torch.manual_seed(0)
    module = auto.from_config(config).eval()
    with torch.no_grad():
        # Fresh biases are zeros and fresh norms are ones, which would hide mix-ups.
        for parameter in module.parameters():
            parameter += 0.2 * torch.randn_like(parameter)
    return module


WORDS = "the a cat dog sat ran on mat Paris London in is big small . good bad".split()  # noqa: SIM905
PIECES = [
    *("[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]"),
    *WORDS,
    *(prefix + letter for letter in "bcdefghinorstx" for prefix in ("", "##")),
    "##a",
]


def save_checkpoint(folder, family="bert", **options):
    """A tiny encoder of any family, with a WordPiece vocabulary."""
    tiny_module(family, len(PIECES), **options).save_pretrained(folder)
    vocab = {piece: id_ for id_, piece in enumerate(PIECES)}
    BertTokenizer(vocab=vocab, do_lower_case=False).save_pretrained(folder)
    return str(folder)


def block(checkpoint, **settings):
    """The config block of a tiny transformer."""
    architecture = {"@architectures": "spacy-pieces.Transformer.v1"}
    return {**architecture, "name": checkpoint, "width": WIDTH, **settings}


def build(checkpoint, **settings):
    """An initialized model."""
    config = {"model": block(checkpoint, **settings)}
    return spacy.registry.resolve(config)["model"].initialize()


def docs(*texts):
    return list(_english().pipe(texts))


@cache
def _english():
    return spacy.blank("en")
