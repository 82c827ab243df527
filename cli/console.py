"""Results go to standard output, and remarks to standard error."""

import shutil
import sys

import orjson

from ..stages.text.printing import printable

NARROWEST_COLUMN = 30


def say(message: str) -> None:

    print(printable(message), file=sys.stderr, flush=True)


def print_json(content: object) -> None:

    sys.stdout.buffer.write(orjson.dumps(content, printable, orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def print_table(header: list[str], rows: list[list[str]]) -> None:
    """Columns in line, also with Chinese in them. On a terminal, the last one wraps within its own width."""
    from rich.cells import cell_len, chop_cells, set_cell_size

    lines = [list(map(printable, row)) for row in (header, *rows)]
    widths = [max(cell_len(line[column]) for line in lines) for column in range(len(header) - 1)]
    for *cells, last in lines:
        start = "".join(f"{set_cell_size(cell, width)}  " for cell, width in zip(cells, widths, strict=True) if width)
        room = shutil.get_terminal_size().columns - cell_len(start)
        parts = chop_cells(last, room) if sys.stdout.isatty() and room >= NARROWEST_COLUMN else [last]
        print(start + f"\n{' ' * cell_len(start)}".join(parts))
