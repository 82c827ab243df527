"""The validator for files on disk: our results and chunk files, and whisper-cli's JSON."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...schemas.attempt import AttemptFile
from ...schemas.base import Record
from ...schemas.errors import NightscribeError
from ...schemas.finding import Finding, Kind, Weight
from ...schemas.foreign import WhisperCliFile
from ...schemas.log import Log
from ...schemas.older import OlderEdits
from ...schemas.run import Run
from ...schemas.state import Entry
from ...schemas.summary import SECTIONS, Summary
from ...schemas.transcript import Transcript
from ..audio.probe import probe
from ..store.checkpoints import CHECKPOINT_NAME, is_undamaged
from ..store.files import sha256
from ..store.records import read_if_sound, refuse_newer
from ..store.results import COMMITTED, LOG, OLDER_EDITS, RUN, SUMMARY, TRANSCRIPT, ResultFolder
from ..text.words import WORD, word_key
from .check import check_attempt, fix_mojibake
from .content import find_loops
from .parse import check_utf8, parse
from .times import check_spans

TEXT_SUFFIXES = (".txt", ".srt", ".vtt", ".md")


@dataclass(frozen=True)
class Verdict:
    path: Path
    faults: list[Finding]
    remarks: list[Finding]


def check_path(path: Path, audio_ms: int | None = None) -> Iterator[Verdict]:
    if not path.is_dir():
        yield _check_file(path, audio_ms)
        return
    children = sorted(child for child in path.iterdir() if not child.name.startswith("."))
    is_result = (path / TRANSCRIPT).exists() or TRANSCRIPT in ResultFolder(path).written().sha256
    if is_result:
        yield _check_folder(path)
    for child in children:
        is_checkable = child.suffix.lower() == ".json" or (is_result and child.suffix in TEXT_SUFFIXES)
        if (child.is_dir() and not child.is_symlink()) or (is_checkable and ".edited-" not in child.name):
            yield from check_path(child, audio_ms)


def _check_file(path: Path, audio_ms: int | None) -> Verdict:
    data = path.read_bytes()
    if path.suffix in TEXT_SUFFIXES:
        return Verdict(path, check_utf8(data), [])
    model = _format_of(path, data)
    if model is WhisperCliFile:
        return Verdict(path, list(_check_whisper_cli(data, audio_ms or _length_of_audio_beside(path))), [])
    refuse_newer(path, model)
    if model is AttemptFile:
        findings = check_attempt(data).findings
        if CHECKPOINT_NAME.fullmatch(path.name) and not is_undamaged(path, data):
            findings.append(_inconsistent("its content does not match the hash in its name"))
        faults = [finding for finding in findings if finding.weight >= Weight.RETRY]
        return Verdict(path, faults, [finding for finding in findings if finding not in faults])
    if model is Summary:
        return Verdict(path, list(_check_summary(path, data)), [])
    content, findings = parse(data, model)
    if not isinstance(content, Transcript):
        return Verdict(path, findings, [])
    remarks = [Finding(kind=Kind.GAP, message=f"{g.start_ms} to {g.end_ms} ms: {g.reason}") for g in content.gaps]
    return Verdict(path, [*findings, *_check_transcript(content)], remarks)


def _format_of(path: Path, data: bytes) -> type[Record]:
    """Tells a file's format by its name and keys, so that a damaged file is still judged as what it was."""

    def has(key: str) -> bool:
        return re.search(rb'(?<!\\)"%s"\s*:' % key.encode(), data) is not None

    if has("return_code") or CHECKPOINT_NAME.fullmatch(path.name):
        return AttemptFile
    if has("stage_seconds") or path.name == RUN:
        return Run
    if path.name == LOG:
        return Log
    if path.name == OLDER_EDITS:
        return OlderEdits
    if has("transcript_sha256") or path.name == SUMMARY:
        return Summary
    if has("unfinished_tries"):
        return Entry
    is_ours = not has("transcription") and (has("format_version") or path.name == TRANSCRIPT)
    return Transcript if is_ours else WhisperCliFile


