"""A short name and a full one are one person, where only one fits."""

from collections import defaultdict
from collections.abc import Iterable

from ....schemas.transcript import number_in_label
from ...text.chinese import folded


def full_names(names: Iterable[str]) -> dict[str, str]:
    """Maps each name to the fullest that it surely means: "Danny" to "Danny Ryan", and 小明 to 王小明."""
    names = sorted(set(names), key=lambda name: (name.islower() or name.isupper(), name))
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(_key(name), name)
    longer: dict[str, set[str]] = defaultdict(set)
    for key, name in spellings.items():
        for part in [] if number_in_label(name) else _parts(key):
            longer[part].add(key)

    def fullest(key: str) -> str:
        fitting = [other for other in longer[key] if not longer[other]]
        return fitting[0] if len(fitting) == 1 else key

    return {name: spellings[fullest(_key(name))] for name in names}


def _key(name: str) -> str:
    return " ".join(folded(name).casefold().split())


def _parts(key: str) -> set[str]:
    words = key.split()
    if any(word in ("and", "&") or word.endswith(",") for word in words):  # Several people.
        return set()
    if len(words) == 1:
        return {key[1:]} if len(key) == 3 and not key.isascii() else set()
    runs = {" ".join(words[start:stop]) for start in range(len(words)) for stop in range(start + 1, len(words) + 1)}
    return runs - {key}
