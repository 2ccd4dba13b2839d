"""Scripts, studies and a stand-in for Stata, for the tests of the agency study. Most use the task ols_robust."""

from dataclasses import replace

import pytest
import yaml

from cred_pipeline.agency.execution import Runner
from cred_pipeline.agency.prompts import fenced
from cred_pipeline.agency.records import read_record
from cred_pipeline.agency.runs import prepare, run_design
from cred_pipeline.agency.tasks import load_task
from cred_pipeline.runtime import sandbox
from cred_pipeline.runtime.interpreters import find
from cred_pipeline.runtime.store import Store
from cred_pipeline.study import load_study
from tests import stata

needs_sandbox_and_r = pytest.mark.skipif(
    find("R") is None or sandbox.unavailable() is not None, reason="the agency study needs the sandbox and R"
)

OLS = load_task("ols_robust")
# Without pandas and statsmodels, a script starts ten times sooner.
PYTHON = """
import json
import numpy as np
data = np.genfromtxt("input.csv", delimiter=",", names=True)
X = np.column_stack([np.ones(len(data)), data["x1"], data["x2"]])
bread = np.linalg.inv(X.T @ X)
b = bread @ X.T @ data["y"]
meat = (X.T * (data["y"] - X @ b) ** 2) @ X
se = np.sqrt(np.diag(bread @ meat @ bread) * len(X) / (len(X) - 3))
rows = [{"term": term, "estimate": b[j], "se": se[j]} for j, term in enumerate(["intercept", "x1", "x2"])]
json.dump({"estimates": rows, "n_obs": len(X)}, open("result.json", "w"))
"""
RIGHT = {"Python": PYTHON, "R": OLS.solutions["R"]}
HC0 = {"Python": PYTHON.replace("len(X) - 3", "len(X)"), "R": RIGHT["R"].replace("HC1", "HC0")}
CRASH = {"Python": "raise ValueError('no such' + ' column')", "R": "stop('no such', ' column')"}

# The one regression that the stand-in knows, which it reports with Stata's bare decimal points.
_REGRESSION = f"""{PYTHON}
text = re.sub(r"\\b0\\.", ".", open("result.json").read())
open("result.json", "w").write(text)
"""


def install_stata(folder, monkeypatch):
    return stata.install(folder, monkeypatch, known={"regress y x1 x2, vce(robust)": _REGRESSION})


def answer(script):
    return f"Here it is.\n\n{fenced(script, '')}\n"


def shell_run(script, language):
    name, program = {"Python": ("analysis.py", "python3"), "R": ("analysis.R", "Rscript")}[language]
    return f"cat > {name} <<'END'\n{script}\nEND\n{program} {name}"


def _shared_store(factory):
    return Store(factory.getbasetemp() / "executions")


def shared_runner(factory, *, seconds=180):
    """Tests share their executions, so that each reference is computed once."""
    installed = {language: find(language) for language in ("Python", "R")}
    return Runner(interpreters=installed, seconds=seconds, store=_shared_store(factory))


def write_study(folder, *specs, settings=None, **design):
    """One run of ols_robust in Python, unless `design` says otherwise."""
    usual = {"tasks": "ols_robust", "languages": "Python", "prompts": "zero-shot", "conditions": "chatbot"}
    models = [spec.model_dump(mode="json", exclude_none=True) for spec in specs]
    agency = usual | {"repetitions": 1, "models": models} | design
    prices = {"overrides": {spec.model: {"input": 2, "cached": 0.2, "output": 10} for spec in specs}}
    file = {"budget_usd": 100, "prices": prices, "agency": agency} | (settings or {})
    (folder / "study.yml").write_text(yaml.safe_dump(file))
    return load_study(folder / "study.yml")


def run_study(study, factory):
    """The table of runs, and the record of the last."""
    tasks, runner = prepare(study)
    runs = run_design(study, tasks, replace(runner, store=_shared_store(factory)))
    done = runs[runs.status == "run"].to_dict("records")
    return runs, read_record(study.build, done[-1]) if done else None
