"""One peer on one recording, as its own users would run it. It imports nothing of nightscribe."""

import argparse
import json
import multiprocessing
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import imageio_ffmpeg
import numpy as np

RATE = 16_000
OVERLAP_SECONDS = 1


def whisper_cpp(options: argparse.Namespace, samples: np.ndarray) -> list[dict]:
    if options.build:
        sys.path.insert(0, options.build)
    import _pywhispercpp as native

    loading = native.whisper_context_default_params()
    loading.flash_attn = not options.no_flash_attention
    context = native.whisper_init_from_file_with_params(options.model, loading)
    strategy = native.WHISPER_SAMPLING_BEAM_SEARCH if options.beam > 1 else native.WHISPER_SAMPLING_GREEDY
    call = native.whisper_full_default_params(strategy)
    call.language, call.n_threads, call.print_progress = (
        options.language,
        max(1, options.cores // options.parallel),
        False,
    )
    call.beam_search = {"beam_size": options.beam, "patience": -1.0}
    call.greedy = {"best_of": options.beam}
    if native.whisper_full(context, call, samples, len(samples)):
        raise SystemExit("whisper_full failed")
    return [
        segment(
            native.whisper_full_get_segment_text(context, index),
            native.whisper_full_get_segment_t0(context, index) / 100,
            native.whisper_full_get_segment_t1(context, index) / 100,
            len(samples) / RATE,
        )
        for index in range(native.whisper_full_n_segments(context))
    ]


def run_whisper_cpp(options: argparse.Namespace) -> list[dict]:
    decode = [
        imageio_ffmpeg.get_ffmpeg_exe(),
        "-i",
        f"file:{options.audio}",
        "-ac",
        "1",
        "-ar",
        str(RATE),
        "-f",
        "f32le",
        "-",
    ]
    samples = np.frombuffer(subprocess.run(decode, capture_output=True, check=True).stdout, np.float32)
    if not options.chunk:
        return whisper_cpp(options, samples)
    starts = range(0, max(1, len(samples) - OVERLAP_SECONDS * RATE), (options.chunk - OVERLAP_SECONDS) * RATE)
    chunks = [samples[start : start + options.chunk * RATE] for start in starts]
    # A fresh process for each chunk, as with whisper-cli.
    with ProcessPoolExecutor(options.parallel, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        return [item for part in pool.map(partial(whisper_cpp, options), chunks) for item in part]


def run_faster_whisper(options: argparse.Namespace) -> list[dict]:
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    if options.batch:
        model = WhisperModel(options.model, device="cpu", compute_type="int8", cpu_threads=options.cores)
        found, info = BatchedInferencePipeline(model).transcribe(
            options.audio, language=options.language, batch_size=options.batch, beam_size=1
        )
    else:
        # Its default of four threads would only slow it on fewer cores.
        model = WhisperModel(options.model, device="cpu", cpu_threads=options.cores)
        found, info = model.transcribe(options.audio, language=options.language)
    return [segment(item.text.encode(), item.start, item.end, info.duration) for item in found]


def segment(text: bytes, start: float, end: float, audio_seconds: float) -> dict:
    return {"hex": text.hex(), "is_inside": bool(0 <= start <= end <= audio_seconds + 0.01)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=["whisper.cpp", "faster-whisper"])
    for name in ("audio", "model", "language", "output", "build"):
        parser.add_argument(f"--{name}")
    for name, default in {"cores": 1, "beam": 1, "chunk": 0, "parallel": 1, "batch": 0}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--no-flash-attention", action="store_true")
    options = parser.parse_args()
    segments = run_whisper_cpp(options) if options.engine == "whisper.cpp" else run_faster_whisper(options)
    Path(options.output).write_text(json.dumps(segments))


if __name__ == "__main__":
    main()
