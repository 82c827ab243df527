"""Our Parakeet's engine time on one core, beside the same model exported to onnxruntime in the usual way.

Example: python bench/parakeet.py en-meeting.ref.json
Both get the same chunks and features. It also gives our encoder's share of the core's peak, as peak.py measures that.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from harness import print_header, print_row
from peak import best_seconds, peak_per_second
from scoring import count_errors, read_reference

from nightscribe.schemas.attempt import Decoding
from nightscribe.schemas.base import span
from nightscribe.stages.audio.decode import decode
from nightscribe.stages.audio.samples import levelled, read_samples
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.engines.parakeet.binding import ParakeetRecognizer
from nightscribe.stages.engines.parakeet.features import features
from nightscribe.stages.engines.recognizer import Clip
from nightscribe.stages.split.plan import plan_chunks
from nightscribe.stages.split.speech import find_speech
from nightscribe.stages.system.onnx import open_model
from nightscribe.stages.transcribe.start import checked_model

EXPORTER = ["torch==2.13.0", "transformers", "onnx", "onnxruntime"]
LAYERS, WIDTH, BLANK, MOST_AT_A_FRAME = 24, 1024, 8192, 10
# In a layer: two feed-forward parts, attention, and the convolution's two pointwise parts.
WEIGHTS = LAYERS * (16 + 4 + 3) * WIDTH**2


class Plain:
    def __init__(self, folder: Path, ours: ParakeetRecognizer) -> None:
        if not (folder / "encoder.onnx").exists():
            export(folder)
        self._encoder, self._step = open_model(folder / "encoder.onnx"), open_model(folder / "step.onnx")
        self._filters, self._spellings = ours._filters, ours._transducer.spellings

    def text(self, samples: np.ndarray) -> str:
        [[frames]] = self._encoder.run(None, {"features": features(samples, self._filters)[None]})
        state = {"token": np.array([[BLANK]]), **dict.fromkeys(("hidden", "cell"), np.zeros((2, 1, 640), np.float32))}
        text, at, tries = "", 0, Counter()
        while at < len(frames):
            [[scores]], hidden, cell = self._step.run(None, {"frame": frames[at][None, None], **state})
            token, duration = scores[: BLANK + 1].argmax(), scores[BLANK + 1 :].argmax()
            if token != BLANK:
                text, state = (
                    text + self._spellings[token],
                    {"token": np.array([[token]]), "hidden": hidden, "cell": cell},
                )
            tries[at] += 1
            at += max(duration, token == BLANK or tries[at] == MOST_AT_A_FRAME)
        return text


def export(folder: Path) -> None:
    print("Exporting Parakeet; this installs torch in a temporary folder", flush=True)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as tools:
        subprocess.run([sys.executable, "-m", "venv", tools], check=True)
        subprocess.run([f"{tools}/bin/pip", "install", "--quiet", *EXPORTER], check=True)
        subprocess.run([f"{tools}/bin/python", Path(__file__).with_name("export_parakeet.py"), folder], check=True)


def chunks_of(audio: Path) -> list[np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        track = decode(audio, Path(folder), max_hours=24, channels="mix").tracks[0]
        chunks = plan_chunks(find_speech(track), [(span(0, track.duration_ms), "")], None, 0)
        return [levelled(read_samples(track.path, chunk.pieces)) for chunk in chunks]


def main() -> None:
    reference, settings = read_reference(Path(sys.argv[1])), load_settings(model="parakeet")
    ours, chunks = ParakeetRecognizer(str(checked_model(settings, print).path), 1), chunks_of(reference.audio)

    def our_text(samples: np.ndarray) -> str:
        [(_, segments)] = ours.transcribe([Clip(samples, reference.language, Decoding())])
        return "".join(segment.data.decode() for segment in segments)

    contestants = {"ours": our_text, "plain": Plain(settings.models_dir / "peers/parakeet", ours).text}
    seconds, texts = dict.fromkeys(contestants, 0.0), dict.fromkeys(contestants, "")
    for hear in contestants.values():
        hear(chunks[0])  # The first call also pays for its memory.
    for samples in chunks:  # In turns, so that both meet the same noise.
        for name, hear in contestants.items():
            started = time.monotonic()
            texts[name] += hear(samples)
            seconds[name] += time.monotonic() - started
    print_header("contestant", "seconds", "against plain", "errors %")
    for name in contestants:
        errors = count_errors(reference.text, texts[name], reference.language)
        print_row([name, f"{seconds[name]:.1f}", f"{seconds['plain'] / seconds[name]:.2f}x", f"{errors.percent:.1f}"])

    frames = len(ours.encode(chunks[0]))
    reached = 2 * frames * (WEIGHTS + LAYERS * 3 * frames * WIDTH) / best_seconds(lambda: ours.encode(chunks[0]))
    peak = peak_per_second()
    print(f"The encoder reaches {reached / 1e9:.0f} of {peak / 1e9:.0f} GOPS, or {reached / peak:.0%}.")


if __name__ == "__main__":
    main()
