"""A file taken while its copy had stalled is a fragment. Its result must not stay beside that of the whole file."""

from pathlib import Path

from ...schemas.state import Entry
from ..store.files import sha256
from ..store.ledger import Ledger
from ..store.locks import try_acquire
from ..store.paths import path_from_uri
from ..store.retiring import retire

BLOCK_BYTES = 1024
MOST_SAMPLES = 32
# Zeros where a copy has not arrived, and silence, look alike in any file.
MIN_DISTINCT_BYTES = 32
# A writer may go back to its header or index, and the block where it stalled is unfinished.
MATCHING_SHARE = 0.75


def block_samples(path: Path) -> dict[int, str]:
    blocks = path.stat().st_size // BLOCK_BYTES
    spread = {blocks * step // MOST_SAMPLES for step in range(1, MOST_SAMPLES)} - {0}
    # A file that is all zeros but for its start needs samples there.
    for numbers in (spread, spread | {2**power for power in range(blocks.bit_length() - 1)}):
        samples = _hashes(path, sorted(number * BLOCK_BYTES for number in numbers))
        if len(samples) >= MOST_SAMPLES // 4:
            break
    return samples


def retire_fragments(ledger: Ledger, whole: Entry, path: Path) -> None:
    """Another meeting that was saved under the same name shares no blocks with this one, and stays."""
    for entry in ledger.entries(skip_newer=True):  # Another recording's entry must not fail this delivery.
        if entry.sha256 == whole.sha256 or entry.status == "superseded" or entry.part_uris:
            continue
        was_here = entry.source_uri == whole.source_uri
        may_be_renamed = entry.status != "complete" or entry.size < whole.size
        if not (was_here or (may_be_renamed and not path_from_uri(entry.source_uri).exists())):
            continue
        if not _continues(path, entry, was_here):
            continue
        claim = ledger.claim(entry.sha256)
        if try_acquire(claim):
            try:
                retire(ledger, entry, whole.sha256, "It was replaced by the whole file.")
            finally:
                claim.release()


def _continues(path: Path, entry: Entry, was_here: bool) -> bool:
    if path.stat().st_size < entry.size:
        return False
    if not entry.samples:  # It was empty, or nearly so.
        return was_here and entry.folder is None
    now = _hashes(path, list(entry.samples))
    matching = sum(now.get(offset) == known for offset, known in entry.samples.items())
    return matching >= max(1, MATCHING_SHARE * len(entry.samples))


def _hashes(path: Path, offsets: list[int]) -> dict[int, str]:
    hashes = {}
    with path.open("rb") as file:
        for offset in offsets:
            file.seek(offset)
            block = file.read(BLOCK_BYTES)
            if len(block) == BLOCK_BYTES and len(set(block)) >= MIN_DISTINCT_BYTES:
                hashes[offset] = sha256(block)[:12]
    return hashes
