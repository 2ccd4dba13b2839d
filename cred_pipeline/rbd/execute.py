"""Plans a package's run, finds its interpreters and a sandbox, runs it, and says what stood in the way."""

from dataclasses import dataclass, field, replace
from functools import partial

from cred_pipeline.package.files import Package
from cred_pipeline.rbd import causes
from cred_pipeline.rbd.commands import renderers
from cred_pipeline.rbd.environment import build_command, not_installed, used_libraries
from cred_pipeline.rbd.mend import mended
from cred_pipeline.rbd.plan import Step, plan, reached, runnable
from cred_pipeline.rbd.run import PackageRun, is_bundled, run_package
from cred_pipeline.rbd.stored import run_afresh
from cred_pipeline.runtime import sandbox
from cred_pipeline.runtime.interpreters import Interpreter, find, with_user_commands
from cred_pipeline.runtime.store import Store


@dataclass(frozen=True, kw_only=True)
class Execution:
    """`verdict` is None if every script ran to its end, and otherwise fails or not_checked, with its `cause`.

    `run.scripts` follows the order of `planned`. `blocked` pairs each script that could not run here with the reason.
    `remedy` says how to get missing libraries. It names this machine's programs, so it is no part of `cause`.
    """

    planned: tuple[str, ...] = ()
    run: PackageRun = field(default_factory=PackageRun)
    verdict: str | None = None
    cause: str = ""
    blocked: tuple[tuple[str, str], ...] = ()
    remedy: str = ""


def execute(
    package: Package,
    *,
    rscript: str | None = None,
    python: str | None = None,
    stata: str | None = None,
    timeout: float = 600,
    trust: bool = False,
    store: Store | None = None,
    host_passed: bool = False,
) -> Execution:
    """Run the package on a copy. With `host_passed`, the run ends at the first failure, whatever its cause."""
    steps = plan(package)
    planned = tuple(step.script for step in steps)
    if not steps:
        return Execution(verdict="not_checked", cause="The package has no R, Python or Stata script.")
    interpreters = {}
    for language in sorted({each.language or "" for each in runnable(package).values()} - {""}):
        if found := find(language, rscript, python, stata):
            interpreters[language] = with_user_commands(found) if language == "Stata" else found
    needed = _needed(package, steps)
    missing = _missing(needed, interpreters)
    buildable = {language: names for language, names in needed.items() if language != "Stata"}
    remedy = build_command(package, buildable) if _missing(buildable, interpreters) else ""
    if missing and (host_passed or all(_cannot_start(step, package, interpreters) for step in steps)):
        return Execution(planned=planned, verdict="not_checked", cause=missing, remedy=remedy)
    reason = next(filter(None, map(sandbox.unavailable, interpreters.values() or [None])), None)
    if reason and not (trust or is_bundled(package)):
        advice = "If you trust it with your files and network, pass --trust, or set `trust: true` in the study."
        cause = f"The code was not run, because {reason}. {advice}"
        return Execution(planned=planned, verdict="not_checked", cause=cause)
    run_without = partial(run_package, package, steps, interpreters, timeout=timeout, trusted=bool(reason), store=store)
    run = replace(run_afresh(package, run_without), edits=mended(package)[1])
    blocked: list[tuple[str, str]] = []
    for index, ran in enumerate(run.scripts):
        if ran.ok:
            continue
        so_far = PackageRun(run.scripts[: index + 1], edits=run.edits)
        verdict, cause = causes.explain(so_far, package, interpreters.get("R"))
        if host_passed or (verdict == "fails" and not blocked):
            return Execution(planned=planned, run=so_far, verdict=verdict, cause=cause)
        if steps[index].language in needed.keys() - interpreters.keys():
            cause = f"{ran.script} needs {steps[index].language}, which is not installed."
        blocked.append((ran.script, cause))
        if causes.only_consequences(run.scripts[index:], package):
            run = replace(run, scripts=run.scripts[: index + 1])
            break
    if not blocked:
        return Execution(planned=planned, run=run)
    cause = blocked[0][1]
    return Execution(
        planned=planned, run=run, verdict="not_checked", cause=cause, blocked=tuple(blocked), remedy=remedy
    )


def _needed(package: Package, steps: tuple[Step, ...]) -> dict[str, set[str]]:
    """The languages that the steps use, each with its libraries."""
    code = list(dict.fromkeys(each for step in steps for each in reached(runnable(package)[step.script], package)))
    needed = {}
    for language in dict.fromkeys(each.language for each in code if each.language):
        rendering = {name for each in code if each.language == language for name in renderers(each, package)}
        needed[language] = used_libraries(package, code, language) | rendering
    return needed


def _missing(needed: dict[str, set[str]], interpreters: dict[str, Interpreter]) -> str:
    """Sentences that list the interpreters and libraries that this machine lacks, or "" if it lacks none."""
    lacking = []
    for language, names in needed.items():
        if language not in interpreters:
            lacking.append(f"{language} is not installed.")
        elif absent := not_installed(names, interpreters[language]):
            lacking.append(f"These {language} libraries are not installed: {', '.join(sorted(absent, key=str.lower))}.")
    return " ".join(lacking)


def _cannot_start(step: Step, package: Package, interpreters: dict[str, Interpreter]) -> bool:
    """A Makefile or shell script is worth starting if it has any interpreter, since its parts are independent."""
    needed = _needed(package, (step,))
    if step.language in ("Make", "Shell"):
        return bool(needed) and needed.keys().isdisjoint(interpreters)
    return bool(_missing({step.language: needed[step.language]}, interpreters))
