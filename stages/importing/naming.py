"""Put a platform's names on our voices. They are matched by the words, since its clock may be any, or none."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby

from ...schemas.log import Attribution, Correction, Place, Renaming
from ...schemas.transcript import Segment, Transcript, number_in_label
from ..replay.places import place_of
from ..text.words import WORD, is_unspaced, word_key

# So many words in a row, or characters of Chinese, are seldom said by two people.
PHRASE_WORDS, PHRASE_CHARACTERS = 3, 5
# A transcript of another meeting shares fewer of our phrases.
SHARED_AT_LEAST = 0.12
# A voice or a segment is somebody's if this share of its matched phrases is theirs.
CLEAR_SHARE = 0.7
# To take a segment away from its voice needs this many.
PHRASES_AGAINST_A_VOICE = 3


def naming(ours: Transcript, theirs: Transcript) -> list[Correction] | None:
    """The changes that name those of our speakers who have no name. None if theirs is not of this meeting."""
    said_by: dict[tuple[str, ...], set[str | None]] = defaultdict(set)
    for speaker, own in groupby(theirs.spoken, lambda each: each.speaker):
        for phrase in _phrases(" ".join(each.text for each in own)):
            said_by[phrase].add(speaker)
    phrases = {each.id: list(_phrases(each.text)) for each in ours.spoken}
    shared = sum(phrase in said_by for own in phrases.values() for phrase in own)
    if not shared or shared < SHARED_AT_LEAST * sum(map(len, phrases.values())):
        return None
    unnamed = [each for each in ours.spoken if not each.speaker or number_in_label(each.speaker)]
    votes = {
        each.id: Counter(name for phrase in phrases[each.id] if len(said_by[phrase]) == 1 for name in said_by[phrase])
        for each in unnamed
    }
    by_voice: dict[int | None, Counter[str | None]] = defaultdict(Counter)
    for each in unnamed:
        by_voice[each.speaker_id] += votes[each.id]
    sounds_like = {voice: _clear(counted) for voice, counted in by_voice.items() if voice}
    # Several people may share a device, so only its main voice gets its name.
    main_last = sorted(sounds_like, key=lambda voice: by_voice[voice].total())
    voices = {name: voice for voice in main_last if (name := sounds_like[voice])}
    labels = {each.id: each.name for each in ours.speakers}
    renaming = Renaming(
        names={labels[voice]: name for name, voice in voices.items() if voice in labels},
        by_id={voice: name for name, voice in voices.items()},
    )

    def other_name(segment: Segment) -> str | None:
        counted, usual = votes.get(segment.id, Counter()), sounds_like.get(segment.speaker_id or 0)
        name = _clear(counted)
        return name if name != usual and counted.total() >= (PHRASES_AGAINST_A_VOICE if usual else 1) else None

    places: dict[str, list[Place]] = defaultdict(list)
    for each in unnamed:
        if name := other_name(each):
            places[name].append(place_of(each))
    return [*([renaming] if voices else []), *(Attribution(speaker=name, places=own) for name, own in places.items())]


def _phrases(text: str) -> Iterator[tuple[str, ...]]:
    keys = [key for word in WORD.findall(text) if (key := word_key(word))]
    for start in range(len(keys)):
        length = PHRASE_CHARACTERS if is_unspaced(keys[start]) else PHRASE_WORDS
        if start + length <= len(keys):
            yield tuple(keys[start : start + length])


def _clear(votes: Counter[str | None]) -> str | None:
    """A label such as "Speaker 2" is no name."""
    for name, count in votes.most_common(1):
        if count >= CLEAR_SHARE * votes.total() and not number_in_label(name):
            return name
    return None
