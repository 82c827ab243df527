"""The words of report.html and index.html, beyond those of the minutes."""

from ..wording import WORDS, wording
from .editing_wording import FORM_WORDS

# English, Simplified, Traditional.
PAGE_WORDS = {
    "tag": ("en", "zh-Hans", "zh-Hant"),
    "meetings": ("Meetings", "会议", "會議"),
    "filter": ("Filter by name, speaker or overview", "按名称、发言人或概要筛选", "依名稱、發言人或概要篩選"),
    "no_meetings": ("No meeting has been delivered yet.", "还没有会议。", "還沒有會議。"),
    "all_meetings": ("All meetings", "全部会议", "全部會議"),
    "none_fits": ("No meeting fits these words.", "没有符合的会议。", "沒有符合的會議。"),
    "read_only": (
        "To name speakers or correct words here, run “nightscribe open”.",
        "如需在此命名发言人或更正文字，请运行 nightscribe open。",
        "如需在此命名發言人或更正文字，請執行 nightscribe open。",
    ),
    "read_only_index": (
        "To search all meetings, follow actions and edit, run “nightscribe open”.",
        "如需搜索所有会议、跟进待办或编辑，请运行 nightscribe open。",
        "如需搜尋所有會議、追蹤待辦或編輯，請執行 nightscribe open。",
    ),
    "hours": ("{} h", "{} 小时", "{} 小時"),
    "minutes": ("{} min", "{} 分钟", "{} 分鐘"),
    "seconds": ("{} s", "{} 秒", "{} 秒"),
    "copy": ("Copy", "复制", "複製"),
    "copied": ("Copied", "已复制", "已複製"),
    "not_copied": ("The browser refused", "浏览器拒绝了复制", "瀏覽器拒絕了複製"),
    "print": ("Print", "打印", "列印"),
    "undated": ("No date", "无日期", "無日期"),
    "complete": ("Complete", "完整", "完整"),
    "partial": ("Has gaps", "有缺失", "有缺漏"),
    "unfinished": ("Unfinished", "未完成", "未完成"),
    "damaged": ("Damaged", "已损坏", "已損壞"),
    "no_minutes": (
        "There are no minutes; `nightscribe retry` writes them. {}",
        "没有纪要，请运行 nightscribe retry。{}",
        "沒有紀要，請執行 nightscribe retry。{}",
    ),
    "minutes_help": (
        "Select a line to see and hear the words it rests on.",
        "点选任意一条，即可查看并播放它所依据的原话。",
        "點選任一條，即可查看並播放它所依據的原話。",
    ),
    "in_doubt": ("{} s in doubt", "{} 秒存疑", "{} 秒存疑"),
    "to_check": ("To check: {}", "待核对：{} 处", "待核對：{} 處"),
    "next_doubt": ("Go to the next doubtful passage", "跳到下一处待核对的内容", "跳到下一處待核對的內容"),
    "previous_doubt": ("Go to the previous doubtful passage", "跳到上一处待核对的内容", "跳到上一處待核對的內容"),
    "to_check_now": ("To check", "待核对", "待核對"),
    "show_raw": ("Show duplicates and raw values", "显示重复内容和原始数据", "顯示重複內容和原始資料"),
    "duplicate": ("duplicate", "重复", "重複"),
    "heard_as": ("first heard as “{}”", "原识别为“{}”", "原辨識為「{}」"),
    "track": ("track {}", "音轨 {}", "音軌 {}"),
    "confidence": ("lowest confidence {}", "最低置信度 {}", "最低信心值 {}"),
    "Gap": ("Not transcribed", "未能转写", "未能轉寫"),
    "Check": ("Words may be missing", "可能漏字", "可能漏字"),
    "perhaps": ("{} (perhaps {})", "{}（可能是{}）", "{}（可能是{}）"),
    # Flags.
    "crosstalk": ("people speak at once", "多人同时说话", "多人同時說話"),
    "uncertain_speaker": ("may be someone else", "可能是其他人", "可能是其他人"),
    "low_confidence": ("may be misheard", "可能听错", "可能聽錯"),
    "little_speech": ("may not be speech", "可能不是人声", "可能不是人聲"),
    "loop": ("may not have been said this often", "可能没有重复这么多次", "可能沒有重複這麼多次"),
    "invalid_utf8": ("a character is broken", "有字符损坏", "有字元損壞"),
    "impossible_time": ("the time is a guess", "时间为估计值", "時間為估計值"),
    # The timeline.
    "timeline": ("Timeline of the recording", "录音时间轴", "錄音時間軸"),
    "speech": ("Speech", "发言", "發言"),
    "unnamed": ("Others", "其他", "其他"),
    "checks": ("Checks", "检查", "檢查"),
    "left_out": ("Pause, left out", "略过的停顿", "略過的停頓"),
    "seam": ("Seam between chunks", "分段接缝", "分段接縫"),
    "retry": ("Retried", "重试", "重試"),
    "doubt": ("Doubtful", "存疑", "存疑"),
    "gap": ("Gap", "缺失", "缺漏"),
    # The player.
    "player": ("Player and search", "播放与搜索", "播放與搜尋"),
    "play": ("Play", "播放", "播放"),
    "pause": ("Pause", "暂停", "暫停"),
    "position": ("Position", "播放位置", "播放位置"),
    "locate": ("Show this place in the transcript", "在全文中显示此处", "在逐字稿中顯示此處"),
    "speed": ("Speed", "速度", "速度"),
    "search": ("Search", "搜索", "搜尋"),
    "previous": ("Previous match", "上一个", "上一個"),
    "next": ("Next match", "下一个", "下一個"),
    "no_match": ("none", "无", "無"),
    "no_audio": (
        "No sound: keep audio.mp3 beside this page.",
        "没有声音：请把 audio.mp3 与本页放在一起。",
        "沒有聲音：請把 audio.mp3 與本頁放在一起。",
    ),
    "no_seeking": (
        "No sound: this server does not hand over audio.mp3. Open the page from the disk, or with “nightscribe open”.",
        "没有声音：此服务器未提供 audio.mp3。请直接打开本地文件，或运行 nightscribe open。",
        "沒有聲音：此伺服器未提供 audio.mp3。請直接開啟本機檔案，或執行 nightscribe open。",
    ),
    "keys": (
        "Keys: Space plays · ← → move 5 s · [ ] change the speed · / searches · N and Shift+N step through doubts",
        "按键：空格 播放或暂停 · ← → 移动 5 秒 · [ ] 调整速度 · / 搜索 · N、Shift+N 下一处、上一处存疑",
        "按鍵：空白鍵 播放或暫停 · ← → 移動 5 秒 · [ ] 調整速度 · / 搜尋 · N、Shift+N 下一處、上一處存疑",
    ),
    # The run.
    "making": ("How this was made", "处理过程", "處理過程"),
    "account": (
        "{transcribed} transcribed, {skipped} of pauses left out and {failed} lost, in {wall} with {model}.",
        "转写 {transcribed}，略过停顿 {skipped}，缺失 {failed}；用时 {wall}，模型为 {model}。",
        "轉寫 {transcribed}，略過停頓 {skipped}，缺漏 {failed}；耗時 {wall}，模型為 {model}。",
    ),
    "imported": ("The transcript was imported.", "转写全文由其他程序导入。", "逐字稿由其他程式匯入。"),
    "minutes_help_silent": (
        "Select a line to see the words it rests on.",
        "点选任意一条，即可查看它所依据的原话。",
        "點選任一條，即可查看它所依據的原話。",
    ),
    "written_by": ("Minutes: {}.", "纪要：{}。", "紀要：{}。"),
    "no_voices": ("Voices were not told apart.", "未能按声音区分发言人。", "未能依聲音區分發言人。"),
    "builtin": ("quoted by the built-in summarizer", "由内置摘要器摘录", "由內建摘要器摘錄"),
    "stages": (
        "Time for each stage; some run side by side",
        "各阶段用时（部分同时进行）",
        "各階段耗時（部分同時進行）",
    ),
    "download": ("Download", "下载", "下載"),
    "load": ("Load the model", "加载模型", "載入模型"),
    "decode": ("Decode", "解码", "解碼"),
    "find_speech": ("Find speech", "检测语音", "偵測語音"),
    "find_speakers": ("Tell voices apart", "区分发言人", "區分發言人"),
    "plan": ("Plan", "分段", "分段"),
    "transcribe": ("Transcribe", "转写", "轉寫"),
    "merge": ("Merge", "合并", "合併"),
    "summarize": ("Summarize", "摘要", "摘要"),
    "copy_audio": ("Copy the audio", "复制音频", "複製音訊"),
    "repairs": ("Repairs, with the engine's own values", "修复记录及原始值", "修復紀錄及原始值"),
    "removed": ("left out", "已略去", "已略去"),
}


def page_wording(language: str | None) -> dict[str, str]:
    return wording(language, WORDS | PAGE_WORDS | FORM_WORDS)


def length(milliseconds: int, words: dict[str, str]) -> str:
    """In words, since 14:05 beside a date reads as a time of day."""
    hours, minutes = divmod(round(milliseconds / 60_000), 60)
    if milliseconds < 60_000:
        return words["seconds"].format(milliseconds // 1000)
    return " ".join(words[unit].format(count) for unit, count in (("hours", hours), ("minutes", minutes)) if count)
