"""The three checkpoints that most suites use, in our hands and in our peers'."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import hf_hub_download
from spacy_curated_transformers import tokenization as curated
from thinc.api import Model

from spacy_pieces.encoders import set_vocabulary
from spacy_pieces.encoders.architectures import piece_encoder
from spacy_pieces.loaders import HFPieceEncoderLoader

CHECKPOINTS = {
    "BERT": "google-bert/bert-base-cased",
    "RoBERTa": "FacebookAI/roberta-base",
    "XLM-R": "FacebookAI/xlm-roberta-base",
}
_CURATED = {
    "BERT": curated.build_bert_wordpiece_encoder_v1,
    "RoBERTa": curated.build_byte_bpe_encoder_v1,
    "XLM-R": curated.build_xlmr_sentencepiece_encoder_v1,
}


@cache
def vocabulary(family: str):
    return HFPieceEncoderLoader(name=CHECKPOINTS[family]).load()


def new_vocabulary(family: str):
    """With its segmenters built, and no word of any text in a cache."""
    loaded = vocabulary(family)
    vars(loaded).pop("_word_cache", None)
    vars(loaded).pop("_join", None)
    _clear_cache(loaded.model)
    loaded.encode(["a b"])
    return loaded


def _clear_cache(model) -> None:
    if hasattr(model, "_clear_cache"):  # WordPiece keeps none
        model._clear_cache()


def new_model(family: str, mode: str = "context") -> Model:
    """Our encoder, with nothing in its cache that it has not got at loading."""
    model = piece_encoder(mode=mode)
    set_vocabulary(model, new_vocabulary(family))
    return model


def empty_curated(family: str) -> Model:
    return _CURATED[family]()


def load_curated(family: str) -> Model:
    """From files, as its hub loader cannot read RoBERTa's merges."""

    def file(name: str) -> Path:
        return Path(hf_hub_download(CHECKPOINTS[family], name))

    model = empty_curated(family)
    if family == "BERT":
        curated.build_wordpiece_encoder_loader_v1(path=file("vocab.txt"))(model)
    elif family == "RoBERTa":
        curated.build_byte_bpe_encoder_loader_v1(
            vocab_path=file("vocab.json"), merges_path=file("merges.txt")
        )(model)
    else:
        path = file("sentencepiece.bpe.model")
        load = curated.build_sentencepiece_encoder_loader_v1(path=path)
        load(model.get_ref("encoder"))
    return model


curated_model = cache(load_curated)


@cache
def auto_tokenizer(family: str):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(CHECKPOINTS[family])


def unused_tokenizer(family: str):
    """With no word in its model's cache, and no setting left by an earlier call."""
    tokenizer = auto_tokenizer(family)
    _clear_cache(tokenizer.backend_tokenizer.model)
    tokenizer.backend_tokenizer.no_truncation()
    tokenizer.backend_tokenizer.no_padding()
    return tokenizer


@cache
def _tokenizer_file(family: str) -> tuple[TemporaryDirectory, str]:
    folder = TemporaryDirectory()
    path = str(Path(folder.name, "tokenizer.json"))
    unused_tokenizer(family).backend_tokenizer.save(path)
    return folder, path


def new_tokie(family: str):
    import tokie

    return tokie.Tokenizer.from_json(_tokenizer_file(family)[1])


def tokenize_and_align(family: str) -> Callable:
    """What spacy-transformers does before its model."""
    from spacy_transformers.align import get_alignment

    tokenizer = unused_tokenizer(family)
    special = tokenizer.all_special_tokens

    def run(docs):
        encoded = tokenizer([doc.text for doc in docs], verbose=False)
        pieces = [encoding.tokens for encoding in encoded.encodings]
        return pieces, get_alignment([doc[:] for doc in docs], pieces, special)

    return run
