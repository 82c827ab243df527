"""Read the user's template for the minutes."""

import tomllib
from pathlib import Path

from pydantic import ValidationError

from ...schemas.errors import UsageError
from ...schemas.template import Part, Template
from ..text.decoding import read_unicode

EXAMPLE = 'Each section is a line [[section]], then lines such as show = "actions" and title = "Next steps".'


def read_template(path: Path | None) -> list[Part]:
    if path is None:
        return []
    try:
        return Template.model_validate(tomllib.loads(read_unicode(path, "template"))).section
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"The template {path} is not valid TOML: {error}. {EXAMPLE}") from error
    except ValidationError as error:
        problem = error.errors()[0]
        place = " ".join(str(part + 1) if isinstance(part, int) else part for part in problem["loc"][:3])
        message = problem["msg"].removeprefix("Value error, ")
        raise UsageError(f"The template {path} is wrong at {place or 'its top'}: {message}. {EXAMPLE}") from None
