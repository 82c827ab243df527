"""From a transcript to minutes, by the summarizer that the settings name. The built-in one stands in if that fails."""

from contextlib import ExitStack, suppress

from ...schemas.language import CHINESE, normalize_language, split_language
from ...schemas.settings import Settings
from ...schemas.summary import SECTIONS, Item, Summary, Unverified
from ...schemas.transcript import Transcript
from ..grounding.lines import to_lines
from ..llm.asking import Asker
from ..llm.chat import ModelError
from ..llm.servers import open_server
from ..text.chinese import prevailing_script
from ..text.printing import Say
from .builtin import summarize_builtin
from .translate import in_script, translate
from .written import Writer


def summarize(transcript: Transcript, settings: Settings, say: Say = lambda _: None) -> Summary:
    language = meeting_language(transcript)
    lines = to_lines(transcript.model_copy(update={"language": language}))
    wanted = settings.minutes_language or language
    needs_translating = split_language(wanted)[0] != split_language(language)[0]
    summary, reason = None, None
    unverified: list[Unverified] = []
    if lines and settings.summarizer != "builtin":
        try:
            with ExitStack() as held:
                asker = Asker(held.enter_context(open_server(settings)), settings.home / "replies", say)
                asker.prepare()
                writer = Writer(asker, lines, language)
                unverified = writer.unverified
                summary = writer.write().model_copy(update={"language": language})
                if wanted and needs_translating:
                    summary = translate(summary, wanted, asker)
        except ModelError as error:
            reason = f"{settings.summarizer}: {error}."
    if summary is None:
        notes = ["The built-in summarizer can't translate, so these are in the meeting's language."] * needs_translating
        changes = {"language": language, "fallback_reason": reason, "notes": notes, "unverified": unverified}
        summary = summarize_builtin(lines, language).model_copy(update=changes)
    if wanted and not needs_translating and split_language(wanted)[1] not in (None, split_language(language)[1]):
        summary = in_script(summary, wanted)
    return _with_doubts(summary, transcript)


def meeting_language(transcript: Transcript) -> str | None:
    """Chinese comes with the script that its text is in."""
    code = None
    with suppress(ValueError):  # Another program's transcript may name a language that Whisper lacks.
        code = split_language(normalize_language(transcript.language or ""))[0]
    if code in CHINESE:
        return f"{code}-{prevailing_script(segment.text for segment in transcript.segments)}"
    return code


def _with_doubts(summary: Summary, transcript: Transcript) -> Summary:
    doubtful = {segment.id for segment in transcript.segments if segment.is_doubtful}
    uncertain = {each.id: each.speaker for each in transcript.segments if each.has_uncertain_speaker and each.speaker}

    def is_doubtful(item: Item) -> bool:
        return any(
            each in doubtful or (each in uncertain and uncertain[each] == item.owner) for each in item.segment_ids
        )

    return summary.model_copy(
        update={
            name: [item.model_copy(update={"doubtful": is_doubtful(item)}) for item in getattr(summary, name)]
            for name in (*SECTIONS, "unverified")
        }
    )
