"""A fine-tuned MiniLM tagger: Transformer.v1 beside spacy-transformers.

Both get the same batches, optimizers, schedule and seeds, and their default windows.
The runs are short, so the tagger's own layer gets a higher rate than the transformer.
"""

import argparse
import random
from functools import cache
from pathlib import Path
from statistics import mean

import spacy
from common import parser, print_header, print_row, seconds
from spacy.tokens import Doc
from spacy.training import Example
from spacy.training.converters import conllu_to_docs
from spacy.util import fix_random_seed
from thinc.api import Adam, warmup_linear

PEER = "spacy-transformers"
WIDTH = 384
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TREEBANKS = {
    "en": ("en_ewt", "sentence-transformers/all-MiniLM-L6-v2"),
    "ja": ("ja_gsd", MULTILINGUAL),
    "zh": ("zh_gsdsimp", MULTILINGUAL),
}


@cache
def read_docs(path: Path) -> list[Doc]:
    return list(conllu_to_docs(path.read_text("utf-8"), n_sents=4, no_print=True))


def read_examples(path: Path, nlp: spacy.Language) -> list[Example]:
    """Docs of four sentences with the treebank's tokens, tagged with their UPOS."""
    examples = []
    for doc in read_docs(path):
        words, spaces = [t.text for t in doc], [bool(t.whitespace_) for t in doc]
        gold = Doc(nlp.vocab, words, spaces, tags=[token.pos_ for token in doc])
        examples.append(Example(Doc(nlp.vocab, words, spaces), gold))
    return examples


def make_pipeline(name: str, system: str) -> spacy.Language:
    """system: The peer, an encoder mode, or `mixed` for mixed precision."""
    nlp = spacy.blank("xx")
    if system == PEER:
        nlp.add_pipe("transformer", config={"model": {"name": name}})
        listener = {
            "@architectures": "spacy-transformers.TransformerListener.v1",
            "pooling": {"@layers": "reduce_mean.v1"},
        }
    else:
        mode = "context" if system == "mixed" else system
        model = {
            "@architectures": "spacy-pieces.Transformer.v1",
            "name": name,
            "width": WIDTH,
            "mixed_precision": system == "mixed",
            "encoder": {"@architectures": "spacy-pieces.PieceEncoder.v1", "mode": mode},
        }
        nlp.add_pipe("tok2vec", config={"model": model})
        listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": WIDTH}
    tagger = {"@architectures": "spacy.Tagger.v2", "tok2vec": listener}
    nlp.add_pipe("tagger", config={"model": tagger})
    return nlp


def make_batches(examples: list[Example], words: int, steps: int, seed: int) -> list:
    shuffler, batches = random.Random(seed), []
    while len(batches) < steps:
        shuffled = shuffler.sample(examples, len(examples))
        batches += spacy.training.batchers.minibatch_by_words(shuffled, words)
    return batches[:steps]


def train(arguments: argparse.Namespace, system: str, seed: int) -> tuple[float, float]:
    """Words a second in training, and the accuracy on the test set."""
    treebank, name = TREEBANKS[arguments.lang]
    fix_random_seed(seed)
    nlp = make_pipeline(name, system)
    examples = read_examples(arguments.ud / f"{treebank}-ud-dev.conllu", nlp)
    nlp.initialize(lambda: examples)
    steps = arguments.steps
    optimizers = [
        Adam(warmup_linear(rate, steps // 10, steps), L2=0.01, use_averages=False)
        for rate in (arguments.rate, arguments.tagger_rate)
    ]

    def update(batch: list[Example]) -> None:
        nlp.update(batch, sgd=False)
        for (_, component), optimizer in zip(nlp.pipeline, optimizers, strict=True):
            component.finish_update(optimizer)
            optimizer.step_schedules()

    batches = make_batches(examples, arguments.words, steps, seed)
    n_words = sum(len(example) for batch in batches for example in batch)
    speed = n_words / seconds(update, batches)
    if arguments.speed_only:
        return speed, float("nan")
    test = read_examples(arguments.ud / f"{treebank}-ud-test.conllu", nlp)
    test = random.Random(0).sample(test, min(arguments.test_docs, len(test)))
    return speed, 100 * nlp.evaluate(test, batch_size=32)["tag_acc"]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("lang", choices=TREEBANKS)
    options.add_argument("--systems", nargs="+", default=[PEER, "context", "mixed"])
    options.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    options.add_argument("--steps", type=int, default=30)
    options.add_argument("--words", type=int, default=300, help="in a batch")
    options.add_argument("--rate", type=float, default=2e-4)
    options.add_argument("--tagger-rate", type=float, default=2e-2)
    options.add_argument("--test-docs", type=int, default=75)
    options.add_argument("--speed-only", action="store_true")
    arguments = options.parse_args()
    print_header("system", "words a second", "accuracy by seed", "mean")
    for system in arguments.systems:
        runs = [train(arguments, system, seed) for seed in arguments.seeds]
        speeds, scores = zip(*runs, strict=True)
        listed = ", ".join(f"{score:.1f}" for score in scores)
        print_row(system, f"{mean(speeds):,.0f}", listed, f"{mean(scores):.1f}")


if __name__ == "__main__":
    main()
