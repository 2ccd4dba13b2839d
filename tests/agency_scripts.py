"""Scripts, studies and a stand-in for Stata, for the tests of the agency study. Most use the task ols_robust."""

import sys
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

# As documented for batch mode: nothing on the terminal, a log named after the do-file, and exit code 0 even on error.
# It knows one regression, which it reports with Stata's bare decimal points.
_STATA = f"""#!{sys.executable}
import re, sys
assert sys.argv[1:3] == ["-b", "do"]
code, log = open(sys.argv[3]).read(), open(sys.argv[3][:-3] + ".log", "w")
log.write(f"Serial number: 12345\\nLicensed to: a university\\n\\n. do {{sys.argv[3]}}\\n\\n")
if "regress y x1 x2, vce(robust)" in code:
    exec({PYTHON!r})
    text = re.sub(r"\\b0\\.", ".", open("result.json").read())
    open("result.json", "w").write(text)
    log.write(". capture confirm variable z\\n\\nend of do-file\\n")
elif code.startswith("display"):
    log.write("1\\n\\nend of do-file\\n")
else:
    log.write("variable z not found\\nr(111);\\n\\nend of do-file\\nr(111);\\n")
"""


def install_stata(folder, monkeypatch):
    program = folder / "stata" / "stata-mp"
    (program.parent / "ado").mkdir(parents=True)
    program.write_text(_STATA)
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=":")
    return program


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
