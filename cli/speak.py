"""The command that reads minutes aloud."""

from typing import Annotated

from typer import Argument, Exit

from ..schemas.errors import NightscribeError, UsageError
from .console import print_json, say
from .options import AsJson, Config, ModelName, Output

IN_PART = 3


def speak(
    meeting: Annotated[str | None, Argument(help="A meeting. Default: those of the latest digest.")] = None,
    output: Output = None,
    model: ModelName = None,
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """Read minutes aloud into an MP3 file, and check it by listening back.

    \b
    Example: nightscribe speak standup
    """
    from dataclasses import asdict

    from ..stages.config.load import load_settings
    from ..stages.meeting.find import find
    from ..stages.run.speaking import INSTALL, has_extra, speak_digest, speak_meeting
    from ..stages.run.workbench import Workbench
    from ..stages.text.printing import printable
    from .progress import ConsoleProgress

    if not has_extra():
        raise UsageError(INSTALL)
    settings = load_settings(config, output=output, model=model)
    with Workbench(settings, ConsoleProgress()) as workbench:
        spoken = speak_meeting(find(settings.output, meeting), workbench) if meeting else speak_digest(workbench)
    if spoken is None:
        raise NightscribeError("The latest digest holds no meeting that can be read. Name a meeting.")
    for line in spoken.left_out:
        say(f"Left out: {line}")
    if as_json:
        print_json(asdict(spoken))
    else:
        times = ", ".join(f"{name} {seconds:g} s" for name, seconds in spoken.seconds.items())
        print(f"{printable(spoken.path)}: {spoken.audio_seconds:g} s of audio ({times}).")
        print(
            f"{spoken.words_heard_again} of {spoken.words} words were heard again; "
            f"{spoken.retried} of {spoken.sentences} sentences were retried."
        )
    raise Exit(IN_PART if spoken.left_out else 0)
