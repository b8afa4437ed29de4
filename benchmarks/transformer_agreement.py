"""How near Transformer.v1 is to `AutoModel`, to itself in bfloat16, and in a batch."""

import numpy as np
import spacy
import torch
from common import parser, print_header, print_row, read_texts
from transformers import AutoConfig, AutoModel, AutoTokenizer

PRECISIONS = ("float32", "bfloat16")


def make_pipeline(name: str, precision: str) -> spacy.Language:
    nlp = spacy.blank("en")
    model = {
        "@architectures": "spacy-pieces.Transformer.v1",
        "name": name,
        "width": AutoConfig.from_pretrained(name).hidden_size,
        "precision": precision,
    }
    nlp.add_pipe("tok2vec", config={"model": model})
    nlp.initialize()
    return nlp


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
    arguments = options.parse_args()
    texts = read_texts(arguments.ud / "en_ewt-ud-test.conllu", 8)[::4][:16]
    pipelines = {one: make_pipeline(arguments.name, one) for one in PRECISIONS}
    print_agreement(arguments.name, pipelines, texts)


if __name__ == "__main__":
    main()
