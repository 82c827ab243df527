"""Put away a result that another has replaced."""

from ...schemas.state import Entry
from .ledger import HIDDEN_FOLDER, Ledger
from .paths import path_from_uri
from .results import folder_name
from .whereabouts import find_results


def retire(ledger: Ledger, entry: Entry, replaced_by: str, reason: str) -> None:
    """Call it while holding the entry's claim. The result is moved and not deleted, since the user may want it."""
    if folder := find_results(ledger.output, [entry]).get(entry.sha256):
        attic = ledger.output / HIDDEN_FOLDER / "superseded"
        attic.mkdir(exist_ok=True)
        name = folder_name(path_from_uri(entry.source_uri), entry.sha256)
        folder.rename(attic / f"{name}-{entry.updated_at:%Y%m%d%H%M%S}")
    ledger.update(entry.sha256, status="superseded", reason=reason, replaced_by=replaced_by, folder=None)
