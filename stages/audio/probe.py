"""What a file holds, from its header and a quick pass over its packets. Nothing is decoded here."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import av
import av.container
import av.error
import av.format
import av.stream

from ...schemas.errors import BadRecordingError
from ...schemas.message import Message
from .framing import holds_two_recordings, wav_header_stops_early

# These formats open other files or addresses. Text ones are matched by content too, for a clear message.
INDIRECT_FORMATS = {
    *("avisynth", "concat", "dash", "hls", "applehttp", "image2", "imf", "lavfi", "rtp", "rtsp", "sap", "sdp"),
    *("vapoursynth", "vobsub", "webm_dash_manifest"),
}
PLAYLIST = re.compile(
    rb"\A(\xef\xbb\xbf)?\s*(#EXTM3U|ffconcat |\[playlist\]|v=0\s|(<[?!][^>]*>\s*)*<(MPD|asx))", re.IGNORECASE
)
SAFE_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": ",".join(sorted(av.format.formats_available - INDIRECT_FORMATS)),
}
# Bare streams of frames have no timestamps. Bytes that are no frame come as one packet larger than any frame.
LARGEST_FRAME_BYTES = {"mp3": 2881, "aac": 4096}
# An earlier start is a codec's own delay.
LATE_START_MS = 100
# WeChat puts one byte first, and some of its files have AMR's header before that.
SILK = re.compile(rb"\A(?:#!AMR\n)?[\x02\x03]?#!SILK_V3")
# What only its maker's program can play, by its first bytes or its ending.
CLOSED_FORMATS = {
    (b"\x03enc",): Message("an encrypted dictaphone file. Open it with its password in ODMS or SpeechExec"),
    (b"\x03ds2", ".ds2"): Message("a DSS Pro dictaphone file. Open it in ODMS, DSS Player or SpeechExec"),
    (b"MS_VOICE", ".msv", ".dvf"): Message(
        "a Sony dictaphone file. Open it in Sound Organizer or Digital Voice Editor"
    ),
    (".arf", ".wrf"): Message("a Webex recording. Open it in the Webex player or recording editor"),
    (".zoom",): Message("a Zoom recording that was not converted. Open it with Zoom, which converts it"),
}
TAG_MARKS = (b"ID3", b"TAG", b"LYRICSBEGIN")


@dataclass(frozen=True)
class Stream:
    index: int
    start_ms: int
    declared_ms: int | None
    sample_rate: int
    codec: str

    def starting_at(self, first_packet_ms: int | None) -> "Stream":
        """ffmpeg looks at a file's first seconds only, and gives a track that starts later the whole file's times."""
        if first_packet_ms is None or self.start_ms or first_packet_ms < LATE_START_MS:
            return self
        declared_ms = self.declared_ms and max(0, self.declared_ms - first_packet_ms)
        return replace(self, start_ms=first_packet_ms, declared_ms=declared_ms)


@dataclass(frozen=True)
class Probe:
    path: Path
    format: str
    options: dict[str, str]
    streams: list[Stream]
    creation_tag: str | None


@dataclass
class Packets:
    start_ms: int | None = None
    length_ms: float = 0
    frame_bytes: int = 0
    junk: list[tuple[int, int]] = field(default_factory=list)
    """The time and size of each run of bytes that is neither audio nor a tag."""
    last: bytes = b""


@contextmanager
def opened(path: Path, options: dict[str, str]) -> Iterator[av.container.InputContainer]:
    # By descriptor, so that any name works and no extension sways ffmpeg's guess of the format.
    with (
        path.open("rb") as file,
        av.open(f"/dev/fd/{file.fileno()}", "r", container_options=options, metadata_errors="replace") as container,
    ):
        yield container


def probe(path: Path) -> Probe:
    with path.open("rb") as file:
        head = file.read(4096)
    if not head:
        raise BadRecordingError(Message("The file is empty. Copy or export the recording again."))
    if PLAYLIST.match(head):
        raise BadRecordingError(
            Message("This is a playlist, which points at other files. Give the recordings themselves.")
        )
    if SILK.match(head):
        return Probe(path, "silk", {}, [Stream(0, 0, None, 0, "silk")], None)
    if closed := _closed_format(head, ""):
        raise BadRecordingError(closed)
    if holds_two_recordings(path):
        raise BadRecordingError(
            Message("This file is several files joined byte by byte. Give the parts, or join them with ffmpeg.")
        )
    # If it could seek, ffmpeg would first search all that follows for more headers, which takes hours in zeros.
    options = SAFE_OPTIONS | ({"ignore_length": "1", "seekable": "0"} if wav_header_stops_early(path) else {})
    try:
        with opened(path, options) as container:
            origin_ms = (container.start_time or 0) // 1000
            whole_ms = container.duration // 1000 if container.duration else None
            streams = [_describe(stream, origin_ms, whole_ms) for stream in container.streams.audio]
            name, tag = container.format.name.split(",")[0], container.metadata.get("creation_time")
    except av.error.FFmpegError as error:
        raise BadRecordingError(_closed_format(head, path.suffix.lower()) or _why_unreadable(head)) from error
    if not streams:
        raise BadRecordingError(Message("The file has no audio track. Check that sound was recorded."))
    return Probe(path, name, options, streams, tag)


def count_packets(header: Probe, stop_after_ms: float) -> dict[int, Packets]:
    """By stream index. Far quicker than decoding, and unlike the header it can't be wrong about the length."""
    found = {stream.index: Packets() for stream in header.streams}
    largest = LARGEST_FRAME_BYTES.get(header.format)
    # Decoding meets the same damage, and reports it.
    with suppress(av.error.FFmpegError, IndexError), opened(header.path, header.options) as container:
        tick_ms = {stream.index: float(stream.time_base or 0) * 1000 for stream in container.streams.audio}
        origin_ms = (container.start_time or 0) // 1000
        for packet in container.demux(list(container.streams.audio)):
            packets = found[packet.stream.index]
            if packets.start_ms is None and packet.pts is not None:
                packets.start_ms = round(packet.pts * tick_ms[packet.stream.index]) - origin_ms
            if largest and packet.size:
                packets.last = bytes(packet)
                if packet.size <= largest:
                    packets.frame_bytes += packet.size
                elif not any(mark in packets.last[:largest] for mark in TAG_MARKS):
                    packets.junk.append((round(packets.length_ms), packet.size))
            packets.length_ms += (packet.duration or 0) * tick_ms[packet.stream.index]
            if packets.length_ms > stop_after_ms:
                break
    return found


