"""What a result folder already holds. A run reads it before its server starts, so this imports little."""

from pathlib import Path

from ...schemas.correction import Correction, Corrections
from ...schemas.edit import Edit, Edits
from ...schemas.errors import NightscribeError
from ...schemas.run import Run
from ...schemas.summary import Summary
from ...schemas.transcript import Transcript
from ..store.records import DamagedError, Stored, read_if_sound, read_record, refuse_newer
from ..store.results import CORRECTIONS, EDITS, ORIGINAL, RUN, SUMMARY, TRANSCRIPT, ResultFolder


def check_replaceable(folder: ResultFolder) -> None:
    """Raises for damaged corrections, and for a result from a newer release, which we would write over with less."""
    for name, model in ((TRANSCRIPT, Transcript), (ORIGINAL, Transcript), (SUMMARY, Summary), (RUN, Run)):
        refuse_newer(folder.path / name, model)
    folder.written()
    read_corrections(folder)
    read_edits(folder)


def read_corrections(folder: ResultFolder) -> list[Correction]:
    return _read_log(folder.path / CORRECTIONS, Corrections).corrections


def read_edits(folder: ResultFolder) -> list[Edit]:
    return _read_log(folder.path / EDITS, Edits).edits


def _read_log(path: Path, model: type[Stored]) -> Stored:
    try:
        return read_record(path, model)
    except FileNotFoundError:
        return model()
    except DamagedError as error:
        raise NightscribeError(f"{error} Repair it, or delete it to drop the {path.stem}.") from error


def read_earlier(folder: ResultFolder) -> Transcript | None:
    """The transcript that a redo replaces, without its corrections."""
    return read_if_sound(folder.path / ORIGINAL, Transcript) or read_if_sound(folder.path / TRANSCRIPT, Transcript)
