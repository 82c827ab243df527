"""speed.py's result as an SVG bar chart."""

from collections.abc import Collection
from html import escape

WIDTH, LABEL_WIDTH, BAR_WIDTH, ROW = 740, 140, 430, 20


def bar_chart(groups: dict[str, dict[str, tuple[float, float]]], highlighted: Collection[str]) -> str:
    """For each recording, each contestant's seconds and errors. Each recording has its own scale."""
    shapes, y = [], 0
    for recording, bars in groups.items():
        y += ROW + 12
        shapes.append(
            f'<text x="12" y="{y}" font-weight="bold">{escape(recording)}: wall time, shorter is better</text>'
        )
        slowest = max(seconds for seconds, _ in bars.values())
        for name, (seconds, errors) in sorted(bars.items(), key=lambda bar: -bar[1][0]):
            y += ROW
            length, colour = BAR_WIDTH * seconds / slowest, "#1a6fb5" if name in highlighted else "#b4bac2"
            shapes += [
                f'<text x="{LABEL_WIDTH - 8}" y="{y}" text-anchor="end">{escape(name)}</text>',
                f'<rect x="{LABEL_WIDTH}" y="{y - 12}" width="{length:.0f}" height="15" fill="{colour}"/>',
                f'<text x="{LABEL_WIDTH + length + 6:.0f}" y="{y}">{seconds:.0f} s, {errors:.1f}% errors</text>',
            ]
    size = f'width="{WIDTH}" height="{y + ROW}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"])
