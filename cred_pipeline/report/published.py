"""The figures that the CRED paper states in its prose."""

import pandas as pd

from cred_pipeline.runtime.bundled import bundled_folder
from cred_utils.analysis.intervals import wilson

SOURCE = "Source: published in the CRED paper, on its own hosts and errors."


def published(topic: str) -> pd.DataFrame:
    """One topic's rows, indexed by `key`. A range runs from `value` to `upper`."""
    table = pd.read_csv(bundled_folder() / "data" / "published" / "cred.csv", dtype={"section": "str"})
    return table.set_index(["topic", "key"]).xs(topic)


def quoted(topic: str) -> pd.DataFrame:
    """The same rows as text, for a reader."""
    units = {"percent": "{}%", "usd": "${}", "points": "{} points", "times": "{} times", "number": "{}"}

    def text(row: pd.Series) -> str:
        shape = units.get(row.unit, f"{{}} {row.unit}")
        return " to ".join(shape.format(f"{each:,g}") for each in (row.value, row.upper) if pd.notna(each))

    table = published(topic)
    shown = {"Published in the CRED paper": table.statement, "Figure": table.apply(text, axis=1)}
    return pd.DataFrame({**shown, "Section": table.section}).set_index("Published in the CRED paper")


def published_precision() -> pd.DataFrame:
    """The paper's counts, with the intervals computed here."""
    stated = published("precision").value
    names = {"all": "", "DAT": "dat_", "EXE": "exe_"}
    rows = {name: stated[[f"{prefix}valid", f"{prefix}findings"]].to_numpy(int) for name, prefix in names.items()}
    counts = pd.DataFrame(rows, index=["valid", "findings"]).T
    return counts.join(wilson(counts.valid, counts.findings))
