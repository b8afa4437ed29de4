"""Peak memory for one long doc, in prediction and in training. Linux only.

Every figure comes from a new process, and leaves out what the loaded model takes.
"""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import spacy
from common import parser, print_header, print_row, read_texts

from spacy_pieces.transformer.architectures import transformer


def megabytes(field: str) -> int:
    status = Path("/proc/self/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) // 1024


def peak(path: Path, n_words: int, training: bool) -> int:
    nlp = spacy.blank("en")
    doc = nlp(" ".join(read_texts(path, 8) * 2))[:n_words].as_doc()
    model = transformer(name="sentence-transformers/all-MiniLM-L6-v2", width=384)
    model.initialize().predict([nlp("The first call packs the weights.")])
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = megabytes("VmRSS")
    outputs, backprop = model([doc], is_train=training)
    if training:
        backprop(outputs)
    return megabytes("VmHWM") - before


def main() -> None:
    path = parser(__doc__).parse_args().ud / "en_ewt-ud-test.conllu"
    print_header("words", "prediction, MB", "training, MB")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for n_words in (3_000, 30_000):
            runs = [pool.submit(peak, path, n_words, flag) for flag in (False, True)]
            print_row(f"{n_words:,}", *(f"{run.result():,}" for run in runs))


if __name__ == "__main__":
    main()
