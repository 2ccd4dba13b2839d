"""The data-integrity check: simulated data, typed results, and data changed or chosen by their outcome."""

from cred_utils.detectors.data_integrity import alterations, draws, estimates, selection, typed
from cred_utils.detectors.data_integrity.analysis import Analysis
from cred_utils.detectors.data_integrity.disclosure import Manuscript
from cred_utils.detectors.data_integrity.statistics import statistic
from cred_utils.detectors.data_integrity.suspects import as_findings
from cred_utils.detectors.result import CheckResult
from cred_utils.package.code import read_program
from cred_utils.package.files import Package

__all__ = ["check"]

RULES = (
    draws.random_draws,
    alterations.altered_outcomes,
    selection.dropped_rows,
    estimates.typed_results,
    estimates.formatted_results,
    typed.typed_tables,
    typed.typed_series,
)


def check(package: Package) -> CheckResult:
    """Nothing is run, and no data file is opened."""
    if not package.scripts:
        return CheckResult(unchecked={"manuscripts with no code in which to follow the data": 1})
    scripts = tuple(script for script in package.scripts if not script.is_shelved)
    code, paper = Analysis(read_program(scripts)), Manuscript(package)
    suspects = (suspect for rule in RULES for suspect in rule(code, paper))
    findings = as_findings(each for each in suspects if not code.exhibits.is_superseded(each.node.source))
    checked, unchecked = _coverage(code)
    return CheckResult(findings, checked, unchecked)


def _coverage(code: Analysis) -> tuple[dict[str, int], dict[str, int]]:
    known = {model.fit.call for model in code.models if model.outcomes}
    checked = {
        "models whose data were followed back through the code": len(known),
        "random draws followed forward": sum(map(draws.is_draw, code.program.nodes)),
        "row filters on the way to a model": len(
            {each.step for each in code.selections if code.models_after(each.step)}
        ),
        "assignments of a result examined for typed numbers": sum(bool(statistic(each.name)) for each in code.changes),
    }
    unchecked = {
        "models whose outcome could not be read": len({fit.call for fit in code.fits} - known),
        "sets of scripts with no recognised model, so that outcomes are unknown": int(not code.fits),
        "reads of outside data, whose contents were not examined": len(code.flow.outside_reads()),
    }
    return {key: n for key, n in checked.items() if n}, {key: n for key, n in unchecked.items() if n}
