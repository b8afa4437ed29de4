"""A corpus's inputs, cut to size for the features that take longer a token."""

from itertools import accumulate

from common import batches
from corpora import Corpus, Input


def short_inputs(corpus: Corpus, tokens: int) -> list[Input]:
    """The last `tokens` tokens or so: by the sentence, in batches of docs of ten
    sentences, and as one doc. What comes before them is for warming up.
    """
    totals = accumulate(map(len, reversed(corpus.docs)))
    count = next((n for n, total in enumerate(totals, 1) if total >= tokens), None)
    count = min(count or len(corpus.docs), len(corpus.docs) // 2)
    docs, warm = corpus.docs[-count:], [corpus.docs[-2 * count : -count]]
    total = sum(map(len, docs))
    calls = {
        "sentence": batches(docs, 1),
        "batch": batches(list(map(corpus.joined, batches(docs, 10))), 64),
        f"doc of {tokens:,} tokens": [[corpus.joined(docs)]],
    }
    return [Input(name, warm, timed, total) for name, timed in calls.items()]
