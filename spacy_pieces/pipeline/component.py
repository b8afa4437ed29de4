"""The `pieces` pipeline component."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from thinc.api import Model

from ..encoders import get_encoder, get_vocabulary
from ..files import replacing
from ..vocabularies import Vocabulary
from .annotations import annotate


@Language.factory(
    "pieces",
    assigns=["doc._.pieces", "token._.pieces"],
    default_config={"model": {"@architectures": "spacy-pieces.PieceEncoder.v1"}},
)
def make_pieces(nlp: Language, name: str, model: Model) -> "PieceAnnotator":
    return PieceAnnotator(model, name=name)


class PieceAnnotator(Pipe):
    """Gives every token its pieces. It has nothing to train."""

    def __init__(self, model: Model[Any, Any], *, name: str = "pieces") -> None:
        self.model = model
        self.name = name

    @property
    def vocabulary(self) -> Vocabulary:
        return get_vocabulary(self.model)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        loader: Callable[..., Any] | None = None,
    ) -> None:
        """loader: Takes the place of the model's own, from `[initialize]`."""
        if loader is None:
            self.model.initialize()
        else:
            loader(self.model, None, None)
        get_encoder(self.model)

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            try:
                self._annotate(docs)
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def decode(self, ids: Iterable[int], *, skip_control: bool = True) -> str:
        return self.vocabulary.decode(ids, skip_control=skip_control)

    def _annotate(self, docs: list[Doc]) -> None:
        encoder = get_encoder(self.model)
        encoded = encoder.encode(docs, spans=True)
        annotate(docs, encoded, encoder.vocabulary.piece_array)
        # A model that wraps the encoder may have annotations of its own.
        if annotate_more := self.model.attrs.get("annotate"):
            annotate_more(self.model, docs, encoded)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.model.to_bytes()

    def from_bytes(
        self, data: bytes, *, exclude: Iterable[str] = ()
    ) -> "PieceAnnotator":
        self.model.from_bytes(data)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        with replacing(Path(path, "model")) as temporary:
            temporary.write_bytes(self.to_bytes())

    def from_disk(
        self, path: str | Path, *, exclude: Iterable[str] = ()
    ) -> "PieceAnnotator":
        saved = Path(path, "model")
        try:
            return self.from_bytes(saved.read_bytes())
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"'{saved}' could not be loaded: {error}") from error
