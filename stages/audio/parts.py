"""Decode a meeting that is in several files: one after another, or one for each person."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from ...schemas.base import span
from ...schemas.chunk import Audio, Channels, Track
from ...schemas.errors import BadRecordingError
from ...schemas.message import Message
from ..store.companions import companions_of
from ..text.printing import clock, printable
from .decode import check_limits, decode
from .samples import BYTES_PER_MS, stored_ms


def decode_meeting(parts: Sequence[Path], folder: Path, max_hours: float, channels: Channels) -> Audio:
    if len(parts) > 1:
        return _joined(parts, folder, max_hours, channels)
    people = companions_of(parts[0]).people if channels != "mix" else {}
    audio = decode(parts[0], folder, max_hours, "mix" if people else channels)
    tracks = list(audio.tracks)
    for path, name in people.items():
        try:
            own = decode(path, folder / f"person-{len(tracks)}", max_hours, "mix")
            if own.gaps:
                raise BadRecordingError(Message("It is damaged."))
        except BadRecordingError as error:
            note = Message("{} can't be used, so the mix was transcribed: {}", printable(path.name), error)
            return audio.model_copy(update={"notes": [*audio.notes, note]})
        tracks.append(own.tracks[0].model_copy(update={"number": tracks[-1].number + 1, "speaker": printable(name)}))
    duration_ms = max(audio.duration_ms, *(track.duration_ms for track in tracks))
    return audio.model_copy(update={"tracks": tracks, "duration_ms": duration_ms})


def _joined(parts: Sequence[Path], folder: Path, max_hours: float, channels: Channels) -> Audio:
    paths: dict[int, Path] = {}
    gaps, notes, starts, tags, start_ms = [], [], [], [], 0
    for part in parts:
        try:
            audio = decode(part, folder / "part", max_hours, channels)
        except BadRecordingError as error:
            raise BadRecordingError(f"{printable(part.name)}: {error}") from error
        check_limits(start_ms + audio.duration_ms, max_hours, folder, audio.duration_ms * len(audio.tracks))
        for number, track in enumerate(audio.tracks):
            with paths.setdefault(number, folder / f"track-{number}.f16").open("ab") as joined:
                joined.truncate(start_ms * BYTES_PER_MS)  # Silence, where an earlier part had fewer tracks.
                with Path(track.path).open("rb") as own:
                    shutil.copyfileobj(own, joined)
        shutil.rmtree(folder / "part")
        gaps += [gap.at(span(start_ms + gap.start_ms, start_ms + gap.end_ms)) for gap in audio.gaps]
        notes += [f"{printable(part.name)}: {note}" for note in audio.notes]
        starts.append(Message("{} from {}", printable(part.name), clock(start_ms)))
        tags.append(audio.creation_tag)
        start_ms += audio.duration_ms
    tracks = [Track(number=number, path=str(path), duration_ms=stored_ms(path)) for number, path in paths.items()]
    notes.insert(0, Message("It joins {}.", ", ".join(starts)))
    return Audio(tracks=tracks, duration_ms=start_ms, gaps=gaps, notes=notes, creation_tag=tags[0])
