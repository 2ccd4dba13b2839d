import pytest

from cred_pipeline.checks.prose_table.entries import read_entries
from cred_pipeline.package.source import Source
from cred_pipeline.package.tables import source_tables


def first_entry(rows, notes=""):
    text = f"\\begin{{table}}\\begin{{tabular}}{{lcccc}}{rows}\\end{{tabular}}{notes}\\end{{table}}"
    entry = read_entries(source_tables(Source("t.tex", text))[0])[0]
    figures = {name: getattr(entry, name) for name in ("value", "se", "p", "t", "n")}
    read = {name: figure.value for name, figure in figures.items() if figure}
    return read | ({"interval": [bound.value for bound in entry.interval]} if entry.interval else {})


@pytest.mark.parametrize(
    ("rows", "notes", "expected"),
    [
        (r"& A \\ \hline x & 0.5 \\ & (0.2) \\ N & 90", "", {"se": 0.2, "n": 90}),
        (r"& A \\ \hline x & 0.5 \\ & (2.5)", "$t$-statistics in parentheses.", {"t": 2.5}),
        (r"& A \\ \hline x & 0.5 \\ & (0.2)", "Standard deviations in parentheses.", {}),
        (r"& A \\ \hline x & 0.5 \\ & [0.2]", "", {}),
        (
            r"& A \\ \hline x & 0.5 \\ & (0.2) \\ & [0.01]",
            "Standard errors in parentheses, $p$-values in brackets.",
            {"se": 0.2, "p": 0.01},
        ),
        (r"& A \\ \hline x & 0.5 \\ 95\% CI & [0.1, 0.9]", "", {"interval": [0.1, 0.9]}),
        (r"& A \\ \hline x & 0.5 \\ Pre-trend $p$-value & 0.7", "", {}),
        (r"& ATT & Std. Error & $p$ & N \\ \hline x & 0.5 & 0.2 & 0.01 & 90", "", {"se": 0.2, "p": 0.01, "n": 90}),
        (r"& ATT & CI lower & CI upper \\ \hline x & 0.5 & 0.1 & 0.9", "", {"interval": [0.1, 0.9]}),
        (r"& Estimate (SE) \\ \hline x & 0.5 (0.2)", "", {"se": 0.2}),
        (r"& Mean & SD \\ \hline x & 0.5 & (0.2)", "", {}),
    ],
)
def test_statistics_are_read_in_each_layout(rows, notes, expected):
    assert first_entry(rows, notes) == {"value": 0.5, **expected}
