"""Speech without its fillers and stutters. No word that says something is lost."""

import re

from ...schemas.language import CHINESE

FILLERS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?:, )?(?<![\w-])(?<!\d )(?:[Uu]h-huh|[Mm]m-hmm|[Uu]+[hm]+|[Ee]rm|[Hh]m+|[Mm]m+)(?![\w-])[,.]?", ""),
        (
            r"(?i)(?:^|,) ?(?:you know|I mean|like),"
            r"|(?<!let)(?<!\bas)(?<!\bdo)(?<!\bif)(?<!that) you know(?=,)|(?<=\w) I mean,",
            "",
        ),
        (r"(?i)\b(is|are|'s|be|just|like|to|and|we|you|it|very|fairly) (?:sort of|kind of|kinda)\b", r"\1"),
        # A word that was broken off, and begun again.
        (r"(?i)(?<![\w'’-])([a-z']+)- (?=\1)", ""),
        (r"\s+", " "),
        (r"(?<!['’\w-])(?![ai] )([a-z]|[cpstw][hlrt]) (?=\1\w)", ""),
    )
]
CHINESE_FILLERS = re.compile(
    r"[嗯呃]+[，、]?|啊"
    r"|(?<![也这這])就是[说說](?![明服法话話])|(?<![与與尤])其[实實](?![际際现現施力])"
    r"|([我你他它就这這那])(?=\1)|([这這那][个個]|就是|我[们們])(?=\2)"
    # A clause that starts twice. Elsewhere the repeat may start another clause, and in 二零二零 it is a number.
    r"|(?:^|(?<=，))((?:(?![〇零一二两兩三四五六七八九十百千万萬])[一-鿿]){2,6}|[先把给給])，?(?=\3)"
    r"|(?:^|(?<=，))(?:[这這那][个個]|就是|然[后後]呢?|[对對]|[哦噢唉哎])，"
)
# It asks for a nod, and makes no question of a statement.
CHINESE_TAG = re.compile(r"，[对對是]吧(?:(？)|(?=[，。]|$))")
OPENING = re.compile(
    r"(?i)^(?:(?:so|and|but|okay|ok|yeah|alright|oh|anyway)\b(?! (?:far|much|many|long))[,.]? |(?:well|right|now), "
    r"|(?:[好行对對哦喔欸诶]|好的|[对對]了)，|那[么麼](?![多大少高长長久])，?|然[后後]，?|所以(?:[说說](?![明服法话話]))?，?"
    r"|那(?=[我你他这這就]))+"
)
STUTTER = re.compile(r"(?i)(?<![\w'’-])((?:[a-z'’]+ ){0,2}[a-z'’]+)(?:,? \1(?![\w'’-]))+")
MEANT_TWICE = re.compile(
    r"\b(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|ten|\w+teen|\w+ty|had|that|[A-Z][a-z]+)$"
)
# Whisper marks a cut-off word, or a pause, with dashes. "10 - 20" is a range.
BREAK = re.compile(r"\s*(?:--+|—+|(?<!\d)\s[-–]\s|\s[-–]\s(?!\d)|[-–]$)\s*")
# What a listener says while another goes on.
LISTENING = re.compile(
    r"(?i)(?:(?:[mh]+|uh|huh|a+ha?|oh|ok(?:ay)?|yeah|yep|yes|right|sure|ja|genau|sí|ajá|vale|oui|sim"
    r"|[嗯呃哦喔啊对對好是]的?|はい|うん|ええ|네|예)(?![a-z])\W*){1,3}"
)


def without_fillers(text: str, language: str | None) -> str:
    """English rules would damage other languages: "um" is a German word."""
    text = BREAK.sub(lambda found: ", " if text[found.end() : found.end() + 1].isascii() else "，", text)
    if language in (None, "en"):
        for pattern, replacement in FILLERS:
            text = pattern.sub(replacement, text)
        text = STUTTER.sub(lambda found: found[0] if MEANT_TWICE.search(found[0]) else found[1], text)
    text = CHINESE_TAG.sub(lambda found: "。" if found[1] else "", text)
    text = re.sub(r"[,，] ?(?=[,.?!，。？！])", "", CHINESE_FILLERS.sub("", text)).lstrip(" ,.，、。").rstrip(" ,，、")
    return text if re.search(r"\w", text) else ""


def without_opening(text: str, language: str | None) -> str:
    """Makes a text a sentence of its own, with no "Okay, so" before it."""
    text = OPENING.sub("", text) if language in (None, "en", *CHINESE) else text
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]
