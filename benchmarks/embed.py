"""configs/cpu.cfg beside spaCy's stock efficiency config: their accuracy.

`train` makes both pipelines in the work folder, and `compare` measures them.
"""

import subprocess
import sys
from itertools import product
from pathlib import Path

import spacy
from common import parser, print_header, print_row
from spacy.training import Corpus

CPU_CONFIG = Path(__file__).parents[1] / "configs" / "cpu.cfg"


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
    corpus = Corpus(work / "en_ewt-ud-test.spacy", gold_preproc=True)
    print_header("config", "seed", "pos_acc")
    for name, seed in product(names, seeds):
        nlp = spacy.load(work / f"{name}-{seed}" / "model-last")
        print_row(name, seed, f"{100 * nlp.evaluate(corpus(nlp))['pos_acc']:.2f}")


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
