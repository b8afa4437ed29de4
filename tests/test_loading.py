"""Files as they are found in the wild, and the errors for those that cannot be used."""

import json
import pickle
import shutil
from pathlib import Path

import huggingface_hub
import pytest
import sentencepiece
import spacy
from huggingface_hub import hf_hub_download
from hypothesis import given
from transformers import AutoTokenizer

from spacy_pieces import get_vocabulary
from spacy_pieces.encoders import Encoder, architectures
from spacy_pieces.loaders import (
    ByteBpeLoader,
    CharEncoderLoader,
    HFPieceEncoderLoader,
    SentencepieceLoader,
    TokenizerJsonLoader,
    WordpieceLoader,
)

from . import checkpoints as ck
from .helpers import docs, id_rows, ids_of, make_doc, token_pieces

TEXT = "Héllo, unbelievable  World! It's 5km to 中国.\n#1 ##"
CONTROL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"


def hub_file(name, file):
    return Path(hf_hub_download(name, file))


def write(path, text):
    path.write_bytes(text.encode())
    return path


def as_windows_saves_it(text):
    return "\ufeff" + text.replace("\n", "\r\n") + "\r\n"


def text_ids(loader, text=TEXT):
    vocabulary = loader.load()
    inner = vocabulary.encode([text])[0].tolist()
    return [*vocabulary.opening, *inner, *vocabulary.closing]


def folder_of(folder, name, *names, **settings):
    for file in names:
        shutil.copyfile(hub_file(name, file), folder / file)
    if settings:
        write(folder / "tokenizer_config.json", json.dumps(settings))
    return folder


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        (ck.BERT_NER, "wordpiece"),
        (ck.MINILM, "wordpiece"),
        (ck.MPNET, "wordpiece"),
        (ck.GPT2, "byte_bpe"),
        (ck.T5, "sentencepiece"),
    ],
)
def test_hub_checkpoints(name, kind):
    text = TEXT * 20  # past the truncation that some have saved
    wanted = ck.reference(name)(text).input_ids
    assert ck.vocabulary(name).kind == kind
    assert ids_of(ck.encoder(name, "text"), spacy.blank("en")(text)) == wanted


@pytest.mark.parametrize(
    ("name", "names"),
    [
        (ck.BERT, ["vocab.txt"]),
        (ck.BERT_UNCASED, ["vocab.txt"]),
        (ck.BERT_CHINESE, ["vocab.txt", "tokenizer_config.json"]),
        (ck.ROBERTA, ["vocab.json", "merges.txt"]),
        (ck.GPT2, ["vocab.json", "merges.txt"]),
        (ck.GPT2, ["vocab.json", "merges.txt", "config.json"]),
        (ck.MINILM, ["tokenizer.json"]),
        (ck.XLMR, ["sentencepiece.bpe.model", "config.json"]),
    ],
)
def test_folders_with_few_files(name, names, tmp_path):
    loader = HFPieceEncoderLoader(name=folder_of(tmp_path, name, *names))
    assert text_ids(loader) == ck.reference(name)(TEXT).input_ids


def test_camembert(tmp_path):
    folder_of(tmp_path, ck.T5, "spiece.model", tokenizer_class="CamembertTokenizer")
    (tmp_path / "spiece.model").rename(tmp_path / "sentencepiece.bpe.model")
    encoder = Encoder(HFPieceEncoderLoader(name=tmp_path).load())
    doc = make_doc("Bonjour ", "le ", "monde", ", ", "中")
    assert (
        ids_of(encoder, doc)
        == AutoTokenizer.from_pretrained(tmp_path)(doc.text).input_ids
    )


@pytest.mark.parametrize(
    ("name", "wanted", "first"),
    [
        (ck.ROBERTA, True, "ĠHello"),
        (ck.ROBERTA, False, "Hello"),
        (ck.T5, False, "Hello"),
    ],
)
def test_add_prefix_space(name, wanted, first):
    encoder = Encoder(HFPieceEncoderLoader(name=name, add_prefix_space=wanted).load())
    hello, comma = token_pieces(encoder, make_doc("Hello", ","))
    assert ("".join(hello), comma) == (first, [","])


@pytest.mark.parametrize("as_strings", [True, False])
def test_padding_truncation_and_dropout_are_off(as_strings, tmp_path):
    spec = json.loads(ck.vocabulary(ck.GPT2).spec)
    minilm = json.loads(hub_file(ck.MINILM, "tokenizer.json").read_bytes())
    spec["padding"] = minilm["padding"]
    spec["truncation"] = minilm["truncation"] | {"max_length": 4}
    spec["model"]["dropout"] = 0.9
    if as_strings:
        spec["model"]["merges"] = list(map(" ".join, spec["model"]["merges"]))
    path = write(tmp_path / "t.json", as_windows_saves_it(json.dumps(spec)))
    assert (
        text_ids(TokenizerJsonLoader(path=path))
        == ck.reference(ck.GPT2)(TEXT).input_ids
    )


