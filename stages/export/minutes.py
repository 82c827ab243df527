"""summary.md: the minutes, each line with its time."""

from ...schemas.language import CHINESE
from ...schemas.summary import Item, Summary
from ...schemas.transcript import Transcript
from ..merge.chinese import prevailing_script
from ..text import clock
from .markdown import escape

SECTIONS = ("overview", "topics", "decisions", "actions", "questions")
LABELS = ("title", *SECTIONS, "gaps", "none", "doubtful")
WORDING = {
    "en": (
        *("Minutes", "Overview", "Topics", "Decisions", "Actions", "Open questions"),
        *("Not covered by these minutes", "None found.", "check the recording"),
    ),
    "Hans": ("会议纪要", "概要", "议题", "决定", "待办事项", "未决问题", "本纪要未涵盖", "未发现。", "请核对录音"),
    "Hant": ("會議紀要", "概要", "議題", "決定", "待辦事項", "未決問題", "本紀要未涵蓋", "未發現。", "請核對錄音"),
}


def to_markdown(summary: Summary, transcript: Transcript, name: str) -> str:
    words = _wording(transcript)
    blocks = [f"# {words['title']}: {escape(name)}"]
    if not transcript.segments and not transcript.gaps:
        return f"{blocks[0]}\n\nNo speech was found in this recording.\n"
    if missing := sorted([*transcript.gaps, *transcript.doubts], key=lambda gap: gap.start_ms):
        lines = (f"- {clock(gap.start_ms)}–{clock(gap.end_ms)}: {escape(gap.reason)}" for gap in missing)
        blocks += [f"## {words['gaps']}", "\n".join(lines)]
    for section in SECTIONS:
        blocks += [f"## {words[section]}", bullets(getattr(summary, section), transcript) or words["none"]]
    return "\n\n".join(blocks) + "\n"


def bullets(items: list[Item], transcript: Transcript) -> str:
    segments = {segment.id: segment for segment in transcript.segments}
    warning = f" ({_wording(transcript)['doubtful']})"
    lines = []
    for item in items:
        cited = [segments[number] for number in item.segment_ids]
        is_doubtful = any(segment.is_doubtful for segment in cited)
        lines.append(f"- {clock(cited[0].start_ms)} · {escape(item.text)}{warning if is_doubtful else ''}")
    return "\n".join(lines)


def _wording(transcript: Transcript) -> dict[str, str]:
    is_chinese = (transcript.language or "").split("-")[0] in CHINESE
    key = prevailing_script("".join(segment.text for segment in transcript.segments[:200])) if is_chinese else "en"
    return dict(zip(LABELS, WORDING[key], strict=True))
