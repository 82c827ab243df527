"""From a transcript to minutes: pick, word, check. Where a model fails, the minutes are quoted."""

from collections.abc import Sequence
from contextlib import suppress

from ...schemas.language import CHINESE, normalize_language, split_language
from ...schemas.message import Message
from ...schemas.settings import Settings
from ...schemas.summary import Summary, Unverified
from ...schemas.transcript import Transcript
from ..config.load import read_template
from ..models.chat.asking import Asker
from ..models.chat.chat import ModelError
from ..models.chat.choice import with_chosen_summarizer
from ..models.chat.servers import open_server
from ..models.helpers import Fetching
from ..models.vectors.encoder import load_encoder
from ..store.home import make_private
from ..system.cures import explain_any
from ..text.chinese import prevailing_script, to_script
from ..text.printing import Say, printable
from .check.lines import Line, to_lines
from .pick.draft import make_draft
from .pick.learned import SHIPPED, load_learned
from .pick.picker import Picker
from .write.builtin import quoted_minutes
from .write.translate import translate
from .write.written import Writer


def make_minutes(transcript: Transcript, settings: Settings, say: Say) -> Summary:
    make_private(settings.home)  # A model's replies are kept there.
    summary = summarize(transcript, settings, say)
    if summary.picked_by == "phrases":
        say(Message("The minutes miss most items, since there is no sentence encoder: {}", summary.notes[0]))
    return summary


def summarize(
    transcript: Transcript,
    settings: Settings,
    say: Say = lambda _: None,
    fetching: Fetching = "daily",
) -> Summary:
    settings, parts = with_chosen_summarizer(settings), read_template(settings.minutes_template)
    language = meeting_language(transcript, settings.language)
    lines = to_lines(transcript.model_copy(update={"language": language}))
    layout = Summary(backend="").with_template(parts).layout
    if not lines:
        return Summary(backend="builtin", language=language)
    picker, notes = _picker(lines, settings, say, fetching)
    draft = make_draft(lines, picker)
    wanted = settings.minutes_language or language
    needs_translating = split_language(wanted)[0] != split_language(language)[0]
    summary, reason = None, None
    unverified: list[Unverified] = []
    if settings.summarizer != "builtin":
        try:
            with open_server(settings, say, fetching) as server:
                asker = Asker(server, settings.home / "replies", say)
                asker.prepare()
                writer = Writer(asker, draft, language)
                unverified, written = writer.model.unverified, writer.write()
                filled = [
                    heading.model_copy(update={"items": writer.section(part.ask)}) if part.ask else heading
                    for part, heading in zip(parts, layout, strict=True)
                ]
                summary = written.model_copy(update={"language": language, "layout": filled})
                if wanted and needs_translating:
                    summary = translate(summary, wanted, asker)
        except ModelError as error:
            reason = f"{settings.summarizer}: {error}."
    if summary is None:
        if needs_translating:
            notes.append(Message("The built-in summarizer can't translate, so these are in the meeting's language."))
        notes += [Message("The section “{}” needs a language model.", part.title) for part in parts if part.ask]
        changes = {"language": language, "fallback_reason": reason, "layout": layout}
        summary = quoted_minutes(draft).model_copy(update=changes)
    # Corrections may be typed in the other script.
    shown = wanted if split_language(wanted)[1] and not needs_translating else summary.language
    if script := split_language(shown)[1]:
        summary = summary.reworded(lambda text: to_script(text, script)).model_copy(update={"language": shown})
    summary = summary.model_copy(update={"notes": notes + summary.notes, "unverified": unverified})
    return summary.with_doubts(transcript)


def meeting_language(transcript: Transcript, asked: str | None = None) -> str | None:
    """Chinese comes with a script: the one asked for, else the one that its text is in."""
    code = script = None
    with suppress(ValueError):  # Another program's transcript may name a language that Whisper lacks.
        code, script = split_language(normalize_language(transcript.language or asked or ""))
    if code not in CHINESE:
        return code
    return (
        f"{code}-{split_language(asked)[1] or script or prevailing_script(each.text for each in transcript.segments)}"
    )


def _picker(lines: Sequence[Line], settings: Settings, say: Say, fetching: Fetching) -> tuple[Picker | None, list[str]]:
    try:
        encoder = load_encoder(settings.models_dir, say, fetching)
    except Exception as error:  # It must not cost the minutes.
        why = printable(explain_any(error, settings.home))
        return None, [
            Message("{} `nightscribe models fetch minutes` gets it; then run `nightscribe summarize` on this.", why)
        ]
    return Picker(lines, encoder, load_learned(SHIPPED)), []
