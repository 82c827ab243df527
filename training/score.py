"""Compare the built-in minutes of the training's meetings with their labels, to choose thresholds by.

Each meeting is read by the one shipped network that did not learn from it. Only bench/reading.py says how good the
minutes are, since a labeller leaves out items that a reader would accept.

Example: python training/score.py MEETINGS
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from corpus import Source
from train import NETWORKS, read_sources

from nightscribe.schemas.summary import NOTES, Item, Summary
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.minutes.check.lines import to_lines
from nightscribe.stages.minutes.pick.draft import make_draft
from nightscribe.stages.minutes.pick.learned import SHIPPED, load_learned
from nightscribe.stages.minutes.pick.picker import Picker
from nightscribe.stages.minutes.write.builtin import quoted_minutes
from nightscribe.stages.models.vectors.encoder import Encoder, load_encoder

NEAR_SEGMENTS = 3


def unseen_minutes(sources: list[Source], encoder: Encoder) -> Iterator[tuple[Source, Summary]]:
    learned = load_learned(SHIPPED)
    for number, source in enumerate(sources):
        if source.is_real or source.day:
            own, lines = replace(learned, networks=[learned.networks[number % NETWORKS]]), to_lines(source.transcript)
            yield source, quoted_minutes(make_draft(lines, Picker(lines, encoder, own)))


def verdicts(source: Source, summary: Summary) -> Iterator[tuple[str, bool]]:
    """Each is the name of a share, and whether this case counts for it."""

    def cites(item: Item, segment_ids: list[int]) -> bool:
        return not set(item.segment_ids).isdisjoint(segment_ids)

    quoted = [item for item in summary.items if item.is_quotation]
    for section in ("decisions", "actions"):
        labels = [label for label in source.items if label.section == section]
        for item in getattr(summary, section):
            own = [label for label in labels if cites(item, label.settling + label.context)]
            yield f"listed {section} right", bool(own)
            if own and item.owner:
                yield "owners right", any(item.owner in (label.owner or "") for label in own)
        for label in labels:
            if label.is_void:
                yield "reversed standing", any(item.segment_ids[0] in label.settling for item in summary.lists[section])
            else:
                yield f"{section} listed", any(cites(item, label.settling) for item in summary.lists[section])
                yield "items anywhere", any(cites(item, label.settling) for item in quoted)
    for item in [*summary.overview, *summary.lists[NOTES]]:
        if cites(item, source.clear + source.unclear):
            yield "judged notes clear", cites(item, source.clear)
    for point in source.points:
        yield "lines of key points", any(cites(item, [point]) for item in quoted)
    for topic in summary.topics[1:] if source.topics else ():
        yield "cuts right", any(abs(topic.segment_ids[0] - start) <= NEAR_SEGMENTS for start in source.topics)


def print_scores(minutes: Iterator[tuple[Source, Summary]]) -> None:
    counts: dict[str, Counter[tuple[str, bool]]] = defaultdict(Counter)
    for source, summary in minutes:
        counts[f"real, {source.transcript.language}" if source.is_real else "made up"].update(verdicts(source, summary))
    for group, own in sorted(counts.items()):
        names = sorted({name for name, _ in own})
        print(f"{group}:", "; ".join(f"{n} {own[n, True]} of {own[n, True] + own[n, False]}" for n in names))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("meetings", type=Path, help="as for train.py")
    encoder = load_encoder(load_settings().models_dir, print, "now")
    print_scores(unseen_minutes(read_sources(parser.parse_args().meetings), encoder))


if __name__ == "__main__":
    main()
