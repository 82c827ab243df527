"""The words around the minutes, in English and both Chinese scripts. Four more languages have the usual ones."""

from ...schemas.language import split_language
from ...schemas.summary import Unverified
from ...schemas.transcript import Cause, Gap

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
    "possible": ("Possibly", "待确认", "待確認"),
    "possible_help": (
        "These may have been meant. Please confirm.",
        "以下内容不太确定，请确认。",
        "以下內容不太確定，請確認。",
    ),
    "kind_decisions": ("Decision", "决定", "決定"),
    "kind_actions": ("Action", "待办", "待辦"),
    "kind_questions": ("Question", "问题", "問題"),
    "none": ("No decisions or actions were found.", "未发现决定或待办事项。", "未發現決定或待辦事項。"),
    "by_phrases": (
        "These minutes were picked by cue phrases alone, and miss most decisions and actions.",
        "本纪要仅靠提示词句挑选，会漏掉大部分决定和待办事项。",
        "本紀要僅靠提示詞句挑選，會漏掉大部分決定和待辦事項。",
    ),
    "transcript": ("Transcript", "转写全文", "逐字稿"),
    "file_date": ("{} (the file's date)", "{}（文件日期）", "{}（檔案日期）"),
    "quote": ("“{}”", "“{}”", "「{}」"),
    "aside": (" ({})", "（{}）", "（{}）"),
    "colon": (": ", "：", "："),
    "comma": ("; ", "；", "；"),
    "by_user": ("edited by hand", "人工修改", "人工修改"),
    "done": ("done", "已完成", "已完成"),
    "due_soon": ("Overdue or due soon", "已逾期或即将到期", "已逾期或即將到期"),
    "changed_at": ("perhaps changed at {}", "可能已在 {} 更改", "可能已在 {} 更改"),
    "gap": ("could not be transcribed", "未能转写", "未能轉成文字"),
    "doubt": ("words may be missing", "可能漏字", "可能漏字"),
    "digest": ("Digest of {}", "每日摘要 {}", "每日摘要 {}"),
    "counts": (
        "{} delivered, {} failed or postponed.",
        "完成 {} 个，失败或延后 {} 个。",
        "完成 {} 個，失敗或延後 {} 個。",
    ),
    "attention": ("Needs attention", "需要处理", "需要處理"),
    "report": ("Report", "报告", "報告"),
    "no_speech": ("No speech was found in this recording.", "录音中没有发现语音。", "錄音中沒有發現語音。"),
    "short_doubts": (
        "A few words may be missing in {} short places, which the transcript marks.",
        "有 {} 处短暂片段可能漏字，已在全文中标出。",
        "有 {} 處短暫片段可能漏字，已在逐字稿中標出。",
    ),
    "doubtful": ("check the recording", "请核对录音", "請核對錄音"),
    "due": ("Due: {}", "期限：{}", "期限：{}"),
    "replaces": ("replaces what was settled at {}", "取代 {} 所定", "取代 {} 所定"),
    "fallback": (
        "The built-in summarizer wrote these minutes, because the model failed: {}",
        "模型出错，本纪要改由内置摘要器生成：{}",
        "模型出錯，本紀要改由內建摘要器產生：{}",
    ),
}
OTHER_LANGUAGES = ("de", "es", "fr", "ja")
OTHER_WORDS = {
    "title": ("Protokoll", "Acta", "Compte rendu", "議事録"),
    "who": ("Es sprachen: {}", "Hablaron: {}", "Ont parlé : {}", "発言者：{}"),
    "and": (", ", ", ", ", ", "、"),
    "overview": ("Überblick", "Resumen", "Résumé", "概要"),
    "topics": ("Themen", "Temas", "Sujets", "議題"),
    "decisions": ("Beschlüsse", "Decisiones", "Décisions", "決定事項"),
    "actions": ("Aufgaben", "Tareas", "Actions", "アクション"),
    "questions": ("Offene Fragen", "Preguntas abiertas", "Questions ouvertes", "未決事項"),
    "possible": ("Möglicherweise", "Posiblemente", "Peut-être", "要確認"),
    "possible_help": ("Bitte bestätigen.", "Por confirmar.", "À confirmer.", "ご確認ください。"),
    "kind_decisions": ("Beschluss", "Decisión", "Décision", "決定"),
    "kind_actions": ("Aufgabe", "Tarea", "Action", "アクション"),
    "kind_questions": ("Frage", "Pregunta", "Question", "未決"),
    "transcript": ("Abschrift", "Transcripción", "Transcription", "文字起こし"),
    "quote": ("„{}“", "«{}»", "« {} »", "「{}」"),
    "due": ("Frist: {}", "Plazo: {}", "Échéance : {}", "期限：{}"),
    "replaces": (
        "ersetzt den Beschluss bei {}",
        "sustituye lo acordado en {}",
        "remplace la décision à {}",
        "{} の決定を変更",
    ),
    "changed_at": ("vielleicht geändert bei {}", "quizá cambiado en {}", "peut-être modifié à {}", "{} で変更の可能性"),
    "doubtful": ("Aufnahme prüfen", "revisar la grabación", "vérifier l'enregistrement", "録音を確認"),
    "by_user": ("von Hand geändert", "editado a mano", "modifié à la main", "手動で編集"),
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
    "omission": ("漏掉了结论或其条件", "漏掉了結論或其條件"),
    "length": ("太长，无法核对", "太長，無法核對"),
    "instruction": ("依据的是对摘要器说的话", "依據的是對摘要器說的話"),
}

