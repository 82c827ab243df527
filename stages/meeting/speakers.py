"""What the `speakers` command changes. Call these while holding the result."""

from ...schemas.errors import UsageError
from ...schemas.settings import MOST_SPEAKERS, read_speakers
from ..export.people import Person, people
from ..replay.transcript import corrected
from ..speakers.networks import load_networks
from ..speakers.remembered import Sample, remember, voiceprints
from ..text.printing import Say
from .delivered import Delivered
from .names import new_renaming

Heard = list[tuple[Person, Sample, str]]
"""Each with the hash of the model that heard it."""


def recount(result: Delivered, typed: str, say: Say) -> None:
    from .voices import redo_voices  # Imports scipy.

    try:
        asked = read_speakers(typed)
    except ValueError:
        asked = "off"
    if asked == "off":
        raise UsageError(f"Write --count as auto or a number from 1 to {MOST_SPEAKERS}, not {typed!r}.")
    redo_voices(result, load_networks(result.settings, say, "now"), None if asked == "auto" else asked)
    if asked != "auto" and (found := len(result.uncorrected().speakers)) != asked:
        say(f"The voices number {found}, not {asked}: each track keeps one, and a voice needs words of its own.")


def name_speakers(result: Delivered, pairs: list[str], keeps_voices: bool, say: Say) -> None:
    """With no pairs, the voices to keep are all that the user has named."""
    added, heard = [new_renaming(result.transcript(), pairs)] if pairs else [], []
    if keeps_voices:  # First, so that nothing changes if it can't be done.
        named = [each for each in people(corrected(result.transcript(), added)[0]) if each.named_by == "user"]
        wanted = [person for person in named if not added or person.name in added[0].names.values()]
        if not wanted:
            raise UsageError("A voice is remembered by its name. Give one, such as 1=Ann.")
        heard = hear_voices(result, wanted, say)
    if added:
        result.correct([*result.corrections(), *added])
    keep_voices(result, heard, say)
    warn_of_outdated_voices(result, say)


def hear_voices(result: Delivered, wanted: list[Person], say: Say) -> Heard:
    from .voices import take_samples

    networks = load_networks(result.settings, say, "now")
    samples = take_samples(result, wanted, networks)
    return [(person, sample, networks.sha256) for person, sample in zip(wanted, samples, strict=True)]


def keep_voices(result: Delivered, heard: Heard, say: Say) -> None:
    for person, sample, model in heard:
        origin = (result.run().source.sha256, person.speakers[0].id if person.speakers else None)
        remember(person.name, sample, model, origin, result.settings.home)
        say(f"{person.name}'s voice is remembered, on this machine only. `nightscribe voices --forget` removes it.")


def warn_of_outdated_voices(result: Delivered, say: Say) -> None:
    """A voice that was remembered under a name that has since changed would misname every later meeting."""
    transcript, source = result.published(), result.run().source.sha256
    named = {(each.id, each.name) for each in transcript.speakers} | {
        (None, each.speaker) for each in transcript.spoken
    }
    for each in voiceprints(result.settings.home).values():
        if each.source_sha256 == source and (each.speaker_id, each.name) not in named:
            say(
                f"A voice from this meeting is still remembered as {each.name}. If that is wrong, "
                "remove it with `nightscribe voices --forget`."
            )
