"""Plans a package's run, finds its interpreters and a sandbox, runs it, and says what stood in the way."""

from dataclasses import dataclass, field

from cred_pipeline.package.files import Package
from cred_pipeline.rbd import causes
from cred_pipeline.rbd.plan import missing_software, plan
from cred_pipeline.rbd.run import PackageRun, is_bundled, run_package
from cred_pipeline.runtime import sandbox
from cred_pipeline.runtime.interpreters import find
from cred_pipeline.runtime.store import Store


@dataclass(frozen=True, kw_only=True)
class Execution:
    """`verdict` is None if every script ran to its end, and otherwise fails or not_checked, with its `cause`.

    `run.scripts` follows the order of `planned`. `blocked` pairs each script that could not run here with the reason.
    """

    planned: tuple[str, ...] = ()
    run: PackageRun = field(default_factory=PackageRun)
    verdict: str | None = None
    cause: str = ""
    blocked: tuple[tuple[str, str], ...] = ()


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
    """Run the package on a copy. With `host_passed`, the run stops at the first failure, whatever its cause."""
    steps = plan(package)
    planned = tuple(step.script for step in steps)
    if not steps:
        return Execution(verdict="not_checked", cause="The package has no R, Python or Stata script.")
    if missing := missing_software(package, steps, rscript):
        return Execution(planned=planned, verdict="not_checked", cause=missing)
    interpreters = {step.language: found for step in steps if (found := find(step.language, rscript))}
    reason = next(filter(None, map(sandbox.unavailable, interpreters.values())), None)
    if reason and not (trust or is_bundled(package)):
        advice = "If you trust it with your files and network, pass --trust, or set `trust: true` in the study."
        cause = f"The code was not run, because {reason}. {advice}"
        return Execution(planned=planned, verdict="not_checked", cause=cause)
    run = run_package(package, steps, interpreters, timeout=timeout, trusted=bool(reason), store=store)
    if run.scripts[-1].ok:
        return Execution(planned=planned, run=run)
    verdict, cause = causes.explain(run, package)
    return Execution(planned=planned, run=run, verdict=verdict, cause=cause)
