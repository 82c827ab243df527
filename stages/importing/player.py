"""Add a recording to an imported meeting, as its player."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ...schemas.errors import BadRecordingError, UnavailableError
from ...schemas.message import Message
from ...schemas.settings import Settings
from ...schemas.state import Fingerprint
from ...schemas.transcript import Transcript
from ..audio.compact import compact_copy
from ..audio.parts import decode_meeting
from ..meeting.apply import holding
from ..meeting.find import meeting_at
from ..meeting.publish import publish
from ..replay.reading import read_result
from ..store.access import access_for_result, restrict
from ..store.home import open_home
from ..store.identity import hash_file
from ..store.prune import passing_audio_folder
from ..store.results import AUDIO
from ..text.printing import Say, printable, short_clock

# A platform may go on transcribing for a moment after the recording stops.
OVERRUN_MS = 30_000


@dataclass(frozen=True)
class Player:
    source: Path
    fingerprint: Fingerprint
    creation_tag: str | None
    duration_ms: int
    mp3: Path
    notes: list[str]


@contextmanager
def player_of(recording: Path, transcript: Transcript, settings: Settings) -> Iterator[Player]:
    from ..split.split import find_all_speech  # It loads onnxruntime.

    name, fingerprint = printable(recording.name), hash_file(recording)
    open_home(settings.home)
    with passing_audio_folder(settings.home) as folder:
        try:
            audio = decode_meeting([recording], folder, settings.max_hours, "mix")
        except BadRecordingError as error:
            raise BadRecordingError(f"{name}: {error}") from error
        last_ms = max((each.start_ms for each in transcript.segments if not each.has_estimated_time), default=0)
        if last_ms > audio.duration_ms + OVERRUN_MS:
            raise BadRecordingError(
                f"The transcript goes on to {short_clock(last_ms)}, but {name} ends at "
                f"{short_clock(audio.duration_ms)}. Give the whole recording of this meeting, or leave --audio out."
            )
        if not (mp3 := compact_copy(find_all_speech(audio, "mix").audible, audio.duration_ms, folder)):
            raise UnavailableError("ffmpeg could not write MP3. Run `nightscribe doctor`, or leave --audio out.")
        notes = [*audio.notes, *(f"{name} at {short_clock(gap.start_ms)}: {gap.reason}." for gap in audio.gaps)]
        yield Player(recording, fingerprint, audio.creation_tag, audio.duration_ms, mp3, notes)


def add_player(player: Player, place: Path, transcript: Path, settings: Settings, say: Say) -> list[str]:
    """Returns what the user should be told. From now on the inbox passes the recording over."""
    meeting = meeting_at(place)
    with holding(meeting, say) as folder:
        result = read_result(place)
        heard = result.heard.model_copy(update={"duration_ms": max(player.duration_ms, result.heard.duration_ms)})
        restrict(place, access_for_result([transcript, player.source], settings.output, settings))
        notes = publish(replace(result, heard=heard), folder, meeting.entry(), settings.home, {AUDIO: player.mp3})
    known = meeting.ledger.get(player.fingerprint.sha256)
    if known and known.folder:
        notes.append(
            Message(
                "That recording is also a meeting of its own, {}. `nightscribe forget` removes either.", known.folder
            )
        )
    if not (known and (known.folder or meeting.ledger.is_running(known))):
        facts = {"source_uri": player.source.as_uri(), "size": player.fingerprint.signature.size}
        reason = "It is the player of an imported transcript."
        meeting.ledger.update(
            player.fingerprint.sha256, status="superseded", reason=reason, replaced_by=meeting.id, **facts
        )
    return [f"Its player is {printable(player.source.name)}.", *player.notes, *notes]
