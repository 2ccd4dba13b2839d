"""A small analysis into which the tests of the data-integrity check put one statement."""

from cred_utils.detectors.data_integrity import check
from cred_utils.package.files import read_package
from tests.packages import document, write_package

R = """library(fixest)
d <- read.csv("raw.csv")
d$wage <- d$earnings / d$hours
{}
fit <- feols(wage ~ reform + tenure | firm + year, data = d, weights = ~size)
{}
"""
PYTHON = """import numpy as np, pandas as pd, statsmodels.formula.api as smf
d = pd.read_csv("raw.csv")
d["wage"] = d["earnings"] / d["hours"]
{}
fit = smf.ols("wage ~ reform + tenure", data=d).fit()
{}
"""
STATA = """use raw, clear
generate wage = earnings / hours
{}
regress wage reform tenure, vce(cluster firm)
{}
"""
SCRIPTS = {"R": R, "py": PYTHON, "do": STATA}


def check_files(root, files, prose="We study wages."):
    return check(read_package(write_package(root, {"paper.tex": document(prose)} | files)))


def findings(root, before="", after="", *, language="R", prose="We study wages."):
    """What is found when `before` runs ahead of the model and `after` follows it."""
    return check_files(root, {f"run.{language}": SCRIPTS[language].format(before, after)}, prose).reports


def tiers(root, before="", after="", *, language="R", prose="We study wages."):
    """The number of findings and of leads."""
    result = check_files(root, {f"run.{language}": SCRIPTS[language].format(before, after)}, prose)
    return len(result.findings), len(result.leads)
