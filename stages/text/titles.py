"""Tell a name that a person chose from one that a recorder made up."""

import re

# What recorders and programs put in a file's name.
NOT_A_TITLE = re.compile(
    r"(?i)(?<![a-z])(?:new|my|rec|record(?:ing)?s?|audio|video|voice|memo|note|only|track|transcript|untitled|meeting"
    r"|zoom|gmt|ptt|aud|wa|whatsapp|img|vid|mov|at|[ap]m|copy|final|clip|call|file|output|sample|test|subtitles|captions)"
    r"(?![a-z])|新?[录錄]音|[语語]音|[标標][准準]|[会會][议議]|[备備]忘[录錄]|[年月日]"
)
STAMP = re.compile(r"(?i)(?<![a-z\d])(?:GMT)?\d{4}[\d\s_.:年月日T-]{3,}(?:at [\d.: ]+)?(?:[ap]m\b)?|\(\d+\)$")


def title_in_name(stem: str) -> str | None:
    """A name that a person chose is the best title. "REC0012" and "en-standup" are not such names."""
    name = " ".join(STAMP.sub(" ", stem).replace("_", " ").split()).strip(" -–.,")
    words = re.findall(r"[^\W\d_]{2,}", NOT_A_TITLE.sub(" ", name))
    is_chosen = words and (" " in name or name[:1].isupper() or not name.isascii()) and not re.search(r"\d{4}", name)
    return name if is_chosen and max(map(len, words)) >= (4 if name.isascii() else 2) else None
