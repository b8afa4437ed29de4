"""spaCy's tokenizer on its own, in bounded memory."""

import gc
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import spacy
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from .corpora import Shard

DEFAULT_LANGUAGE = "en"
# spaCy keeps every word that it sees, so past this many it starts afresh.
MAX_STRINGS = 100_000
# spaCy's time on a run of signs grows with its square: 100,000 take many minutes.
MAX_SIGNS = 5000
_TOO_MANY_SIGNS = re.compile(rf"(?:[^\w\s]|_|(?<=['’])[sS]){{{MAX_SIGNS + 1}}}")
_DOC_BATCH_TOKENS = 50_000


class TokenRules(NamedTuple):
    """What it takes to build a tokenizer again, here or in another process."""

    lang: str = DEFAULT_LANGUAGE
    config: dict[str, Any] | None = None
    data: bytes | None = None

    @classmethod
    def of(cls, nlp: Language) -> Self:
        config = dict(nlp.config.interpolate()["nlp"]["tokenizer"])
        rules = cls(str(nlp.lang), config)
        tokenizer: Any = nlp.tokenizer
        if type(rules.build().tokenizer) is not type(tokenizer):
            raise ValueError(
                "The pipeline's tokenizer is not the one in its config, so it can't "
                "be built again. Register it under [nlp.tokenizer], or give Docs."
            )
        save = getattr(tokenizer, "to_bytes", None)
        return rules._replace(data=save(exclude=["vocab"]) if save else None)

    def build(self) -> Language:
        try:
            spacy.util.get_lang_class(self.lang)
        except ImportError:
            raise ValueError(
                f"spaCy has no language {self.lang!r}. Give a code such as en, de "
                "or zh, or xx for any language."
            ) from None
        config = {"nlp": {"tokenizer": self.config}} if self.config else {}
        nlp = spacy.blank(self.lang, config=config)
        tokenizer: Any = nlp.tokenizer
        if self.data is not None:
            tokenizer.from_bytes(self.data, exclude=["vocab"])
        return nlp


def _has_too_many_signs(text: str) -> bool:
    long_words = (word for word in text.split() if len(word) > MAX_SIGNS)
    return any(map(_TOO_MANY_SIGNS.search, long_words))


class DocMaker:
    """Turns shards into docs. Not thread-safe."""

    def __init__(self, rules: TokenRules) -> None:
        self.rules = rules
        self._renew()

    def _renew(self) -> None:
        nlp = self.rules.build()
        if isinstance(nlp.tokenizer, Tokenizer):
            # By default only the first 10,000 words are remembered.
            nlp.tokenizer.max_cache_size = MAX_STRINGS
            # Each new word's shape, case and so on: nothing here reads them.
            nlp.vocab.lex_attr_getters = {}  # type: ignore[attr-defined]
        self._tokenizer, self._strings = nlp.tokenizer, nlp.vocab.strings

    def batches(self, shard: Shard) -> Iterator[list[Doc]]:
        """The shard's docs, in order, in at least one batch. They share a `Vocab`."""
        docs, size = self._tokenize(shard), 0
        for doc in shard.docs():
            if size > _DOC_BATCH_TOKENS:
                yield docs
                docs, size = [], 0
            docs.append(doc)
            size += len(doc) + 2
        yield docs

    def _tokenize(self, shard: Shard) -> list[Doc]:
        if len(self._strings) > MAX_STRINGS:
            del self._tokenizer, self._strings
            gc.collect()  # they are in a cycle, which Python would free far later
            self._renew()
        for index, text in enumerate(shard.texts):
            if len(text) > MAX_SIGNS and _has_too_many_signs(text):
                raise ValueError(
                    f"{shard.place(index)}: this text has over {MAX_SIGNS:,} "
                    "punctuation marks or symbols in a row, which spaCy's tokenizer "
                    "is too slow on. Shorten it, or encode with --no-align."
                )
        docs: list[Doc] = []
        try:
            docs.extend(map(self._tokenizer, shard.texts))
        except Exception as error:  # each language's tokenizer has its own limits
            raise ValueError(
                f"{shard.place(len(docs))}: spaCy's tokenizer refused this text "
                f"({error}). Split it or remove it."
            ) from error
        return docs

    def __reduce__(self) -> tuple[Any, ...]:
        return DocMaker, (self.rules,)
