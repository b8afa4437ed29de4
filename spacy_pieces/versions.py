"""The refusal that every stored format gives to a later release's data."""


def newer_format(what: str, version: int) -> ValueError:
    return ValueError(
        f"{what} was saved by a newer spacy-pieces (format version {version}). "
        "Upgrade spacy-pieces to open it."
    )
