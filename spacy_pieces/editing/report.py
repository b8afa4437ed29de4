"""What an edit did."""

from collections.abc import Sequence
from dataclasses import dataclass, field

#: Why a word is skipped.
EMPTY = "empty after normalising"
PRESENT = "already in the vocabulary"
REPEATED = "repeats an earlier word"
MATCHES_PATTERN = "matches the removal pattern"
DROPPED_PART = "the vocabulary drops part of it"


def examples(items: Sequence[str], limit: int = 5) -> str:
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(f"{item!r:.60}" for item in items[:limit]) + more


@dataclass
class EditReport:
    size_before: int
    size_after: int = 0
    #: Each added word, as it was given, and its id.
    added: dict[str, int] = field(default_factory=dict)
    #: Those of them that the vocabulary would split in several words.
    multiword: list[str] = field(default_factory=list)
    #: Words that were not added, each with the reason.
    skipped: list[tuple[str, str]] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    #: Pieces that match the removal pattern, but that the vocabulary needs.
    protected: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        groups = {"Added": list(self.added), "Multi-word": self.multiword}
        for word, reason in self.skipped:
            groups.setdefault(f"Skipped ({reason})", []).append(word)
        groups["Removed"] = self.removed
        groups["Not removed (every text must still encode)"] = self.protected
        lines = [
            f"{name}: {len(items):,} ({examples(items)})"
            for name, items in groups.items()
            if items
        ]
        size = f"Pieces: {self.size_before:,} before, {self.size_after:,} after"
        return "\n".join([size, *lines, *self.notes])
