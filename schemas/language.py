"""Languages as people type them."""

import difflib
import re
from typing import Literal

Script = Literal["Hans", "Hant"]

LANGUAGES_BY_TOKEN = tuple(
    re.findall(
        r"\w+",
        """en zh de es ru ko fr ja pt tr pl ca nl ar sv it id hi fi vi he uk el ms cs ro da hu ta no th ur hr bg lt la
        mi ml cy sk te fa lv bn sr az sl kn et mk br eu is hy ne mn bs kk sq sw gl mr pa si km sn yo so af oc ka be tg
        sd gu am yi lo uz fo ht ps tk nn mt sa lb my bo tl mg as tt haw ln ha ba jw su yue""",
    )
)
WHISPER_LANGUAGES = frozenset(LANGUAGES_BY_TOKEN)
CHINESE = {"zh", "yue"}
WHISPER_SPELLINGS = {"jv": "jw", "nb": "no", "fil": "tl", "cmn": "zh", "mandarin": "zh", "farsi": "fa"}
SCRIPT_HINTS: dict[Script, set[str]] = {
    "Hans": {"hans", "simplified", "简体"},
    "Hant": {"hant", "traditional", "繁體", "正體"},
}
REGION_SCRIPTS: dict[str, Script] = {"cn": "Hans", "sg": "Hans", "tw": "Hant", "hk": "Hant", "mo": "Hant"}


def normalize_language(typed: str) -> str | None:
    """Whisper's code, with the script where Chinese names one (zh-Hant). None for "auto"."""
    parts = re.findall(r"繁體|正體|简体|[^\s_.()（）,-]+", typed.casefold())
    if parts in ([], ["auto"]):
        return None
    script = next((script for script, hints in SCRIPT_HINTS.items() if hints & set(parts)), None)
    script = script or next((REGION_SCRIPTS[part] for part in parts[1:] if part in REGION_SCRIPTS), None)
    parts = [part for part in parts if not any(part in hints for hints in SCRIPT_HINTS.values())] or ["zh"]
    code = WHISPER_SPELLINGS.get(parts[0], parts[0])
    if code not in WHISPER_LANGUAGES:
        code = _code_by_name(typed, parts)
    return f"{code}-{script}" if script and code in CHINESE else code


def split_language(normalized: str | None) -> tuple[str | None, Script | None]:
    if normalized is None:
        return None, None
    code, _, script = normalized.partition("-")
    return code, script if script in ("Hans", "Hant") else None


def language_name(code: str) -> str:
    from babel import Locale

    return Locale("en").languages.get(code, code)


def _code_by_name(typed: str, parts: list[str]) -> str:
    names = _names()
    # In "Brazilian Portuguese" the language comes last; in a tag, a short last part is a region.
    for name in (" ".join(parts), parts[0], *(part for part in parts[1:] if len(part) > 3)):
        if name in names:
            return names[name]
    close = difflib.get_close_matches(" ".join(parts), [name for name in names if len(name) > 3], n=1)
    hint = f"Did you mean {close[0].title()}? " if close else ""
    raise ValueError(f"Whisper knows no language {typed!r}. {hint}Use a tag or name such as en, zh-TW or German")


def _names() -> dict[str, str]:
    """English and native names, and three-letter codes. Slow, so used only for what is not a code already."""
    from babel import Locale, localedata
    from babel.core import get_global

    names: dict[str, str] = dict(get_global("language_aliases")) | WHISPER_SPELLINGS
    for code, name in Locale("en").languages.items():
        names[name.casefold()] = code
        if code in WHISPER_LANGUAGES and localedata.exists(code):
            names[Locale(code).languages.get(code, name).casefold()] = code
    spelled = {name: WHISPER_SPELLINGS.get(code, code) for name, code in names.items()}
    return {name: code for name, code in spelled.items() if code in WHISPER_LANGUAGES}
