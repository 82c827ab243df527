"""Phones' voice formats, frame by frame: AMR, whose silence ffmpeg takes for damage, and WeChat's SILK."""

import io
import wave
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import av
import av.error
import numpy as np

from ...schemas.base import Span, span, union
from ...schemas.transcript import Cause, Gap
from .damage import LENGTH_TOLERANCE_MS, SHORTEST_HOLE_MS
from .probe import SILK, Probe, opened

FRAME_MS, SILK_RATE = 20, 24_000
# The bytes after a frame's first, by the type that this names (RFC 4867). The last size is that of comfort noise.
AMR_SIZES = {"amrnb": (12, 13, 15, 17, 19, 20, 26, 31, 5), "amrwb": (17, 23, 32, 36, 40, 46, 50, 58, 60, 5)}
AMR_RATES, AMR_NO_DATA = {"amrnb": 8000, "amrwb": 16_000}, 15
SILK_END, LARGEST_SILK_PACKET = 0xFFFF, 250
# The library starts afresh at each call, which costs a few milliseconds of sound. This is five minutes.
LONGEST_SILK_RUN = 15_000
SILENCE = b""

Frame = bytes | None
"""20 ms as 16-bit samples, SILENCE, or None where it is damaged."""


def needs_unpacking(header: Probe) -> bool:
    return header.format == "silk" or ([stream.codec for stream in header.streams] in (["amrnb"], ["amrwb"]))


def unpack(header: Probe, target: Path, most_ms: float) -> list[Gap]:
    """Writes a WAV file with every frame in its place, up to just past most_ms. Returns the gaps."""
    is_silk = header.format == "silk"
    rate = SILK_RATE if is_silk else AMR_RATES[header.streams[0].codec]
    frames = _silk_frames(header.path) if is_silk else _amr_frames(header)
    damaged: list[Span] = []
    end_ms, cut = 0, []
    with wave.open(str(target), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        try:
            for frame in islice(frames, int(most_ms // FRAME_MS) + 1):
                file.writeframesraw(frame or bytes(2 * rate * FRAME_MS // 1000))
                if frame is None:
                    damaged.append(span(end_ms, end_ms + FRAME_MS))
                end_ms += FRAME_MS
        except EOFError:
            cut = [Gap.of(span(max(0, end_ms - SHORTEST_HOLE_MS), end_ms), Cause.CUT_SHORT_UNMEASURED)]
    if (declared_ms := header.streams[0].declared_ms or 0) > end_ms + LENGTH_TOLERANCE_MS and header.format != "amr":
        cut = [Gap.of(span(end_ms, declared_ms), Cause.CUT_SHORT)]
    holes = union(damaged, bridge_ms=SHORTEST_HOLE_MS)
    return [Gap.of(hole, Cause.DAMAGED) for hole in holes if hole.length_ms >= SHORTEST_HOLE_MS] + cut


def _amr_frames(header: Probe) -> Iterator[Frame]:
    """Raises EOFError where the file stops early."""
    codec = header.streams[0].codec
    sizes, decoder = AMR_SIZES[codec], av.AudioCodecContext.create(codec, "r")
    data, at = _amr_data(header), 0
    while at < len(data):
        kind = data[at] >> 3 & 15
        end = at + 1 + (sizes[kind] if kind < len(sizes) else 0)
        if end > len(data):
            raise EOFError
        frame = SILENCE if kind in (len(sizes) - 1, AMR_NO_DATA) else None
        # Its first and last two bits are zero, and the one before those says that the frame is good.
        if data[at] & 0b10000111 != 0b100 and data[at] != AMR_NO_DATA << 3:
            frame = None
        elif kind < len(sizes) - 1:
            with suppress(av.error.FFmpegError, IndexError):
                samples = decoder.decode(av.Packet(data[at:end]))[0].to_ndarray()  # type: ignore[attr-defined]
                frame = (np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes()
        yield frame
        at = end


def _amr_data(header: Probe) -> bytes:
    """All its frames, which take 6 MB an hour. In 3GP they lie in packets."""
    if header.format == "amr":
        return header.path.read_bytes().partition(b"\n")[2]
    packets = []
    with suppress(av.error.FFmpegError), opened(header.path, header.options) as container:
        packets.extend(map(bytes, container.demux(audio=0)))
    return b"".join(packets)


def _silk_frames(path: Path) -> Iterator[Frame]:
    """Raises EOFError where the file stops early. The library gets only sound packets, since it checks none."""
    run: list[bytes] = []
    with path.open("rb") as file:
        file.seek(len(SILK.findall(file.read(32))[0]))
        while (length := file.read(2)) and (size := int.from_bytes(length, "little")) != SILK_END:
            packet = file.read(size)
            if len(length) < 2 or len(packet) < size or size > LARGEST_SILK_PACKET:
                yield from _decoded_silk(run)
                raise EOFError
            if packet:
                run.append(length + packet)
            if not packet or len(run) == LONGEST_SILK_RUN:
                yield from _decoded_silk(run)
                yield from [] if packet else [SILENCE]
                run = []
    yield from _decoded_silk(run)


def _decoded_silk(packets: list[bytes]) -> Iterator[Frame]:
    import pysilk

    size = 2 * SILK_RATE * FRAME_MS // 1000
    while packets:
        samples = io.BytesIO()
        with suppress(pysilk.SilkError):
            pysilk.decode(io.BytesIO(b"".join([b"#!SILK_V3", *packets])), samples, SILK_RATE)
        done = samples.tell() // size
        samples.seek(0)
        yield from (samples.read(size) for _ in range(done))
        yield from [None] if done < len(packets) else []
        packets = packets[done + 1 :]
