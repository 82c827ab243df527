"""The share of one core's peak in 8-bit products (AVX-512 VNNI) that the tuned build's encoder reaches.

Example: python bench/peak.py --model large-v3-turbo
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

from nightscribe.stages.config.load import load_settings
from nightscribe.stages.engines.whisper_cpp.ggml import read_header
from nightscribe.stages.transcribe.start import best_build, checked_model
from nightscribe.stages.transcribe.worker import load_recognizer

TURNS, CHAINS, OPERATIONS_EACH = 10**8, 12, 128
# Twelve sums that don't wait for each other, with nothing read from memory.
PRODUCTS = f"""int main() {{ long turns = {TURNS};
asm volatile("1:\\n.irp n,{",".join(map(str, range(CHAINS)))}\\nvpdpbusd %%zmm14,%%zmm15,%%zmm\\\\n\\n.endr\\n"
             "dec %0; jnz 1b" : "+r"(turns)); }}"""


def best_seconds(work: Callable[[], object]) -> float:
    def seconds() -> float:
        started = time.monotonic()
        work()
        return time.monotonic() - started

    return min(seconds() for _ in range(4))


def peak_per_second() -> float:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "products")
        subprocess.run(["c++", "-x", "c++", "-", "-o", program], input=PRODUCTS, text=True, check=True)
        return TURNS * CHAINS * OPERATIONS_EACH / best_seconds(lambda: subprocess.run([program], check=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="large-v3-turbo")
    settings = load_settings(model=parser.parse_args().model, engine="whisper.cpp", gpu=False)
    model = checked_model(settings, print)
    shape, engine = read_header(model.path), load_recognizer(best_build(settings).worker(model, 1, False))
    engine._load(np.random.default_rng(0).normal(0, 0.1, 480_000).astype(np.float32))
    seconds = best_seconds(lambda: engine._native.whisper_encode(engine._context, 0, 1))
    frames, width = shape.audio_context, shape.audio_width
    layers = shape.audio_layers * (12 * width**2 + 2 * frames * width)
    around = 6 * shape.mel_bins * width + (3 + 2 * shape.text_layers) * width**2  # Convolutions; the decoder's keys.
    reached, peak = 2 * frames * (layers + around) / seconds, peak_per_second()
    print(f"A window takes {seconds:.2f} s: {reached / 1e9:.0f} of {peak / 1e9:.0f} GOPS, or {reached / peak:.0%}.")


if __name__ == "__main__":
    main()