def _describe(stream: av.stream.Stream, origin_ms: int, whole_ms: int | None) -> Stream:
    tick_ms = float(stream.time_base or 0) * 1000
    start_ms = max(0, round(stream.start_time * tick_ms) - origin_ms) if stream.start_time is not None else 0
    declared_ms = round(stream.duration * tick_ms) if stream.duration else whole_ms and whole_ms - start_ms
    rate, codec = getattr(stream.codec_context, "sample_rate", 0), getattr(stream.codec_context, "name", "")
    return Stream(stream.index, start_ms, declared_ms, rate, codec)


def _closed_format(head: bytes, suffix: str) -> str | None:
    for signs, what in CLOSED_FORMATS.items():
        if any(head.startswith(sign) if isinstance(sign, bytes) else suffix == sign for sign in signs):
            return Message("This is {}, and save it as WAV, MP3 or MP4. ffmpeg can't decode it.", what)
    return None


def _why_unreadable(head: bytes) -> str:
    if head[4:8] == b"ftyp":
        return Message(
            "This MP4/M4A file has no readable index: its recording or copy was cut short. Copy it again, or "
            "repair it in the app that made it."
        )
    return Message(
        "This is not audio or video that ffmpeg can read. Check that it plays, or export it as WAV, MP3 or M4A."
    )
