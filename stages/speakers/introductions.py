"""The name that someone gives for themselves. It may be misheard or a quotation, so it is only ever suggested."""

import re

from ..text.chinese import HAN, to_script

NAME = r"(?:O['’]|Ma?c)?[A-ZÀ-ÖØ-ÞČŁŠŞŻŽ][^\W\dA-Z_]+(?:-\w+)?"
SPACED = re.compile(
    r"\b(?i:I['’]m|I am|my name['’]s|my name is|(?:hi|hello),? this is|ich heiße|mein Name ist|je m['’]appelle"
    rf"|me llamo|mi chiamo) ((?:(?:Dr|Mr|Mrs|Ms)\.? )?{NAME}(?: {NAME})?)(?![\w'’])"
)
# English gives these a capital too.
NO_NAME = re.compile(
    r"(?:Okay|Yeah|Catholic|Muslim|Sorry|Sure|Not|Just|The|Going|So|Very|Here|Fine|Good|Project|Marketing|Industrial|User|Head|Chair"
    r"|(?:Engl|Brit|Ir|Scott|Span|Pol|Swed|Dan|Finn|Turk|Jew)ish|[A-Z]\w+ese|French|Dutch|Greek|Welsh|Swiss|Thai"
    r"|(?:Americ|Germ|Kore|Mexic|Afric|Europe|Ital|Ind|Canad|Austral|Russ|As|Brazil|Austr|Belg|Norweg)i?an)\b"
)
CHINESE = re.compile(rf"我(?:的名字[是叫]|叫做?|是)(?:[{HAN}]{{2,8}}?的(?=[{HAN}]))?([{HAN}]+)")
NAME_TAGS, LONGEST_NAME = ("nr", "nrt", "nrfg", "nz"), 4


def introduced_as(text: str) -> str | None:
    for found in SPACED.finditer(text):
        if not NO_NAME.match(found[1]):
            return found[1]
    simplified = to_script(text, "Hans") if "我" in text else ""
    for found in CHINESE.finditer(simplified):
        length = _name_length(found[1])
        is_errand = found[0].startswith("我叫") and found[1][length:].startswith(tuple("去来做把给帮再先明"))
        if length and not is_errand:
            return (text if len(text) == len(simplified) else simplified)[found.start(1) :][:length]
    return None


def _name_length(following: str) -> int:
    """ "我是" starts many a sentence, so the dictionary must take what follows for a name, or not know it at all."""
    import rjieba

    (word, tag), *rest = rjieba.tag(following)
    is_new = tag == "n" and not rest and len(rjieba.cut(word, False)) == len(word) > 1
    if tag in NAME_TAGS and len(word) == 1 and rest:  # A surname alone.
        word += rest.pop(0)[0]
    is_owner = following[len(word) :].startswith("的")
    return len(word) if (tag in NAME_TAGS or is_new) and 1 < len(word) <= LONGEST_NAME and not is_owner else 0
