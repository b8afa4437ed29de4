"""configs/cpu.cfg beside spaCy's stock efficiency config: accuracy and speed.

`train` makes both pipelines in the work folder, and `compare` measures them.
"""

import statistics
import subprocess
import sys
from pathlib import Path

import spacy
from common import parser, print_header, print_row, read_texts, seconds
from spacy.training import Corpus

CPU_CONFIG = Path(__file__).parents[1] / "configs" / "cpu.cfg"
ROUNDS = 3


def run_spacy(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "spacy", *map(str, arguments)], check=True)


def train(ud: Path, work: Path, seeds: list[int], names: list[str]) -> None:
    work.mkdir(parents=True, exist_ok=True)
    for split in ("dev", "test"):
        run_spacy("convert", ud / f"en_ewt-ud-{split}.conllu", work, "-n", 10)
    configs = {"stock": work / "stock.cfg", "cpu": CPU_CONFIG}
    run_spacy("init", "config", configs["stock"], "-p", "morphologizer", "--force")
    corpus = work / "en_ewt-ud-dev.spacy"
    for seed in seeds:
        for name in names:
            run_spacy(
                *("train", configs[name], "--output", work / f"{name}-{seed}"),
                *("--paths.train", corpus, "--paths.dev", corpus),
                *("--training.max_epochs", 12, "--system.seed", seed),
            )


def compare(ud: Path, work: Path, seeds: list[int], names: list[str]) -> None:
    """Speeds are medians of rounds that take turns, each with a newly loaded model."""
    corpus = Corpus(work / "en_ewt-ud-test.spacy", gold_preproc=True)
    texts = read_texts(ud / "en_ewt-ud-test.conllu", 1)[:500]
    results = {name: [] for name in names}
    for seed in (seeds * ROUNDS)[: max(ROUNDS, len(seeds))]:
        for name in names:
            nlp = spacy.load(work / f"{name}-{seed}" / "model-last")
            scores = nlp.evaluate(corpus(nlp))
            words = sum(map(len, nlp.tokenizer.pipe(texts)))
            one_by_one = words / seconds(nlp, texts)
            results[name].append((seed, scores["pos_acc"], scores["speed"], one_by_one))
    print_header("config", "pos_acc by seed", "words/s", "words/s, a sentence a call")
    for name, rounds in results.items():
        accuracies = {seed: f"{100 * accuracy:.2f}" for seed, accuracy, *_ in rounds}
        speeds = [statistics.median(column) for column in zip(*rounds, strict=True)][2:]
        print_row(name, ", ".join(accuracies.values()), *(f"{s:,.0f}" for s in speeds))


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("step", choices=["train", "compare"])
    arguments.add_argument("--work", type=Path, default=Path("training/embed"))
    arguments.add_argument("--seeds", type=int, nargs="+", default=[0])
    configs = ["stock", "cpu"]
    arguments.add_argument("--configs", nargs="+", choices=configs, default=configs)
    chosen = arguments.parse_args()
    step = train if chosen.step == "train" else compare
    step(chosen.ud, chosen.work, chosen.seeds, chosen.configs)
