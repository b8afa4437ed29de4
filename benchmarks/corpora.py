"""The benchmark's texts: treebanks, and a book that nothing was tuned to."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, cycle
from pathlib import Path
from typing import NamedTuple

import spacy
from common import batches, read_texts
from spacy.tokens import Doc

LANGUAGES = {"en": "en-US", "de": "de-DE", "zh": "zh-CN", "ja": "ja-JP"}
LONG_CHARACTERS = 1_000_000
_TIMED_SENTENCES = 2000
_PARAGRAPH = re.compile(r'<div class="para">(.*?)</div>', re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[A-ZÄÖÜ])|(?<=[。！？]) ?")


class Input(NamedTuple):
    """Each item of `warm` and `timed` is the list of docs for one call."""

    name: str
    warm: list[list]
    timed: list[list]
    tokens: int

    def converted(self, convert: Callable[[list], object]) -> "Input":
        warm, timed = ([*map(convert, part)] for part in (self.warm, self.timed))
        return self._replace(warm=warm, timed=timed)

    def as_strings(self) -> "Input":
        return self.converted(lambda docs: [doc.text for doc in docs])


@dataclass
class Corpus:
    source: str
    lang: str
    sentences: list[str]

    @property
    def name(self) -> str:
        return f"{self.source} {self.lang}"

    @cached_property
    def nlp(self) -> spacy.Language:
        return spacy.blank(self.lang)

    @cached_property
    def docs(self) -> list[Doc]:
        """One a sentence, by spaCy's tokenizer for the language."""
        return list(self.nlp.pipe(self.sentences))

    def joined(self, docs: list[Doc]) -> Doc:
        words = [token.text for doc in docs for token in doc]
        spaces = []
        for doc in docs:
            spaces += [bool(token.whitespace_) for token in doc[:-1]]
            spaces.append(self.lang not in ("zh", "ja"))
        return Doc(self.nlp.vocab, words, [*spaces[:-1], False])

    @cached_property
    def inputs(self) -> dict[str, Input]:
        """Sentences and batches are timed on the end, after what comes before it."""
        cut = max(len(self.docs) // 2, len(self.docs) - _TIMED_SENTENCES)
        earlier, later = (
            batches([self.joined(group) for group in batches(docs, 10)], 64)
            for docs in (self.docs[:cut], self.docs[cut:])
        )
        lengths = accumulate(len(sentence) for sentence in cycle(self.sentences))
        count = next(n for n, total in enumerate(lengths) if total > LONG_CHARACTERS)
        long = self.joined([self.docs[n % len(self.docs)] for n in range(count)])
        calls = {
            "sentence": (earlier, batches(self.docs[cut:], 1)),
            "batch": (earlier, later),
            "seen batch": (later, later),
            "long doc": ([], [[long]]),
        }
        return {
            name: Input(name, warm, timed, sum(len(d) for ds in timed for d in ds))
            for name, (warm, timed) in calls.items()
        }


def treebanks(folder: Path) -> Iterator[Corpus]:
    for lang in LANGUAGES:
        paths = sorted(folder.glob(f"{lang}_*.conllu"))
        yield Corpus("UD", lang, [text for p in paths for text in read_texts(p, 1)])


def _paragraphs(folder: Path) -> Iterator[str]:
    for path in sorted(folder.glob("*.html")):
        for markup in _PARAGRAPH.findall(path.read_text("utf-8")):
            yield " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())


def handbook(folder: Path) -> Iterator[Corpus]:
    """The Debian Administrator's Handbook, less its untranslated paragraphs."""
    english = set(_paragraphs(folder / LANGUAGES["en"]))
    for lang, name in LANGUAGES.items():
        sentences = [
            sentence
            for paragraph in _paragraphs(folder / name)
            if lang == "en" or paragraph not in english
            for sentence in _SENTENCE_END.split(paragraph)
        ]
        yield Corpus("book", lang, list(filter(None, sentences)))
