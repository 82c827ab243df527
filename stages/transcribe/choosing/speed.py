"""Short timings on the bundled sample, for the choices that depend on the machine. Their results are kept."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ....schemas.attempt import Decoding
from ....schemas.model import Speed, Tuning
from ....schemas.settings import Settings
from ...engines.choice import provider
from ...engines.provider import RETRY_BEAM_SIZE
from ...models.speech import Model
from ...store.files import short_key, write_atomic
from ...store.records import read_if_sound, to_json
from ...system.machine import usable_cores
from ...text.printing import Say
from ..canary import OPENING_MS, opened_sample
from ..engine import Engine
from ..start import find_tuning, start_engine, tuning_path

# How many times as long large-v3-turbo takes for a chunk of Mandarin as base takes to encode it.
TURBO_COST = 26
LEAST_TURBO_SPEED = 2
# The first also pays for the worker's start, and any may be slowed by other work.
TIMINGS = 3
# Timings this close are noise.
LEAST_GAIN = 0.05


def runs_turbo_fast(settings: Settings, get_base: Callable[[], Model], say: Say) -> bool:
    """Times base, so that a slow machine never downloads turbo. A no is not kept: the machine may have been busy."""
    engine = provider(settings)
    key = short_key("turbo", engine.name, settings.quantization, *engine.timing_key(), usable_cores())
    path = settings.models_dir / "tunings" / f"{key}.json"
    if read_if_sound(path, Speed):
        return True
    with start_engine(settings.model_copy(update={"workers": 1, "threads": 1}), get_base(), say) as base:
        with opened_sample(base) as sample:
            seconds = min(base.encoding_seconds(sample.audio, sample.chunk(0).pieces) for _ in range(TIMINGS))
        at_once = usable_cores() if base.identity.backend == "CPU" else 1
    speed = at_once * OPENING_MS / 1000 / (TURBO_COST * seconds)
    if speed >= LEAST_TURBO_SPEED:
        _keep(path, Speed(times_real_time=round(speed, 1)))
    return speed >= LEAST_TURBO_SPEED


def settle_beam_size(engine: Engine, settings: Settings, say: Say) -> None:
    """On Metal, beams were faster than greedy decoding in the one published test. So each Mac times both, once."""
    if engine.identity.backend != "Metal" or settings.beam_size or engine.tuning.beam_size:
        return
    say("Timing two ways of decoding on this machine (once)")
    beam_size = faster_beam_size(engine)
    engine.tuning = engine.tuning.model_copy(update={"beam_size": beam_size})
    stored = find_tuning(settings, engine.model).model_copy(update={"beam_size": beam_size})
    _keep(tuning_path(settings, engine.model), stored)


def faster_beam_size(engine: Engine) -> int:
    """Beams are a little more exact, so they win a tie."""

    def seconds(beam_size: int) -> float:
        with opened_sample(engine) as sample:  # A new one, since a checkpoint takes no time.
            attempt = sample.hear(0, Decoding(beam_size=beam_size, timestamp_tokens=not engine.abilities.aligns_words))
        return attempt.seconds if attempt.usable else float("inf")

    rounds = [(seconds(1), seconds(RETRY_BEAM_SIZE)) for _ in range(2)]
    greedy, beams = map(min, zip(*rounds, strict=True))
    return 1 if greedy < beams * (1 - LEAST_GAIN) else RETRY_BEAM_SIZE


def _keep(path: Path, record: Speed | Tuning) -> None:
    with suppress(OSError):  # With a read-only models folder, each run does the timing.
        write_atomic(path, to_json(record))
