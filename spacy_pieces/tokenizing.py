"""spaCy's tokenizer on its own, in bounded memory."""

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
_DOC_BATCH_TOKENS = 50_000


class TokenRules(NamedTuple):
    """What it takes to build a tokenizer again, here or in another process."""

    lang: str = DEFAULT_LANGUAGE
    config: dict[str, Any] | None = None
    data: bytes | None = None

    @classmethod
    def of(cls, nlp: Language) -> Self:
        config = dict(nlp.config.interpolate()["nlp"]["tokenizer"])
        save = getattr(nlp.tokenizer, "to_bytes", None)
        return cls(str(nlp.lang), config, save(exclude=["vocab"]) if save else None)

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
            self._renew()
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
