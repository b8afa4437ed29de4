"""Train the spacy-transformers pipeline that `accelerated_pipelines.py` measures.

It has a part-of-speech tagger and a genre textcat, both listening to one transformer.
"""

import random
import re
from pathlib import Path

import spacy
from common import batches, parser
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam, fix_random_seed, warmup_linear

GENRES = ("answers", "email", "newsgroup", "reviews", "weblog")
LISTENER = {
    "@architectures": "spacy-transformers.TransformerListener.v1",
    "pooling": {"@layers": "reduce_mean.v1"},
}


def read_examples(nlp: spacy.Language, path: Path) -> list[Example]:
    examples = []
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        genre = re.search(r"sent_id = (\w+)", block)[1]
        rows = [line.split("\t") for line in block.split("\n")]
        rows = [row for row in rows if row[0].isdigit()]
        spaces = ["SpaceAfter=No" not in row[9] for row in rows]
        doc = Doc(nlp.vocab, [row[1] for row in rows], spaces)
        gold = {
            "tags": [row[3] for row in rows],
            "cats": {name: float(name == genre) for name in GENRES},
        }
        examples.append(Example.from_dict(doc, gold))
    return examples


def build(name: str) -> spacy.Language:
    nlp = spacy.blank("en")
    nlp.batch_size = nlp.config["nlp"]["batch_size"] = 64
    nlp.add_pipe("transformer", config={"model": {"name": name}})
    tagger = {"@architectures": "spacy.Tagger.v2", "tok2vec": LISTENER}
    nlp.add_pipe("tagger", config={"model": tagger})
    textcat = {
        "@architectures": "spacy.TextCatCNN.v2",
        "exclusive_classes": True,
        "tok2vec": LISTENER,
    }
    nlp.add_pipe("textcat", config={"model": textcat})
    return nlp


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("out", type=Path)
    arguments.add_argument("--name", default="google-bert/bert-base-cased")
    arguments.add_argument("--steps", type=int, default=80)
    options = arguments.parse_args()

    fix_random_seed(0)
    nlp = build(options.name)
    examples = read_examples(nlp, options.ud / "en_ewt-ud-dev.conllu")
    random.shuffle(examples)
    nlp.initialize(lambda: examples)
    # Sentences of like length share a batch, so that little work goes into padding.
    held_out = examples[:100]
    groups = batches(sorted(examples[100:], key=len), 12)
    optimizer = Adam(warmup_linear(2e-4, 8, options.steps))
    for group in random.sample(groups, options.steps):
        print(nlp.update(group, sgd=optimizer, drop=0.1), flush=True)
        optimizer.step_schedules()
    scores = nlp.evaluate(held_out)
    print(f"tags {scores['tag_acc']:.3f}, genre {scores['cats_micro_f']:.3f}")
    nlp.to_disk(options.out)


if __name__ == "__main__":
    main()
