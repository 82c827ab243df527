"""Decode a recording once, streaming, to one 16 kHz mono file a track."""

import os
import shutil
import struct
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import IO

import ffmpeg
import imageio_ffmpeg
import numpy as np

from ...schemas.chunk import SAMPLE_RATE, Audio, Channels, Track
from ...schemas.errors import BadRecordingError, UnavailableError
from ...schemas.message import Message
from ..store.home import SPARE_DISK_BYTES
from .channels import ChannelMeter, mix_to_mono
from .damage import ERROR, find_damage
from .probe import LARGEST_FRAME_BYTES, Probe, Stream, count_packets, probe
from .samples import BYTES_PER_MS, insert_silence, stored_ms, to_stored
from .voice_frames import needs_unpacking, unpack

BLOCK_SAMPLES = 10 * SAMPLE_RATE
HOUR_MS = 3_600_000
# Timestamps may leave a hole, which becomes silence, but may never run backwards, which would drop audio.
# Where the sample rate has changed within a file they still count in the first one, so there only the samples count.
COUNTED = "STARTPTS+NB_CONSUMED_SAMPLES/SR/TB"
KEEP_TIMELINE = f"asetpts='if(eq(SR,{{rate}}),max(PTS,{COUNTED}),{COUNTED})',aresample={SAMPLE_RATE}:async=1"


def ffmpeg_program() -> str:
    return shutil.which("ffmpeg") or imageio_ffmpeg.get_ffmpeg_exe()


def decode(source: Path, folder: Path, max_hours: float, channels: Channels = "auto") -> Audio:
    header = probe(source)
    folder.mkdir(parents=True, exist_ok=True)
    if needs_unpacking(header):
        return _decode_unpacked(header, folder, max_hours)
    packets = count_packets(header, stop_after_ms=max_hours * HOUR_MS)
    lengths_ms = [round(found.length_ms) for found in packets.values()]
    streams = [stream.starting_at(packets[stream.index].start_ms) for stream in header.streams]
    check_limits(max(lengths_ms), max_hours, folder, still_needed_ms=sum(lengths_ms))
    tracks, gaps, notes, numbers = [], [], [], count()
    for stream in streams:
        number, meter = next(numbers), ChannelMeter()
        paths = {number: folder / f"track-{number}.f16"}
        log = _decode_stream(header, stream, [paths[number]], partial(_mixed, meter), max_hours)
        decoded_ms = stored_ms(paths[number])
        if decoded_ms <= stream.start_ms:
            # An iPhone's spatial track, for one, has no decoder; the same sound is on its ordinary track.
            error = ERROR.search(log)
            notes.append(Message("Track {} gave no audio{}.", number, f" ({error[1].strip()})" if error else ""))
            continue
        if meter.count > 1 and (channels == "separate" or (channels == "auto" and meter.holds_separate_voices())):
            # A second pass, so that ordinary recordings need no room for each channel.
            paths = {each: folder / f"channel-{each}.f16" for each in (number, *islice(numbers, meter.count - 1))}
            _decode_stream(header, stream, list(paths.values()), np.transpose, max_hours)
        damage = find_damage(header, stream, packets[stream.index], decoded_ms, log)
        for each, path in paths.items():
            spaced = insert_silence(path, damage.missing)
            tracks.append(Track(number=each, path=str(spaced), duration_ms=stored_ms(spaced)))
        gaps += damage.gaps
        notes += damage.notes
    if not tracks:
        raise BadRecordingError(
            Message("No audio could be decoded. {} Check that the file plays, or export it again.", notes[0])
        )
    duration_ms = max([track.duration_ms for track in tracks] + [gap.end_ms for gap in gaps])
    return Audio(tracks=tracks, duration_ms=duration_ms, gaps=gaps, notes=notes, creation_tag=header.creation_tag)


