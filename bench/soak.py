"""Runs with seeded random faults. Each must end as the undisturbed transcript, an honest partial or a failure.
The result is then redone or corrected under another fault, and must be the whole old one or the whole new one.

Example: python bench/soak.py --runs 50
"""

import argparse
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
from harness import NIGHTSCRIBE
from processes import processes_of

from nightscribe.stages.transcribe.canary import SAMPLE
from nightscribe.stages.validate.stored import check_path

TESTS = Path(__file__).parents[1] / "tests"
WITH_FAULTY_WORKERS = """
import sys
from nightscribe.cli.main import main
from nightscribe.stages.transcribe import pool
pool.WORKER_COMMAND, pool.STALL_SECONDS = [sys.executable, sys.argv.pop(1), sys.argv.pop(1)], 3
main()
"""
WITH_FAULTY_PUBLISHING = """
import functools, runpy, sys
from nightscribe.cli.main import main
from nightscribe.stages.store.results import ResultFolder
strike_at, step, fault = runpy.run_path(sys.argv.pop(1))["strike_at"], int(sys.argv.pop(1)), sys.argv.pop(1)
arm, replace = functools.cache(lambda: strike_at(step, fault)), ResultFolder.replace
ResultFolder.replace = lambda *given: (arm(), replace(*given))[1]
main()
"""
MOST_PUBLISHING_STEPS = 110
WORKER_FAULTS = ["crash", "killed", "hang", "memory", "code", "cut", "empty", "garbled", "disk"]
EVENTS = ["none", "kill -9", "kill -9", "ctrl-c", "kill workers", "kill server", "remove input", "damage checkpoint"]


def tracebacks_of(process: subprocess.Popen[str]) -> list[str]:
    said = process.communicate(timeout=300)[1]
    return [f"a traceback:\n{said}"] if "Traceback" in said else []


