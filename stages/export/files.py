"""The files that a transcript and its minutes are read in."""

from ...schemas.summary import Summary
from ...schemas.transcript import Transcript
from ..store.records import to_json
from ..store.results import MINUTES, SRT, SUMMARY, TEXT, VTT
from .document import to_markdown
from .doubts import with_marks
from .minutes import Minutes
from .people import without_lone_label
from .subtitles import cues_of, to_srt, to_vtt
from .transcript import to_text


def text_files(transcript: Transcript) -> dict[str, bytes]:
    marked = with_marks(without_lone_label(transcript))
    cues = cues_of(marked)
    return {TEXT: to_text(marked).encode(), SRT: to_srt(cues).encode(), VTT: to_vtt(cues).encode()}


def minutes_files(summary: Summary, transcript: Transcript) -> dict[str, bytes]:
    document = Minutes(summary, transcript).document()
    return {SUMMARY: to_json(summary), MINUTES: to_markdown(document).encode()}