def _check_folder(path: Path) -> Verdict:
    written = ResultFolder(path).written().sha256
    faults = [_inconsistent(f"{name} is missing") for name in written if not (path / name).exists()]
    if RUN not in written and not (path / RUN).exists():
        faults.append(_inconsistent(f"{RUN} is missing, so the run did not finish"))
    if (path / COMMITTED).exists():
        faults.append(_inconsistent("a change was cut short; `nightscribe retry` or the next change finishes it"))
    edited = filter(ResultFolder(path).is_edited, written)
    return Verdict(
        path, faults, [Finding(kind=Kind.EDITED, message=f"{name} changed after delivery") for name in edited]
    )


def _check_transcript(transcript: Transcript) -> Iterator[Finding]:
    length_ms = transcript.duration_ms if "duration_ms" in transcript.model_fields_set else None
    yield from (finding for _, finding in check_spans(transcript.segments, "segment", length_ms))
    yield from (finding for _, finding in check_spans(transcript.gaps, "gap", length_ms))
    if bool(transcript.gaps) != (transcript.status == "partial"):
        yield _inconsistent(f"the status is {transcript.status}, with {len(transcript.gaps)} gaps")
    ids, seen = {segment.id for segment in transcript.segments}, set()
    for segment in transcript.segments:
        name = f"segment {segment.id}"
        yield from (finding for _, finding in check_spans(segment.words, f"{name}, word", length_ms))
        if any(word.start_ms < segment.start_ms or word.end_ms > segment.end_ms for word in segment.words):
            yield Finding(kind=Kind.IMPOSSIBLE_TIME, message=f"{name}: a word lies outside it")
        if segment.id in seen:
            yield _inconsistent(f"{name}: its id is used twice")
        if segment.duplicate_of is not None and (segment.duplicate_of not in ids or segment.duplicate_of == segment.id):
            yield _inconsistent(f"{name}: duplicate_of is {segment.duplicate_of}, which is no other segment")
        if not segment.flags:
            yield from _check_texts([(name, segment.text)])
        seen.add(segment.id)


def _check_summary(path: Path, data: bytes) -> Iterator[Finding]:
    summary, findings = parse(data, Summary)
    yield from findings
    transcript = read_if_sound(path.with_name(TRANSCRIPT), Transcript)
    if summary and transcript:
        if summary.transcript_sha256 != sha256(path.with_name(TRANSCRIPT).read_bytes()):
            yield _inconsistent("it was made from another version of the transcript; run `nightscribe summarize`")
        ids = {segment.id for segment in transcript.segments}
        for section in (*SECTIONS, "unverified"):
            for number, item in enumerate(getattr(summary, section)):
                if unknown := set(item.segment_ids) - ids:
                    yield _inconsistent(f"{section}.{number} cites segment {min(unknown)}, which does not exist")


def _check_whisper_cli(data: bytes, audio_ms: int | None) -> Iterator[Finding]:
    content, findings = parse(data, WhisperCliFile)
    yield from findings
    entries = content.transcription if content else []
    yield from (finding for _, finding in check_spans([entry.time for entry in entries], "segment", audio_ms))
    for number, entry in enumerate(entries):
        if entry.timestamps and entry.timestamps.time != entry.time:
            yield Finding(kind=Kind.IMPOSSIBLE_TIME, message=f"segment {number}: its timestamps and offsets differ")
    yield from _check_texts([(f"segment {number}", entry.text) for number, entry in enumerate(entries)])


def _check_texts(texts: list[tuple[str, str]]) -> Iterator[Finding]:
    words = [(name, word) for name, text in texts for word in WORD.findall(text)]
    for start, unit, stop in find_loops([word_key(word) for _, word in words]):
        phrase = "".join(word for _, word in words[start : start + unit]).strip()
        yield Finding(
            kind=Kind.LOOP, message=f"{words[start][0]}: {phrase!r} is repeated {(stop - start) // unit} times"
        )
    for name, text in texts:
        if "\ufffd" in text:
            yield Finding(kind=Kind.INVALID_UTF8, message=f"{name}: a character is broken or was replaced by U+FFFD")
        elif fix_mojibake(text) != text:
            yield Finding(kind=Kind.MOJIBAKE, message=f"{name}: {text.strip()!r} is mojibake")


def _length_of_audio_beside(path: Path) -> int | None:
    """whisper-cli writes talk.wav.json beside talk.wav."""
    with suppress(OSError, NightscribeError):
        return probe(path.with_suffix("")).streams[0].declared_ms
    return None


def _inconsistent(message: str) -> Finding:
    return Finding(kind=Kind.DAMAGED_FILE, message=message)
