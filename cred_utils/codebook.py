"""The versioned taxonomy of errors, and the record of one finding.

The four chapters are the CRED paper's. Its sub-codes are not public, so these are a reconstruction.
The detector prompt and the codebook page of the manual are generated from this module.
"""

import hashlib
import json
from dataclasses import asdict, astuple, dataclass
from typing import Any

VERSION = "0.92-r1"

CHAPTERS = {
    "PTI": "Prose–table inconsistency",
    "PCI": "Paper–code inconsistency",
    "DAT": "Data integrity",
    "EXE": "Execution and reproducibility",
}

SEVERITIES = {
    "minor": "A local slip that changes no conclusion.",
    "moderate": "Materially wrong, but confined to one result or one step.",
    "severe": "Could overturn a headline result.",
}


@dataclass(frozen=True)
class Code:
    """One kind of error, with the rule by which it shows in a package."""

    name: str
    title: str
    definition: str
    rule: str
    example: str
    look_alike: str

    @property
    def chapter(self) -> str:
        return self.name[:3]


_CODES = (
    Code(
        "PTI-NUM",
        "Numeric mismatch",
        "A number in the manuscript differs from the table cell that it reports.",
        "The sentence and the cell describe one quantity, and no rounding of either gives the other.",
        "The text gives a standard error of 0.041; the cell has 0.036.",
        "A rounded value, a value derived from cells, or a number from cited work.",
    ),
    Code(
        "PTI-SIGN",
        "Sign flip",
        "The manuscript gives a result the opposite direction from its table.",
        "A sign, or a word such as 'raises' or 'lowers', contradicts the sign of the cell.",
        "The text says that the law raised deaths by 0.31; the cell has -0.31.",
        "A fall stated as a positive amount: 'deaths fell by 0.31' for a cell of -0.31.",
    ),
    Code(
        "PTI-SIG",
        "Significance flip",
        "A claim of significance disagrees with the table, or a table's statistics disagree with each other.",
        "The stated level, stars, p-value or interval cannot follow from the estimate and its standard error.",
        "The text calls an estimate significant at 5 percent; the table has 0.020 with a standard error of 0.019.",
        "Stars under another legend, or a bootstrap p-value that is labelled as one.",
    ),
    Code(
        "PTI-UNIT",
        "Unit disagreement",
        "The manuscript states a result in another unit or scale than the table's.",
        "The digits agree, but the unit or the power of ten that the table states does not.",
        "The text says 3.2 percentage points; the outcome is in logs and the cell has 0.032.",
        "A share of 0.032 reported as 3.2 percentage points.",
    ),
    Code(
        "PCI-EST",
        "Estimation choice",
        "The manuscript describes another estimator, specification or method of inference than the code uses.",
        "The call that produces the result has other clustering, fixed effects, weights, controls or tuning values.",
        "The text says that errors are clustered by state; the main model clusters by county.",
        "A robustness check that is described as one, or a library default that matches the text.",
    ),
    Code(
        "PCI-SAMPLE",
        "Sample",
        "The manuscript describes another sample than the code selects.",
        "A filter on the way to the result keeps other years, ages, places or units than the text says.",
        "The text keeps adults aged 25 to 64; the code keeps ages 21 to 64.",
        "One bound written in two ways: 'age < 65' and 'up to 64'.",
    ),
    Code(
        "PCI-TIME",
        "Treatment timing",
        "The manuscript dates the treatment differently from the code.",
        "The code switches treatment on, or sets the reference period, at another date than the text gives.",
        "The text dates the reform to 2014; the code sets post to year >= 2015.",
        "A law passed late in one year and coded from the next, where the text says so.",
    ),
    Code(
        "PCI-VAR",
        "Variable construction",
        "The manuscript defines a variable differently from the code.",
        "The assignment that builds the variable has another transformation, threshold or denominator.",
        "The text splits counties at the median; the code splits them at the mean.",
        "An equivalent formula, or a variable that no reported result uses.",
    ),
    Code(
        "DAT-SYNTH",
        "Synthetic data",
        "Simulated values stand in for data that the manuscript presents as observed.",
        "A random draw reaches an outcome or a regressor of a reported result.",
        "Employment is overwritten with rnorm() draws before the regression.",
        "A bootstrap, a permutation test, jitter in a plot, or a simulation that is described as one.",
    ),
    Code(
        "DAT-FAB",
        "Fabricated values",
        "Typed numbers stand in for estimates or observations.",
        "A reported estimate, standard error or series is a literal, or another result times a constant.",
        "The table script sets a coefficient to -0.052 in place of reading it from the model.",
        "Typed policy dates, price indices or other facts with a source.",
    ),
    Code(
        "DAT-OUTCOME",
        "Outcome-dependent change",
        "Data are altered or selected by their outcome or treatment status, and the manuscript does not say so.",
        "An outcome is shifted for treated units, or rows are dropped by outcome or residual, before estimation.",
        "Treated rows with a positive residual are dropped and the model is fitted again.",
        "Trimming or winsorising that the manuscript describes, or dropping missing values.",
    ),
    Code(
        "EXE-RUN",
        "Failure to run",
        "The code does not run from start to end.",
        "The reproduction record shows a script that fails, hangs or writes none of its tables.",
        "The analysis script reads a file that no earlier script writes.",
        "A library, interpreter, network or restricted input that the checking machine lacks.",
    ),
    Code(
        "EXE-TABLE",
        "Table not regenerated",
        "A table in the paper is not what the code produces.",
        "A cell of the paper's table differs from the generated one by more than rounding.",
        "The paper's table has 0.53; running the code gives 0.93.",
        "The same value at another precision, or stars under another legend.",
    ),
)
CODES = {code.name: code for code in _CODES}