@pytest.mark.parametrize("header", ["", "#version: 0.2\n", "\n#version: 0.2\n\n"])
def test_merges_with_or_without_a_version_line(header, tmp_path):
    merges = hub_file(ck.GPT2, "merges.txt").read_text("utf-8").partition("\n")[2]
    loader = ByteBpeLoader(
        vocab_path=hub_file(ck.GPT2, "vocab.json"),
        merges_path=write(tmp_path / "m.txt", as_windows_saves_it(header + merges)),
    )
    assert text_ids(loader) == ck.reference(ck.GPT2)(TEXT).input_ids


@pytest.mark.parametrize("through_class", [False, True])
def test_an_id_is_its_line_number(through_class, tmp_path):
    lines = [*CONTROL, "a\u2028b", "c\x85", "cat", "", "cat", "dog", "\u2028", "##s"]
    path = write(tmp_path / "vocab.txt", as_windows_saves_it("\n".join(lines)))
    loader = WordpieceLoader(path=path)
    if through_class:
        folder_of(tmp_path, None, tokenizer_class="BertTokenizer")
        loader = HFPieceEncoderLoader(name=tmp_path)
    assert text_ids(loader, "cat dogs") == [2, 9, 10, 12, 3]
    assert list(loader.load().pieces) == lines


def test_voicing_marks_stay_where_the_vocabulary_has_them(tmp_path):
    path = write(tmp_path / "vocab.txt", "\n".join([*CONTROL, "か", "が"]))
    for loader in (WordpieceLoader(path=path), CharEncoderLoader(path=path)):
        assert text_ids(loader, "が か") == [2, 6, 5, 3]


@pytest.fixture(scope="module")
def chars(tmp_path_factory):
    lines = [*CONTROL, "Ａ", "A", "Ｂ", "ガ", "e", "é", "f", "i", " "]
    path = tmp_path_factory.mktemp("chars") / "chars.txt"
    return CharEncoderLoader(
        path=write(path, as_windows_saves_it("\n".join(lines)))
    ).load()


def test_characters_that_nfkc_merges_keep_their_ids(chars):
    doc = make_doc("ＡA", "B", "ｶﾞ", "e\u0301", "ﬁ ", "?")
    wanted = [[2], [5, 6], [7], [8], [10], [11, 12], [13, 1], [3]]
    assert id_rows(Encoder(chars), doc) == wanted
    assert chars.decode([2, 5, 6, 13, 8]) == "ＡA ガ"


def test_a_bare_character_list_gets_an_unknown_piece(tmp_path):
    loader = CharEncoderLoader(path=write(tmp_path / "chars.txt", "a\nb\n"))
    assert text_ids(loader, "b a?") == [1, 0, 2]


@pytest.fixture(scope="module")
def native():
    path = str(hub_file(ck.T5, "spiece.model"))
    processor = sentencepiece.SentencePieceProcessor(model_file=path)
    return processor, SentencepieceLoader(path=path).load()


@pytest.fixture(scope="module")
def text_encoders(native, chars):
    return Encoder(native[1], "text"), Encoder(chars, "text")


@given(doc=docs())
def test_text_mode_of_sentencepiece_and_character_files(native, text_encoders, doc):
    by_model, by_char = text_encoders
    assert ids_of(by_model, doc) == native[0].encode(doc.text, add_eos=True)
    assert ids_of(by_char, doc) == by_char.encode_strings([doc.text]).ids.tolist()


def test_sentencepiece_in_context(native):
    processor, vocabulary = native
    doc = make_doc("Hello", ", ", "wor", "ld ", "</s>")
    found = token_pieces(Encoder(vocabulary), doc)
    assert list(map("".join, found[:4])) == ["▁Hello", ",", "▁wor", "ld"]
    assert "</s>" not in found[4]
    assert token_pieces(Encoder(vocabulary.allowing(["</s>"])), doc)[4] == ["</s>"]
    assert vocabulary.decode(processor.encode("Hello, world")) == "Hello, world"


def test_building_and_pickling_a_loader_does_no_io():
    loader = TokenizerJsonLoader(path="no/such/tokenizer.json")
    assert pickle.loads(pickle.dumps(loader)) == loader
    with pytest.raises(FileNotFoundError, match=r"no file 'no.such.tokenizer\.json'"):
        loader.load()


def test_a_mistyped_name():
    with pytest.raises(OSError, match=r"bert-base-casd.*spelling"):
        HFPieceEncoderLoader(name="google-bert/bert-base-casd").load()
    with pytest.raises(OSError, match="neither a folder nor a hub name"):
        HFPieceEncoderLoader(name="./models/missing/bert").load()


