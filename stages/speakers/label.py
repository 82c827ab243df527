"""A merged transcript with its speakers: one for each voice, or for each track where voices were not told apart."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ...schemas.correction import Attribution, Correction
from ...schemas.language import CHINESE
from ...schemas.transcript import SPEAKER_LABELS, Segment, Speaker, Transcript, number_in_label
from ..text.chinese import prevailing_script
from .divide import divide, doubts_with_crosstalk
from .identity import numbered
from .introductions import introduced_as
from .voices import Match, Turn, Voices


def with_speakers(
    transcript: Transcript,
    voices: Voices,
    tracks: Sequence[int],
    earlier: Transcript | None = None,
    corrections: Sequence[Correction] = (),
) -> Transcript:
    """earlier is an earlier result's transcript, without its corrections."""
    if earlier and voices.report and voices.report.error:
        voices = _carried_over(earlier, voices)
    parts = divide(transcript, voices)
    spoken = [part for part in parts if part.segment.duplicate_of is None]
    if not (voices.were_heard or voices.turns) and len({part.voice for part in spoken}) < 2:
        spoken = []
    typed = (number_in_label(each.speaker) for each in corrections if isinstance(each, Attribution))
    numbers, anchors = numbered(spoken, tracks, earlier, set(filter(None, typed)))
    label = SPEAKER_LABELS[_script(transcript)]
    segments = [
        part.segment.model_copy(update={"speaker_id": number, "speaker": number and label.format(number)})
        for part in parts
        for number in [numbers.get(part.voice)]
    ]
    speakers = [
        _speaker(number, label.format(number), voices.matches.get(voice), segments)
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
    if match and match.is_clear:
        return speaker.model_copy(update={"matched": match.name})
    own = (introduced_as(segment.text) for segment in segments if segment.speaker_id == number)
    if name := next(filter(None, own), None):
        return speaker.model_copy(update={"suggested": name, "suggested_by": "introduction"})
    return speaker.model_copy(update={"suggested": match.name, "suggested_by": "voice"}) if match else speaker