class Soak:
    def __init__(self, folder: Path, recording: Path = SAMPLE) -> None:
        self.home, self.output, self.plan = folder / "home", folder / "output", folder / "plan"
        self.original, self.input = recording, folder / recording.name
        # A shell starts background jobs with SIGINT ignored, and our runs would inherit that.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for _ in range(2):  # The first run also creates Prefect's database.
            self.reset()
            started = time.monotonic()
            self.start([]).communicate()
        self.seconds = time.monotonic() - started
        self.undisturbed, self.changed = self.delivered(), {}
        self.folder = next(self.output.glob("*/run.json")).parent
        self.changes = {
            "redo": ["run", self.input, "--force", "--model", "tiny", "--language", "en", "--chunk-seconds", "20"],
            "correction": ["correct", self.folder, "library", "reading room"],
        }
        for name, arguments in self.changes.items():
            self.command([*NIGHTSCRIBE, *arguments]).communicate()
            self.changed[name] = self.delivered()
            self.reset()
            self.start([]).communicate()

    def reset(self) -> None:
        for folder in (self.output, self.home / "checkpoints"):
            shutil.rmtree(folder, ignore_errors=True)

    def start(self, faults: list[dict]) -> subprocess.Popen[str]:
        shutil.copyfile(self.original, self.input)
        shutil.rmtree(self.plan, ignore_errors=True)
        self.plan.mkdir()
        (self.plan / "plan.json").write_text(json.dumps({"faults": faults}))
        program = [sys.executable, "-P", "-c", WITH_FAULTY_WORKERS, TESTS / "faulty_worker.py", self.plan]
        return self.command([*program, "run", self.input, "--model", "tiny", "--language", "en"])

    def command(self, words: list) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [*words, "-o", self.output],
            env=os.environ | {"NIGHTSCRIBE_HOME": str(self.home)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )

    def delivered(self) -> dict | None:
        done = next(self.output.glob("*/run.json"), None)
        return json.loads(done.with_name("transcript.json").read_bytes()) if done else None

    def disturb(self, event: str, process: subprocess.Popen[str]) -> None:
        if event in ("kill -9", "ctrl-c"):
            process.send_signal(signal.SIGKILL if event == "kill -9" else signal.SIGINT)
        elif event in ("kill workers", "kill server"):
            for victim in processes_of(self.home, "model_path" if event == "kill workers" else "server_process"):
                with suppress(psutil.Error):
                    victim.kill()
        elif event == "remove input":
            self.input.unlink()

    def run(self, seed: int) -> tuple[str, list[str]]:
        """How the disturbed run ended, and all that was wrong with it or with the rerun."""
        dice = random.Random(seed)
        event = dice.choice(EVENTS)
        faults = [
            {"kind": dice.choice(WORKER_FAULTS), "at_ms": at_ms, "times": dice.choice([1, 1, 2, 99])}
            for at_ms in dice.sample([dice.randrange(1000, 22_000), dice.randrange(31_000, 50_000)], dice.randint(0, 2))
        ] or ([{"kind": "crash", "at_ms": 5000, "times": 1}] if event == "none" else [])
        self.reset()
        process = self.start(faults)
        with suppress(subprocess.TimeoutExpired):
            process.wait(dice.uniform(0.05, 0.95) * self.seconds)
        if process.poll() is not None and event not in ("none", "damage checkpoint"):
            event += " (too late)"
        self.disturb(event, process)
        wrong = tracebacks_of(process)
        if psutil.wait_procs(processes_of(self.home), timeout=15)[1] and processes_of(self.home):
            wrong.append("an orphan process")
        transcript = self.delivered()
        ending = transcript["status"] if transcript else "stopped" if process.returncode in (-9, 130) else "failed"
        wrong += self.judge(transcript, process.returncode, faults)

        if event == "damage checkpoint":
            shutil.rmtree(self.output, ignore_errors=True)
            for path in sorted(self.home.glob("checkpoints/*/*.json"))[:1]:
                data = bytearray(path.read_bytes())
                data[dice.randrange(len(data))] ^= 1
                path.write_bytes(data)
        self.start([]).communicate(timeout=300)
        if self.delivered() != self.undisturbed:
            wrong.append("the rerun differs from the undisturbed run")
        described = [event, *(f"{fault['kind']} x{fault['times']}" for fault in faults)]
        change, more = self.change(dice)
        print(f"seed {seed}: {', '.join(described)} -> {ending}", change, *wrong, *more, sep="; ", flush=True)
        return ending, wrong + more

    def change(self, dice: random.Random) -> tuple[str, list[str]]:
        """Disturbs a change to the delivered result. Returns what happened, and all that was wrong."""
        name, fault = dice.choice(list(self.changes)), dice.choice(["kill -9", "ctrl-c", "full disk"])
        (self.folder / "notes.txt").write_text("my notes")
        (self.folder / "summary.md").write_text("my minutes")
        before = self.files()
        if name == "redo" and fault != "full disk" and dice.random() < 0.5:
            process, when = self.command([*NIGHTSCRIBE, *self.changes[name]]), "on the way"
            time.sleep(dice.uniform(0.1, 0.9) * self.seconds)
            self.disturb(fault, process)
        else:
            step = dice.randrange(MOST_PUBLISHING_STEPS)
            program = [sys.executable, "-P", "-c", WITH_FAULTY_PUBLISHING, TESTS / "interrupting.py", str(step), fault]
            process, when = self.command([*program, *self.changes[name]]), f"at step {step}"
        wrong = tracebacks_of(process)
        is_old = self.files() == before
        if is_old:
            wrong += ["exit code 0 with the old result"] * (process.returncode == 0)
            self.command([*NIGHTSCRIBE, *self.changes[name]]).communicate(timeout=300)
        after = self.files()
        wrong += [fault.message for verdict in check_path(self.folder) for fault in verdict.faults]
        if self.delivered() != self.changed[name] or not after.keys() >= before.keys():
            wrong.append("neither the old result nor the new one")
        if (after.get("notes.txt"), after.get("summary.edited-1.md")) != (b"my notes", b"my minutes"):
            wrong.append("a file of the user's is lost")
        return f"{name}, {fault} {when} -> the {'old' if is_old else 'new'} result", wrong

    def files(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.folder.glob("[!.]*")}

    def judge(self, transcript: dict | None, code: int, faults: list[dict]) -> list[str]:
        if transcript is None:
            return [f"exit code {code} with no result"] if code in (0, 3) else []
        wrong = [fault.message for verdict in check_path(self.output) for fault in verdict.faults]
        if code in (0, 3) and (code == 3) != (transcript["status"] == "partial"):
            wrong.append(f"exit code {code} for a {transcript['status']} result")
        if transcript["status"] == "complete" and transcript != self.undisturbed:
            wrong.append("complete, but not the undisturbed transcript")
        for fault in faults:
            in_gap = any(gap["start_ms"] <= fault["at_ms"] < gap["end_ms"] for gap in transcript["gaps"])
            if fault["times"] == 99 and not in_gap:
                wrong.append(f"no gap at {fault['at_ms']} ms")
        covered = [*transcript["gaps"], *transcript["segments"]]
        for word in (word for segment in self.undisturbed["segments"] for word in segment["words"]):
            if not any(item["start_ms"] - 700 <= word["end_ms"] <= item["end_ms"] + 700 for item in covered):
                wrong.append(f"{word['text']!r} at {word['end_ms']} ms is neither text nor gap")
        return wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        soak = Soak(Path(folder))
        outcomes = [soak.run(seed) for seed in range(arguments.first_seed, arguments.first_seed + arguments.runs)]
    wrong = sum(bool(problems) for _, problems in outcomes)
    print(dict(Counter(ending for ending, _ in outcomes)), f"{wrong} of {len(outcomes)} wrong")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
