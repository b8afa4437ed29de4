"""Trains the kinds that list what they count: words, characters, units and morae."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict

from ..vocabularies import Vocabulary, units
from ..vocabularies.chars import CharVocabulary
from ..vocabularies.words import TEXT_END, WordRules, WordVocabulary
from .plan import Plan, no_pieces_error

Batches = Iterable[list[str]]


def train_words(
    batches: Batches, plan: Plan, rules: WordRules, rank: str
) -> Vocabulary:
    first, roles = plan.control_pieces(pad="<pad>", unk="<unk>")
    room = plan.room_after(len(first))
    counts: Counter[bytes] = Counter()
    for batch in batches:
        counts.update(filter(None, rules.scan(batch)))
    del counts[TEXT_END]
    words = dict(zip(map(bytes.decode, counts), counts.values(), strict=True))
    return WordVocabulary(
        pieces=first + _choose(words, first, plan.min_count, room, rank),
        roles=roles,
        reserved=range(len(first)),
        rules=asdict(rules),
    )


def train_chars(batches: Batches, plan: Plan, rank: str) -> Vocabulary:
    first, roles = plan.control_pieces(pad="[PAD]", unk="[UNK]")
    room = plan.room_after(len(first))
    counts: Counter[str] = Counter()
    for batch in batches:
        for text in batch:
            counts.update(unicodedata.normalize("NFKC", text))
    pieces = first + _choose(counts, first, plan.min_count, room, rank)
    return CharVocabulary(pieces=pieces, roles=roles, reserved=range(len(first)))


def train_units(batches: Batches, plan: Plan, rule: str, rank: str) -> Vocabulary:
    """Reserved pieces take the free ids from 5, and push the units on if need be."""
    first = [piece for piece in units.HEAD if piece]
    names = {role: first[id_] for role, id_ in units.ROLES.items()}
    for role, name in plan.named.items():
        if name and role in names:
            first[units.ROLES[role]] = name
        if name is not None:
            names[role] = name
    first = [*dict.fromkeys([*first, *plan.reserved, *filter(None, names.values())])]
    reserved = [id_ for id_, piece in enumerate(first) if piece != " "]
    roles = plan.roles(first, names)
    first += units.HEAD[len(first) :]
    room = plan.room_after(len(first))
    counts: Counter[str] = Counter()
    for batch in batches:
        counts.update(units.find_units("\n".join(batch), rule))
    taken = [first[id_] for id_ in reserved]
    pieces = first + _choose(counts, taken, plan.min_count, room, rank)
    return units.UnitVocabulary(
        pieces=pieces, roles=roles, reserved=reserved, rule=rule
    )


def _choose(
    counts: Mapping[str, int],
    taken: Collection[str],
    min_count: int,
    room: int | None,
    rank: str,
) -> list[str]:
    """The commonest that fit. Ties go by the order of `counts`: first sight."""
    taken = set(taken)
    seen = [p for p, count in counts.items() if count >= min_count and p not in taken]
    if not seen:
        raise no_pieces_error(min_count)
    chosen = sorted(seen, key=counts.__getitem__, reverse=True)[:room]
    return chosen if rank == "count" else [*filter(set(chosen).__contains__, seen)]
