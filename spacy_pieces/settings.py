"""Checks of users' settings, with errors that name the setting."""

from collections.abc import Collection
from numbers import Integral


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise ValueError(
            f"Unknown {name} {value!r}. Choose one of: {', '.join(choices)}."
        )


def check_count(name: str, value: object, least: int = 1) -> None:
    whole = isinstance(value, (int, Integral)) and not isinstance(value, bool)
    if not whole or int(value) < least:  # type: ignore[call-overload]
        raise ValueError(f"{name} is {value!r}. Give a whole number from {least} up.")
