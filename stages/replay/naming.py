"""Whose name a segment shows. Corrections work on labels and given names; a name that was matched comes last."""

from collections.abc import Callable

from ...schemas.log import Attribution, Renaming
from ...schemas.transcript import UNCERTAIN_SPEAKER, Segment, Speaker, Transcript, number_in_label


def without_matched_names(transcript: Transcript) -> Transcript:
    return _with(transcript, lambda each: _named(each, each.label, None) if each.named_by == "voice" else each)


def with_matched_names(transcript: Transcript) -> Transcript:
    """Shows the name of each remembered voice, unless the user has named that speaker."""
    return _with(
        transcript, lambda each: _named(each, each.matched, "voice") if each.matched and not each.named_by else each
    )


def renamed(renaming: Renaming, transcript: Transcript) -> tuple[Transcript, int]:
    """Returns the renamed transcript, and how many spoken segments the renaming concerns."""
    # A label counts by its number, since a new run may change its language.
    names = {number_in_label(old) or old: new for old, new in renaming.names.items()}

    def new_name(name: str | None) -> str | None:
        return names.get(number_in_label(name) or name or "")

    changes = renaming.by_id or {each.id: new for each in transcript.speakers if (new := new_name(each.name))}
    named = {
        each.id: _named(each, new, "user") if isinstance(new := changes.get(each.id), str) else each
        for each in transcript.speakers
    }
    ends_as = {}
    for each in transcript.speakers:
        new = changes.get(each.id)
        ends_as[each.id, each.name] = named[new if isinstance(new, int) and new in named else each.id]

    def apply(segment: Segment) -> Segment | None:
        if speaker := ends_as.get((segment.speaker_id or 0, segment.speaker or "")):
            whose = {"speaker": speaker.name, "speaker_id": speaker.id}
            return segment.model_copy(update=whose) if segment.speaker_id in changes else None
        return segment.model_copy(update={"speaker": new}) if (new := new_name(segment.speaker)) else None

    changed, left = list(map(apply, transcript.segments)), {speaker.id for speaker in ends_as.values()}
    segments = [new or old for old, new in zip(transcript.segments, changed, strict=True)]
    speakers = [speaker for speaker in named.values() if speaker.id in left]
    concerned = sum(segment is not None and segment.duplicate_of is None for segment in changed)
    return transcript.model_copy(update={"segments": segments, "speakers": speakers}), concerned


def attributed(attribution: Attribution, segment: Segment, transcript: Transcript) -> Segment:
    """Gives a segment to a speaker. If that is a known voice, the segment follows the voice's later names."""
    name = attribution.speaker
    known = [each for each in transcript.speakers if each.name == name]
    known += [each for each in transcript.speakers if each.matched == name and not each.named_by]

    def certain(flags: list[str]) -> dict[str, list[str]]:
        return {"flags": [flag for flag in flags if flag != UNCERTAIN_SPEAKER]}

    words = [word.model_copy(update=certain(word.flags)) for word in segment.words]
    whose = {"speaker": known[0].name, "speaker_id": known[0].id} if known else {"speaker": name, "speaker_id": None}
    return segment.model_copy(update={**whose, "words": words, **certain(segment.flags)})


def _named(speaker: Speaker, name: str, named_by: str | None) -> Speaker:
    return speaker.model_copy(update={"name": name, "named_by": named_by})


def _with(transcript: Transcript, change: Callable[[Speaker], Speaker]) -> Transcript:
    """A segment follows its speaker, unless its name was edited by hand."""
    speakers = list(map(change, transcript.speakers))
    names = {(old.id, old.name): new.name for old, new in zip(transcript.speakers, speakers, strict=True) if old != new}
    if not names:
        return transcript
    segments = [
        each.model_copy(update={"speaker": name})
        if (name := names.get((each.speaker_id or 0, each.speaker or "")))
        else each
        for each in transcript.segments
    ]
    return transcript.model_copy(update={"speakers": speakers, "segments": segments})
