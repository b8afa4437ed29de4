"""Times every feature beside its fastest peer, and prints one table.

Each file in suites/ has a `cases(corpus)`. Single results go to standard error.
"""

import re
import sys
from importlib import import_module
from pathlib import Path

from common import parser
from corpora import handbook, treebanks
from harness import measure, print_table, speed

SUITES = [
    *("encoding", "loading", "strings", "commands", "transformer", "piece_embed"),
    *("pinyin", "japanese_bert", "vocabularies"),
]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("suites", nargs="*", default=SUITES, help=", ".join(SUITES))
    arguments.add_argument("--book", type=Path, help="debian-handbook's html folder")
    arguments.add_argument("--corpora", default="", help="a regex for the columns")
    arguments.add_argument(
        "--cases", default="", help="a regex for 'feature, input, variant'"
    )
    args = arguments.parse_args()
    corpora = [*treebanks(args.ud), *(handbook(args.book) if args.book else ())]
    results = []
    for suite in args.suites:
        cases = import_module(f"suites.{suite}").cases
        for corpus in corpora:
            if not re.search(args.corpora, corpus.name):
                continue
            chosen = (
                c for c in cases(corpus) if re.search(args.cases, ", ".join(c[:3]))
            )
            for result in measure(chosen, corpus.name):
                results.append(result)
                figures = speed([result]), f"{result.ratio:.2f}x {result.peer}"
                print(*result[:4], *figures, sep=", ", file=sys.stderr)
    print_table(results)


if __name__ == "__main__":
    main()
