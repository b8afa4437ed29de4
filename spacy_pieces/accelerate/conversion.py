"""Converts a saved pipeline: the same files, with a rewritten config."""

from pathlib import Path

import srsly
from spacy.language import Language

from ..curated.predictor import check_cpu_precision
from ..files import read_json_object, read_text, replacing
from ..requirements import declare_requirements
from .checks import check_speedable
from .folders import CONFIG, META, check_destination, copy_pipeline, find_pipeline
from .loading import load_weights_only
from .rewriting import rewrite_config


def accelerate(
    source: str | Path,
    out: str | Path,
    *,
    precision: str = "float32",
    force: bool = False,
) -> Language:
    """Write a faster copy of a pipeline to `out`, and return it loaded.

    source: An installed pipeline's name, or a folder.
    force: Replace a pipeline that is already at `out`.
    """
    check_cpu_precision(precision)
    folder, out = find_pipeline(source), Path(out).expanduser().resolve()
    check_destination(folder, out, force)
    config = rewrite_config(read_text(folder / CONFIG), precision)
    out.parent.mkdir(parents=True, exist_ok=True)
    with replacing(out) as draft:
        copy_pipeline(folder, draft)
        (draft / CONFIG).write_text(config, encoding="utf-8")
        nlp = load_weights_only(draft, source)
        check_speedable(nlp)
        requirements = declare_requirements(nlp).meta["requirements"]
        meta = read_json_object(draft / META) | {"requirements": requirements}
        srsly.write_json(draft / META, meta)
        if out.exists():
            # Beside the draft, it is deleted once the draft has taken its place.
            out.rename(draft.with_name(f"{draft.name}.old"))
    nlp._path = out  # type: ignore[assignment]
    return nlp
