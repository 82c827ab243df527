"""Who runs in speed.py, and how. All get the language and every core, and a named model's weights."""

import json
import subprocess
import sys
import tempfile
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from harness import Measured, measure, serving, transcribe
from scoring import Reference, count_errors, spoken_text

from nightscribe.stages.config.load import load_settings
from nightscribe.stages.engines.whisper_cpp.build import build_folder, find_build
from nightscribe.stages.system.machine import usable_cores
from nightscribe.stages.transcribe.canary import SAMPLE
from nightscribe.stages.transcribe.start import checked_model

# The weights, then peer.py's arguments. The tuned build is faster without flash attention, the wheel with it.
PEERS = {
    "cpp-default": "f16 whisper.cpp --beam 5",
    "cpp-greedy": "f16 whisper.cpp",
    "cpp-chunks": "f16 whisper.cpp --beam 5 --chunk 60",
    "cpp-two-chunks": "f16 whisper.cpp --beam 5 --chunk 60 --parallel 2",
    "cpp-fastest": "q8_0 whisper.cpp",
    "cpp-default-tuned": "f16 whisper.cpp --beam 5 --no-flash-attention",
    "cpp-fastest-tuned": "q8_0 whisper.cpp --no-flash-attention",
    "fw-fastest": "ct2 faster-whisper --batch 8",
    "fw-default": "ct2 faster-whisper",
}
# The engine and the build that each of ours must run on. "plain" is an installation with no tuned build.
TUNED = ("whisper.cpp", "tuned")
OURS = {"plain": ("ctranslate2", "wheel"), "wheel": ("whisper.cpp", "wheel")}
OURS |= dict.fromkeys(("tuned", "tuned-service", "tuned-voices"), TUNED)
CONVERTER = ["torch==2.13.0", "transformers", "ctranslate2"]


@dataclass(frozen=True)
class Lap:
    measured: Measured
    errors_percent: float
    invalid_texts: int
    times_outside: int
    busy_share: float | None = None
    retried_chunks: int = 0


