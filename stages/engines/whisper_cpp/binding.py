"""whisper.cpp through pywhispercpp's low-level binding: its Model class hides bad bytes and return codes."""

import ctypes
import importlib
import os
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from ....schemas.attempt import Decoding, EngineSegment, Token
from ....schemas.chunk import SAMPLES_PER_MS, WINDOW_MS
from ....schemas.model import Backend
from ..recognizer import Clip
from ..whisper.windows import MIN_AUDIO_MS, MIN_TAIL_MS, STEP_MS, log_mel, most_windows
from .ggml import Header, read_header, read_mel_filters

TICK_MS = 10
# With this code the engine has freed its state, so nothing may be read from it.
NO_MEMORY_FOR_BEAMS = -7
# Reserved, and touched only as needed. The default overflows on large models' many alignment heads.
ALIGNMENT_MEMORY = 512 * 2**20


class WhisperCppRecognizer:
    def __init__(
        self,
        model_path: str,
        build_folder: str | None,
        threads: int,
        use_gpu: bool,
        flash_attention: bool,
        is_patched: bool,
    ) -> None:
        self._native = load_module(build_folder)
        self._threads, self._uses_flash_attention, self._draws_beams = threads, flash_attention, not is_patched
        self._encoder_threads = ctypes.c_int()
        if is_patched:
            self._encoder_threads = ctypes.c_int.in_dll(
                ctypes.CDLL(self._native.__file__), "nightscribe_encoder_threads"
            )
        self.is_as_new = True
        options = self._native.whisper_context_default_params()
        options.use_gpu = use_gpu
        options.flash_attn = flash_attention
        options.dtw_token_timestamps = not flash_attention  # Alignment reads scores that it never stores.
        options.dtw_mem_size = ALIGNMENT_MEMORY
        options.dtw_aheads_preset = getattr(self._native, alignment_preset(read_header(Path(model_path))))
        options.dtw_n_top = 1
        with _captured_stderr() as log:
            self._context = self._native.whisper_init_from_file_with_params(os.fsencode(model_path), options)
        self.backend: Backend = loaded_backend(log[0])
        self._filters = read_mel_filters(Path(model_path))

    def transcribe(self, batch: Sequence[Clip]) -> list[tuple[int, list[EngineSegment]]]:
        return [self._transcribe(clip) for clip in batch]

    def _transcribe(self, clip: Clip) -> tuple[int, list[EngineSegment]]:
        samples, language, decoding, self._encoder_threads.value = clip
        # The sampler is seeded once, when the model is loaded.
        if decoding.temperature > 0 or (decoding.beam_size > 1 and self._draws_beams):
            self.is_as_new = False
        options = self._options(decoding)
        options.language = language
        options.duration_ms = audio_ms = self._load(samples)
        windows, most = count(), most_windows(audio_ms)
        options.set_encoder_begin_callback(
            lambda *_: next(windows) < most and audio_ms - self._transcribed_ms() >= MIN_TAIL_MS
        )
        code = self._native.whisper_full(self._context, options, samples, 0)
        if code == NO_MEMORY_FOR_BEAMS:
            raise MemoryError(f"{decoding.beam_size} beams need more memory than is free")  # The pool ends this worker.
        return code, [self._segment(index) for index in range(self._native.whisper_full_n_segments(self._context))]

    def detect_language(self, samples: np.ndarray) -> dict[str, float]:
        audio_ms = self._load(samples)
        # Detection can't be told to encode less than a whole window, but it inherits that from the last call.
        options = self._options(Decoding())
        if not self._uses_flash_attention:  # There a change of length leaves old values in the padding, which it reads.
            options.audio_ctx = min(audio_ms, WINDOW_MS) // STEP_MS // 8 * 8
        options.set_encoder_begin_callback(lambda *_: False)
        self._native.whisper_full(self._context, options, samples, 0)
        probabilities = np.zeros(self._native.whisper_lang_max_id() + 1, np.float32)
        code = self._native.whisper_lang_auto_detect(self._context, 0, self._threads, probabilities)
        if code < 0:
            raise RuntimeError(f"language detection returned {code}")
        return {self._native.whisper_lang_str(index): float(value) for index, value in enumerate(probabilities)}

    def _load(self, samples: np.ndarray) -> int:
        """Returns the length in ms. whisper_full uses this spectrogram when it is told of 0 samples."""
        samples = np.pad(samples, (0, max(0, MIN_AUDIO_MS * SAMPLES_PER_MS - len(samples))))
        mel = log_mel(samples, self._filters)
        if self._native.whisper_set_mel(self._context, mel, mel.shape[1], mel.shape[0]) != 0:
            raise RuntimeError("the engine refused the spectrogram")
        return len(samples) // SAMPLES_PER_MS

    def _options(self, decoding: Decoding) -> Any:
        native = self._native
        strategy = native.WHISPER_SAMPLING_BEAM_SEARCH if decoding.beam_size > 1 else native.WHISPER_SAMPLING_GREEDY
        options = native.whisper_full_default_params(strategy)
        options.n_threads = self._threads
        options.print_progress = False
        options.no_timestamps = not decoding.timestamp_tokens
        options.beam_search = {"beam_size": decoding.beam_size, "patience": -1.0}
        options.greedy = {"best_of": decoding.best_of}
        options.temperature = decoding.temperature
        # The engine's own fallback and its dropping of "silent" windows depend on what it did before, and say nothing.
        options.temperature_inc = 0.0
        options.no_speech_thold = 2.0
        if decoding.prompt:
            options.initial_prompt = decoding.prompt
            options.carry_initial_prompt = True
        return options

    def _transcribed_ms(self) -> int:
        count = self._native.whisper_full_n_segments(self._context)
        return self._native.whisper_full_get_segment_t1(self._context, count - 1) * TICK_MS if count else 0

    def _segment(self, index: int) -> EngineSegment:
        native, context = self._native, self._context
        count = native.whisper_full_n_tokens(context, index)
        tokens = [native.whisper_full_get_token_data(context, index, position) for position in range(count)]
        return EngineSegment(
            start_ms=native.whisper_full_get_segment_t0(context, index) * TICK_MS,
            end_ms=native.whisper_full_get_segment_t1(context, index) * TICK_MS,
            tokens=[
                Token(
                    hex=native.whisper_token_to_bytes(context, token.id).hex(),
                    probability=round(token.p, 4),
                    end_ms=None if token.t_dtw == -1 else token.t_dtw * TICK_MS,
                )
                for token in tokens
                if token.id < native.whisper_token_eot(context)
            ],
        )


