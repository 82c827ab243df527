"""Tell a file that decoded only in part from one whose header is merely wrong. ffmpeg exits 0 for both."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

import av.error

from ...schemas.base import Span, span, union
from ...schemas.message import Message
from ...schemas.transcript import Cause, Gap
from .framing import ends_inside_a_frame, share_present, zero_tail_share
from .probe import LARGEST_FRAME_BYTES, Packets, Probe, Stream, opened

# Headers and codecs' padding differ from the samples by less than this.
LENGTH_TOLERANCE_MS = 500
# About a syllable: a shorter hole loses no word.
SHORTEST_HOLE_MS = 150
# Matroska rounds each packet's length down to a millisecond.
ROUNDING_SHARE = 0.05
# After a change of sample rate ffmpeg faults the timestamps of its own output, which has none.
ERROR = re.compile(r"\[(?:error|fatal)\] (?!Application provided invalid)(.*)")
SIGNS_OF_A_CUT = re.compile(r"ended prematurely|partial file|filesize and duration do not match|\[fatal\]")
CHAIN_BROKEN = re.compile("failed to create or replace stream|Channel change is not supported")
GUESSED_LENGTH = "Estimating duration from bitrate"
LENGTH_READ_AT_THE_END = {"ogg", "mpegts"}
NEVER_ENDING_IN_ZEROS = {"aac", "ac3", "amr", "mpegts", "ogg"}
# Editors leave a little digital silence at the end.
SUSPECT_ZERO_SHARE = 0.05


@dataclass
class Damage:
    gaps: list[Gap] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    missing: list[Span] = field(default_factory=list)
    """Holes that ffmpeg closed. Silence must be put there, in this order, for later times to be right."""


def find_damage(header: Probe, stream: Stream, packets: Packets, decoded_ms: int, log: str) -> Damage:
    error = ERROR.search(log)
    is_cut = bool(SIGNS_OF_A_CUT.search(log)) or ends_inside_a_frame(header.path, header.format, packets.last)
    zero_share = zero_tail_share(header.path)
    is_cut = is_cut or (zero_share > 0 and header.format in NEVER_ENDING_IN_ZEROS)
    has_length = stream.declared_ms and GUESSED_LENGTH not in log and header.format not in LENGTH_READ_AT_THE_END
    declared_end_ms = stream.start_ms + (stream.declared_ms or 0) if has_length else None
    if share := share_present(header.path):
        declared_end_ms = round(decoded_ms / share)
        is_cut = declared_end_ms > decoded_ms

    damage = Damage(missing=_skipped_junk(packets, None if is_cut else declared_end_ms, decoded_ms))
    unfilled_ms = decoded_ms - stream.start_ms - packets.length_ms
    # A recorder may leave a hole in most timelines, as when it is paused. In FLAC only lost frames can.
    is_damaged = error or (header.format == "flac" and unfilled_ms >= SHORTEST_HOLE_MS)
    holes = damage.missing or (_holes(header, stream) if is_damaged else [])
    has_timeline = packets.length_ms and header.format not in LARGEST_FRAME_BYTES
    if not holes and has_timeline and unfilled_ms > max(LENGTH_TOLERANCE_MS, ROUNDING_SHARE * decoded_ms):
        damage.notes.append(
            Message("The file's timeline has {} s without sound, kept as silence.", f"{unfilled_ms / 1000:.0f}")
        )
    damage.gaps = [Gap.of(hole, Cause.DAMAGED) for hole in union(holes)]
    end_ms = decoded_ms + sum(hole.length_ms for hole in damage.missing)
    if declared_end_ms is None:
        last_moment = span(max(0, end_ms - SHORTEST_HOLE_MS), end_ms)
        if CHAIN_BROKEN.search(log) and unfilled_ms < LENGTH_TOLERANCE_MS:
            damage.gaps.append(Gap.of(last_moment, Cause.OTHER_FORMAT))
        elif is_cut and end_ms:
            damage.gaps.append(Gap.of(last_moment, Cause.CUT_SHORT_UNMEASURED))
    elif declared_end_ms - end_ms > LENGTH_TOLERANCE_MS:
        if is_cut or error or "Packet corrupt" in log:
            damage.gaps.append(Gap.of(span(end_ms, declared_end_ms), Cause.CUT_SHORT))
        elif header.format != "matroska":  # There the length is that of the longest track, often the picture.
            damage.notes.append(
                Message(
                    "The header says {} s; the audio ends cleanly at {} s.",
                    f"{declared_end_ms / 1000:.0f}",
                    f"{end_ms / 1000:.0f}",
                )
            )
    if not damage.gaps and SUSPECT_ZERO_SHARE <= zero_share < 1 - SUSPECT_ZERO_SHARE:
        damage.notes.append(
            Message("The file's last {} is zeros: true silence, or a copy that did not finish.", f"{zero_share:.0%}")
        )
    if error and not damage.gaps:
        damage.notes.append(Message("ffmpeg reported an error while decoding: {}", error[1].strip()))
    return damage


def _skipped_junk(packets: Packets, declared_end_ms: int | None, decoded_ms: int) -> list[Span]:
    """Each run of junk stands for as much audio as the header misses, or else as the bit rate suggests."""
    if not packets.junk or not packets.frame_bytes:
        return []
    ms_per_byte = packets.length_ms / packets.frame_bytes
    if declared_end_ms is not None:
        ms_per_byte = min((declared_end_ms - decoded_ms) / sum(size for _, size in packets.junk), 4 * ms_per_byte)
    holes: list[Span] = []
    for at_ms, size in packets.junk:
        start_ms = min(at_ms, decoded_ms) + sum(hole.length_ms for hole in holes)
        if size * ms_per_byte >= SHORTEST_HOLE_MS:
            holes.append(span(start_ms, start_ms + round(size * ms_per_byte)))
    return holes


def _holes(header: Probe, stream: Stream) -> list[Span]:
    """Decodes again to learn where the errors were, which ffmpeg's log does not say."""
    holes, origin, heard_until_ms = [], None, stream.start_ms
    with suppress(av.error.FFmpegError), opened(header.path, header.options) as container:
        for packet in container.demux(container.streams[stream.index]):
            with suppress(av.error.FFmpegError):
                for frame in packet.decode():
                    if isinstance(frame, av.AudioFrame) and frame.time is not None:
                        origin = frame.time if origin is None else origin
                        start_ms = stream.start_ms + round((frame.time - origin) * 1000)
                        if start_ms - heard_until_ms >= SHORTEST_HOLE_MS:
                            holes.append(span(heard_until_ms, start_ms))
                        heard_until_ms = max(heard_until_ms, start_ms + frame.samples * 1000 // frame.sample_rate)
    return holes
