"""`spacy pieces init-config`: a config that is ready for `spacy train`."""

from typing import Annotated

from typer import Argument, Option

from .application import command, tell
from .options import Force


@command("init-config")
def init_config_command(
    out: Annotated[str, Argument(help="The file to write, or - for standard output.")],
    name: Annotated[
        str, Option("--name", "-n", help="The checkpoint: a hub name or a folder.")
    ],
    lang: Annotated[str, Option("--lang", "-l", help="The language's code.")] = "en",
    pipeline: Annotated[
        str, Option("--pipeline", "-p", help="Components, with commas between them.")
    ] = "tagger,parser,ner",
    kind: Annotated[
        str,
        Option(
            "--kind",
            "-k",
            help="transformer, or embed: the checkpoint's input embeddings under a "
            "small CNN, which is fast and needs no torch.",
        ),
    ] = "transformer",
    revision: Annotated[str, Option(help="A branch, tag or commit.")] = "main",
    gpu: Annotated[bool, Option("--gpu/--cpu", "-G", help="What to train on.")] = False,
    force: Force = False,
) -> None:
    """Write a training config for a pipeline on a Hugging Face checkpoint."""
    import shlex

    from ..configuring import config_text, make_config
    from ..outputs import check_output, write_lines

    if out != "-":
        check_output(out, force=force)
    components = pipeline.replace(",", " ").split()
    config = make_config(
        name, lang=lang, pipeline=components, kind=kind, revision=revision, gpu=gpu
    )
    write_lines(out, [config_text(config)])
    if out != "-":
        tell(f"✔ Saved {out}. To train:")
        tell(
            f"python -m spacy train {shlex.quote(out)} --output training "
            f"--paths.train train.spacy --paths.dev dev.spacy{' --gpu-id 0' * gpu}"
        )
