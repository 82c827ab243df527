"""Files as people really have them."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from file_kinds import KINDS
from support import SAMPLE, deliver, ffmpeg, read, said

from nightscribe.schemas.base import span
from nightscribe.schemas.errors import BadRecordingError, UnavailableError
from nightscribe.stages.audio.channels import mix_to_mono
from nightscribe.stages.audio.decode import decode
from nightscribe.stages.audio.samples import levelled, read_samples
from nightscribe.stages.split.speech import find_speech
from nightscribe.stages.split.tracks import distinct_tracks
from nightscribe.stages.store.identity import hash_file
from nightscribe.stages.store.results import folder_name
from nightscribe.stages.store.source import describe_source


def heard(path, folder):
    audio = decode(path, folder, 24)
    return audio, distinct_tracks([find_speech(track) for track in audio.tracks])[0]


def loudness(track, start_ms, length_ms=4000):
    return levelled(read_samples(track.path, [span(start_ms, start_ms + length_ms)])).reshape(-1, 3200).std(axis=1)


@pytest.fixture(scope="module")
def clean(clip, tmp_path_factory):
    return heard(clip, tmp_path_factory.mktemp("clean"))[1][0]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return ffmpeg("-i", SAMPLE, "-t", 24, "-ar", 16000, tmp_path_factory.mktemp("whole") / "whole.wav")


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_gives_the_same_speech_at_the_right_time(clip, clean, tmp_path, name):
    kind = KINDS[name]
    audio, [activity] = heard(kind.make(clip, tmp_path / "a"), tmp_path)
    assert audio.gaps == []
    assert activity.sure_speech()[-1].end_ms == pytest.approx(clean.sure_speech()[-1].end_ms + kind.delay_ms, abs=350)
    expected, found = loudness(clean.track, 3000), loudness(activity.track, 3000 + kind.delay_ms)
    assert np.corrcoef(expected, found)[0, 1] > 0.75
    assert 0.01 < found.mean() < 0.3


@pytest.mark.parametrize(
    ("suffix", "options"),
    [
        (".mp3", []),
        (".mp3", ["-write_xing", 0]),
        (".m4a", ["-movflags", "+faststart"]),
        (".flac", []),
        (".wav", []),
        (".webm", []),
        (".opus", []),
        (".aac", []),
        (".wav", ["-rf64", "always"]),
        (".w64", []),
        (".caf", []),
        (".aiff", []),
        (".wma", []),
        (".ts", []),
    ],
)
def test_half_a_copied_file_has_a_gap_where_it_ends(whole, tmp_path, suffix, options):
    path = ffmpeg("-i", whole, *options, tmp_path / f"a{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 7])
    audio = decode(path, tmp_path, 24)
    [gap] = audio.gaps
    assert gap.start_ms == pytest.approx(12_000, abs=1500)
    assert gap.end_ms == audio.duration_ms


@pytest.mark.parametrize("suffix", [".mp3", ".m4a", ".flac", ".opus"])
def test_damage_in_the_middle_is_a_gap_and_later_times_stay_right(whole, tmp_path, suffix):
    path = ffmpeg("-i", whole, tmp_path / f"a{suffix}")
    data = bytearray(path.read_bytes())
    data[len(data) * 4 // 10 : len(data) * 6 // 10] = bytes(len(data) * 6 // 10 - len(data) * 4 // 10)
    path.write_bytes(data)
    audio, [activity] = heard(path, tmp_path / "damaged")
    assert any(gap.start_ms < 11_000 and gap.end_ms > 13_000 for gap in audio.gaps)
    assert sum(gap.length_ms for gap in audio.gaps) < 8000
    expected = loudness(decode(whole, tmp_path / "whole", 24).tracks[0], 18_000)
    assert np.corrcoef(expected, loudness(activity.track, 18_000))[0, 1] > 0.75


@pytest.mark.parametrize("suffix", [".mp3", ".opus", ".aac", ".flac", ".ts", ".webm", ".wav"])
def test_a_copy_that_set_its_size_and_stalled_is_noticed(whole, tmp_path, suffix):
    data = ffmpeg("-i", whole, tmp_path / f"a{suffix}").read_bytes()
    (tmp_path / "stalled").write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))
    audio = decode(tmp_path / "stalled", tmp_path, 24)
    assert "zeros" in audio.notes[0] if suffix == ".wav" else audio.gaps


@pytest.mark.parametrize("suffix", [".wav", ".m4a"])
def test_files_joined_with_cat_are_refused_rather_than_cut(clip, tmp_path, suffix):
    (tmp_path / "both").write_bytes(ffmpeg("-i", clip, tmp_path / f"a{suffix}").read_bytes() * 2)
    with pytest.raises(BadRecordingError, match="joined"):
        decode(tmp_path / "both", tmp_path, 24)


def test_inverted_speech_survives_hum_and_a_louder_channel(clean):
    voice = read_samples(clean.track.path, [span(0, 7000)])
    hum, noise = np.sin(np.arange(len(voice)) * 0.02) * 0.2, np.random.default_rng(0).normal(0, 0.3, len(voice))
    mixed = mix_to_mono(np.stack([hum + voice, hum - voice, noise], axis=1))
    assert abs(mixed @ voice / (voice @ voice)) > 0.5


def test_joined_files_whose_rate_changes_lose_and_add_nothing(clip, tmp_path):
    parts = [ffmpeg("-i", clip, "-ar", rate, "-f", "adts", tmp_path / f"{rate}.aac") for rate in (44100, 22050)]
    (tmp_path / "both.aac").write_bytes(b"".join(part.read_bytes() for part in parts))
    audio = decode(tmp_path / "both.aac", tmp_path, 24)
    assert (audio.gaps, audio.duration_ms) == ([], pytest.approx(15_200, abs=300))


def test_two_tracks_are_both_transcribed_and_their_mix_is_not(tiny, tmp_path):
    voices = (
        "[0]atrim=0:7.6,apad=whole_dur=16,asplit[a][a2];[0]atrim=29:36,asetpts=PTS-STARTPTS,adelay=8000,asplit[b][b2]"
    )
    graph, tracks = f"{voices};[a2][b2]amix[mix]", ["-map", "[mix]", "-map", "[a]", "-map", "[b]"]
    path = ffmpeg("-i", SAMPLE, "-filter_complex", graph, *tracks, "-c:a", "flac", tmp_path / "call.mka")
    folder = deliver(path, language="en").folder
    assert (said(folder).count("morning"), said(folder).count("hotel")) == (1, 1)
    assert {segment["track"] for segment in read(folder, "transcript")["segments"]} == {1, 2}
    # With only one voice on a track of its own, the mix is the one that has everything.
    screen_recording = ffmpeg("-i", path, "-map", "0:0", "-map", "0:1", "-c", "copy", tmp_path / "screen.mka")
    assert [activity.track.number for activity in heard(screen_recording, tmp_path)[1]] == [0]


@pytest.mark.parametrize(
    "content",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:8\n#EXTINF:8,\nother.wav\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile other.wav\n",
        '<?xml version="1.0"?>\n<!-- dash -->\n<MPD profiles="urn:mpeg:dash:profile:isoff-live:2011"></MPD>',
    ],
)
def test_a_playlist_is_refused_whatever_its_name(clip, tmp_path, content):
    shutil.copy(clip, tmp_path / "other.wav")
    (tmp_path / "list.mp3").write_text(content)
    with pytest.raises(BadRecordingError, match="playlist"):
        decode(tmp_path / "list.mp3", tmp_path, 24)


def test_what_is_not_sound_gets_its_cause(clip, tmp_path):
    unfinished = ffmpeg("-i", clip, tmp_path / "a.m4a")
    unfinished.write_bytes(unfinished.read_bytes()[:20_000])
    silent_film = ffmpeg("-f", "lavfi", "-i", "color=s=32x32:d=1", "-c:v", "mpeg4", tmp_path / "b.mp4")
    no_samples = ffmpeg("-i", clip, "-t", 0, tmp_path / "c.wav")
    for path, cause in ((unfinished, "cut short"), (silent_film, "no audio track"), (no_samples, "No audio could be")):
        with pytest.raises(BadRecordingError, match=cause):
            decode(path, tmp_path, 24)


@pytest.mark.parametrize("name", ["clean WAV", "WAV, header says empty", "WebM (Opus) with no length"])
def test_too_long_is_refused_whatever_the_header_says(clip, tmp_path, name):
    with pytest.raises(BadRecordingError, match="raise max_hours"):
        decode(KINDS[name].make(clip, tmp_path / "a"), tmp_path, max_hours=5 / 3600)


def test_hours_of_zeros_behind_a_short_header_are_refused_without_a_search(clip, tmp_path):
    with Path(shutil.copy(clip, tmp_path / "a.wav")).open("r+b") as file:
        file.truncate(2 * 3600 * 32_000)
    with pytest.raises(BadRecordingError, match="raise max_hours"):
        decode(tmp_path / "a.wav", tmp_path, max_hours=0.1)


def test_too_little_disk_is_refused(clip, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=1000))
    with pytest.raises(UnavailableError, match="free some space"):
        decode(clip, tmp_path, 24)


def test_it_works_with_the_bundled_ffmpeg(clip, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert decode(KINDS["phase-inverted stereo"].make(clip, tmp_path / "a"), tmp_path, 24).duration_ms == 7600


@pytest.mark.parametrize(
    "name", ["會" * 83 + ".wav", "-i.wav", "a10:30.wav", "pipe:0", "%03d.png", "\udcff\n.wav", "...wav"]
)
def test_any_legal_name(clip, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    shutil.copy(clip, name)
    assert decode(Path(name), tmp_path / "audio", 24).duration_ms == 7600
    result = folder_name(Path(name), "1a2b3c4d5e")
    assert (len(result.encode()) < 140, result[0] not in ".-", result.endswith("-1a2b3c4d")) == (True, True, True)


@pytest.mark.parametrize(
    ("name", "tag", "start", "origin"),
    [
        ("2020-01-02.wav", "2025-06-15T12:00:00.000000Z", "2025-06-1", "container tag"),
        ("GMT20240305-143000_Recording.wav", "1970-01-01T00:00:00Z", "2024-03-05T14:30:00", "file name"),
        ("260302_0900.mp3", None, "2026-03-02T09:00:00", "file name"),
        ("250302-143005.WAV", None, "2025-03-02T14:30:05", "file name"),
        ("250302_0012.MP3", None, "2025-03-02T00:00:00", "file name"),
        ("150326_0900.wav", None, "2026-03-15T09:00:00", "file name"),
        ("order 891201_1030.wav", None, "20", "modification time"),
        ("budget 2024-13-45.wav", None, "20", "modification time"),
    ],
)
def test_the_recordings_date(clip, name, tag, start, origin):
    source = describe_source(Path(name), hash_file(clip), "UTC", None, tag)[0]
    assert (source.recorded_at.startswith(start), source.recorded_at_from) == (True, origin)


@pytest.mark.parametrize(
    ("name", "tag", "moment"),
    [
        ("a.m4a", "2025-06-15T20:00:00Z", "2025-06-16T04:00:00"),
        ("2025-06-15 0900.wav", None, "2025-06-15T09:00:00"),
        ("GMT20250615-230000_Recording.m4a", None, "2025-06-16T07:00:00"),
    ],
)
def test_dates_are_in_the_configured_zone(clip, name, tag, moment):
    assert describe_source(Path(name), hash_file(clip), "Asia/Taipei", None, tag)[0].recorded_at == f"{moment}+08:00"


@pytest.mark.parametrize("suffix", ["aac", "mp3"])
@pytest.mark.parametrize("rates", [(16_000, 48_000), (44_100, 22_050)])
def test_a_sample_rate_that_changes_keeps_the_timeline(clip, tmp_path, suffix, rates):
    bare = ["-write_xing", 0, "-id3v2_version", 0] if suffix == "mp3" else []
    parts = [ffmpeg("-i", clip, "-ar", rate, *bare, tmp_path / f"{rate}.{suffix}").read_bytes() for rate in rates]
    (joined := tmp_path / f"joined.{suffix}").write_bytes(b"".join(parts))
    audio = decode(joined, tmp_path / "audio", 24)
    assert (audio.duration_ms, audio.gaps, audio.notes) == (pytest.approx(15_200, abs=300), [], [])
