"""What the study needs to know about each of its three languages."""

import re
from dataclasses import dataclass
from importlib.util import find_spec

from cred_pipeline.runtime.interpreters import Interpreter

_QUOTED = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """`libraries` are those that the prompt promises. `tags` mark a fenced block, the usual one first."""

    suffix: str
    tags: tuple[str, ...]
    software: str
    libraries: tuple[str, ...]
    comment: str
    string: str

    @property
    def script(self) -> str:
        return f"analysis{self.suffix}"

    def without_comments(self, code: str) -> str:
        return re.sub(f"{self.comment}|(?P<kept>{self.string})", lambda found: found["kept"] or " ", code, flags=re.M)


DIALECTS = {
    "Python": Dialect(
        suffix=".py",
        tags=("python", "py", "python3"),
        software="Python 3 with its standard library",
        libraries=("numpy", "pandas", "scipy", "statsmodels", "linearmodels"),
        comment=r"""#.*|^[ \t]*(?P<mark>\"{3}|'{3})[\s\S]*?(?P=mark)""",
        string=r"""(?P<long>\"{3}|'{3})[\s\S]*?(?P=long)|""" + _QUOTED,
    ),
    "R": Dialect(
        suffix=".R",
        tags=("r", "rscript"),
        software="R 4 with its base packages",
        libraries=("jsonlite", "sandwich", "lmtest", "AER", "fixest", "plm", "vars", "survival", "dplyr", "data.table"),
        comment=r"#.*",
        string=_QUOTED,
    ),
    "Stata": Dialect(
        suffix=".do",
        tags=("stata", "do"),
        software="Stata with its official commands and Mata",
        libraries=(),
        comment=r"^[ \t]*\*.*|(?<!\S)//.*|/\*[\s\S]*?\*/",
        string=r'`".*?"\'|"[^"\n]*"',
    ),
}


def missing_libraries(interpreter: Interpreter) -> list[str]:
    """The libraries that the prompt promises and `interpreter` lacks."""
    promised = DIALECTS[interpreter.language].libraries
    if interpreter.language == "Python":
        return [name for name in promised if find_spec(name) is None]
    return [name for name in promised if name not in dict(interpreter.libraries)]
