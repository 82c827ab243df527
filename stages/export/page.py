"""HTML pages that stand alone: styles and script inside, users' text escaped, and every request forbidden."""

import base64
import hashlib
from functools import cache
from pathlib import Path

import jinja2

from ..text.printing import short_clock

FOLDER = Path(__file__).with_name("pages")


def render(kind: str, /, **values: object) -> bytes:
    style, script = (FOLDER.joinpath(file).read_text("utf-8") for file in ("style.css", f"{kind}.js"))
    policy = (
        f"default-src 'none'; style-src '{_policy_hash(style)}'; script-src '{_policy_hash(script)}'; "
        "media-src 'self' file:; img-src data:; base-uri 'none'; form-action 'none'"
    )
    return render_plain(kind, style=style, script=script, policy=policy, **values)


def render_plain(kind: str, /, **values: object) -> bytes:
    """A page with no script."""
    return _environment().get_template(f"{kind}.html").render(**values).encode(errors="replace")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["clock"] = short_clock
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment


def _policy_hash(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
