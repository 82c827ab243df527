"""What is settled about a recording once its work begins."""

from dataclasses import dataclass
from pathlib import Path

from ...schemas.settings import Settings
from ...schemas.state import Entry, Fingerprint
from ..store.results import ResultFolder
from ..system.usage import Meter
from ..text.printing import printable
from .headway import HeadwayFile


@dataclass(frozen=True)
class Job:
    parts: list[Path]
    fingerprints: list[Fingerprint]
    entry: Entry
    """As the ledger has it while the work goes on."""
    settings: Settings
    settings_key: str
    folder: Path
    access: int
    checkpoints: Path
    scratch: Path
    meter: Meter
    headway: HeadwayFile

    @property
    def source(self) -> Path:
        return self.parts[0]

    @property
    def name(self) -> str:
        return printable(self.source.name)

    def result_folder(self) -> ResultFolder:
        return ResultFolder(self.folder, self.access)
