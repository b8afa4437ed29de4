"""Tiny checkpoints, and tiny pipelines of both kinds that are trained on them."""

import numpy as np
import spacy
import torch
import transformers
from spacy.pipeline import Sentencizer
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

CURATED = "spacy-curated-transformers"
WIDTH = 16
TAGGED = [
    ("the cat sat on the mat .", "D N V P D N X", "pets"),
    ("a dog barked at the cats .", "D N V P D N X", "pets"),
    ("the bank lent money .", "D N V N X", "money"),
    ("prices fell at a bank .", "N V P D N X", "money"),
]
TEXTS = [
    "the cat sat on the mat. prices fell at a bank. " * 6,
    "a dog",
    "",
    "the  bank\n\nlent \u200b money, [SEP] 中 unbelievably. ",
    "x",
]
_WORDS = sorted({word for text, _, _ in TAGGED for word in text.split()})
PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *_WORDS]
PIECES += [prefix + letter for letter in "bfhijklmnpqrsuvxy" for prefix in ("", "##")]

#: curated's name and its settings, for each Hugging Face model type.
FAMILIES = {
    "bert": ("Bert", {}),
    "roberta": ("Roberta", {}),
    "xlm-roberta": ("Xlmr", {}),
    "camembert": ("Camembert", {}),
    "albert": ("Albert", {"embedding_width": 8}),
}
CURATED_SIZES = {
    "hidden_width": WIDTH,
    "intermediate_width": 32,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
}


def save_checkpoint(folder, model_type="bert", tokenizer=None, **settings):
    if tokenizer is None:
        vocab = {piece: id_ for id_, piece in enumerate(PIECES)}
        tokenizer = transformers.BertTokenizer(vocab=vocab, model_max_length=48)
    if model_type in ("roberta", "xlm-roberta", "camembert"):
        settings |= {"max_position_embeddings": 514, "type_vocab_size": 1}
        settings |= {"layer_norm_eps": 1e-5}
    if model_type == "albert":
        settings |= {"embedding_size": 8}
    config = transformers.AutoConfig.for_model(
        model_type,
        vocab_size=len(tokenizer),
        pad_token_id=tokenizer.pad_token_id,
        hidden_size=WIDTH,
        intermediate_size=32,
        num_attention_heads=2,
        num_hidden_layers=2,
        initializer_range=0.3,
        **settings,
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def examples(nlp):
    gold = [
        (text, {"tags": tags.split(), "cats": {"pets": 0, "money": 0, topic: 1}})
        for text, tags, topic in TAGGED
    ]
    docs = [Sentencizer()(nlp.make_doc(text)) for text, _ in gold]
    return list(map(Example.from_dict, docs, [values for _, values in gold]))


def train(nlp, steps, rate=0.01):
    """The tagger's loss at each step."""
    optimizer = Adam(rate)
    return [nlp.update(examples(nlp), sgd=optimizer)["tagger"] for _ in range(steps)]


def finish(nlp, tok2vec, steps=6):
    """Add a tagger and a textcat, and train them."""
    fix_random_seed(0)
    tagger = {"@architectures": "spacy.Tagger.v2", "tok2vec": tok2vec}
    textcat = {"@architectures": "spacy.TextCatCNN.v2", "exclusive_classes": True}
    nlp.add_pipe("tagger", config={"model": tagger})
    # A textcat initializes its model on a doc that has no sentences.
    if "sent_spans" not in str(tok2vec):
        nlp.add_pipe("textcat", config={"model": {**textcat, "tok2vec": tok2vec}})
    nlp.initialize(lambda: examples(nlp))
    train(nlp, steps)
    return nlp


def curated_model(family="bert", **settings):
    name, sizes = FAMILIES[family]
    return {
        "@architectures": f"{CURATED}.{name}Transformer.v1",
        "vocab_size": len(PIECES),
        "piece_encoder": {"@architectures": f"{CURATED}.BertWordpieceEncoder.v1"},
        "with_spans": {
            "@architectures": f"{CURATED}.WithStridedSpans.v1",
            "window": 12,
            "stride": 8,
        },
        **CURATED_SIZES,
        **sizes,
        **settings,
    }


def curated_listener(pooling=None):
    return {
        "@architectures": f"{CURATED}.LastTransformerLayerListener.v1",
        "width": WIDTH,
        "pooling": pooling or {"@layers": "reduce_mean.v1"},
    }


def curated_pipeline(model, loaders, listener=None, steps=6, **settings):
    fix_random_seed(0)
    nlp = spacy.blank("xx")
    config = {"model": model, **settings}
    nlp.add_pipe("curated_transformer", name="transformer", config=config)
    nlp.config["initialize"]["components"]["transformer"] = loaders
    return finish(nlp, listener or curated_listener(), steps)


def wordpiece_loaders(folder):
    """curated's own pieces, for a transformer with random weights."""
    path = folder / "vocab.txt"
    path.write_text("\n".join(PIECES), encoding="utf-8")
    loader = {"@model_loaders": f"{CURATED}.WordpieceLoader.v1", "path": str(path)}
    return {"piecer_loader": loader}


def transformers_pipeline(checkpoint, spans="strided", inline=None, **settings):
    """inline: The version of `Tok2VecTransformer` to use in place of listeners."""
    get_spans = {"@span_getters": f"spacy-transformers.{spans}_spans.v1"}
    if spans == "strided":
        get_spans |= {"window": 8, "stride": 6}
    model = {"name": checkpoint, "get_spans": get_spans, "tokenizer_config": {}}
    model |= settings
    pooling = {"pooling": {"@layers": "reduce_mean.v1"}}
    nlp = spacy.blank("xx")
    if spans == "sent":
        nlp.add_pipe("sentencizer")
    if inline:
        architecture = f"spacy-transformers.Tok2VecTransformer.v{inline}"
        return finish(nlp, {"@architectures": architecture, **model, **pooling})
    nlp.add_pipe("transformer", config={"model": model})
    listener = {"@architectures": "spacy-transformers.TransformerListener.v1"}
    return finish(nlp, listener | pooling)


def predictions(nlp, texts=TEXTS):
    """Every token's tag scores and every doc's category scores, end to end."""
    docs = list(nlp.pipe(texts))
    tags = nlp.get_pipe("tagger").model.predict([doc for doc in docs if len(doc)])
    cats = [list(doc.cats.values()) for doc in docs]
    return np.concatenate([np.ravel(scores) for scores in (*tags, *cats)])


def assert_same(actual, expected, tolerance=1e-5):
    assert np.std(expected) > 0.01
    np.testing.assert_allclose(actual, expected, atol=tolerance, rtol=0)
