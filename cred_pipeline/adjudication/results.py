"""Reads a study for the analysis, with either kind of error."""

from cred_pipeline.adjudication.defects import is_pooled
from cred_pipeline.adjudication.pool import load_defects
from cred_pipeline.benchmark.results import load_results, read_results
from cred_pipeline.study import Study
from cred_utils.analysis import defects
from cred_utils.analysis.defects import DefectResults
from cred_utils.analysis.results import Results
from cred_utils.errors import CredError, NotReady, suggest
from cred_utils.matcher import PROTOCOLS

KINDS = ("auto", "real", "injected")


def load_judged(study: Study, errors: str = "auto") -> DefectResults | None:
    """The real defects, if `errors` allows them and any has been judged. With "real", having none stops the run."""
    kind = errors.lower()
    if kind not in KINDS:
        raise CredError(f"`errors` is auto, real or injected, not '{errors}'. {suggest(errors, KINDS)}")
    if kind == "injected" or (kind == "auto" and not is_pooled(study)):
        return None
    catalogue, ties = load_defects(study)
    if catalogue.label.notna().any():
        return DefectResults.of(read_results(study), catalogue, ties)
    if kind == "real":
        raise NotReady("No defect of this study has been judged yet. docs/adjudicate.md gives the steps.")
    return None


def load_errors(study: Study, errors: str = "auto", protocol: str = PROTOCOLS[0]) -> tuple[Results, Results]:
    """The results for the kind of error asked for, and those for the injected errors. The two may be the same.

    With real defects, the second may have no configuration in any sample.
    """
    real = load_judged(study, errors)
    if real and real.capability and len(real.errors):
        return real, read_results(study, protocol)
    if errors.lower() == "real":
        raise NotReady("Recall of real defects needs a valid one, and a detector that has run on every untouched host.")
    injected = load_results(study, protocol)
    return injected, injected


def refresh_defect_leaderboard(study: Study) -> None:
    """Make the table again if it is stale, or remove it if the study no longer supports it."""
    if not study.why_stale("defect_leaderboard"):
        return
    real = load_judged(study)
    if real and real.capability and len(real.errors):
        study.write_table("defect_leaderboard", defects.leaderboard(real).reset_index()[defects.LEADERBOARD])
    else:
        (study.derived / "defect_leaderboard.csv").unlink()
