"""A transcript as its readers get it: with the user's corrections, and in every format."""

from dataclasses import dataclass, field

from ...schemas.correction import Correction
from ...schemas.summary import Summary
from ...schemas.transcript import Transcript
from ..replay.erasing import erased
from ..replay.transcript import corrected, describe
from ..store.files import sha256
from ..store.records import to_json
from ..store.results import CORRECTIONS, MINUTES, ORIGINAL, SUMMARY, TEXT, TRANSCRIPT, Files
from ..system.reuse import reused
from .document import to_markdown
from .doubts import with_marks
from .minutes import Minutes
from .people import without_lone_label
from .subtitles import to_srt, to_vtt
from .transcript import to_text


@dataclass(frozen=True)
class Edition:
    transcript: Transcript
    sha256: str
    """Of its file, which the minutes name."""
    original: Transcript | None = None
    """The engine's text, where it was corrected."""
    files: Files = field(default_factory=dict)
    """Empty for one that is on the disk already."""
    notes: list[str] = field(default_factory=list)
    corrections: list[Correction] = field(default_factory=list)


def new_edition(heard: Transcript, corrections: list[Correction]) -> Edition:
    heard = erased(heard, corrections)
    transcript, counts = corrected(heard, corrections)
    data, read = to_json(transcript), with_marks(without_lone_label(transcript))
    files = {
        TRANSCRIPT: data,
        TEXT: to_text(read).encode(),
        "transcript.srt": to_srt(read).encode(),
        "transcript.vtt": to_vtt(read).encode(),
        **({ORIGINAL: reused(to_json)(heard)} if corrections else {ORIGINAL: None, CORRECTIONS: None}),
    }
    unused = [correction for correction, count in zip(corrections, counts, strict=True) if not count]
    notes = [f"A correction changes nothing in this transcript: {describe(correction)}." for correction in unused]
    return Edition(transcript, sha256(data), heard if corrections else None, files, notes, corrections)


def minutes_files(summary: Summary | None, transcript: Transcript) -> Files:
    """Without new minutes the old ones go, since they cite another transcript's segments."""
    return {
        SUMMARY: summary and to_json(summary),
        MINUTES: summary and to_markdown(Minutes(summary, transcript).document(with_notes=True)).encode(),
    }
