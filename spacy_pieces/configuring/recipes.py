"""The model and training blocks of each kind of pipeline."""

from typing import Any

Block = dict[str, Any]
TRANSFORMER_WIDTH = "${components.tok2vec.model.width}"
EMBED_WIDTH = "${components.tok2vec.model.encode.width}"


def transformer(checkpoint: Block, width: int, gpu: bool) -> Block:
    return {
        "@architectures": "spacy-pieces.Transformer.v1",
        **checkpoint,
        "width": width,
        "precision": "float32",
        "window": 144,
        "stride": 104,
        "pooling": "mean",
        "frozen": False,
        "mixed_precision": gpu,
    }


def transformer_training(width: int, gpu: bool) -> Block:
    """Narrow encoders take a higher rate, and wide ones diverge at it."""
    rate = 1e-4 if width < 768 else 5e-5 if width < 1024 else 2e-5
    return {
        "max_steps": 20_000,
        "batcher": _batcher(2000 if gpu else 500),
        "optimizer": {
            "@optimizers": "Adam.v1",
            "use_averages": False,
            "learn_rate": {
                "@schedules": "warmup_linear.v1",
                "initial_rate": rate,
                "warmup_steps": 100,
                "total_steps": 20_000,
            },
        },
    }


def embed(checkpoint: Block) -> Block:
    return {
        "@architectures": "spacy.Tok2Vec.v2",
        "embed": {
            "@architectures": "spacy-pieces.PieceEmbed.v1",
            **checkpoint,
            "width": EMBED_WIDTH,
            "frozen": True,
            "pooling": ["mean", "last"],
            "features": {
                "@architectures": "spacy.MultiHashEmbed.v2",
                "width": EMBED_WIDTH,
                "attrs": ["PREFIX", "SUFFIX", "SHAPE"],
                "rows": [2500, 2500, 2500],
                "include_static_vectors": False,
            },
        },
        "encode": {
            "@architectures": "spacy.MaxoutWindowEncoder.v2",
            "width": 96,
            "depth": 3,
            "window_size": 1,
            "maxout_pieces": 3,
        },
    }


def embed_training() -> Block:
    growing = {"@schedules": "compounding.v1", "start": 100, "stop": 300}
    return {
        "dropout": 0.3,
        "batcher": _batcher({**growing, "compound": 1.001}),
        "optimizer": {
            "@optimizers": "Adam.v1",
            "learn_rate": 0.002,
            "use_averages": True,
        },
    }


def _batcher(size: int | Block) -> Block:
    """By words, as neither kind of model pads. No doc is too long to learn from."""
    return {
        "@batchers": "spacy.batch_by_words.v1",
        "size": size,
        "tolerance": 0.2,
        "discard_oversize": False,
    }
