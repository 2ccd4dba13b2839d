"""Parts that several figures share: rows of intervals, a dollar axis, and labels that keep clear of each other."""

import math
import textwrap
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import textalloc
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from cred_utils.figures.readings import dollars
from cred_utils.figures.style import GREY, PALETTE

BLUE, RED, GREEN, ORANGE = PALETTE[:4]
PUBLISHED = {"color": GREY, "marker": "D", "markerfacecolor": "white"}
LONGEST_NAME = 40


def height_for(rows: int) -> float:
    """Inches for a figure with one labelled row for each item."""
    return 1.1 + rows * (0.3 if rows <= 20 else 0.19)


def short(name: object) -> str:
    """A long name without its middle, since names tend to differ at the end."""
    text, half = str(name), LONGEST_NAME // 2
    return text if len(text) <= LONGEST_NAME else f"{text[: half - 1]}…{text[-half:]}"


def panels(names: Iterable[Any], *, columns: int = 4, height: float = 2.4) -> tuple[Figure, dict[Any, Axes]]:
    """A titled panel for each name, in rows of `height` inches that share their y axis."""
    names = list(names)
    columns, rows = min(columns, len(names)), math.ceil(len(names) / columns)
    size = (min(9, 3 + 2 * columns), 0.4 + height * rows)
    figure, axes = plt.subplots(rows, columns, figsize=size, sharey=True, squeeze=False)
    for ax in axes.flat[len(names) :]:
        ax.remove()
    for ax, name in zip(axes.flat, names, strict=False):
        ax.set_title(short(name), size=7 if len(str(name)) > 26 else 9)
    return figure, dict(zip(names, axes.flat, strict=False))


def staircase(ax: Axes, x: Iterable[Any], y: Iterable[float], end: Any, **look: Any) -> None:
    """Marked points, each held level until the next, and the last until `end`."""
    heights = list(y)
    ax.step([*x, end], [*heights, heights[-1]], "o-", where="post", markevery=slice(len(heights)), **look)


def date_axis(ax: Axes) -> None:
    locator = AutoDateLocator(minticks=3, maxticks=8)
    ax.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
    ax.set_xlabel("Release date")


def name_rows(ax: Axes, names: Iterable[object]) -> None:
    labels = [short(name) for name in names]
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.grid(axis="x")


def dots(
    ax: Axes, table: pd.DataFrame, value: str, *, shift: float = 0, color: str = BLUE, bars: bool = True, **look: Any
) -> None:
    """A row for each row of `table`: a dot at `value`, on a line from `low` to `high` if it has them and `bars`."""
    rows = np.arange(len(table)) + shift
    if bars and "low" in table:
        ax.hlines(rows, table.low, table.high, color=color, linewidth=1.1)
    ax.plot(table[value], rows, linestyle="none", color=color, **{"marker": "o", "markersize": 4.5, **look})
    name_rows(ax, table.index)


def set_apart(ax: Axes, table: pd.DataFrame) -> None:
    """Shade the rows of a `recall_table` that are not ranked, and say why beside their names."""
    if not table.ranked.all():
        ax.axhspan(table.ranked.sum() - 0.5, len(table), color="#F0F0F0", zorder=0, label="not ranked")
    reasons = (" (" + table.chapters + " only)").mask(table.kind == "baseline", " (baseline)").mask(table.ranked, "")
    ax.set_yticks(range(len(table)), [short(name) + reason for name, reason in reasons.items()])


def share_axis(ax: Axes, which: str, label: str) -> None:
    """An axis from 0 to 100%."""
    ax.set(**{f"{which}lim": (-0.04, 1.04), f"{which}label": label})
    getattr(ax, f"{which}axis").set_major_formatter(PercentFormatter(1, decimals=0))
    ax.grid(axis="x" if which == "x" else "y")


def legend_above(ax: Axes, columns: int = 4) -> None:
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, borderaxespad=0.2, handletextpad=0.4)


def dollar_axis(ax: Axes, costs: Iterable[float], which: str = "x") -> Callable[[pd.Series], pd.Series]:
    """A log axis for `costs`. Returns the map from a cost to its place, since zero gets a place of its own."""
    known = [cost for cost in costs if pd.notna(cost)]
    paid = [cost for cost in known if cost > 0] or [0.1, 1]
    low, high = int(np.floor(np.log10(min(paid)))), int(np.ceil(np.log10(max(paid))))
    steps = (1,) if high - low > 2 else (1, 2, 5)
    ticks = [step * 10.0**power for power in range(low, high + 1) for step in steps if step == 1 or power < high]
    free, labels = 10.0**low / 4, [dollars(tick) for tick in ticks]
    if 0 in known:
        (ax.axvline if which == "x" else ax.axhline)(2 * free, color=GREY, linestyle=":", linewidth=0.8)
        ticks, labels = [free, *ticks], ["free", *labels]
    limits = (ticks[0] / 1.5, ticks[-1] * 1.5)
    ax.set(**{f"{which}scale": "log", f"{which}lim": limits, f"{which}label": "Cost a paper (log scale)"})
    getattr(ax, f"{which}axis").set_ticks(ticks, labels)
    getattr(ax, f"{which}axis").set_minor_locator(NullLocator())
    return lambda cost: cost.replace(0, free)


def label_points(ax: Axes, labels: Iterable[tuple[Any, float, object]]) -> None:
    """Write each (x, y, text) near its point, clear of the lines and markers. Points that coincide share a label.

    Call this last: it works from the axes' final limits and from what `plot` and `step` have drawn.
    """
    places: dict[tuple[float, float], list[str]] = {}
    for x, y, text in labels:
        places.setdefault((float(ax.convert_xunits(x)), float(y)), []).append(short(text))
    if not places:
        return
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    drawn = [line for line in ax.lines if line.get_transform() is ax.transData and len(line.get_path())]
    marks = np.vstack([list(places), *(line.get_xydata() for line in drawn if line.get_marker() != "None")])
    marks = marks[np.isfinite(marks).all(axis=1)]
    paths = [np.asarray(line.get_path().vertices) for line in drawn if line.get_linestyle() != "None"]
    texts = [", ".join(each if len(each) < 4 else [*each[:2], f"{len(each) - 2} others"]) for each in places.values()]
    textalloc.allocate(
        ax,
        [x for x, _ in places],
        [y for _, y in places],
        [textwrap.fill(text, LONGEST_NAME, break_on_hyphens=False) for text in texts],
        x_scatter=marks[:, 0],
        y_scatter=marks[:, 1],
        x_lines=[path[:, 0] for path in paths],
        y_lines=[path[:, 1] for path in paths],
        textsize=8,
        linecolor=GREY,
        linewidth=0.5,
        max_distance=0.3,
        nbr_candidates=400,
    )
