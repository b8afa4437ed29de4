"""Words a second through `nlp.pipe`: Transformer.v1 beside spacy-transformers."""

import argparse
from itertools import cycle

import numpy as np
import spacy
import torch
from common import parser, print_header, print_row, read_texts, seconds
from transformers import AutoConfig, AutoModel, AutoTokenizer

PEER = "spacy-transformers"
PRECISIONS = ("float32", "bfloat16")


def make_pipeline(name: str, system: str) -> spacy.Language:
    """Both have their default windows."""
    nlp = spacy.blank("en")
    nlp.batch_size = 64
    if system == PEER:
        nlp.add_pipe("transformer", config={"model": {"name": name}})
    else:
        model = {
            "@architectures": "spacy-pieces.Transformer.v1",
            "name": name,
            "width": AutoConfig.from_pretrained(name).hidden_size,
            "precision": system,
        }
        nlp.add_pipe("tok2vec", config={"model": model})
    nlp.initialize()
    return nlp


def workloads(arguments: argparse.Namespace) -> dict[str, list[list[str]]]:
    """The texts of each call."""
    path = arguments.ud / "en_ewt-ud-test.conllu"
    docs, sentences = read_texts(path, 8), read_texts(path, 1)
    tokenizer, long_doc, n_words = spacy.blank("en").tokenizer, [], 0
    for text in cycle(docs):
        if n_words >= 50_000:
            break
        long_doc.append(text)
        n_words += len(tokenizer(text))
    return {
        "docs": [docs[::4][:64]],
        "sentences": [[text] for text in sentences[::20]],
        "long": [[" ".join(long_doc)]],
    }


def time_workload(pipelines: dict, calls: list[list[str]], repeats: int) -> list[str]:
    """The best of several rounds, in which the systems take turns."""
    n_words = sum(
        len(pipelines["float32"].make_doc(t)) for texts in calls for t in texts
    )
    speeds = dict.fromkeys(pipelines, 0.0)
    for _ in range(repeats):
        for system, nlp in pipelines.items():
            taken = seconds(lambda texts, nlp=nlp: list(nlp.pipe(texts)), calls)
            speeds[system] = max(speeds[system], n_words / taken)
    baseline = next(iter(speeds.values()))
    ratios = [f"{speed:,.0f} ({speed / baseline:.2f}x)" for speed in speeds.values()]
    return [f"{n_words:,}", *ratios]


def print_agreement(name: str, pipelines: dict, texts: list[str]) -> None:
    text = "The quick brown fox jumped over the river in March"
    inputs = AutoTokenizer.from_pretrained(name)(text, return_tensors="pt")
    with torch.no_grad():
        states = AutoModel.from_pretrained(name)(**inputs).last_hidden_state[0].numpy()
    words = np.array([-1 if word is None else word for word in inputs.word_ids()])
    expected = [states[words == word].mean(axis=0) for word in range(words.max() + 1)]
    error = np.abs(pipelines["float32"](text).tensor - expected).max()
    print(f"\nLargest float32 difference from AutoModel: {error:.1e}\n")

    exact, batched = (
        np.vstack([doc.tensor for doc in pipelines[precision].pipe(texts)])
        for precision in PRECISIONS
    )
    exact_alone, alone = (
        np.vstack([pipelines[precision](text).tensor for text in texts])
        for precision in PRECISIONS
    )
    print_header("token vectors", "mean cosine", "least cosine", "largest difference")
    for label, left, right in (
        ("bfloat16 against float32", batched, exact),
        ("bfloat16, batched against alone", batched, alone),
        ("float32, batched against alone", exact, exact_alone),
    ):
        cosines = torch.cosine_similarity(*map(torch.from_numpy, (left, right)))
        largest = np.abs(left - right).max()
        print_row(
            label, f"{cosines.mean():.6f}", f"{cosines.min():.6f}", f"{largest:.1e}"
        )


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--name", default="google-bert/bert-base-cased")
    options.add_argument("--repeats", type=int, default=2)
    options.add_argument(
        "tasks", nargs="+", choices=["docs", "sentences", "long", "agreement"]
    )
    options.add_argument("--no-peer", action="store_true")
    arguments = options.parse_args()
    calls = workloads(arguments)
    systems = PRECISIONS if arguments.no_peer else (PEER, *PRECISIONS)
    pipelines = {system: make_pipeline(arguments.name, system) for system in systems}
    for nlp in pipelines.values():
        nlp("The first call packs the weights.")
    print_header("input", "words", *pipelines)
    for task in arguments.tasks:
        if task == "agreement":
            print_agreement(arguments.name, pipelines, calls["docs"][0][:16])
        else:
            print_row(task, *time_workload(pipelines, calls[task], arguments.repeats))


if __name__ == "__main__":
    main()
