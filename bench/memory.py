"""What a second worker adds to the pool's memory (PSS), once each has transcribed a full window.

Example: python bench/memory.py --model small
"""

import argparse
from concurrent.futures import ThreadPoolExecutor, wait

import psutil

from nightscribe.stages.config.load import load_settings
from nightscribe.stages.system.usage import tree_memory
from nightscribe.stages.transcribe.canary import run_canary
from nightscribe.stages.transcribe.start import checked_model, start_engine


def peak_megabytes(model_name: str, workers: int) -> int:
    settings = load_settings(model=model_name, workers=workers, threads=1)
    model, peak = checked_model(settings, print), 0
    with start_engine(settings, model, print) as engine, ThreadPoolExecutor(workers) as threads:
        windows = [threads.submit(run_canary, engine) for _ in range(2 * workers)]
        while wait(windows, timeout=0.2).not_done:
            peak = max(peak, sum(tree_memory(child) for child in psutil.Process().children()))
        for window in windows:
            window.result()
    return peak // 10**6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="small")
    model = parser.parse_args().model
    one, two = (peak_megabytes(model, workers) for workers in (1, 2))
    print(f"One worker: {one} MB. Two: {two} MB. The second adds {two / one - 1:.0%}.")


if __name__ == "__main__":
    main()
