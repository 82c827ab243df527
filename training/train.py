"""Learn the weights that pick the lines of the minutes, from meetings/, labels/ and the meetings that those name.

Example: python training/train.py MEETINGS
"""

import argparse
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from corpus import (
    Labelled,
    Source,
    from_example,
    from_json,
    from_labels,
    snippets,
    without_punctuation,
    without_speakers,
)
from fit import Rows, fit_logistic, fit_network, joined
from labelled import FOLDER, read_example
from rows import Read

from nightscribe.stages.config.load import load_settings
from nightscribe.stages.minutes.pick.evidence import said
from nightscribe.stages.minutes.pick.learned import SHIPPED, Learned
from nightscribe.stages.minutes.pick.picker import Picker
from nightscribe.stages.minutes.pick.picks import Pick
from nightscribe.stages.minutes.pick.tagging import token_rows
from nightscribe.stages.models.vectors.encoder import Encoder, load_encoder

LABELS = Path(__file__).with_name("labels")
REFERENCED = ("ami-train", "natural")
NETWORKS, SNIPPETS = 4, 16
Cases = Iterator[tuple[np.ndarray, bool]]


class Training:
    def __init__(self, sources: list[Source], encoder: Encoder) -> None:
        self.encoder = encoder
        self.variants = {source.name: [Read(each, encoder) for each in _variants(source)] for source in sources}
        self.examples = [source.name for source in sources if source.day]
        manner = np.vstack([self.variants[name][0].encoded.manner for name in self.examples])
        self.blank = Learned([], manner.mean(axis=0), 2.5 * manner.std(axis=0) + 0.1, *np.zeros((5, 1)))
        self.rows = {name: self._rows(number, reads) for number, (name, reads) in enumerate(self.variants.items())}

    def learn(self) -> Learned:
        """Each network leaves a part out. On that part it shows the regressions what chances to expect in use."""
        names = list(self.variants)
        parts = [names[part::NETWORKS] for part in range(NETWORKS)]
        seen = [[rows for name in names if name not in part for rows in self.rows[name]] for part in parts]
        networks = [fit_network(rows, seed) for seed, rows in enumerate(seen)]
        unseen = [
            (read, replace(self.blank, networks=[network]))
            for network, part in zip(networks, parts, strict=True)
            for name in part
            if name in self.examples
            for read in self.variants[name][:2]
        ]
        context = fit_logistic([case for read, own in unseen for case in _contexts(read, own)])
        pairs = [case for read, own in unseen for case in _pairs(read, replace(own, context=context))]
        tokens = [case for read, _ in unseen[::2] for case in _tokens(read, self.blank)]
        sameness, reversal, owner, due = (
            fit_logistic([(case[0], case[column]) for case in cases]) for cases in (pairs, tokens) for column in (1, 2)
        )
        return Learned(networks, self.blank.centre, self.blank.spread, context, sameness, reversal, owner, due)

    def _rows(self, number: int, reads: list[Read]) -> list[Rows]:
        scale = (self.blank.centre, self.blank.spread)
        if reads[0].source.summary or reads[0].source.is_real:
            return [read.rows(*scale, is_moved=False) for read in reads]
        whole = [read.rows(*scale, is_moved=(number + at) % 2 == 0) for at, read in enumerate([reads[0], *reads])]
        source = reads[0].source
        parts = snippets(source, SNIPPETS * (10 if "sentences" in source.name else 1)) if source.day else []
        short = [Read(part, self.encoder).rows(*scale, is_moved=False) for part in parts]
        return [*whole, joined(short)] if short else whole


def _variants(source: Source) -> list[Source]:
    return [
        source,
        without_speakers(source),
        *([] if source.summary or source.is_real else [without_punctuation(source)]),
    ]


def _item_of(pick: Pick, read: Read) -> Labelled | None:
    own = [item for item in read.source.items if item.section == pick.kind]
    ranked = [item for item in own if pick.anchor in read.at(item.settling)]
    return next(iter(ranked or [item for item in own if pick.anchor in read.at(item.context)]), None)


def _contexts(read: Read, learned: Learned) -> Cases:
    picker = Picker(read.lines, read.encoder, learned)
    for pick in picker.anchors():
        if item := _item_of(pick, read):
            needed = read.at(item.context + item.settling)
            yield from (
                (picker.links.context(pick, index), index in needed) for index in picker.links.near(pick.anchor)
            )


def _pairs(read: Read, learned: Learned) -> Iterator[tuple[np.ndarray, bool, bool]]:
    """With whether they are the same item, and whether the later reverses the earlier."""
    picker = Picker(read.lines, read.encoder, learned)
    picks = picker.candidates()
    for number, later in enumerate(picks):
        others, item = picker.compared(later, picks[:number]), _item_of(later, read)
        for earlier in others:
            other = _item_of(earlier, read)
            is_same = bool(other and later.anchor in read.at(other.settling + other.context))
            if item and other:
                yield picker.links.pair(earlier, later, others), is_same, other.replaced_at in item.settling
            elif later.anchor - earlier.anchor > 2:  # Nearer, an unlabelled line may well belong to the item.
                yield picker.links.pair(earlier, later, others), False, False


def _tokens(read: Read, learned: Learned) -> Iterator[tuple[np.ndarray, bool, bool]]:
    """With whether each names an owner, and whether it names a deadline."""
    actions = [item for item in read.source.items if item.section == "actions"]
    for index in read.at([at for item in actions for at in item.settling + item.context]):
        own = [item for item in actions if index in read.at(item.settling + item.context)]
        text = said(read.lines[index])
        names = [
            part for item in own for name in re.split(r", ?| and |[、和]", item.owner or "") for part in _calls(name)
        ]
        places = [
            {
                at
                for word in filter(None, words)
                for found in re.finditer(f"(?i){re.escape(word)}", text)
                for at in range(*found.span())
            }
            for words in (names, [item.due for item in own])
        ]
        tokens = read.encoder.tokens(text)
        for row, (_, stop) in zip(token_rows(tokens.manner, learned), tokens.spans, strict=True):
            yield row, stop - 1 in places[0], stop - 1 in places[1]


def _calls(name: str) -> list[str]:
    """A Chinese name of three characters is often said without its first."""
    return [name, name[1:]] if len(name) == 3 and not name.isascii() else [name]


def read_sources(meetings: Path) -> list[Source]:
    examples = [from_example(read_example(path)) for path in sorted(FOLDER.glob("*.txt"))]
    referenced = [from_json(path) for name in REFERENCED for path in sorted((meetings / name).glob("*.json"))]
    real = [
        from_labels(labels, meetings / path.stem / f"{labels['meeting']}.json")
        for path in sorted(LABELS.glob("*.jsonl"))
        for labels in map(json.loads, path.read_text().splitlines())
    ]
    return examples + referenced + real


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("meetings", type=Path, help="the folder that holds a folder for each set")
    arguments = parser.parse_args()
    encoder = load_encoder(load_settings().models_dir, print, "now")
    encoder.pooled, encoder.tokens = cache(encoder.pooled), cache(encoder.tokens)  # Most texts come many times.
    Training(read_sources(arguments.meetings), encoder).learn().save(SHIPPED)
    print(SHIPPED)


if __name__ == "__main__":
    main()
