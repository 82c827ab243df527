"""A merged transcript with its speakers: one for each voice, or for each track where voices were not told apart."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...schemas.language import CHINESE
from ...schemas.log import Attribution, Correction
from ...schemas.transcript import SPEAKER_LABELS, Segment, Speaker, Transcript, number_in_label
from ..text.chinese import prevailing_script
from .divide import divide, doubts_with_crosstalk
from .identity import numbered
from .introductions import introduced_as
from .voices import Match, Turn, Voices


def with_speakers(
    transcript: Transcript,
    voices: Voices,
    tracks: Mapping[int, str | None],
    earlier: Transcript | None = None,
    corrections: Sequence[Correction] = (),
) -> Transcript:
    """tracks has each one's owner. earlier is an earlier result's transcript, without its corrections."""
    if earlier and voices.report and voices.report.error:
        voices = _carried_over(earlier, voices)
    parts = divide(transcript, voices)
    spoken = [part for part in parts if part.segment.duplicate_of is None]
    if not (voices.were_heard or voices.turns or any(tracks.values())) and len({part.voice for part in spoken}) < 2:
        spoken = []
    typed = (number_in_label(each.speaker) for each in corrections if isinstance(each, Attribution))
    numbers, anchors = numbered(spoken, list(tracks), earlier, set(filter(None, typed)))
    labels = {number: SPEAKER_LABELS[_script(transcript)].format(number) for number in numbers.values()}
    for track, owner in tracks.items():  # Several people may share a device, so only its main voice has its name.
        said = Counter(part.voice for part in spoken for _ in part.segment.words if part.voice[0] == track)
        labels |= {numbers[voice]: owner for voice, _ in said.most_common(1) if owner}
    segments = [
        part.segment.model_copy(update={"speaker_id": number, "speaker": number and labels[number]})
        for part in parts
        for number in [numbers.get(part.voice)]
    ]
    speakers = [
        _speaker(number, labels[number], voices.matches.get(voice), segments)
        for voice, number in sorted(numbers.items(), key=lambda pair: pair[1])
    ]
    doubts = doubts_with_crosstalk(transcript, voices)
    return transcript.model_copy(
        update={"segments": segments, "speakers": speakers, "anchors": anchors, "doubts": doubts}
    )


def _carried_over(earlier: Transcript, voices: Voices) -> Voices:
    """A model that fails in a redo must not cost the speakers that the meeting had."""
    turns: dict[int, list[Turn]] = defaultdict(list)
    matched, matches = {each.id: Match(each.matched, True) for each in earlier.speakers if each.matched}, {}
    for each in earlier.spoken:
        if voice := each.speaker_id:
            own = turns[each.track]
            start_ms = max(each.start_ms, own[-1].end_ms if own else 0)
            own.append(
                Turn(
                    start_ms=start_ms,
                    end_ms=max(start_ms, each.end_ms),
                    voice=voice,
                    is_sure=not each.has_uncertain_speaker,
                )
            )
            matches |= {(each.track, voice): matched[voice]} if voice in matched else {}
    return replace(voices, turns=dict(turns), matches=matches)


def _script(transcript: Transcript) -> str | None:
    return prevailing_script(each.text for each in transcript.segments) if transcript.language in CHINESE else None


def _speaker(number: int, label: str, match: Match | None, segments: Sequence[Segment]) -> Speaker:
    speaker = Speaker(id=number, label=label, name=label)
    if not number_in_label(label):
        return speaker
    if match and match.is_clear:
        return speaker.model_copy(update={"matched": match.name})
    own = (introduced_as(segment.text) for segment in segments if segment.speaker_id == number)
    if name := next(filter(None, own), None):
        return speaker.model_copy(update={"suggested": name, "suggested_by": "introduction"})
    return speaker.model_copy(update={"suggested": match.name, "suggested_by": "voice"}) if match else speaker
