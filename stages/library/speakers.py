"""What the `speakers` command changes. Call these while holding the result."""

from ...schemas.errors import UsageError
from ...schemas.settings import MOST_SPEAKERS, read_speakers
from ..corrections.transcript import corrected
from ..export.people import people
from ..speakers.networks import load_networks
from ..speakers.remembered import remember, voiceprints
from ..text.printing import Say
from .delivered import Delivered
from .names import new_renaming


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
    added = [new_renaming(result.transcript(), pairs)] if pairs else []
    wanted, samples, networks = [], [], None
    if keeps_voices:  # First, so that nothing changes if it can't be done.
        from .voices import take_samples

        named = [each for each in people(corrected(result.transcript(), added)[0]) if each.named_by == "user"]
        wanted = [person for person in named if not added or person.name in added[0].names.values()]
        if not wanted:
            raise UsageError("A voice is remembered by its name. Give one, such as 1=Ann.")
        networks = load_networks(result.settings, say, "now")
        samples = take_samples(result, wanted, networks)
    if added:
        result.correct([*result.corrections(), *added])
    source, home = result.run().source.sha256, result.settings.home
    for person, sample in zip(wanted, samples, strict=True):
        assert networks is not None
        remember(
            person.name, sample, networks.sha256, (source, person.speakers[0].id if person.speakers else None), home
        )
        say(f"{person.name}'s voice is remembered, on this machine only. `nightscribe voices --forget` removes it.")
    warn_of_outdated_voices(result, say)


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
