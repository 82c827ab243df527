"""The JSON of speech services and of Whisper."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ....schemas.errors import BadRecordingError
from ....schemas.foreign import WhisperFile
from ....schemas.message import Message
from ....schemas.services import AmazonTranscript, AssemblyTranscript, DeepgramTranscript
from ....schemas.transcript import SPEAKER_LABELS
from ...store.records import parse_record
from ...text.words import ends_sentence, join_words
from .turns import Reading, Turn

# With no punctuation, a sentence ends at a pause or at this length.
PAUSE_MS, LONGEST_WORDS = 1500, 60
ANONYMOUS = re.compile(r"(?:spk_|ch_)?\d+(?:\.0)?|[A-Z]{1,2}|\d[A-Z]")


class Heard(NamedTuple):
    text: str
    start: float
    end: float
    """In seconds."""
    speaker: str | None
    channel: str | None


def read_json(text: str, path: Path) -> Reading:
    def has(*keys: str) -> bool:
        return all(re.search(rf'(?<!\\)"(?:{key})"\s*:', text) for key in keys)

    if has("results", "transcripts", "items"):
        return _amazon(parse_record(text, path, AmazonTranscript))
    if has("results", "channels", "alternatives"):
        return _deepgram(parse_record(text, path, DeepgramTranscript))
    if not has("segments|transcription") and has(
        "audio_url|audio_duration|language_code|utterances|sentences|paragraphs"
    ):
        return _assembly(parse_record(text, path, AssemblyTranscript), path)
    if not has("segments|transcription") and text.rstrip().endswith(("}", "]")):
        raise BadRecordingError(
            Message(
                "{} has no segments, and is not the JSON of Whisper, Amazon Transcribe, Deepgram or AssemblyAI. "
                "Export it as VTT, SRT or text.",
                path,
            )
        )
    # Python writes these for a score that Whisper could not compute, though JSON has no such values.
    theirs = parse_record(re.sub(r'(?<=[^\\]": )(?:NaN|-?Infinity)\b', "null", text), path, WhisperFile)
    turns = [
        Turn(each.text, each.speaker, each.time.start_ms, each.time.end_ms, number)
        for number, each in enumerate(theirs.segments)
    ]
    if not any(turn.start_ms or turn.end_ms for turn in turns):
        turns = [replace(turn, start_ms=None, end_ms=None) for turn in turns]
    return Reading(turns, header=[theirs.date or ""], language=theirs.language, title=theirs.title)


def _amazon(theirs: AmazonTranscript) -> Reading:
    stretches = sorted(theirs.stretches, key=lambda each: each.start_time)
    starts, words = [each.start_time for each in stretches], []
    by_channel = {each.channel_label: each.items for each in theirs.channels} or {None: theirs.items}
    for channel, items in by_channel.items():
        for item in items:
            if item.start_time is None:
                words[-1:] = [last._replace(text=last.text + item.content) for last in words[-1:]]
                continue
            stretch = stretches[max(0, bisect_right(starts, item.start_time) - 1)] if stretches else None
            speaker = item.speaker_label or (stretch and stretch.speaker_label)
            words.append(
                Heard(item.content, item.start_time, item.end_time or 0, speaker, channel or item.channel_label)
            )
    return Reading(_turns(words), language=theirs.language)


def _deepgram(theirs: DeepgramTranscript) -> Reading:
    words = [
        Heard(word.text, word.start, word.end, word.speaker, str(number))
        for number, channel in enumerate(theirs.channels)
        for word in channel.words
    ]
    language = next((each.detected_language for each in theirs.channels), None)
    return Reading(_turns(words), language=language, made_at=theirs.created)


def _assembly(theirs: AssemblyTranscript, path: Path) -> Reading:
    if theirs.status != "completed":
        cause = theirs.error or Message("its status is {}", theirs.status)
        raise BadRecordingError(
            Message("{} holds no finished transcript ({}). Fetch it again once it is completed.", path, cause)
        )
    words = [
        Heard(word.text, word.start / 1000, word.end / 1000, each.speaker or word.speaker, each.channel)
        for each in theirs.utterances or []
        for word in each.words or [each]
    ]
    words = words or [
        Heard(each.text, each.start / 1000, each.end / 1000, each.speaker, each.channel) for each in theirs.words or []
    ]
    return Reading(_turns(words), language=theirs.language_code)


def _turns(words: list[Heard]) -> list[Turn]:
    """Sentences in the order of their starts. Speakers who have only a code are numbered, as our own are."""
    has_channels = len({word.channel for word in words}) > 1
    turns, numbers = [], {}
    for sentence in sorted(_sentences(words), key=lambda sentence: sentence[0].start):
        first, text = sentence[0], join_words(word.text for word in sentence)
        turn = Turn(text, first.speaker, round(1000 * first.start), round(1000 * sentence[-1].end))
        if ANONYMOUS.fullmatch(first.speaker or "") or (has_channels and not first.speaker):
            number = numbers.setdefault((first.channel, first.speaker), len(numbers) + 1)
            turn = replace(turn, speaker=SPEAKER_LABELS[None].format(number))
        turns.append(turn)
    return turns


def _sentences(words: list[Heard]) -> Iterator[list[Heard]]:
    """Each channel's apart, since their words are interleaved where people talk at once."""
    sentence: list[Heard] = []
    for word in sorted(words, key=lambda word: word.channel or ""):
        if sentence:
            last = sentence[-1]
            is_other_voice = (last.speaker, last.channel) != (word.speaker, word.channel)
            is_long = 1000 * (word.start - last.end) >= PAUSE_MS or len(sentence) >= LONGEST_WORDS
            if is_other_voice or is_long or ends_sentence(last.text):
                yield sentence
                sentence = []
        sentence.append(word)
    if sentence:
        yield sentence
