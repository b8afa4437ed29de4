"""Real checkpoints, each loaded once for the whole run."""

from functools import cache

from spacy_pieces.encoders import Encoder
from spacy_pieces.loaders import HFPieceEncoderLoader

BERT = "google-bert/bert-base-cased"
BERT_UNCASED = "google-bert/bert-base-uncased"
BERT_CHINESE = "google-bert/bert-base-chinese"
BERT_NER = "dslim/bert-base-NER"
ROBERTA = "FacebookAI/roberta-base"
XLMR = "FacebookAI/xlm-roberta-base"
GPT2 = "openai-community/gpt2"
T5 = "google-t5/t5-small"
ALBERT = "albert/albert-base-v2"
MODERNBERT = "answerdotai/ModernBERT-base"
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MPNET = "sentence-transformers/all-mpnet-base-v2"


@cache
def vocabulary(name):
    return HFPieceEncoderLoader(name=name).load()


@cache
def encoder(name, mode="context"):
    return Encoder(vocabulary(name), mode)


@cache
def reference(name, **settings):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(name, split_special_tokens=True, **settings)
