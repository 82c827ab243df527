"""Phones' voice notes, and formats that only their makers' programs play."""

import io
import subprocess

import imageio_ffmpeg
import numpy as np
import pysilk
import pytest
from support import ffmpeg

from nightscribe.schemas.base import span
from nightscribe.schemas.errors import BadRecordingError
from nightscribe.stages.audio.decode import decode
from nightscribe.stages.audio.samples import read_samples

NO_DATA, COMFORT_NOISE, AMR_FRAME_BYTES = b"\x7c", b"\x44" + bytes(5), 32
PAUSE = COMFORT_NOISE + NO_DATA * 499  # Ten seconds.


@pytest.fixture(scope="module")
def amr_frames(clip):
    """Debian's ffmpeg has no encoder for them."""
    encoding = ["-v", "error", "-i", clip, "-t", "7", "-ar", "8000", "-ac", "1", "-b:a", "12.2k", "-f", "amr", "-"]
    return subprocess.run([imageio_ffmpeg.get_ffmpeg_exe(), *encoding], capture_output=True, check=True).stdout[6:]


@pytest.fixture(scope="module")
def silk(clip, tmp_path_factory):
    raw = ffmpeg("-i", clip, "-t", 7, "-ar", 24_000, "-ac", 1, "-f", "s16le", tmp_path_factory.mktemp("silk") / "raw")
    pysilk.encode(io.BytesIO(raw.read_bytes()), encoded := io.BytesIO(), 24_000, 20_000)
    return encoded.getvalue()


def decoded(path, content=None):
    if content is not None:
        path.write_bytes(content)
    return decode(path, path.with_name(f"{path.name}-audio"), 24)


def likeness(audio, start_ms, clip, folder):
    ours, clean = (
        read_samples(each.tracks[0].path, [span(at, at + 6000)]).reshape(-1, 1600).std(axis=1)
        for each, at in ((audio, start_ms), (decode(clip, folder / "clean", 24), 0))
    )
    return np.corrcoef(ours, clean)[0, 1]


@pytest.mark.parametrize("suffix", ["amr", "3gp"])
def test_amr_keeps_its_pauses_at_the_start_within_and_at_the_end(amr_frames, clip, tmp_path, suffix):
    (path := tmp_path / "a.amr").write_bytes(b"#!AMR\n" + PAUSE + amr_frames + PAUSE + amr_frames + PAUSE)
    audio = decoded(path if suffix == "amr" else ffmpeg("-i", path, "-c", "copy", tmp_path / "a.3gp"))
    speech_ms = 20 * len(amr_frames) // AMR_FRAME_BYTES
    assert (audio.duration_ms, audio.gaps, audio.notes) == (30_000 + 2 * speech_ms, [], [])
    assert min(likeness(audio, at, clip, tmp_path) for at in (10_000, 20_000 + speech_ms)) > 0.9


def test_damage_in_amr_is_still_a_gap(amr_frames, tmp_path):
    bad = (b"\x38" + bytes(31)) * 50
    audio = decoded(tmp_path / "a.amr", b"#!AMR\n" + amr_frames[: 100 * AMR_FRAME_BYTES] + bad + amr_frames[:-9])
    assert [(gap.cause, gap.start_ms) for gap in audio.gaps] == [
        ("damaged", 2000),
        ("cut_short_unmeasured", audio.duration_ms - 150),
    ]


@pytest.mark.parametrize(("name", "skipped", "end"), [("a.silk", 0, b""), ("a.amr", 0, b""), ("a.slk", 1, b"\xff\xff")])
def test_silk_by_any_name(silk, clip, tmp_path, name, skipped, end):
    audio = decoded(tmp_path / name, silk[skipped:] + end)
    assert (audio.duration_ms, audio.gaps) == (7000, []) and likeness(audio, 0, clip, tmp_path) > 0.9


def test_silk_that_is_cut_short_gives_what_is_there(silk, tmp_path):
    audio = decoded(tmp_path / "a.silk", silk[: len(silk) // 2] + b"\x50\x00\x01")
    assert 2000 < audio.duration_ms < 5000 and audio.gaps[-1].cause == "cut_short_unmeasured"


@pytest.mark.parametrize(
    ("name", "head", "message"),
    [
        ("a.ds2", b"\x03enc", "encrypted dictaphone file.*password"),
        ("a.wav", b"\x03ds2", "DSS Pro"),
        ("a.dvf", b"MS_VOICE", "Sony"),
        ("a.arf", b"\x01\x00\x02\x00", "Webex"),
        ("a.silk", b"#!SILK_V3\xff\xff", "No audio"),
    ],
)
def test_what_can_not_be_decoded_is_named_with_its_cure(tmp_path, name, head, message):
    with pytest.raises(BadRecordingError, match=message):
        decoded(tmp_path / name, head + bytes(2000))
