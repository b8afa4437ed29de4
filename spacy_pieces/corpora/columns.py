"""Finds a column by its name, as people spell it."""

from collections.abc import Iterable


def matching_names(names: Iterable[str], column: str) -> list[str]:
    """`column` itself, or else names that differ from it by case and outer spaces."""
    wanted = column.strip().casefold()
    close = [name for name in names if name.strip().casefold() == wanted]
    return [name for name in close if name == column] or close


def choose_column(names: Iterable[str], column: str, place: str) -> str:
    names = list(names)
    matches = matching_names(names, column)
    if len(matches) != 1:
        listed = ", ".join(repr(name[:30]) for name in names[:10]) or "nothing"
        raise ValueError(
            f"{place}: there is {'more than one' if matches else 'no'} {column!r} "
            f"among {listed}. Rename one, or choose another (--column)."
        )
    return matches[0]