class Arena:
    """Prepares what its contestants need before any is timed."""

    def __init__(self, model: str, names: set[str], scratch: Path) -> None:
        self.model, self.scratch, self.home = model, scratch, scratch / "home"
        self.is_auto, self.peers_model = model == "auto", "small" if model == "auto" else model
        self.models_dir = load_settings().models_dir
        if any("tuned" in name for name in names) and not find_build(self.models_dir):
            raise SystemExit("There is no tuned build. Run `nightscribe tune --build` first.")
        kinds = {PEERS[name].split()[0] for name in names if name in PEERS}
        self.weights = {kind: self._converted() if kind == "ct2" else self._ggml(kind) for kind in kinds}
        self.unbuilt = scratch / "models"
        self.unbuilt.mkdir()
        for engine in {OURS[name][0] for name in names if name in OURS}:
            for whisper in ["base", "small"] if self.is_auto else [model]:
                checked_model(load_settings(model=whisper, engine=engine), print)
        if self.is_auto:
            checked_model(load_settings(model="parakeet"), print)
        for path in self.models_dir.iterdir():
            if path.name not in ("builds", "tunings"):
                (self.unbuilt / path.name).symlink_to(path)
        for name in sorted(names & set(OURS)):  # A home's first run creates Prefect's database, and hashes the model.
            transcribe(SAMPLE, scratch / name, "--model", model, environment=self._environment(name))

    def _environment(self, name: str) -> dict[str, str]:
        # The peers make no copy of the audio either, and don't tell voices apart.
        values = {"HOME": self.home, "REPORT_AUDIO": "false", "SPEAKERS": "auto" if name == "tuned-voices" else "off"}
        values |= {
            "ENGINE": "auto" if self.is_auto else OURS[name][0],
            "MODELS_DIR": self.models_dir if OURS[name] == TUNED else self.unbuilt,
        }
        return {f"NIGHTSCRIBE_{key}": str(value) for key, value in values.items()}

    def run(self, name: str, reference: Reference) -> Lap:
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            return (self._peer if name in PEERS else self._ours)(name, reference, Path(folder))

    def _peer(self, name: str, reference: Reference, folder: Path) -> Lap:
        kind, *arguments = PEERS[name].split()
        arguments += [
            "--audio",
            reference.audio.absolute(),
            "--model",
            self.weights[kind],
            "--language",
            reference.language,
        ]
        arguments += ["--cores", usable_cores(), "--output", folder / "segments.json"]
        environment = {}
        if name.endswith("tuned"):
            arguments += ["--build", build_folder(self.models_dir)]
            environment = {"OPENBLAS_NUM_THREADS": "1", "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
            environment |= {"OMP_WAIT_POLICY": "passive", "OPENBLAS_THREAD_TIMEOUT": "4"}
        measured = measure([sys.executable, Path(__file__).with_name("peer.py"), *arguments], environment)
        if measured.code:
            raise SystemExit(f"{name} exited with {measured.code} on {reference.audio}")
        segments = json.loads((folder / "segments.json").read_text())
        texts = [bytes.fromhex(segment["hex"]) for segment in segments]
        return Lap(
            measured,
            count_errors(reference.text, b"".join(texts).decode(errors="replace"), reference.language).percent,
            invalid_texts=sum("\ufffd" in text.decode(errors="replace") for text in texts),
            times_outside=sum(not segment["is_inside"] for segment in segments),
        )

    def _ours(self, name: str, reference: Reference, folder: Path) -> Lap:
        environment, flags = self._environment(name), ["--model", self.model, "--language", reference.language]
        with serving(folder, environment, *flags) if name == "tuned-service" else nullcontext() as service:
            result = transcribe(reference.audio, folder / "result", *flags, environment=environment, beside=service)
        transcript, run = result.transcript, result.run
        is_on_its_engine = self.is_auto or (run["engine"]["name"], run["engine"]["build"]) == OURS[name]
        if run["status"] != "complete" or not is_on_its_engine:
            raise SystemExit(f"{name} ended {run['status']} on the {run['engine']['build']} build")
        if run["voices"] and run["voices"]["error"]:
            raise SystemExit(run["voices"]["error"])
        spans = [item for segment in transcript["segments"] for item in (segment, *segment["words"])]
        return Lap(
            result.measured,
            count_errors(reference.text, spoken_text(transcript), reference.language).percent,
            invalid_texts=sum("\ufffd" in segment["text"] for segment in transcript["segments"]),
            times_outside=sum(not 0 <= s["start_ms"] <= s["end_ms"] <= transcript["duration_ms"] for s in spans),
            busy_share=run["stage_seconds"]["inference"] / run["engine"]["workers"] / result.measured.seconds,
            retried_chunks=sum(len(chunk["attempts"]) > 1 for chunk in run["chunks"]),
        )

    def _ggml(self, quantization: str) -> Path:
        return checked_model(
            load_settings(model=self.peers_model, quantization=quantization, engine=TUNED[0]), print
        ).path

    def _converted(self) -> Path:
        """The same weights for CTranslate2. Its converter needs torch, so it gets a throwaway environment."""
        repository = self.peers_model if "/" in self.peers_model else f"openai/whisper-{self.peers_model}"
        target = self.models_dir / "peers" / repository.strip("/").replace("/", "--")
        if not target.exists():
            print(f"Converting {repository} for faster-whisper; this installs torch in a temporary folder", flush=True)
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=target.parent) as temporary:
                tools, converted = Path(temporary, "tools"), Path(temporary, "converted")
                convert = [tools / "bin/ct2-transformers-converter", "--model", repository, "--output_dir", converted]
                for command in (
                    [sys.executable, "-m", "venv", tools],
                    [tools / "bin/pip", "install", "--quiet", *CONVERTER],
                    [*convert, "--copy_files", "tokenizer.json", "preprocessor_config.json"],
                ):
                    subprocess.run(command, check=True)
                converted.rename(target)
        return target
