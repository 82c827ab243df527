"""Have a synthesizer speak meetings, give them to `nightscribe run`, and score the minutes. It needs piper-tts.

A meeting is a file in the format of meetings.py, with subjects and owners. A speaker's label counts as their name.
Example: python bench/spoken_minutes.py meetings/natural/en-sales.json -o results
"""

import argparse
import subprocess
import wave
from collections import Counter
from itertools import accumulate
from pathlib import Path

import numpy as np
from harness import NIGHTSCRIBE, print_header, print_row
from huggingface_hub import hf_hub_download
from meetings import Meeting, count_exactly, precision_recall_f1, read_meetings
from piper import PiperVoice
from scipy.signal import resample_poly

from nightscribe.schemas.summary import Summary
from nightscribe.schemas.transcript import Transcript
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.minutes.pick.learned import SHIPPED
from nightscribe.stages.minutes.summarize import summarize
from nightscribe.stages.store.records import read_record

VOICES = {"en": ["en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high"], "zh": ["zh_CN-huayan-medium"]}
RATE, PAUSE_SECONDS = 22_050, 0.45
# Further speakers get a voice that was used before, played slower or faster, in hundredths.
STRETCHES = (100, 119, 87, 135, 78)


def load_voice(name: str) -> PiperVoice:
    path = f"{name[:2]}/{name.replace('-', '/')}/{name}.onnx"
    return PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", path + ending) for ending in ("", ".json")))


def speak(meeting: Meeting, path: Path) -> list[float]:
    """Returns the time at which each segment ends, in milliseconds."""
    voices = list(map(load_voice, VOICES[meeting.language[:2]]))
    speakers, sounds = list(dict.fromkeys(each["speaker"] for each in meeting.segments)), []
    for segment in meeting.segments:
        stretch, voice = divmod(speakers.index(segment["speaker"]), len(voices))
        sound = np.concatenate([chunk.audio_float_array for chunk in voices[voice].synthesize(segment["text"])])
        sounds.append(np.pad(resample_poly(sound, STRETCHES[stretch], 100), (0, round(PAUSE_SECONDS * RATE))))
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((np.concatenate(sounds).clip(-1, 1) * 20_000).astype("<i2").tobytes())
    return list(accumulate(1000 * len(sound) / RATE for sound in sounds))


def as_in_script(summary: Summary, transcript: Transcript, meeting: Meeting, ends: list[float]) -> Summary:
    """With the script's segments and names."""
    places = {each.id: int(np.searchsorted(ends[:-1], (each.start_ms + each.end_ms) / 2)) for each in transcript.spoken}
    votes = Counter((each.speaker, meeting.segments[places[each.id]]["speaker"]) for each in transcript.spoken)
    names = {label: name for (label, name), _ in reversed(votes.most_common()) if label}
    return summary.with_items(
        lambda item: item.model_copy(
            update={"segment_ids": [places[n] for n in item.segment_ids], "owner": names.get(item.owner, item.owner)}
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("meetings", nargs="+", type=Path)
    parser.add_argument("-o", dest="output", type=Path, required=True)
    parser.add_argument("--left-out", type=Path, help="score the transcript with weights that never saw its script")
    arguments = parser.parse_args()
    arguments.output.mkdir(exist_ok=True)
    print_header("meeting", "actions P / R / F1", "decisions P / R / F1", "name their subject", "owners right")
    for path in arguments.meetings:
        meeting = next(each for each in read_meetings(path.parent) if each.name == path.stem)
        ends = speak(meeting, audio := arguments.output / f"{path.stem}.wav")
        subprocess.run([*NIGHTSCRIBE, "run", audio, "-o", arguments.output], check=True, capture_output=True)
        newest = max(arguments.output.glob(f"{path.stem}-*/transcript.json"), key=lambda each: each.stat().st_mtime)
        transcript = read_record(newest, Transcript)
        weights = arguments.left_out / f"{path.stem}.npz" if arguments.left_out else SHIPPED
        summary = as_in_script(summarize(transcript, load_settings(), weights=weights), transcript, meeting, ends)
        counts = [count_exactly(getattr(summary, name), meeting.reference[name]) for name in ("actions", "decisions")]
        scores, both = (
            [" / ".join(f"{v:.0f}" for v in precision_recall_f1(own)) for own in counts],
            sum(counts, Counter()),
        )
        print_row(
            [path.stem, *scores, f"{both['subjects']} of {both['right']}", f"{both['owners']} of {both['owned']}"]
        )


if __name__ == "__main__":
    main()
