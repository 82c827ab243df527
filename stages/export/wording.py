"""The words around the minutes, in English and both Chinese scripts. Other languages get English."""

from ...schemas.language import split_language
from ...schemas.summary import Unverified

# English, Simplified, Traditional.
WORDS = {
    "title": ("Minutes", "会议纪要", "會議紀要"),
    "who": ("Who spoke: {}", "发言人：{}", "發言人：{}"),
    "and": (", ", "、", "、"),
    "by_voice": ("{} (recognised by voice)", "{}（按声音识别）", "{}（依聲音辨識）"),
    "overview": ("Overview", "概要", "概要"),
    "topics": ("Topics", "议题", "議題"),
    "decisions": ("Decisions", "决定", "決定"),
    "actions": ("Actions", "待办事项", "待辦事項"),
    "questions": ("Open questions", "未决问题", "未決問題"),
    "unverified": ("Unverified", "未经核实", "未經核實"),
    "unverified_help": (
        "The model wrote these, and the transcript does not bear them out. They are not part of the minutes.",
        "以下内容由模型写出，但无法在转写中得到证实，不属于本纪要。",
        "以下內容由模型寫出，但無法在逐字稿中得到證實，不屬於本紀要。",
    ),
    "gaps": ("Not covered by these minutes", "本纪要未涵盖", "本紀要未涵蓋"),
    "none": ("None found.", "未发现。", "未發現。"),
    "no_speech": ("No speech was found in this recording.", "录音中没有发现语音。", "錄音中沒有發現語音。"),
    "short_doubts": (
        "A few words may be missing in {} short places, which the transcript marks.",
        "有 {} 处短暂片段可能漏字，已在全文中标出。",
        "有 {} 處短暫片段可能漏字，已在逐字稿中標出。",
    ),
    "doubtful": ("check the recording", "请核对录音", "請核對錄音"),
    "owner": ("owner: {}", "负责人：{}", "負責人：{}"),
    "due": ("due: {}", "期限：{}", "期限：{}"),
    "replaces": ("replaces {}", "取代：{}", "取代：{}"),
    "fallback": (
        "The built-in summarizer wrote these minutes, because the model failed: {}",
        "模型出错，本纪要改由内置摘要器生成：{}",
        "模型出錯，本紀要改由內建摘要器產生：{}",
    ),
}
CHINESE_REASONS = {
    "citation": ("引用的段落不存在", "引用的段落不存在"),
    "wording": ("引用的原话不支持这一说法", "引用的原話不支持這一說法"),
    "number": ("原话中没有这个数字", "原話中沒有這個數字"),
    "date": ("原话中没有这个日期", "原話中沒有這個日期"),
    "name": ("原话中没有这个名字", "原話中沒有這個名字"),
    "negation": ("原话的意思似乎相反", "原話的意思似乎相反"),
    "owner": ("原话中没有指定这位负责人", "原話中沒有指定這位負責人"),
    "due": ("原话中没有这个期限", "原話中沒有這個期限"),
    "proposal": ("原话只是提问或提议", "原話只是提問或提議"),
    "length": ("太长，无法核对", "太長，無法核對"),
    "instruction": ("依据的是对摘要器说的话", "依據的是對摘要器說的話"),
}


def _column(language: str | None) -> int:
    return (None, "Hans", "Hant").index(split_language(language)[1])


def wording(language: str | None, table: dict[str, tuple[str, str, str]] = WORDS) -> dict[str, str]:
    return {name: texts[_column(language)] for name, texts in table.items()}


def reason(item: Unverified, language: str | None) -> str:
    if not (column := _column(language)):
        return item.reason
    return CHINESE_REASONS[item.fault][column - 1] + (f"：{item.detail}" if item.detail else "")