@dataclass(frozen=True)
class Place:
    """Verbatim text in a package. `file` is relative to the package and `line` starts at 1."""

    file: str
    line: int | None
    quote: str


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One reported defect. `counterpart` is the other side of the contradiction, and `confidence` is 0 to 100."""

    quote: str
    file: str
    line: int | None
    chapter: str
    code: str | None
    rationale: str
    severity: str
    confidence: float
    counterpart: Place | None = None

    @classmethod
    def at(
        cls,
        place: Place,
        code: str,
        rationale: str,
        *,
        severity: str = "moderate",
        confidence: float,
        counterpart: Place | None = None,
    ) -> "Finding":
        """A finding at `place`, in the chapter of its sub-code."""
        return cls(
            quote=place.quote,
            file=place.file,
            line=place.line,
            chapter=CODES[code].chapter,
            code=code,
            rationale=rationale,
            severity=severity,
            confidence=confidence,
            counterpart=counterpart,
        )

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Finding":
        """The inverse of `to_dict`."""
        other = stored["counterpart"]
        return cls(**{**stored, "counterpart": other and Place(**other)})

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def place(self) -> Place:
        return Place(self.file, self.line, self.quote)


@dataclass(frozen=True)
class Codebook:
    """The standard sub-codes, and those that a study adds to the four chapters."""

    added: tuple[Code, ...] = ()

    @property
    def codes(self) -> dict[str, Code]:
        return CODES | {code.name: code for code in self.added}

    @property
    def version(self) -> str:
        """`VERSION`, followed by a hash of the added codes if there are any."""
        if not self.added:
            return VERSION
        text = json.dumps([astuple(code) for code in self.added])
        return f"{VERSION}+{hashlib.sha256(text.encode()).hexdigest()[:8]}"

    def as_markdown(self) -> str:
        """The whole codebook, for the prompt and the manual."""
        lines = []
        for chapter, title in CHAPTERS.items():
            lines += [f"## {chapter}: {title}", ""]
            for code in (code for code in self.codes.values() if code.chapter == chapter):
                lines += [
                    f"**{code.name}, {code.title.lower()}.** {code.definition}",
                    "",
                    f"- Rule: {code.rule}",
                    f"- Example: {code.example}",
                    f"- Not an error: {code.look_alike}",
                    "",
                ]
        lines += ["## Severity", "", *(f"- `{name}`: {meaning}" for name, meaning in SEVERITIES.items())]
        return "\n".join(lines) + "\n"


def as_markdown() -> str:
    """The standard codebook."""
    return Codebook().as_markdown()
