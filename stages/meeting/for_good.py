"""Remove corrected words for good, from all that we hold of a meeting as text."""

import os
import shutil

from ...schemas.correction import Correction, Erasure, Replacement
from ...schemas.errors import UsageError
from ..archive.catalog import drop_catalog, drop_vectors, refresh_index
from ..replay.erasing import for_good, words_in
from ..replay.minutes import corrected_edit
from ..store.ledger import ledger_of
from ..store.results import AUDIO
from ..text.printing import Say
from .delivered import Delivered
from .earlier import read_edits

TEXT_SUFFIXES = (".json", ".txt", ".md", ".html", ".srt", ".vtt")


def remove_for_good(result: Delivered, corrections: list[Correction], say: Say) -> None:
    """Call it while holding the result."""
    if not any(isinstance(each, Replacement) for each in corrections):
        raise UsageError('No words were corrected that could be removed. Give them: "Ann Lee" "" --for-good.')
    folder, home, erasing = result.folder.path, result.settings.home, for_good(corrections)
    edits = [
        corrected_edit(edit, corrections).model_copy(update={"earlier_corrections": len(corrections)})
        for edit in read_edits(result.folder)
    ]
    result.correct(erasing, edits)
    erasures = [each for each in erasing if isinstance(each, Erasure)]

    def holds_any(data: bytes) -> bool:
        return any(words_in(data.decode(errors="replace"), erasure) for erasure in erasures)

    shutil.rmtree(home / "checkpoints" / result.run().source.sha256, ignore_errors=True)
    for reply in home.glob("replies/*.json"):
        if holds_any(reply.read_bytes()):
            reply.unlink()
    if (ledger := ledger_of(folder)).folder.exists():
        drop_catalog(ledger.output, home)
        drop_vectors(os.fsencode(folder.name), home)
        refresh_index(ledger.output, home, say)
    theirs = [
        path.name
        for path in sorted(folder.glob("*.edited-*"))
        if path.suffix not in TEXT_SUFFIXES or holds_any(path.read_bytes())
    ]
    sound = f"the recording and {AUDIO}" if result.folder.has(AUDIO) else "the recording"
    say(
        f"The words can still be heard in {sound}. Prefect's history may hold them for {result.settings.keep_days:g} "
        f"days after the run{''.join(f', and so may your {name}' for name in theirs)}."
    )
