"""A checkpoint that is only a vocabulary and input embeddings."""

from pathlib import Path

import numpy as np
import spacy
from safetensors.numpy import save_file
from spacy.training import Example

ROOT = Path(__file__).parents[2]
PIECES = [
    *("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"),
    *("the", "a", "cat", "dog", "sat", "ran", "new", "york", "##s", "##ing", "."),
]
# As in many checkpoints, there are more rows than pieces.
TABLE = np.random.default_rng(0).normal(size=(len(PIECES) + 4, 6)).astype("float32")
KEY = "bert.embeddings.word_embeddings.weight"
WIDTH = 8
HASHED = {
    "@architectures": "spacy.MultiHashEmbed.v2",
    "width": WIDTH,
    "attrs": ["SHAPE"],
    "rows": [20],
    "include_static_vectors": False,
}
TAGGED = {"the cats sat": ["D", "N", "V"], "a dog ran .": ["D", "N", "V", "P"]}


def save_checkpoint(folder, pieces=PIECES, table=TABLE):
    (folder / "vocab.txt").write_text("\n".join(pieces), encoding="utf-8")
    save_file({KEY: table, "other.weight": table[:2]}, folder / "model.safetensors")
    return str(folder)


def hub_loader(name):
    return {"@model_loaders": "spacy-pieces.HFPieceEncoderLoader.v1", "name": name}


def encoder_block(loader, **settings):
    architecture = {"@architectures": "spacy-pieces.PieceEncoder.v1"}
    return {**architecture, "loader": loader, **settings}


def block(**settings):
    return {"@architectures": "spacy-pieces.PieceEmbed.v1", "width": WIDTH, **settings}


def build(**settings):
    return spacy.registry.resolve({"model": block(**settings)})["model"]


def table_of(model):
    layers = (layer for layer in model.walk() if layer.name == "piece_table")
    return next(layers).get_param("E")


def examples(nlp):
    return [
        Example.from_dict(nlp.make_doc(text), {"tags": tags})
        for text, tags in TAGGED.items()
    ]


def trained_tagger(**settings):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec", config={"model": block(**settings)})
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": WIDTH}
    model = {"@architectures": "spacy.Tagger.v2", "tok2vec": listener}
    nlp.add_pipe("tagger", config={"model": model})
    optimizer = nlp.initialize(lambda: examples(nlp))
    optimizer.learn_rate = 0.02
    for _ in range(30):
        nlp.update(examples(nlp), sgd=optimizer)
    return nlp


def tags(nlp, **options):
    return {doc.text: [t.tag_ for t in doc] for doc in nlp.pipe(TAGGED, **options)}
