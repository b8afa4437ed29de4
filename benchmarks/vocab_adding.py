"""Which of 50,000 added words are skipped, beside model2vec (it needs skeletoken)."""

import logging
import re
from itertools import pairwise

from common import parser, print_header, print_row, read_sentences
from model2vec.distill.distillation import _prepare_tokenizer
from transformers import AutoTokenizer

from spacy_pieces.editing import edit_vocabulary
from spacy_pieces.loaders import HFPieceEncoderLoader

UNUSED = r"\[unused\d+\]"


def word_list(folder, size):
    """English, German and French tokens, 2,000 phrases, then made-up compounds."""
    paths = sorted(p for p in folder.glob("*.conllu") if p.name < "ja")
    sentences = [words for path in paths for words, _ in read_sentences(path)]
    words = [*dict.fromkeys(word for sentence in sentences for word in sentence)]
    phrases = [" ".join(s[:2]) for s in sentences if "".join(s[:2]).isalpha()]
    compounds = [a + b.lower() for a, b in pairwise(words) if (a + b).isalpha()]
    chosen = [*dict.fromkeys(words + phrases[:2000] + compounds)][:size]
    # For BPE, model2vec fails on a word that came up as part of an earlier one.
    return sorted(chosen, key=lambda word: len(word.encode()))


class Log(logging.Handler):
    """model2vec says which words it skips only in its log."""

    def __init__(self):
        super().__init__()
        self.skipped, self._current = set(), None

    def follow(self, words):
        for word in words:
            self._current = word
            yield word

    def emit(self, record):
        if re.search(r"was (empty|already|removed|in the added)", record.getMessage()):
            self.skipped.add(self._current)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("names", nargs="+", help="checkpoints")
    arguments.add_argument("--words", type=int, default=50_000)
    settings = arguments.parse_args()
    words = word_list(settings.ud, settings.words)
    logger = logging.getLogger("model2vec")
    logger.propagate = False
    print_header("checkpoint", "words", "skipped", "decided otherwise")
    for name in settings.names:
        base = HFPieceEncoderLoader(name=name).load()
        tokenizer = AutoTokenizer.from_pretrained(name)
        logger.handlers = [log := Log()]
        _, report = edit_vocabulary(base, add=words, remove_regex=UNUSED)
        _prepare_tokenizer(tokenizer, log.follow(words), re.compile(UNUSED))
        differing = sorted(log.skipped ^ {word for word, _ in report.skipped})
        shown = f"{len(differing)} {differing[:8]}" if differing else 0
        print_row(name, len(words), len(report.skipped), shown)


if __name__ == "__main__":
    main()
