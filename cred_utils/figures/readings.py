"""Tables and phrases for the analysis notebooks."""

import html
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import HTML, display

from cred_utils.figures.style import plain

Format = str | Callable[[Any], str]
MISSING = "–"


def percent(share: float) -> str:
    return MISSING if pd.isna(share) else f"{share:.1%}"


def points(change: float) -> str:
    """A change in a share, in percentage points."""
    return MISSING if pd.isna(change) else f"{100 * change:+.1f}".replace("-0.0", "0.0").replace("+0.0", "0.0")


def dollars(cost: float) -> str:
    if pd.isna(cost) or cost == 0:
        return "free" if cost == 0 else "unknown"
    return f"${cost:,.2f}" if cost >= 0.1 else f"${np.format_float_positional(cost, 2, fractional=False, trim='-')}"


def span(low: pd.Series, high: pd.Series, shape: Callable[[float], str] = percent) -> pd.Series:
    """Intervals as text."""
    return (low.map(shape).astype("str") + " to " + high.map(shape).astype("str")).where(low.notna())


def estimate(value: float, low: float, high: float, shape: Callable[[float], str] = percent) -> str:
    """A number for a sentence, with its interval in brackets if it has one."""
    return shape(value) if pd.isna(low) else f"{shape(value)} ({shape(low)} to {shape(high)})"


def listed(names: Iterable[object], *, most: int = 8) -> str:
    """Users' names for a sentence."""
    shown = [plain(name) for name in names]
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def show(table: pd.DataFrame, formats: Mapping[str, Format] | None = None) -> None:
    """Display every row, as text. With `formats`, only the columns that it names, in its order."""
    shown = table[list(formats or table)].astype(object)
    for name, shape in (formats or dict.fromkeys(table, "{}")).items():
        write = shape.format if isinstance(shape, str) else shape
        shown[name] = [MISSING if pd.isna(each) and shape is not dollars else write(each) for each in shown[name]]
    shown = shown.rename(columns=lambda name: str(name).replace("_usd", "").replace("_", " "))
    shown = shown.rename_axis(columns=None).reset_index(drop=not any(shown.index.names))
    with pd.option_context("display.max_colwidth", None):
        page = shown.to_html(index=False, border=0, justify="left", classes="tex2jax_ignore mathjax_ignore")
    display(HTML(f'<div class="scroll">{page}</div>'))


def say_cost_note(note: str) -> None:
    """Show `Results.cost_note`, if there is one. It holds names that users chose, which stay text."""
    if note:
        display(HTML(f'<p class="tex2jax_ignore mathjax_ignore">{html.escape(note)}</p>'))


def what_to_add(reason: str, *entries: str) -> str:
    """What the study lacks, with entries for the `configurations:` of its file."""
    lines = "".join(f"  - {entry}\n" for entry in entries)
    return f"{reason} Add lines like these to the study file, and run it again:\n\n```yaml\nconfigurations:\n{lines}```"
