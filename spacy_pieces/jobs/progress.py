"""A progress bar over a corpus, drawn only on a terminal."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

from ..corpora import Corpus

T = TypeVar("T")


def with_progress(items: Iterable[T], corpus: Corpus, wanted: bool) -> Iterator[T]:
    """`items`, which come of reading `corpus`. A stream's bar has no end."""
    size = corpus.size
    disable = None if wanted else True
    with tqdm(
        total=size, unit="B", unit_scale=True, disable=disable, leave=False
    ) as bar:
        for item in items:
            if not bar.disable:
                bar.update(max(corpus.position - bar.n, 0))
            yield item
