"""Commands for weights and the tuned build."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..schemas.errors import NightscribeError, UsageError
from ..schemas.model import AUTO, ENCODER, RERANKER, SIZES, SMOLLM, SMOLLM_SIZE, WRITER, WRITER_SIZE
from ..stages.config.load import load_settings
from .options import Config, EngineChoice, Language, ModelName, Quantization

app = typer.Typer(
    rich_markup_mode=None, help="List, fetch and remove models.\n\nExample: nightscribe models fetch auto"
)
VOICES, MINUTES, WRITER_NAME, SMOLLM_NAME = "voices", "minutes", "writer", "smollm3"
ASK = "ask"
Name = Annotated[
    str, Argument(help="auto, parakeet, a size, a hub repository, a folder, voices, minutes, ask, writer or smollm3.")
]


@app.callback(invoke_without_command=True)
def list_by_default(context: typer.Context, config: Config = None) -> None:
    if context.invoked_subcommand is None:
        list_models(config)
    else:
        context.default_map = {context.invoked_subcommand: {"config": config}}


@app.command("list")
def list_models(config: Config = None) -> None:
    """Show the models on this machine.

    \b
    Example: nightscribe models list
    """
    from ..stages.models.helpers import stored_helpers
    from ..stages.models.speech import stored_models

    folder = load_settings(config).models_dir
    stored, helpers = stored_models(folder), stored_helpers(folder)
    print(f"In {folder}:" if stored or helpers else f"No models in {folder} yet.")
    for path, record in stored:
        print(f"  {record.source:40} {record.quantization:5} {record.engine:12}{path.stat().st_size // 10**6:5} MB")
    for name, path in helpers.items():
        print(f"  {name:40} {_purpose(name, path):18}{path.stat().st_size // 10**6:5} MB")
    print(f"To fetch: {AUTO} (those for your language), parakeet, {', '.join(SIZES)}.")
    print(f"{VOICES} tells speakers apart, {MINUTES} picks the minutes, and {ASK} ranks answers.")
    print(f"{WRITER_NAME} ({WRITER_SIZE}) or {SMOLLM_NAME} ({SMOLLM_SIZE}) words them, and gets some lines wrong.")


def _purpose(name: str, path: Path) -> str:
    if name.startswith("rhasspy/"):
        return "speech"
    if path.suffix == ".gguf":
        return WRITER_NAME
    return {ENCODER: MINUTES, RERANKER: ASK, SMOLLM: SMOLLM_NAME}.get(name, VOICES)


@app.command()
def fetch(
    name: Name,
    quantization: Quantization = None,
    engine: EngineChoice = None,
    language: Language = None,
    config: Config = None,
) -> None:
    """Download and convert a model, and those for voices and minutes. Later runs need no network.

    \b
    Example: nightscribe models fetch MediaTek-Research/Breeze-ASR-25 --quantization q4_0
    """
    from ..stages.models.chat.smollm import get_smollm
    from ..stages.models.helpers import GGUF, get_helper
    from ..stages.models.vectors.encoder import load_encoder
    from ..stages.models.vectors.reranker import load_reranker
    from ..stages.speakers.networks import load_networks
    from ..stages.transcribe.choosing.chooser import fetch_for_offline_use
    from .progress import ConsoleProgress

    say = ConsoleProgress().say
    settings = load_settings(config)
    helpers = {
        VOICES: lambda fetching: load_networks(settings, say, fetching),
        MINUTES: lambda fetching: load_encoder(settings.models_dir, say, fetching),
        ASK: lambda fetching: load_reranker(settings.models_dir, say, fetching),
    }
    if name in helpers:
        helpers[name]("now")
        print(f"The models for {name} are ready.")
    elif name in (SMOLLM_NAME, SMOLLM):
        say(f"This downloads {SMOLLM_SIZE}, and keeps half of that.")
        print(f"{get_smollm(settings.models_dir, say, 'now')} is ready. It words the minutes from now on.")
        print(
            f"Read them before you send them: some lines will be false. `nightscribe models remove {name}` ends that."
        )
    elif name == WRITER_NAME or name.lower().endswith("gguf"):
        path = get_helper(WRITER if name == WRITER_NAME else name, settings.models_dir, say, "now", GGUF)
        use = '"auto"' if name in (WRITER_NAME, WRITER) else f'"gguf" and summarizer_model = "{name}"'
        print(f"{path} is ready. It words the minutes with summarizer = {use}.")
    else:
        asked = load_settings(config, model=name, quantization=quantization, engine=engine, language=language)
        for model in fetch_for_offline_use(asked, say):
            print(f"{model.name} is ready: {model.path}")
        for purpose in [MINUTES] if settings.speakers == "off" else [VOICES, MINUTES]:
            try:
                helpers[purpose]("daily")
            except NightscribeError as error:
                say(f"The models for {purpose} are missing: {error} `nightscribe models fetch {purpose}` tries again.")


@app.command()
def remove(name: Name, config: Config = None) -> None:
    """Delete our converted copies of a model.

    \b
    Example: nightscribe models remove base
    """
    from ..stages.models.helpers import remove_helper, stored_helpers
    from ..stages.models.speech import remove_model

    folder = load_settings(config).models_dir
    removed = [path for source, path in stored_helpers(folder).items() if name in (source, _purpose(source, path))]
    for path in removed:
        remove_helper(path)
    if not removed and name != AUTO:
        removed = remove_model(name, folder)
    if not removed:
        raise UsageError(f"No model {name!r} is stored. `nightscribe models` lists those that are.")
    for path in removed:
        print(f"Removed {path}")


def tune(
    recording: Annotated[
        Path | None, Argument(help="A recording like your usual ones. Default: the English sample.", readable=False)
    ] = None,
    build: Annotated[bool, Option("--build", help="Instead, compile the engine for this machine.")] = False,
    force: Annotated[bool, Option("--force", help="With --build: compile again even if there is a build.")] = False,
    model: ModelName = None,
    language: Language = None,
    config: Config = None,
) -> None:
    """Make it faster on this machine.

    It times both engines, then workers, threads, beams and flash attention, and keeps the fastest that is as exact.

    \b
    Example: nightscribe tune --build && nightscribe tune meeting.m4a
    """
    from ..stages.engines.choice import main_engine
    from ..stages.run.workbench import Workbench
    from ..stages.transcribe.start import checked_build
    from ..stages.tune import tune as find_best
    from ..stages.tune import whisper_to_tune
    from .progress import ConsoleProgress

    settings, progress = load_settings(config, model=model, language=language), ConsoleProgress()
    if (build and recording) or (force and not build):
        raise UsageError("Run `nightscribe tune --build [--force]` first, then `nightscribe tune [RECORDING]`.")
    if build:
        print(f"The tuned build is ready: {checked_build(settings, force, progress.say)}")
        return
    settings = whisper_to_tune(settings)
    if main_engine(settings).lacks_tuned_build():
        progress.say("Hint: `nightscribe tune --build` gains far more than this. Tune again after it.")
    with Workbench(settings, progress) as workbench:
        workbench.take_turn()
        model_to_tune = workbench.chooser.first()
        print(f"Saved for {model_to_tune.name}: {find_best(settings, model_to_tune, recording, progress.say)}.")
    if given := [
        name for name in ("workers", "threads", "beam_size", "flash_attention") if getattr(settings, name) is not None
    ]:
        print(f"Your settings for {', '.join(given)} override it.")