def load_module(build_folder: str | None) -> Any:
    """Python passes over a build that is for another Python, and would load the wheel under the build's name."""
    if build_folder:
        sys.path.insert(0, build_folder)
    native = importlib.import_module("_pywhispercpp")
    if build_folder and Path(native.__file__ or "").parent != Path(build_folder):
        raise ImportError("its module is missing, or was compiled for another Python")
    return native


def alignment_preset(header: Header) -> str:
    return "WHISPER_AHEADS_" + re.sub(r"\W", "_", header.original or "N_TOP_MOST").upper()


def loaded_backend(log: str) -> Backend:
    """The binding returns a context even when loading failed, so the log is the only witness."""
    if "compute buffer (decode)" not in log or "no tensors loaded" in log:
        reasons = [line for line in log.splitlines() if re.search("fail|error|invalid|wrong|no tensors", line, re.I)]
        raise RuntimeError(reasons[0] if reasons else "the model did not load")
    if re.search(r"using (Metal|MTL)\w* backend", log):
        return "Metal"
    return "CUDA" if re.search(r"using CUDA\w* backend", log) else "CPU"


@contextmanager
def _captured_stderr() -> Iterator[list[str]]:
    captured: list[str] = []
    saved = os.dup(2)
    with tempfile.TemporaryFile() as file:
        os.dup2(file.fileno(), 2)
        try:
            yield captured
        finally:
            os.dup2(saved, 2)
            os.close(saved)
            file.seek(0)
            captured.append(file.read().decode(errors="replace"))
