"""Accuracy and speed of each source of readings, beside pypinyin and g2pM."""

import re
from pathlib import Path

import spacy
from common import batches, parser, print_header, print_row, read_texts, seconds
from g2pM import G2pM
from pypinyin import Style, lazy_pinyin, pinyin

from spacy_pieces.encoders import set_vocabulary
from spacy_pieces.encoders.architectures import piece_encoder
from spacy_pieces.loaders import HFPieceEncoderLoader
from spacy_pieces.pinyin.architectures import pinyin_encoder
from spacy_pieces.pinyin.sources import SOURCES, reader
from spacy_pieces.pinyin.symbols import spell

TONE3 = {"style": Style.TONE3, "neutral_tone_with_five": True, "errors": list}
Case = tuple[str, int, str]  # a text, a character's place in it, and its reading


def read_cpp(stem: Path) -> list[Case]:
    texts = stem.with_suffix(".sent").read_text(encoding="utf-8").splitlines()
    labels = stem.with_suffix(".lb").read_text(encoding="utf-8").split()
    return [
        (text.replace("▁", ""), text.index("▁"), label.replace("u:", "v"))
        for text, label in zip(texts, labels, strict=True)
    ]


def read_everyday() -> list[Case]:
    path, label = (
        Path(__file__).with_name("pinyin_everyday.txt"),
        re.compile(r"\[(\w+)]"),
    )
    return [
        (label.sub("", line), len(label.sub("", line[: match.start()])) - 1, match[1])
        for line in path.read_text(encoding="utf-8").splitlines()
        for match in label.finditer(line)
    ]


def by_character(text: str) -> list[str]:
    return [pinyin(character, **TONE3)[0][0] for character in text]


def peers() -> dict:
    network = G2pM()
    return {
        "pypinyin, one call a character": by_character,
        "pypinyin, one call a text": lambda text: lazy_pinyin(text, **TONE3),
        "the g2pM package": lambda text: network(text, char_split=True),
    }


def share(found: list[str], cases: list[Case]) -> str:
    pairs = zip(found, cases, strict=True)
    right = sum(reading.replace("u:", "v") == label for reading, (_, _, label) in pairs)
    return f"{100 * right / len(cases):.1f}"


def accuracy(sets: list[list[Case]]) -> None:
    print_header("readings", *(f"% of {len(cases):,}" for cases in sets))
    for name, read in peers().items():
        print_row(name, *(share([read(t)[i] for t, i, _ in c], c) for c in sets))
    for source in SOURCES:
        shares = []
        for cases in sets:
            readings, starts = reader(source).read([text for text, _, _ in cases])
            found = readings[starts + [place for _, place, _ in cases]].tolist()
            shares.append(share([r[1:] + r[0] for r in map(spell, found)], cases))
        print_row(f"`{source}`", *shares)


def speed(warm_up: list[str], texts: list[str]) -> None:
    """On text that the encoder has not seen, with spaCy's tokenizer untimed."""
    nlp = spacy.blank("zh")
    seen, docs = list(nlp.pipe(warm_up)), list(nlp.pipe(texts))
    thousands = sum(map(len, texts)) / 1000
    vocabulary = HFPieceEncoderLoader(name="google-bert/bert-base-chinese").load()
    print_header("thousand characters a second", "batches of 128", "one a call")
    for name, read in peers().items():
        time_taken = min(seconds(read, texts) for _ in range(3))
        print_row(name, "", f"{thousands / time_taken:,.0f}")
    settings = {"`context=false`": {"context": False}}
    settings |= {f"`{source}`": {"source": source} for source in SOURCES}
    for name, options in settings.items():
        model = pinyin_encoder(piece_encoder(), **options).initialize()
        cells = []
        for size in (128, 1):
            times = []
            for _ in range(3):
                set_vocabulary(model, vocabulary)  # empties the cache
                model.predict(seen)
                times.append(seconds(model.predict, batches(docs, size)))
            cells.append(f"{thousands / min(times):,.0f}")
        print_row(name, *cells)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument(
        "--cpp", type=Path, help="report accuracy, given CPP's dev.sent or test.sent"
    )
    args = arguments.parse_args()
    if args.cpp:
        accuracy([read_cpp(args.cpp), read_everyday()])
    else:
        files = (args.ud / f"zh_gsdsimp-ud-{part}.conllu" for part in ("dev", "test"))
        speed(*(read_texts(path, 1) for path in files))
