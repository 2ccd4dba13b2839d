"""The agency study's table of estimates, as text and as LaTeX."""

import pandas as pd
from pylatexenc.latexencode import unicode_to_latex

from cred_utils.analysis.agency import NOT_ESTIMABLE, contrast_named

_STARS = {0.01: "***", 0.05: "**", 0.10: "*"}
_LEGEND = (
    "Percentage points, with cluster-robust standard errors in parentheses. "
    "Wild cluster bootstrap p-values: * below 0.10, ** below 0.05, *** below 0.01."
)


def estimates_table(estimates: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """A row for each contrast and a column for each model, and the notes that its bracketed letters point to."""
    letters: dict[str, str] = {}
    columns: dict[str, dict[str, str]] = {model: {} for model in estimates.model}
    for row in estimates.itertuples():
        text = NOT_ESTIMABLE
        if row.note != NOT_ESTIMABLE:
            stars = next((stars for bound, stars in _STARS.items() if row.p_value < bound), "")
            text = f"{100 * row.estimate:z.1f}{stars}"
            text += "" if pd.isna(row.se) else f" ({100 * row.se:.1f})"
            notes = [row.note] if row.note else []
            if row.conditions < row.design_conditions:
                notes.append(f"averaged over {row.conditions} of the design's {row.design_conditions} conditions")
            marks = sorted(letters.setdefault(note, chr(ord("a") + len(letters))) for note in notes)
            text += f" [{','.join(marks)}]" if marks else ""
        columns[row.model][contrast_named(row.contrast).label] = text
    for row in estimates.drop_duplicates("model").itertuples():
        columns[row.model] |= {"Runs": f"{row.runs:,}", "Clusters": str(row.clusters)}
    footnotes = [f"[{letter}] {note[0].upper()}{note[1:]}." for note, letter in letters.items()]
    return pd.DataFrame(columns), " ".join([_LEGEND, *footnotes])


def estimates_latex(estimates: pd.DataFrame, *, source: str) -> str:
    """A `tabular` and its notes, with each SE below its estimate. It needs the package booktabs."""
    table, notes = estimates_table(estimates)
    lines = [
        rf"\begin{{tabular}}{{l{'c' * table.shape[1]}}}",
        r"\toprule",
        _line("", [_escape(name) for name in table]),
    ]
    for label, cells in table.iterrows():
        if label in (table.index[0], "Runs"):
            lines.append(r"\midrule")
        parts = cells.str.extract(r"(?P<value>not estimable|[^* ]+)(?P<stars>\**) ?(?P<se>\(.*\))? ?(?P<marks>.*)")
        raised = (parts.stars + parts.marks).map(lambda text: rf"\textsuperscript{{{text}}}" if text else "")
        lines.append(_line(_escape(label), list(parts.value.str.replace("-", "$-$") + raised)))
        if parts.se.notna().any():
            lines.append(_line("", list(parts.se.fillna(""))))
    lines += [r"\bottomrule", r"\end{tabular}", "", rf"{{\footnotesize {_escape(f'{notes} {source}')}\par}}", ""]
    return "\n".join(lines)


def _line(label: str, cells: list[str]) -> str:
    return " & ".join([label, *cells]) + r" \\"


def _escape(text: str) -> str:
    return unicode_to_latex(" ".join(text.split()), unknown_char_policy="keep", unknown_char_warning=False)
