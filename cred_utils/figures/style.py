"""One colour-blind-safe look for every figure, and prose whose numbers come from the data."""

import re

import seaborn as sns
from cycler import cycler
from IPython.display import Markdown, display

# Okabe and Ito's colours: blue, vermilion, green, orange, purple, sky blue, black, yellow.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000", "#F0E442")
GREY = "#8C8C8C"


def use_style() -> None:
    """Set the shared style. Mathtext is off, so that a name such as `cheap_$1_$2` is drawn as typed."""
    sns.set_theme(
        style="ticks",
        font="DejaVu Sans",
        rc={
            "axes.prop_cycle": cycler(color=PALETTE),
            "axes.labelsize": 9.5,
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlelocation": "left",
            "axes.titlesize": 10,
            "figure.constrained_layout.use": True,
            "figure.figsize": (8, 4.5),
            "font.size": 9,
            "grid.color": "#E8E8E8",
            "legend.fontsize": 8.5,
            "legend.frameon": False,
            "legend.title_fontsize": 8.5,
            "pdf.fonttype": 42,
            "text.parse_math": False,
            "xtick.labelsize": 8.5,
            "ytick.labelsize": 8.5,
        },
    )


def plain(name: object) -> str:
    """A user's text as a Markdown code span, where nothing is read as markup or mathematics."""
    text = " ".join(str(name).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def say(markdown: str) -> None:
    """Show prose. Outside code, `$` is a dollar sign. Pass names that users chose through `plain`."""
    code_or_dollar = r"(?s)(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|(?<!\\)\$"
    text = re.sub(code_or_dollar, lambda found: found[0] if found[1] else "<span>&#36;</span>", markdown)
    display(Markdown(text))
