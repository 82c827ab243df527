"""One speaker on each channel or track."""

import json

import pytest
from results import timed
from support import SAMPLE, deliver, ffmpeg, read

from nightscribe.stages.audio.decode import decode
from nightscribe.stages.merge.echoes import with_echoes_marked
from nightscribe.stages.speakers.label import with_speakers
from nightscribe.stages.speakers.voices import Voices

# One voice says "good morning" from 0 s, and the other speaks of the hotel from 8 s.
VOICES = "[0]atrim=0:7.6,apad=whole_dur=16[a];[0]atrim=29:36,asetpts=PTS-STARTPTS,adelay=8000,apad=whole_dur=16[b]"


def stereo(path, leak, *more):
    graph = f"{VOICES};[a][b]amerge,pan=stereo|c0=c0+{leak}*c1|c1=c1+{leak}*c0{''.join(more)}"
    return ffmpeg("-i", SAMPLE, "-filter_complex", graph, "-ar", 16000, path)


def who_says(folder, word):
    segments = read(folder, "transcript")["segments"]
    return [each["speaker"] for each in segments if word in each["text"] and each["duplicate_of"] is None]


@pytest.mark.parametrize(
    ("leak", "channels", "tracks"), [(0, "auto", 2), (0.2, "auto", 2), (0.5, "auto", 1), (1, "auto", 1), (0, "mix", 1)]
)
def test_only_channels_with_voices_of_their_own_are_taken_apart(tmp_path, leak, channels, tracks):
    assert len(decode(stereo(tmp_path / "a.wav", leak), tmp_path, 24, channels).tracks) == tracks


@pytest.mark.parametrize(
    ("leak", "more", "channels"),
    [(0.15, ",aecho=1:0.7:90:0.3", "auto"), (0.5, "", "separate"), (0, ",pan=3c|c0=c0|c1=c1|c2=c0+c1", "auto")],
    ids=["bleed", "forced", "a channel is the mix"],
)
def test_each_voice_appears_once_under_its_own_label(tiny, tmp_path, leak, more, channels):
    folder = deliver(stereo(tmp_path / "a.wav", leak, more), language="en", channels=channels).folder
    assert (who_says(folder, "morning"), who_says(folder, "hotel")) == (["Speaker 1"], ["Speaker 2"])


@pytest.mark.parametrize("suffix", [".mka", ".webm", ".m4a", ".mov", ".ts"])
def test_a_track_that_starts_long_after_the_others_and_ends_early_is_in_its_place(clip, tmp_path, suffix):
    inputs = ["-stream_loop", 4, "-i", clip, "-itsoffset", 20, "-i", clip]
    audio = decode(ffmpeg(*inputs, "-map", 0, "-map", 1, tmp_path / f"a{suffix}"), tmp_path, 24)
    assert [track.duration_ms for track in audio.tracks] == pytest.approx([38_000, 27_600], abs=250)
    assert audio.gaps == []


def test_a_late_track_keeps_its_offset_and_mix_gives_no_labels(tiny, clip, tmp_path):
    late = ffmpeg("-ss", 29, "-t", 7, "-i", SAMPLE, tmp_path / "late.wav")
    path = ffmpeg("-i", clip, "-itsoffset", 12, "-i", late, "-map", 0, "-map", 1, "-c:a", "flac", tmp_path / "a.mka")
    transcript = read(deliver(path, language="en").folder, "transcript")
    segments = transcript["segments"]
    assert (transcript["status"], transcript["duration_ms"]) == ("complete", pytest.approx(19_000, abs=100))
    assert 12_000 <= next(each["start_ms"] for each in segments if each["speaker"] == "Speaker 2") < 14_000
    folder = deliver(path, language="en", channels="mix").folder
    assert who_says(folder, "morning") == who_says(folder, "hotel") == [None]


def test_a_sentence_that_two_tracks_caught_is_marked_and_a_shared_greeting_is_not():
    first, second = (timed("Thank you.", f"We launch the {what} in March.", "Bye.") for what in ("site", "sight"))
    unsure = [word.model_copy(update={"probability": 0.5}) for word in second.segments[1].words]
    second.segments[1].words[:] = unsure
    first.segments.extend(each.model_copy(update={"id": each.id + 3, "track": 4}) for each in second.segments)
    labelled = with_speakers(with_echoes_marked(first), Voices(), dict.fromkeys([0, 4])).segments
    assert [each.duplicate_of for each in labelled] == [None, None, None, 2, None, None]
    assert [each.speaker for each in labelled] == ["Speaker 1", "Speaker 2"] * 3


@pytest.mark.parametrize(("reply", "later_ms"), [("We will launch it soon.", 900), ("We will not launch it soon.", 0)])
def test_what_is_repeated_or_contradicted_is_no_echo(reply, later_ms):
    transcript, [other] = timed("We will launch it soon."), timed(reply).segments
    words = [word.model_copy(update={"end_ms": word.end_ms + later_ms, "probability": 0.5}) for word in other.words]
    transcript.segments.append(other.model_copy(update={"id": 1, "track": 1, "words": words, "end_ms": 3000}))
    assert with_echoes_marked(transcript).segments[1].duplicate_of is None


def test_a_real_call_has_its_words_on_the_right_speaker(tiny, speech):
    from speakers import score

    transcript = read(deliver(speech / "en-phone-stereo.wav", model="base", language="en").folder, "transcript")
    turns = json.loads((speech / "en-phone-stereo.ref.json").read_text())["turns"]
    counts = score(transcript, turns)
    assert {each["speaker"] for each in transcript["segments"]} == {"Speaker 1", "Speaker 2"}
    assert counts["words"] > 60 and counts["wrong"] <= 0.05 * counts["words"]
