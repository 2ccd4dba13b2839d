"""Runs one script on one draw of the data, in the sandbox, and keeps what it did."""

import site
import sys
import tempfile
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from joblib import cpu_count

from cred_pipeline import runtime
from cred_pipeline.agency.languages import DIALECTS
from cred_pipeline.runtime import sandbox
from cred_pipeline.runtime.files import decode
from cred_pipeline.runtime.interpreters import Interpreter
from cred_pipeline.runtime.scripts import run_script
from cred_pipeline.runtime.store import Store, digest, source_digest
from cred_utils.errors import CredError

INPUT, RESULT = "input.csv", "result.json"
CORES = cpu_count()

_KEPT_OUTPUT, _KEPT_RESULT = 20_000, 1_000_000
# More runs wait on models than there are cores, and a crowded machine would push scripts over their time limit.
_A_CORE = threading.BoundedSemaphore(CORES)


@dataclass(frozen=True, kw_only=True)
class Execution:
    """`result` is the text of result.json, or None if there is none. `limit` names a limit that stopped the script."""

    exit_code: int
    limit: str | None
    output: str
    seconds: float
    result: str | None

    @property
    def ok(self) -> bool:
        return self.exit_code == 0 and self.limit is None

    @property
    def ending(self) -> str:
        return f"stopped at the {self.limit} limit" if self.limit else f"exit code {self.exit_code}"

    def report(self, characters: int = _KEPT_OUTPUT) -> str:
        """The end of the output, and how the script ended."""
        return f"{self.output[-characters:].rstrip()}\n[{self.ending}]".lstrip("\n")


@dataclass(frozen=True, kw_only=True)
class Runner:
    """`interpreters` are the installed languages. With a `store`, the same script runs once on the same data.

    `trusted` lets a script run where there is no sandbox, and is never set for a model's code.
    """

    interpreters: Mapping[str, Interpreter]
    seconds: float
    store: Store | None = None
    trusted: bool = False

    def execute(self, script: str, language: str, data: str) -> Execution:
        """Run `script` in a new folder that holds only it and `data`, so no earlier result can be taken for its own."""
        interpreter = self.interpreters[language]
        if self.store is None:
            return Execution(**self._execute(script, interpreter, data))
        key = digest(_environment(interpreter), self.seconds, script, data)
        return Execution(**self.store.get_or_make(key, lambda: self._execute(script, interpreter, data)))

    def _execute(self, script: str, interpreter: Interpreter, data: str) -> dict[str, Any]:
        name = DIALECTS[interpreter.language].script
        limits = sandbox.Limits(seconds=self.seconds, disk_mb=1024, kept_characters=_KEPT_OUTPUT)
        with _A_CORE, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch)
            (folder / INPUT).write_bytes(data.encode())
            # Stata does not run a last line that lacks its line end.
            (folder / name).write_bytes(f"{script}\n".encode(errors="replace"))
            outcome = run_script(interpreter, name, folder, limits=limits, trusted=self.trusted)
            result = _read_result(folder / RESULT)
        output, seconds = _without_installation(outcome.output, interpreter), round(outcome.seconds, 3)
        return asdict(
            Execution(exit_code=outcome.exit_code, limit=outcome.limit, output=output, seconds=seconds, result=result)
        )

    def require_hidden(self, paths: Iterable[Path]) -> None:
        """Refuse to go on if the sandbox shows any of `paths`, as it would under an interpreter's libraries."""
        names = [str(path.resolve()) for path in paths]
        probe = ["sh", "-c", 'for path; do if [ -e "$path" ]; then echo "$path"; exit 3; fi; done', "sh", *names]
        for interpreter in self.interpreters.values():
            with tempfile.TemporaryDirectory() as scratch:
                seen = sandbox.run(probe, Path(scratch), interpreter=interpreter)
            if seen.exit_code == 3:
                raise CredError(
                    f"A script could read {seen.output.strip()}, because it lies among the installed programs that "
                    "the sandbox shows. Move it elsewhere, such as to your home folder."
                )


def _read_result(path: Path) -> str | None:
    """A link is not followed: out here it could point at a file that the script could not see."""
    with suppress(OSError):
        if not path.is_symlink() and path.is_file():
            with path.open("rb") as stream:
                return decode(stream.read(_KEPT_RESULT))
    return None


def _without_installation(output: str, interpreter: Interpreter) -> str:
    """The output without the installation's folders. It goes back to the model, and they may name the user."""
    for prefix in (Path(sys.prefix), Path(sys.base_prefix), interpreter.program.parents[1]):
        if len(prefix.parts) > 2:
            output = output.replace(f"{prefix}/", ".../")
    return output


@cache
def _environment(interpreter: Interpreter) -> str:
    """A hash of what an execution depends on besides its script, data and time limit."""
    folders = [*site.getsitepackages(), site.getusersitepackages()] if interpreter.language == "Python" else []
    installed = sorted(path.name for folder in folders for path in Path(folder).glob("*-info"))
    runners = [Path(runtime.__file__).with_name(name) for name in ("sandbox.py", "scripts.py", "stata.py")]
    code = source_digest(Path(__file__), *runners)
    return digest(interpreter.language, interpreter.version, interpreter.libraries, installed, code)
