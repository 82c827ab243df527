"""whisper.cpp ends a cue or a segment wherever a token ends, which may be within a character."""

import codecs
import re

BROKEN = re.compile("[\udc80-\udcff]+")
# Text in another encoding is broken nearly everywhere when it is read as UTF-8.
WHOLE_FOR_EACH_BROKEN = 4
# From one cue's last byte to the next one's first.
FURTHEST_HALF = 400


def mended(data: bytes) -> tuple[bytes, list[int], list[int]]:
    """Returns the mended bytes, the lines where a character was put together again, and those where one is lost."""
    text = data.decode(errors="surrogateescape")
    runs = list(BROKEN.finditer(text))
    if not runs or b"\0" in data or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data, [], []
    whole, parts, joined, lost, at, line = len(re.findall("[^\0-\x7f\udc80-\udcff]", text)), [], [], [], 0, 1
    for run, following in zip(runs, [*runs[1:], None], strict=True):
        if run.start() < at:
            continue
        parts.append(text[at : run.start()])
        line, at = line + parts[-1].count("\n"), run.end()
        between = text[at : following.start()] if following else ""
        both = (
            (run[0] + following[0] if following else run[0]).encode(errors="surrogateescape").decode(errors="replace")
        )
        if following and len(both) == 1 and both != "\ufffd" and "\n" in between and len(between) < FURTHEST_HALF:
            parts += [both, between]
            joined.append(line)
            line, at = line + between.count("\n"), following.end()
        else:
            parts.append("\ufffd")
            lost.append(line)
    if WHOLE_FOR_EACH_BROKEN * len(lost) > whole + len(joined):
        return data, [], []
    return "".join([*parts, text[at:]]).encode(), joined, lost
