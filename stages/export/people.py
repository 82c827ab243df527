"""Who spoke in a meeting, by the names that its readers see. Two speakers with one name are one person."""

from collections import defaultdict
from dataclasses import dataclass

from ...schemas.base import total_ms
from ...schemas.transcript import Segment, Speaker, Transcript, number_in_label
from ..text.words import WORD

# A longer line is no easier to know someone by.
TELLING_WORDS, UNCLEAR_WORTH = 20, 0.3


@dataclass(frozen=True)
class Person:
    name: str
    speakers: list[Speaker]
    """Empty for a name that comes from `correct`, or from another program."""
    segments: list[Segment]

    @property
    def speaking_ms(self) -> int:
        return total_ms(self.segments)

    @property
    def named_by(self) -> str | None:
        """ "user", "voice", or None for a label."""
        if number_in_label(self.name):
            return None
        return "voice" if {speaker.named_by for speaker in self.speakers} == {"voice"} else "user"

    @property
    def suggestion(self) -> Speaker | None:
        """The speaker who has one, while no name is known and the user has not rejected it."""
        return (
            None
            if self.named_by
            else next((each for each in self.speakers if each.suggested and not each.named_by), None)
        )

    @property
    def telling_line(self) -> Segment:
        """A line that is surely theirs, and long enough to recognise them by."""
        return max(self.segments, key=_worth)


def _worth(segment: Segment) -> float:
    return min(len(WORD.findall(segment.text)), TELLING_WORDS) * (1 if segment.is_clear else UNCLEAR_WORTH)


def people(transcript: Transcript) -> list[Person]:
    """Who spoke, in the order of their first words."""
    said: dict[str, list[Segment]] = defaultdict(list)
    for segment in transcript.spoken:
        if segment.speaker:
            said[segment.speaker].append(segment)
    return [
        Person(name, [speaker for speaker in transcript.speakers if speaker.name == name], segments)
        for name, segments in said.items()
    ]


def without_lone_label(transcript: Transcript) -> Transcript:
    """A talk by one unnamed voice reads better with no "Speaker 1" on every line."""
    names = {segment.speaker for segment in transcript.spoken}
    if len(names) != 1 or not number_in_label(names.pop()):
        return transcript
    segments = [segment.model_copy(update={"speaker": None}) for segment in transcript.segments]
    return transcript.model_copy(update={"segments": segments})
