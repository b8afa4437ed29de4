"""Small checkpoint folders for the tokenizer classes that are written in Python."""

import io
import json
import string
import unicodedata

JAPANESE = (
    "私は東京都に住んでいる。ガイドが学校について話しました。外国人参政権を調べる。"
    "今日はいい天気ですね、5kmほど歩きます。"
)
ENGLISH = "the quick brown fox jumps over a lazy dog, and it doesn't close the tag."
_WORDS = (
    "東京 ##京都 について 学校 ガイド ガイ ##イド 外国 参政 天気 です まし ##km km SEP"
)


def japanese_pieces(text=JAPANESE, words=None):
    characters = sorted(
        set(unicodedata.normalize("NFKC", text) + string.printable + "かがカé")
        - set(string.whitespace)
    )
    return [
        *("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"),
        # A piece and its NFKC twin, a repeated line, and line ends of other kinds.
        *("Ａ", "ｶ", "東", "a\u2028b", "\x85"),
        *characters,
        *(f"##{character}" for character in characters),
        *(_WORDS.split() if words is None else words),
    ]


def write_settings(folder, tokenizer_class, **settings):
    folder.mkdir(parents=True, exist_ok=True)
    settings["tokenizer_class"] = tokenizer_class
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return folder


def write_lines(path, lines):
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def japanese_bert(folder, words="mecab", subwords="wordpiece", pieces=None, **settings):
    write_settings(
        folder,
        "BertJapaneseTokenizer",
        do_word_tokenize=words is not None,
        word_tokenizer_type=words or "basic",
        subword_tokenizer_type=subwords,
        **settings,
    )
    write_lines(folder / "vocab.txt", pieces or japanese_pieces())
    return folder


def legacy_bert(folder):
    write_settings(folder, "BertTokenizerLegacy", do_lower_case=False)
    write_lines(folder / "vocab.txt", japanese_pieces())
    return folder


def esm(folder):
    write_settings(folder, "EsmTokenizer")
    control = ["<cls>", "<pad>", "<eos>", "<unk>"]
    pieces = [*control, *"LAGVSERTIDPKQNFYMHWC.-", "<null_1>", "<mask>"]
    write_lines(folder / "vocab.txt", pieces)
    return folder


def fast_bpe(folder, tokenizer_class):
    write_settings(folder, tokenizer_class)
    merges = ["t h", "th e</w>", "o g</w>", "d og</w>", "n '", "n' t</w>", "s n't</w>"]
    write_lines(folder / "bpe.codes", [f"{merge} 1" for merge in merges])
    symbols = string.ascii_letters + string.punctuation
    pieces = [*symbols, *(f"{s}@@" for s in symbols), "the", "dog", "th@@", "sn't"]
    write_lines(folder / "vocab.txt", [f"{piece} 1" for piece in pieces])
    return folder


def _train_sentencepiece(**options):
    from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter([ENGLISH, JAPANESE, "the dog <tag/> [fox]"] * 3),
        model_writer=model,
        vocab_size=400,
        hard_vocab_limit=False,
        minloglevel=2,
        num_threads=1,
        **options,
    )
    processor = SentencePieceProcessor(model_proto=model.getvalue())
    return model.getvalue(), processor.id_to_piece(list(range(len(processor))))


def bert_generation(folder):
    write_settings(folder, "BertGenerationTokenizer")
    model, _ = _train_sentencepiece(
        byte_fallback=True, user_defined_symbols=["<pad>", "<::::>"]
    )
    (folder / "spiece.model").write_bytes(model)
    return folder


def japanese_sentencepiece(folder):
    japanese_bert(folder, subwords="sentencepiece", unk_token="<unk>")
    (folder / "vocab.txt").unlink()
    model, _ = _train_sentencepiece(
        user_defined_symbols=["[PAD]", "[CLS]", "[SEP]", "[MASK]"]
    )
    (folder / "spiece.model").write_bytes(model)
    return folder


def translation(folder, tokenizer_class, *model_names):
    write_settings(folder, tokenizer_class)
    model, pieces = _train_sentencepiece()
    for name in model_names:
        (folder / name).write_bytes(model)
    ids = {piece: id_ for id_, piece in enumerate([*pieces[::-1], "<pad>"])}
    (folder / "vocab.json").write_text(json.dumps(ids))
    return folder


BUILDERS = {
    "mecab": japanese_bert,
    "ipadic": lambda f: japanese_bert(f, mecab_kwargs={"mecab_dic": "ipadic"}),
    "mecab-lower": lambda f: japanese_bert(f, do_lower_case=True),
    "mecab-char": lambda f: japanese_bert(f, subwords="character"),
    "mecab-words": lambda f: japanese_bert(f, do_subword_tokenize=False),
    "mecab-sentencepiece": japanese_sentencepiece,
    "basic": lambda f: japanese_bert(f, "basic"),
    "basic-lower-char": lambda f: japanese_bert(
        f, "basic", "character", do_lower_case=True
    ),
    "wordless": lambda f: japanese_bert(f, None),
    "wordless-char": lambda f: japanese_bert(f, None, "character"),
    "legacy-bert": legacy_bert,
    "esm": esm,
    "bertweet": lambda f: fast_bpe(f, "BertweetTokenizer"),
    "phobert": lambda f: fast_bpe(f, "PhobertTokenizer"),
    "bert-generation": bert_generation,
    "marian": lambda f: translation(f, "MarianTokenizer", "source.spm", "target.spm"),
    "m2m100": lambda f: translation(f, "M2M100Tokenizer", "sentencepiece.bpe.model"),
    "byt5": lambda f: write_settings(f, "ByT5Tokenizer"),
}
