"""HTML pages that stand alone: styles and script inside, users' text escaped, and no request to another host."""

import base64
import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from ...text.printing import short_clock
from ..wording import Translate, page_locale, section_titles, translator

TEMPLATES, SCRIPT_FOLDER = Path(__file__).with_name("templates"), Path(__file__).with_name("scripts")
SCRIPTS = {
    "report": ["page", "words", "player", "finder", "doubts", "copy", "keys"],
    "index": ["page", "words", "filter"],
    "brief": ["page"],
}
EDITING_SCRIPTS = {
    "report": ["server", "sending", "saving", "selecting", "correcting", "naming", "items", "stepping"],
    "index": ["server", "sending", "archive", "asking", "dropping", "notes", "returning"],
}


def render(kind: str, language: str | None, editing: dict[str, Any] | None, /, **values: object) -> bytes:
    """Renders a page with its scripts. With editing it has forms, and its scripts get editing["state"]."""
    names, styles = SCRIPTS[kind], ["style.css"]
    if editing:
        names, styles = names + EDITING_SCRIPTS[kind], [*styles, "editing.css"]
    script = "\n".join(SCRIPT_FOLDER.joinpath(f"{name}.js").read_text("utf-8") for name in names)
    style = "".join(TEMPLATES.joinpath(name).read_text("utf-8") for name in styles)
    policy = (
        f"default-src 'none'; style-src '{_policy_hash(style)}'; script-src '{_policy_hash(script)}'; "
        "media-src 'self' file: blob:; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
    )
    texts = _wording(language)
    return render_plain(kind, kind=kind, editing=editing, style=style, script=script, policy=policy, **texts, **values)


def render_plain(kind: str, /, **values: object) -> bytes:
    """A page with no script."""
    return _environment().get_template(f"{kind}.html").render(**values).encode(errors="replace")


def macro_in(kind: str, language: str | None, /, **values: object) -> Callable[..., Markup]:
    """The macro that has its template's name."""
    return getattr(_environment().get_template(f"{kind}.html").make_module(_wording(language) | values), kind)


def _wording(language: str | None) -> dict[str, object]:
    locale = page_locale(language)
    return {"_": translator(locale), "page_language": locale.replace("_", "-")}


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["clock"] = short_clock
    # Midnight means that only the day is known.
    environment.filters["moment"] = lambda stamp: stamp[:16].replace("T", " ").removesuffix(" 00:00")
    environment.globals |= {"length": _length, "section_titles": section_titles}
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment


def _policy_hash(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"


def _length(milliseconds: int, _: Translate) -> str:
    """Writes a length in words, since 14:05 beside a date reads as a time of day."""
    if milliseconds < 60_000:
        return _("{} s").format(milliseconds // 1000)
    counts = zip([_("{} h"), _("{} min")], divmod(round(milliseconds / 60_000), 60), strict=True)
    return " ".join(unit.format(count) for unit, count in counts if count)
