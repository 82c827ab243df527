"""Write a recording's files into its result folder."""

from ...schemas.summary import Summary
from ...schemas.transcript import Transcript
from ..store.files import to_json
from ..store.results import RUN, ResultFolder
from .minutes import Minutes
from .transcript import to_srt, to_text, to_vtt

TRANSCRIPT, SUMMARY, MINUTES = "transcript.json", "summary.json", "summary.md"


def publish_transcript(folder: ResultFolder, transcript: Transcript) -> None:
    # run.json says that a result is whole, and old minutes would cite segments that are about to change.
    folder.remove(RUN, SUMMARY, MINUTES)
    folder.write(
        {
            "transcript.txt": to_text(transcript).encode(),
            "transcript.srt": to_srt(transcript).encode(),
            "transcript.vtt": to_vtt(transcript).encode(),
            TRANSCRIPT: to_json(transcript),
        }
    )


def publish_minutes(folder: ResultFolder, summary: Summary, transcript: Transcript, name: str) -> None:
    folder.write({SUMMARY: to_json(summary), MINUTES: Minutes(summary, transcript).to_markdown(name).encode()})
