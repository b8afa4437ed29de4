"""Part-of-speech accuracy on text with homophone typos, with and without PinyinEmbed.

Trains configs/zh.cfg on the dev set of UD Chinese GSDSimp, with the treebank's words
as tokens, and scores it on the test set.
"""

import random
from collections import defaultdict
from pathlib import Path
from statistics import mean

from common import batches, parser, print_header, print_row
from pypinyin import Style, lazy_pinyin
from spacy.tokens import Doc
from spacy.training import Example
from spacy.training.converters import conllu_to_docs
from spacy.util import fix_random_seed, load_config, load_model_from_config

CONFIG = Path(__file__).parents[1] / "configs" / "zh.cfg"
TEST_RATES = (0.0, 0.1, 0.3)


def read_docs(path: Path) -> list[Doc]:
    text = path.read_text(encoding="utf-8")
    return list(conllu_to_docs(text, n_sents=1, no_print=True))


class Typist:
    """Swaps characters for others of the corpus with the same syllable and tone."""

    def __init__(self, docs: list[Doc]) -> None:
        by_sound = defaultdict(list)
        for character in sorted({c for doc in docs for c in doc.text}):
            by_sound[lazy_pinyin(character, Style.TONE3)[0]].append(character)
        self._homophones = {
            character: [other for other in group if other != character]
            for group in by_sound.values()
            for character in group
        }

    def examples(self, nlp, docs: list[Doc], rate: float, rng) -> list[Example]:
        def mistype(character: str) -> str:
            others = self._homophones[character]
            return rng.choice(others) if others and rng.random() < rate else character

        examples = []
        for doc in docs:
            words = ["".join(map(mistype, token.text)) for token in doc]
            typed = Doc(nlp.vocab, words, [bool(token.whitespace_) for token in doc])
            examples.append(Example.from_dict(typed, {"pos": [t.pos_ for t in doc]}))
        return examples


def run(train, test, sounds: bool, rate: float, epochs: int, seed: int) -> list[float]:
    fix_random_seed(seed)
    config = load_config(CONFIG, interpolate=True)
    if not sounds:
        del config["components"]["tok2vec"]["model"]["embed"]["features"]
    nlp = load_model_from_config(config, auto_fill=True)
    typist, rng = Typist(train + test), random.Random(seed)
    optimizer = nlp.initialize(lambda: typist.examples(nlp, train, 0, rng))
    for _ in range(epochs):
        examples = typist.examples(nlp, train, rate, rng)
        rng.shuffle(examples)
        for batch in batches(examples, 8):
            nlp.update(batch, drop=config["training"]["dropout"], sgd=optimizer)
    tests = [typist.examples(nlp, test, r, random.Random(0)) for r in TEST_RATES]
    return [100 * nlp.evaluate(examples)["pos_acc"] for examples in tests]


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--epochs", type=int, default=10)
    arguments.add_argument("--seeds", type=int, default=3)
    args = arguments.parse_args()
    train, test = (
        read_docs(args.ud / f"zh_gsdsimp-ud-{part}.conllu") for part in ("dev", "test")
    )
    print_header("swapped in training", "sounds", *(f"{r:.0%}" for r in TEST_RATES))
    for rate in (0.0, 0.1):
        for sounds in (False, True):
            seeds = range(args.seeds)
            runs = [run(train, test, sounds, rate, args.epochs, s) for s in seeds]
            cells = [
                f"{mean(scores):.1f} ({min(scores):.1f}-{max(scores):.1f})"
                for scores in zip(*runs, strict=True)
            ]
            print_row(f"{rate:.0%}", "yes" if sounds else "no", *cells)
