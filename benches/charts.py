"""The charts of `docs/performance.md`, in one style."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

INK, FAINT, RULE, BAND = "#1f2933", "#7b8794", "#d9dee4", "#f3f5f7"
GOOD, BAD, OTHER = "#1769aa", "#d9480f", "#8a939e"
STYLE: Any = {
    "font.size": 9,
    "text.color": INK,
    "axes.edgecolor": RULE,
    "axes.labelcolor": INK,
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "xtick.color": RULE,
    "xtick.labelcolor": FAINT,
    "ytick.color": RULE,
    "ytick.labelcolor": FAINT,
    # The same figures then give the same file.
    "svg.hashsalt": "orrery",
}
ROW_INCHES = 0.19
# The marks of the small, the usual and the large size.
MARKS = [("small size", 3.2, 0.0), ("usual size", 4.6, 0.45), ("ten times that", 6.4, 1.0)]


class Panel(NamedTuple):
    """Ratios on a logarithmic axis that ends at the first and the last tick."""

    title: str
    ticks: Sequence[float]
    # Ratios in this range are drawn as gaps.
    bad: tuple[float, float]


class Row(NamedTuple):
    """For each panel it has up to three ratios, that of the largest size last."""

    group: str
    label: str
    ratios: Sequence[Sequence[float]]
    note: str = ""


def new_figure(width: float, height: float) -> Figure:
    matplotlib.rcParams.update(STYLE)
    return Figure(figsize=(width, height), layout="constrained", facecolor="white")


def save(figure: Figure, path: Path) -> None:
    figure.savefig(path, metadata={"Date": None})


def rounded(ratio: float) -> str:
    return f"{ratio:.0f}" if ratio >= 9.95 else f"{ratio:.1f}" if ratio >= 0.995 else f"{ratio:.2f}"


def draw_ratios(rows: Sequence[Row], panels: Sequence[Panel], path: Path) -> None:
    """A row of dots for each case, under the headings of their groups."""
    lines: list[Row | str] = []
    for group, members in groupby(rows, lambda row: row.group):
        lines += [group[0].upper() + group[1:], *members]
    figure = new_figure(9.2, 1.0 + ROW_INCHES * len(lines))
    widths = [7.6 if any(row.note for row in rows) else 4.4, *(len(it.ticks) for it in panels)]
    names, *axes = figure.subplots(1, 1 + len(panels), sharey=True, width_ratios=widths)
    names.set(ylim=(len(lines) - 0.4, -0.6), yticks=[])
    names.set_axis_off()
    for y, line in enumerate(lines):
        if isinstance(line, str):
            names.text(0, y, line, va="center", weight="bold")
        else:
            names.text(0.04, y, line.label, va="center")
            names.text(1, y, line.note, va="center", ha="right", color=FAINT, size=8)
    for index, (axis, panel) in enumerate(zip(axes, panels, strict=True)):
        _frame(axis, panel)
        for y, line in enumerate(lines):
            if isinstance(line, str):
                axis.axhspan(y - 0.5, y + 0.5, color=BAND, linewidth=0, zorder=0)
            elif line.ratios[index]:
                _dots(axis, panel, y, line.ratios[index])
    if any(len(ratios) > 1 for row in rows for ratios in row.ratios):
        keys = [Line2D([], [], linestyle="", label=it[0], **_mark(it, GOOD)) for it in MARKS]
        figure.legend(handles=keys, loc="outside lower right", ncols=3, handletextpad=0.1)
    save(figure, path)


def _frame(axis: Axes, panel: Panel) -> None:
    axis.set_xscale("log")
    axis.set(xlim=(panel.ticks[0] / 1.1, panel.ticks[-1] * 1.1), title=panel.title)
    axis.set_xticks(panel.ticks, [f"{tick:g}×" for tick in panel.ticks], size=8)
    axis.xaxis.set_minor_locator(NullLocator())
    axis.tick_params(length=0, labeltop=True)
    axis.spines[:].set_visible(False)
    axis.grid(axis="x")
    axis.axvline(1, color=INK, linewidth=0.8)


def _mark(mark: tuple[str, float, float], colour: str) -> dict[str, Any]:
    _, size, fill = mark
    face = tuple(1 - fill * (1 - part) for part in matplotlib.colors.to_rgb(colour))
    return {"marker": "o", "ms": size, "mfc": face, "mec": colour, "mew": 0.8, "clip_on": False}


def _dots(axis: Axes, panel: Panel, y: int, ratios: Sequence[float]) -> None:
    colours = [BAD if panel.bad[0] < ratio < panel.bad[1] else GOOD for ratio in ratios]
    xs = [min(max(ratio, panel.ticks[0]), panel.ticks[-1]) for ratio in ratios]
    axis.plot([1, xs[-1]], [y, y], color=colours[-1], linewidth=1.6, alpha=0.3)
    for x, colour, mark in reversed([*zip(xs, colours, MARKS[-len(xs) :], strict=True)]):
        axis.plot(x, y, **_mark(mark, colour))
    beside = axis.get_yaxis_transform()
    axis.text(
        1.02, y, rounded(ratios[-1]), transform=beside, va="center", color=colours[-1], size=8
    )