def _decode_unpacked(header: Probe, folder: Path, max_hours: float) -> Audio:
    wav = folder / "unpacked.wav"
    gaps = unpack(header, wav, max_hours * HOUR_MS)
    audio = decode(wav, folder, max_hours)
    wav.unlink()
    duration_ms = max([audio.duration_ms, *(gap.end_ms for gap in gaps)])
    facts = {"gaps": gaps, "duration_ms": duration_ms, "notes": [], "creation_tag": header.creation_tag}
    return audio.model_copy(update=facts)


def _mixed(meter: ChannelMeter, block: np.ndarray) -> list[np.ndarray]:
    meter.add(block)
    return [mix_to_mono(block)]


def _decode_stream(
    header: Probe,
    stream: Stream,
    targets: list[Path],
    divide: Callable[[np.ndarray], Iterable[np.ndarray]],
    max_hours: float,
) -> str:
    """divide gives each target its part of a block. Returns ffmpeg's log, since its exit code says little."""
    reader = ffmpeg.input("SOURCE", f=header.format, dts_delta_threshold=3600, **header.options)
    # AU's header tells how many channels really come out, which the probe may have wrong.
    # A bare stream of frames has no timestamps but ffmpeg's guesses, so no rate's are trusted.
    timeline = KEEP_TIMELINE.format(rate=0 if header.format in LARGEST_FRAME_BYTES else stream.sample_rate or "SR")
    writer = reader[str(stream.index)].output("pipe:", f="au", acodec="pcm_f32be", af=timeline, map_metadata=-1)
    command = writer.compile(cmd=[ffmpeg_program(), "-nostdin", "-loglevel", "repeat+level+warning"])
    # ffmpeg-python can't take a name that isn't UTF-8. "file:" keeps a10:30.wav from being read as a protocol.
    command[command.index("SOURCE")] = f"file:{header.path.absolute()}"
    # The log goes to a file: a pipe that nobody drains would hang ffmpeg.
    with (
        tempfile.TemporaryFile(dir=targets[0].parent) as log,
        ExitStack() as opened,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log) as process,
    ):
        assert process.stdout is not None
        try:
            files = [opened.enter_context(target.open("wb")) for target in targets]
            for file in files:
                file.truncate(stream.start_ms * BYTES_PER_MS)
                file.seek(0, os.SEEK_END)
            for block in _blocks(process.stdout):
                for file, samples in zip(files, divide(block), strict=True):
                    file.write(to_stored(samples))
                check_limits(files[0].tell() // BYTES_PER_MS, max_hours, targets[0].parent)
        except BaseException:
            process.kill()
            raise
        if process.wait() < 0 or process.returncode == 255:
            raise UnavailableError(
                Message("ffmpeg was stopped while decoding (status {}). Run it again.", process.returncode)
            )
        log.seek(0)
        failure = f"\n[fatal] ffmpeg ended with status {process.returncode}" if process.returncode else ""
        return log.read(1_000_000).decode(errors="replace") + failure


def _blocks(au: IO[bytes]) -> Iterator[np.ndarray]:
    header = au.read(24)
    if len(header) < 24:
        return
    _, data_offset, _, _, _, channels = struct.unpack(">6I", header)
    au.read(data_offset - 24)
    while data := au.read(BLOCK_SAMPLES * channels * 4):
        frames = len(data) // (channels * 4)
        block = np.frombuffer(data, ">f4", frames * channels).astype(np.float32).reshape(frames, channels)
        yield np.nan_to_num(block, copy=False, nan=0.0, posinf=0.0, neginf=0.0)


def check_limits(length_ms: int, max_hours: float, folder: Path, still_needed_ms: int = 0) -> None:
    if length_ms > max_hours * HOUR_MS:
        raise BadRecordingError(
            Message("The recording is longer than {} hours. Split it, or raise max_hours.", f"{max_hours:g}")
        )
    free, needed = shutil.disk_usage(folder).free, still_needed_ms * BYTES_PER_MS + SPARE_DISK_BYTES
    if free < needed:
        raise UnavailableError(
            Message(
                "Decoding needs at least {} MB in {}, and {} MB are left: free some space, or set "
                "NIGHTSCRIBE_HOME to another disk.",
                needed // 10**6,
                folder.parent,
                free // 10**6,
            )
        )
