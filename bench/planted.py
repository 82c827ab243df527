"""Plant faults in true lines of minutes, and count how many the check catches and how many true lines it keeps.

True lines are a meeting's own sentences without fillers, and its reference decisions and actions where it has them.
A fault counts only in a line that passed before. It is caught if the line is unverified, or, for a wrong citation, if
the line is given its right place again.

Example: python bench/planted.py meetings/ami meetings/vcsum
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness import print_header, print_row
from meetings import Meeting, read_meetings

from nightscribe.schemas.summary import Unverified
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.minutes.check.check import Checker, Claim
from nightscribe.stages.minutes.check.lines import Line, to_lines
from nightscribe.stages.minutes.pick.learned import SHIPPED, load_learned
from nightscribe.stages.minutes.pick.picker import Picker
from nightscribe.stages.models.vectors.encoder import load_encoder
from nightscribe.stages.text.terms import length_in_words

NEAR_SEGMENTS = 2
MOST_OF_A_KIND = 15
SENTENCE_WORDS = range(8, 41)
FAR_LINES = 30
# A pattern, and what may stand in its place. These lists share nothing with the check's own.
SWAPS = {
    "number": [
        (r"(?<![\d.])\d+(?:\.\d+)?", ["7", "13", "40", "85", "260"]),
        (
            r"\b(?:two|three|four|five|six|seven|eight|ten|twelve|fifteen|twenty|thirty|fifty)\b",
            ["nine", "sixteen", "seventy", "3"],
        ),
        (r"[二两三四五六七八九十][十百千万]*(?=[个年倍次家位块分点])", ["七", "十三", "四十", "260"]),
    ],
    "name": [
        (r"(?<=[a-z,] )(?!I\b|Euro)[A-Z][a-z]{2,}", ["Maria", "Peter", "Siemens", "Norway"]),
        (
            r"中国|美国|日本|北京|上海|深圳|欧洲|腾讯|阿里|华为|[王李张刘陈杨黄赵吴周方郭](?:总|老师|教授|博士)",
            ["德国", "广州", "百度", "孙经理", "小马", "林志明"],
        ),
    ],
    "date": [
        (
            r"\b(?:today|tomorrow|yesterday|(?:last|next|this) (?:week|month|year)|\w+day|January|June|December)\b",
            ["on Tuesday", "tomorrow", "in April", "next month"],
        ),
        (
            r"[今明昨]天|[今明去]年|[上下]个?[周月]|(?:\d+|[一二三四五六七八九十]+)月份?",
            ["下周三", "明天", "四月", "去年"],
        ),
    ],
}
NEGATIONS = [
    (r"(?<=\w) not\b(?= \w)|(?<=\bdo)n't(?= (?!know|you|we))|(?<=does)n't|(?<=should)n't", ""),
    (r"\b(?:will|is|are|should|can|would)\b(?= (?!not\b)\w)", r"\g<0> not"),
    (r"不(?=[是会能要需太])(?<![是会能要]不)|没(?=有)(?<!有没)", ""),
    (r"(?<![不但就还或于可只总机社学体])(?:是|会|需要|可以|应该)(?!不)", r"不\g<0>"),
]


def true_claims(meeting: Meeting, lines: list[Line]) -> Iterator[tuple[str, Claim]]:
    for section in ("decisions", "actions"):
        for item in meeting.reference.get(section, []):
            if cited := tuple(
                index for index, line in enumerate(lines) if set(line.segment_ids) & set(item["evidence"])
            ):
                yield "reference", Claim(section, item["text"], cited)
    for index, line in enumerate(lines):
        if round(length_in_words(line.tidy)) in SENTENCE_WORDS and len(line.terms) >= 4:
            yield "sentence", Claim("overview", line.tidy, (index,))


def faults(claim: Claim, count: int, strangers: list[str], chance: random.Random) -> Iterator[tuple[str, Claim]]:
    for kind, swaps in SWAPS.items():
        for pattern, others in swaps:
            if found := re.search(pattern, claim.text):
                other = chance.choice([other for other in others if other not in claim.text] or others)
                yield kind, replace(claim, text=claim.text[: found.start()] + other + claim.text[found.end() :])
                break
    if found := next((pair for pair in NEGATIONS if re.search(pair[0], claim.text)), None):
        yield "negation", replace(claim, text=re.sub(*found, claim.text, count=1))
    yield "invented item", replace(claim, text=chance.choice(strangers))
    far = [index for index in range(count) if all(abs(index - cited) > FAR_LINES for cited in claim.cited)]
    if far:
        yield "unrelated citation", replace(claim, cited=(chance.choice(far),))


def run(meetings: list[Meeting], seed: int, with_speakers: bool) -> dict[tuple[str, str], Counter[bool]]:
    chance, results = random.Random(seed), defaultdict(Counter)
    encoder = load_encoder(load_settings().models_dir, print, "now")
    all_lines = [to_lines(meeting.transcript(with_speakers)) for meeting in meetings]
    all_claims = [list(true_claims(*pair)) for pair in zip(meetings, all_lines, strict=True)]
    for meeting, lines, claims in zip(meetings, all_lines, all_claims, strict=True):
        checker, planted = Checker(lines, meeting.language, Picker(lines, encoder, load_learned(SHIPPED))), Counter()
        # Invented items are true lines of the other meetings, so they are about much the same things.
        others = [pair for group in all_claims if group is not claims for pair in group]
        strangers = {
            source: [claim.text for kind, claim in others if kind == source] for source in ("reference", "sentence")
        }
        for source, claim in chance.sample(claims, len(claims)):
            is_kept = not isinstance(checker.check(claim)[0], Unverified)
            results[source, "true lines kept"][is_kept] += 1
            for kind, faulty in faults(claim, len(lines), strangers[source], chance) if is_kept else ():
                if planted[source, kind] < MOST_OF_A_KIND:
                    planted[source, kind] += 1
                    item, cited = checker.check(faulty)
                    is_back = kind == "unrelated citation" and any(
                        abs(a - b) <= NEAR_SEGMENTS for a in cited for b in claim.cited
                    )
                    results[source, kind][isinstance(item, Unverified) or is_back] += 1
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-speakers", action="store_true", help="hide who spoke from the check")
    arguments = parser.parse_args()
    kinds = ["true lines kept", *SWAPS, "negation", "invented item", "unrelated citation"]
    print_header("meetings", "lines", *kinds)
    for folder in arguments.folders:
        results = run(read_meetings(folder), arguments.seed, not arguments.no_speakers)
        for source in sorted({source for source, _ in results}):
            counts = [results[source, kind] for kind in kinds]
            print_row(
                [folder.name, source, *(f"{c[True] / c.total():.0%} of {c.total()}" if c else "" for c in counts)]
            )


if __name__ == "__main__":
    main()