def test_no_network(monkeypatch, tmp_path):
    wanted = ck.vocabulary(ck.BERT).pieces
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert HFPieceEncoderLoader(name=ck.BERT).load().pieces == wanted
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(OSError, match=r"network connection.*local folder"):
        HFPieceEncoderLoader(name=ck.BERT).load()


FILES = [
    (ck.BERT, "tokenizer.json", lambda path: TokenizerJsonLoader(path=path)),
    (ck.T5, "spiece.model", lambda path: SentencepieceLoader(path=path)),
    (
        ck.GPT2,
        "merges.txt",
        lambda path: ByteBpeLoader(
            vocab_path=hub_file(ck.GPT2, "vocab.json"), merges_path=path
        ),
    ),
    (ck.BERT, "vocab.txt", lambda path: WordpieceLoader(path=path)),
]


@pytest.mark.parametrize(("name", "file", "make_loader"), FILES)
@pytest.mark.parametrize("damage", ["Git LFS pointer", "cut off", "empty"])
def test_damaged_files(name, file, make_loader, damage, tmp_path):
    whole = hub_file(name, file).read_bytes()
    cut = whole[:500] if file == "vocab.txt" else whole[: len(whole) // 2]
    data = {"Git LFS pointer": LFS_POINTER.encode(), "cut off": cut, "empty": b""}
    (tmp_path / file).write_bytes(data[damage])
    with pytest.raises(ValueError, match=damage):
        make_loader(tmp_path / file).load()
    folder_of(tmp_path, name, "config.json", *["vocab.json"] * (name == ck.GPT2))
    with pytest.raises(ValueError, match=damage):
        HFPieceEncoderLoader(name=tmp_path).load()


def test_merges_cut_at_the_end_of_a_line(tmp_path):
    lines = hub_file(ck.GPT2, "merges.txt").read_text("utf-8").split("\n")
    path = write(tmp_path / "merges.txt", "\n".join(lines[:49_000]))
    with pytest.raises(ValueError, match="cut off"):
        FILES[2][2](path).load()


@pytest.mark.parametrize(
    ("loader", "name", "file", "message"),
    [
        (TokenizerJsonLoader, ck.GPT2, "vocab.json", "ByteBpeLoader"),
        (TokenizerJsonLoader, ck.BERT, "vocab.txt", "not JSON"),
        (WordpieceLoader, ck.GPT2, "merges.txt", "not a WordPiece vocab.txt"),
        (WordpieceLoader, ck.T5, "spiece.model", "not UTF-8"),
        (SentencepieceLoader, ck.BERT, "vocab.txt", "not a SentencePiece model"),
        (CharEncoderLoader, ck.BERT, "vocab.txt", "WordpieceLoader"),
    ],
)
def test_the_wrong_kind_of_file(loader, name, file, message):
    with pytest.raises(ValueError, match=message):
        loader(path=hub_file(name, file)).load()


def test_the_wrong_kind_of_vocabulary():
    loader = WordpieceLoader(path=hub_file(ck.BERT, "vocab.txt"))
    with pytest.raises(ValueError, match=r"wordpiece one. Use .*WordpieceEncoder\.v1"):
        architectures.byte_bpe_encoder(loader=loader).initialize()
    model = architectures.wordpiece_encoder(loader=loader).initialize()
    assert get_vocabulary(model).kind == "wordpiece"


def test_use_before_initialize():
    model = architectures.piece_encoder(loader=HFPieceEncoderLoader(name=ck.BERT))
    with pytest.raises(ValueError, match=r"no vocabulary yet.*initialize"):
        model.predict([make_doc("a")])


def test_a_checkpoint_without_its_tokenizer(tmp_path):
    with pytest.raises(FileNotFoundError, match="has no tokenizer"):
        HFPieceEncoderLoader(name=folder_of(tmp_path, ck.BERT, "config.json")).load()
    folder_of(tmp_path, ck.T5, "config.json")
    with pytest.raises(FileNotFoundError, match="lacks the vocabulary file"):
        HFPieceEncoderLoader(name=folder_of(tmp_path, ck.BERT, "vocab.txt")).load()


def test_a_checkpoint_that_needs_its_own_code(tmp_path):
    ran = tmp_path / "ran"
    write(tmp_path / "own.py", f"open({str(ran)!r}, 'w').close()")
    own = {"AutoTokenizer": ["own.OwnTokenizer", None]}
    folder_of(tmp_path, ck.BERT, "vocab.txt", "config.json", auto_map=own)
    with pytest.raises(ValueError, match="never runs remote code"):
        HFPieceEncoderLoader(name=tmp_path).load()
    assert not ran.exists()
