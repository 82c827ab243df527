"""Result folders from made-up transcripts, written by the product's own code."""

from nightscribe.schemas.run import EngineReport, Run, Seconds, Source, SummaryReport, Usage
from nightscribe.schemas.transcript import Segment, Transcript, Word
from nightscribe.stages.archive.catalog import refresh_index
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.meeting.publish import publish
from nightscribe.stages.minutes.summarize import make_minutes
from nightscribe.stages.replay.erasing import original_of
from nightscribe.stages.replay.reading import read_earlier
from nightscribe.stages.replay.renewing import renewed
from nightscribe.stages.replay.replay import History, Result
from nightscribe.stages.store.files import sha256
from nightscribe.stages.store.ledger import Ledger
from nightscribe.stages.store.results import ResultFolder
from nightscribe.stages.text.words import WORD

WORD_MS = 300


def timed(*texts, language="en", **fields):
    """A text may be a (speaker, text) pair. Each word takes WORD_MS, and a pause of a second follows each text."""
    segments, now = [], 0
    for number, given in enumerate(texts):
        speaker, text = given if isinstance(given, tuple) else (None, given)
        words = [
            Word(start_ms=now + n * WORD_MS, end_ms=now + (n + 1) * WORD_MS, text=word)
            for n, word in enumerate(WORD.findall(f" {text}" if language == "en" else text))
        ]
        end = now + len(words) * WORD_MS
        segments.append(Segment(id=number, start_ms=now, end_ms=end, text=text.strip(), words=words, speaker=speaker))
        now = end + 1000
    return Transcript(language=language, duration_ms=now, segments=segments, **fields)


def result(output, transcript, name="meeting.wav", day="2026-03-01", folder=None, summary=None):
    folder, digest = ResultFolder(output / (folder or f"{name.split('.')[0]}-1a2b3c4d")), sha256(name.encode())
    run = Run(
        status=transcript.status,
        source=Source(path=name, sha256=digest, size=1, recorded_at=f"{day}T10:00:00Z", recorded_at_from="file name"),
        settings={},
        versions={},
        engine=EngineReport(
            model="base", model_sha256="", build="wheel", backend="CPU", workers=1, threads=1, flash_attention=False
        ),
        seconds=Seconds(transcribed=transcript.duration_ms / 1000, skipped=0, failed=0),
        stage_seconds={"decode": 1, "transcribe": 9},
        usage=Usage(wall_seconds=10, asleep_seconds=0, rtf=0.1, peak_memory_bytes=1, swap_growth_bytes=0),
        notes=[],
        summary=SummaryReport(),
        chunks=[],
    )
    earlier, settings = read_earlier(folder.path), load_settings()
    history = History(original_of(transcript, earlier.log), None, earlier.log)
    summary = summary or make_minutes(history.edition.transcript, settings, print)
    written, _ = renewed(summary, history, earlier, run.source)
    run = run.model_copy(update={"summary": SummaryReport.on(summary)})
    entry = Ledger(output).update(digest, source_uri=f"file:///{name}")
    publish(Result(history.heard, written, history.log, run), folder, entry, settings.home)
    refresh_index(output, settings.home, print)
    return folder.path
