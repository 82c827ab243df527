"""report.html: the minutes, the transcript and a player. It needs only the audio beside it."""

import re
from functools import lru_cache
from pathlib import Path

from markupsafe import Markup

from ....schemas.language import CHINESE
from ....schemas.run import Run
from ....schemas.summary import Summary
from ....schemas.transcript import CACHED_SEGMENTS, Segment, Transcript
from ...text.chinese import folding_table, prevailing_script
from ..document import for_clipboard
from ..doubts import doubts_within
from ..minutes import Minutes, held_at
from ..people import people, without_lone_label
from ..transcript import Notice, Paragraph, blocks
from ..wording import page_locale, translator, why_in_doubt
from . import drawing
from .page import render
from .paragraphs import HELPERS, Sentence, to_paragraph

COLOURS = 6


def to_report(
    transcript: Transcript,
    summary: Summary | None,
    run: Run,
    original: Transcript | None,
    audio: str | None,
    editing_state: dict[str, object] | None = None,
    page_language: str | None = None,
) -> bytes:
    """The page is in the meeting's language, unless its reader has another."""
    script = prevailing_script(segment.text for segment in transcript.segments)

    def tag(language: str | None) -> str:
        """A browser picks the shapes of Chinese characters by this."""
        return f"{language}-{script}" if language in CHINESE else language or ""

    language = (summary and summary.language) or tag(transcript.language)
    page_language = page_language or language
    segments = {segment.id: segment for segment in transcript.segments}
    duplicates: dict[int, list[Segment]] = {}
    for segment in transcript.segments:
        if segment.duplicate_of is not None:
            first = segments.get(segment.duplicate_of, segment)
            duplicates.setdefault(first.id if first.duplicate_of is None else first.duplicate_of, []).append(segment)
    items = [*summary.items, *summary.unverified] if summary else []
    searched = [f"{each.speaker}{each.text}" for each in transcript.segments]
    searched += [f"{item.owner}{item.text}" for item in items]
    minutes = summary and Minutes(summary, transcript)
    within, heard = doubts_within(transcript), {each.id: each.text for each in (original or transcript).segments}

    drawn = drawing.draw(transcript, run)
    colours = {name: f"voice-{number % COLOURS}" for number, name in enumerate(filter(None, drawn.speakers))}

    def sentence(segment: Segment) -> Sentence:
        doubts, twins = within.get(segment.id, ()), map(sentence, duplicates.get(segment.id, ()))
        return Sentence(segment, heard.get(segment.id, segment.text), tuple(doubts), tuple(twins))

    def paragraph(block: Paragraph) -> Markup:
        own_language, voice = (
            tag(block.segments[0].language or transcript.language),
            colours.get(block.speaker or "", ""),
        )
        return to_paragraph(tuple(map(sentence, block.segments)), own_language, voice, page_language)

    return render(
        "report",
        page_language,
        editing_state and {"state": editing_state},
        name=Path(run.source.path).name,
        title=(summary and summary.title) or Path(run.source.path).name,
        held_at=held_at(run, summary),
        language=language,
        tag=tag,
        transcript=transcript,
        people=people(without_lone_label(transcript)),
        run=run,
        audio=audio,
        minutes=minutes,
        for_reader=summary and Minutes(summary, transcript, page_locale(page_language)),
        why=lambda stretch: why_in_doubt(stretch, translator(page_locale(page_language))),
        segments=segments,
        doubtful_ids={each.id for each in transcript.segments if each.is_doubtful},
        blocks=lambda notice: Markup().join(
            notice(block) if isinstance(block, Notice) else paragraph(block) for block in blocks(transcript)
        ),
        **HELPERS,
        drawing=drawn,
        voice=lambda speaker: colours.get(speaker, ""),
        repairs=drawing.repairs(run),
        stage_times=drawing.stage_times(run),
        data={
            "segments": [[each.id, each.start_ms, each.end_ms, *_word_times(each)] for each in transcript.segments],
            "folding": folding_table("".join(searched)),
            "minutes": minutes and for_clipboard(minutes.to_send()),
        },
    )


@lru_cache(CACHED_SEGMENTS)
def _word_times(segment: Segment) -> list[int]:
    """Each word's start within the segment, then its length as JavaScript counts."""
    texts = [word.text for word in segment.words]
    if not segment.has_word_times:
        return []
    texts[:1] = [text.lstrip() for text in texts[:1]]
    lengths = [len(text) + len(re.findall("[\U00010000-\U0010ffff]", text)) for text in texts]
    pairs = zip(segment.words, lengths, strict=True)
    return [value for word, length in pairs for value in (word.start_ms - segment.start_ms, length)]
