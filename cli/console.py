"""Results go to standard output, and remarks to standard error."""

import sys

import orjson

from ..stages.text.printing import printable


def say(message: str) -> None:

    print(printable(message), file=sys.stderr, flush=True)


def print_json(content: object) -> None:

    sys.stdout.buffer.write(orjson.dumps(content, printable, orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