CHINESE_DOUBTS = {
    Cause.CROSSTALK: ("多人同时说话，可能漏字", "多人同時說話，可能漏字"),
    Cause.SPEECH_WITHOUT_TEXT: ("听到有人说话，但未能识别出文字", "聽到有人說話，但未能辨識出文字"),
    Cause.SOUND_WITHOUT_TEXT: ("可能漏了几个字", "可能漏了幾個字"),
    Cause.UNINTELLIGIBLE: ("远处的声音听不清", "遠處的聲音聽不清"),
    Cause.TOKEN_LIMIT: ("引擎提前停止，可能漏字", "引擎提前停止，可能漏字"),
    Cause.LOOP: ("引擎出现重复，可能漏字", "引擎出現重複，可能漏字"),
    Cause.PROMPT_ECHO: ("引擎照念了词汇表，可能漏字", "引擎照唸了詞彙表，可能漏字"),
    Cause.DAMAGED: ("文件在此处损坏", "檔案在此處損壞"),
    Cause.CUT_SHORT_UNMEASURED: ("文件不完整，缺失多少不详", "檔案不完整，缺漏多少不詳"),
    Cause.CUT_SHORT: ("文件不完整", "檔案不完整"),
    Cause.OTHER_FORMAT: ("文件中途换了格式，请重新导出", "檔案中途換了格式，請重新匯出"),
    Cause.ENGINE_FAILED: (
        "引擎未能处理这一段，可运行 nightscribe retry",
        "引擎未能處理這一段，可執行 nightscribe retry",
    ),
}


def _column(language: str | None) -> int:
    return (None, "Hans", "Hant").index(split_language(language)[1])


def wording(language: str | None, table: dict[str, tuple[str, str, str]] = WORDS) -> dict[str, str]:
    return {name: texts[_column(language)] for name, texts in table.items()}


def minutes_wording(language: str | None) -> dict[str, str]:
    """Its `locale` is that of its dates."""
    code, script = split_language(language)
    if code not in OTHER_LANGUAGES:
        return wording(language) | {"locale": f"zh_{script}" if script else "en"}
    column = OTHER_LANGUAGES.index(code)
    return wording(None) | {name: texts[column] for name, texts in OTHER_WORDS.items()} | {"locale": code}


def why_in_doubt(stretch: Gap, language: str | None) -> str:
    column = _column(language)
    return CHINESE_DOUBTS[stretch.cause][column - 1] if column and stretch.cause else " ".join(stretch.reason.split())


def reason(item: Unverified, language: str | None) -> str:
    if not (column := _column(language)):
        return item.reason
    return CHINESE_REASONS[item.fault][column - 1] + (f"：{item.detail}" if item.detail else "")
