"""Speakers whose names stand before their words, as in "Ann: Good morning."."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from shlex import quote

from ....schemas.message import Message
from ...text.printing import first_few
from ...text.terms import length_in_words
from ...text.words import UNSPACED, ends_sentence
from .names import Likeness, is_field, likeness, name_key
from .stamps import STAMP
from .turns import Hints, Turn

LABEL = re.compile(
    r"(?:>> ?|- )?(?:[\[【<](?P<enclosed>[^\[\]【】<>\t]{1,80})[\]】>][:：]?"
    rf"|(?P<plain>[^:：\t]{{1,120}}?)(?: \(\?\))?(?::\s|：|\t|:$|:(?=[^\W\d_])|(?<=[{UNSPACED}]):))\s*"
)
# These also stand within sentences, so they count only in a file that has no other labels.
WEAK_LABEL = re.compile(r"(?P<plain>[^:：\t]{1,60}?)(?: [-–—>] |\s{2})\s*(?=\S)")
# Zoom's chat writes "From Ann to Everyone", in the language of its menus.
SENDER = re.compile(
    r"(?:From|Von|De|Da|Van|[从從]|[来來]自|开始)\s+(.+?)(?:\s+(?:to|an|à|a|para|aan|[对對至]|[发發][给給]|[发發傳]送[至给給])\s.+)?"
)
PRIVATE = re.compile(r"(?i)[(（](?:direct message|privat\w*|direktnachricht|mensaje directo|私[信聊訊讯密人]\w*)[)）]$")
# Where this share of the turns has a label or a full stop, the program that wrote them gives each one its own.
ALWAYS = 0.8
LONGEST_VALUE_WORDS, MOST_NAMED = 3, 3


@dataclass(frozen=True)
class Label:
    name: str
    words: str
    style: Hashable
    is_private: bool = False

    @property
    def key(self) -> str:
        return name_key(self.name)


def with_labels(
    turns: Sequence[Turn], styles: Sequence[Hashable], hints: Hints, notes: list[str], are_cues: bool = False
) -> list[Turn]:
    """styles tell how each line is set, since a program sets all its labels alike. A turn may be left with no text."""
    usual, weak = (
        [_label(turn, style, pattern) for turn, style in zip(turns, styles, strict=True)]
        for pattern in (LABEL, WEAK_LABEL)
    )
    labels = _without_senders(weak if _count_names(weak) > max(2, len(turns) / 2, _count_names(usual)) else usual)
    judge = _Judge(turns, labels, hints)
    named, speaker = [], None
    for index, (turn, label) in enumerate(zip(turns, labels, strict=True)):
        if label and judge.is_speaker(index, label):
            speaker, turn = label.name, replace(turn, text=label.words)
        elif (label and judge.may_be_speaker(label)) or (are_cues and judge.is_always_labelled):
            speaker = None
        named.append(replace(turn, speaker=speaker))
    notes += judge.doubts(named)
    return _without_private(named, labels, notes)


def count_labelled(texts: Sequence[str]) -> int:
    return _count_names([_label(Turn(text), None, LABEL) for text in texts])


def _count_names(labels: Sequence[Label | None]) -> int:
    return sum(bool(label.words) and likeness(label.name) == Likeness.NAME for label in labels if label)


class _Judge:
    """A sentence may hold a colon too. So a label must recur, or be set like those that do."""

    def __init__(self, turns: Sequence[Turn], labels: Sequence[Label | None], hints: Hints) -> None:
        self._turns, self._labels = turns, labels
        self._settled = {name_key(name): False for name in hints.not_speakers}
        self._settled |= {name_key(name): True for name in hints.speakers}
        found = [label for label in labels if label and not is_field(label.name)]
        self._counts = Counter(label.key for label in found)
        names = [label for label in found if likeness(label.name)]
        sentences = sum(ends_sentence(label.words) for label in names)
        said = [label for label in names if not _is_figure(label.words)]
        self._regulars = {label.key for label in said if self._counts[label.key] > 1}
        recurring = [label for label in names if label.key in self._regulars]
        self._styles = {label.style for label in recurring or names}
        self._has_odd_names = any(likeness(label.name) < Likeness.NAME for label in recurring or names)
        self._first = next((at for at, label in enumerate(labels) if label and label.key in self._regulars), 0)
        self._is_punctuated = sum(ends_sentence(label.words) for label in recurring) > ALWAYS * len(recurring)
        self._has_sentences = sentences > len(names) / 2
        body = turns[labels.index(names[0]) :] if len(names) > 1 else turns
        spoken = sum(bool(turn.text) for turn in body)
        self._is_labelled = len(names) > spoken / 2 or len(self._regulars) > 1 or len(recurring) > spoken / 4
        timed = [
            bool(label) for turn, label in zip(turns, labels, strict=True) if turn.start_ms is not None and turn.text
        ]
        self._is_labelled |= len(names) >= len(timed) > 1 and all(timed)
        self.is_always_labelled = self._is_labelled and sum(timed) >= ALWAYS * max(1, len(timed))
        self._plain_words = set(re.findall(r"(?<![@.\w])[a-z]{3,}\b", " ".join(turn.text for turn in turns)))

    def is_speaker(self, index: int, label: Label) -> bool:
        if label.key in self._settled:
            return self._settled[label.key]
        if label.key in self._regulars:
            return True
        if is_field(label.name) or not self._is_labelled:
            return False
        if self.is_always_labelled and self._turns[index].start_ms is not None:
            return bool(likeness(label.name)) or len(label.name.split()) < 3
        is_name = likeness(label.name) == Likeness.NAME or (likeness(label.name) and self._has_odd_names)
        is_set_alike = label.style in self._styles or (index < self._first and self._turns[index].start_ms is None)
        return bool(is_name and is_set_alike) and not self._is_field(index, label)

    def may_be_speaker(self, label: Label) -> bool:
        """Its words get no speaker, which is better than the wrong one."""
        is_open = self._is_labelled and label.key not in self._settled and label.style in self._styles
        is_several_words = " " in label.name and likeness(label.name) == Likeness.POSSIBLE
        return is_open and is_several_words and ends_sentence(label.words) and not label.words[:1].islower()

    def doubts(self, named: Sequence[Turn]) -> list[str]:
        """The labels that could have gone the other way."""
        doubted: dict[bool, list[str]] = defaultdict(list)
        for index, (turn, label) in enumerate(zip(named, self._labels, strict=True)):
            if not label or label.key in self._regulars or label.key in self._settled or not self._is_labelled:
                continue
            is_speaker = turn.speaker == label.name
            if is_speaker and turn.start_ms is None and self._has_sentences and not ends_sentence(label.words):
                doubted[True].append(label.name)
            elif not is_speaker and index > self._first and likeness(label.name) and label.style in self._styles:
                doubted[False].append(label.name)
        wording = {True: (Message("a speaker"), "--not-speaker"), False: (Message("speech"), "--speaker")}
        return [
            Message(
                "{} was read as {}. If that is wrong, import it with {} {}.",
                first_few([f"“{name}:”" for name in names], MOST_NAMED),
                wording[is_speaker][0],
                wording[is_speaker][1],
                quote(names[0]),
            )
            for is_speaker, names in doubted.items()
        ]

    def _is_field(self, index: int, label: Label) -> bool:
        """As in "Venue: the gym", where all others speak in sentences."""
        if not label.words:
            return index < self._first or label.key in self._plain_words
        if ends_sentence(label.words):
            is_common = label.name.istitle() and label.key in self._plain_words - {"will", "may", "mark", "bill"}
            return is_common and not self._has_odd_names
        if _is_figure(label.words) or (index < self._first and self._has_sentences):
            return True
        is_one_word = label.name.isascii() and " " not in label.name
        is_short = length_in_words(label.words) <= 2 * LONGEST_VALUE_WORDS
        return self._is_punctuated and is_short and (is_one_word or likeness(label.name) < Likeness.NAME)


def _is_figure(words: str) -> bool:
    return bool(re.search(r"\d", words)) and length_in_words(words) <= LONGEST_VALUE_WORDS and not ends_sentence(words)


def _label(turn: Turn, style: Hashable, pattern: re.Pattern[str]) -> Label | None:
    if not (found := pattern.match(turn.text)):
        return None
    enclosed = found.groupdict().get("enclosed")
    name, words = (enclosed or found["plain"]).strip(), turn.text[found.end() :]
    is_remark = enclosed and not words and not found[0].rstrip().endswith((":", "："))  # Such as [Laughs].
    if not name or is_remark or re.fullmatch(STAMP, name):
        return None
    return Label(name, words, (style, turn.start_ms is None, bool(enclosed)))


def _without_senders(labels: list[Label | None]) -> list[Label | None]:
    senders = [label and SENDER.fullmatch(label.name) for label in labels]
    if sum(map(bool, senders)) <= ALWAYS * sum(map(bool, labels)) and not any(map(_is_to_everyone, labels)):
        return labels
    return [
        replace(label, name=sender[1], is_private=bool(PRIVATE.search(label.name))) if label and sender else None
        for label, sender in zip(labels, senders, strict=True)
    ]


def _is_to_everyone(label: Label | None) -> bool:
    return bool(label and re.fullmatch(r"From\s.+\sto\s+Everyone", label.name))


def _without_private(turns: list[Turn], labels: Sequence[Label | None], notes: list[str]) -> list[Turn]:
    """The others never saw a direct message, so it must not reach the minutes."""
    kept, is_private = [], False
    for turn, label in zip(turns, labels, strict=True):
        is_private = label.is_private if label else is_private
        kept.append(replace(turn, text="") if is_private else turn)
    if count := sum(label.is_private for label in labels if label):
        notes.append(Message("{} direct message(s) were left out.", count))
    return kept
