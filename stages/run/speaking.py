"""Read a meeting's minutes, or a digest's, into a file beside them."""

from collections.abc import Collection
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from ...schemas.errors import NightscribeError, UsageError
from ..archive.digest import digests_in, locked_state
from ..meeting.apply import holding, read_minutes
from ..meeting.find import Meeting
from ..speak.script import Passage, script_of
from ..store.home import open_home
from ..store.ledger import Ledger
from ..store.prune import passing_audio_folder
from ..store.results import SPOKEN, ResultFolder
from ..store.whereabouts import find_results
from ..transcribe.engine import Engine
from .workbench import Workbench

INSTALL = (
    "Reading aloud needs the extra `speak`. In the clone, run `pip install '.[speak]'` or `uv tool install '.[speak]'`."
)


@dataclass(frozen=True)
class Spoken:
    path: Path
    audio_seconds: float
    seconds: dict[str, float]
    """Of work: download, load, synthesis and listening."""
    sentences: int
    retried: int
    words: int
    words_heard_again: int
    left_out: list[str]


def has_extra() -> bool:
    return all(map(find_spec, ("piper", "unicode_rbnf")))


def speak_meeting(meeting: Meeting, workbench: Workbench) -> Spoken:
    minutes = read_minutes(meeting.folder)
    mp3, spoken = _read(script_of(minutes), meeting.folder / SPOKEN, workbench)
    with holding(meeting, workbench.progress.say) as folder:
        if read_minutes(meeting.folder).summary != minutes.summary:
            raise NightscribeError("The minutes were changed while they were read. Run it again.")
        folder.replace({SPOKEN: mp3})
    return spoken


def speak_digest(workbench: Workbench) -> Spoken | None:
    """Reads the latest digest's meetings aloud. Returns None where it holds none."""
    settings, ledger, script = workbench.settings, Ledger(workbench.settings.output), []
    if not (digest := max(digests_in(settings.output), default=None)):
        raise UsageError(f"There is no digest in {settings.output}. Name a meeting, or run `nightscribe sweep` first.")
    with locked_state(ledger) as state:
        text, told = digest.read_bytes(), state.digests[digest.name].meetings
    for folder in find_results(settings.output, [entry for entry in ledger.entries() if entry.sha256 in told]).values():
        try:
            own = script_of(read_minutes(folder))
            _check_voice(own[0].language, workbench)
            script += own
        except NightscribeError as error:
            workbench.progress.say(f"{folder.name} is not read: {error}")
    if not script:
        return None
    mp3, spoken = _read(script, digest.with_suffix(".mp3"), workbench)
    with locked_state(ledger):
        if digest.read_bytes() != text:
            raise NightscribeError("The digest was changed while it was read. Run it again.")
        ResultFolder(settings.output, digest.stat().st_mode & 0o777 | 0o111).replace({spoken.path.name: mp3})
    return spoken


def _check_voice(language: str, workbench: Workbench) -> None:
    from ..speak.voices import fetch_piper

    if not workbench.settings.speech_url:
        fetch_piper(language, workbench.settings, workbench.progress.say, "daily")


def _read(script: list[Passage], path: Path, workbench: Workbench) -> tuple[bytes, Spoken]:
    from ..speak.aloud import read_aloud  # It needs the extra.

    def engines_for(languages: Collection[str]) -> dict[str, Engine]:
        return workbench.roster().for_languages(languages)

    open_home(workbench.settings.home)
    with passing_audio_folder(workbench.settings.home) as folder:
        aloud = read_aloud(script, workbench.settings, engines_for, folder, workbench.progress.say)
    takes, seconds, start = aloud.takes, dict(aloud.seconds), workbench.take_start_seconds()
    seconds |= {"download": seconds["download"] + start["download"], "load": seconds["load"] - start["download"]}
    left_out = [
        f"“{each.text}”: {each.verdict.fault}; we heard “{each.heard[:200]}”" for each in takes if each.verdict.fault
    ]
    if aloud.cut_short:
        left_out.append(f"The last {aloud.cut_short} lines, since it would be too long.")
    return aloud.mp3, Spoken(
        path=path,
        audio_seconds=round(seconds.pop("audio"), 1),
        seconds={name: round(seconds[name], 1) for name in ("download", "load", "synthesis", "listening")},
        sentences=len(takes),
        retried=sum(take.tries > 1 for take in takes),
        words=sum(take.verdict.words for take in takes),
        words_heard_again=sum(take.verdict.heard_again for take in takes),
        left_out=left_out,
    )
