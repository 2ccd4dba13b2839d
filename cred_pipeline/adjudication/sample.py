"""Draws the precision sample: eligible papers that are not hosts, in the hosts' mix of methods."""

import os
import re
from pathlib import Path

import pandas as pd

from cred_pipeline.package.files import Package, open_package
from cred_pipeline.runtime.store import digest
from cred_pipeline.study import Study
from cred_utils.errors import CredError, NotReady

_METHODS = {
    "DiD": r"diff(?:erences?)?[- ]+in[- ]+diff|triple[- ]+diff|two[- ]+way fixed|(?-i:\b(?:D[iI]?D|DDD|TWFE)\b)",
    "RD": r"regression[- ]+(?:discontinuity|kink)|running variable|(?-i:\bRDD?\b)",
    "IV": r"instrumental[- ]+variable|two[- ]+stage least|first[- ]+stage|(?-i:\b(?:IV|2SLS|TSLS)\b)",
    "experiment": r"randomi[sz]ed|random(?:ly)? assign|field experiment|(?-i:\bRCT\b)",
    "event study": r"event[- ]+stud",
    "synthetic control": r"synthetic[- ]+control",
}
_SPELLINGS = {name.lower(): name for name in _METHODS} | {"rdd": "RD", "rct": "experiment"}
_TITLE = re.compile(
    r"\\title\s*(?:\[[^\]]*\])?\s*\{(.*?)(?:\\thanks|\\footnote|\\author|\\date|\\begin|\n\n)", re.DOTALL
)


def stratum(method: str) -> str:
    """One name for the usual spellings of a method."""
    known = (name for name, pattern in _METHODS.items() if re.search(pattern, method, re.IGNORECASE))
    return _SPELLINGS.get(method.strip().lower()) or next(known, method.strip().lower())


def method_of(package: Package) -> str:
    """The method in `cred.yml`, or else the one that the manuscript names most often, or `other`."""
    if package.overrides.method:
        return stratum(package.overrides.method)
    text = " ".join(" ".join(source.uncommented for source in package.manuscript).split())
    mentions = {name: len(re.findall(pattern, text, re.IGNORECASE)) for name, pattern in _METHODS.items()}
    return max(mentions, key=mentions.__getitem__) if any(mentions.values()) else "other"


def _marks(package: Package) -> set[str]:
    """What a copy or another version of a paper shares with it: the manuscript, or a title of some length."""
    if not package.documents:
        raise CredError("The package has no manuscript.")
    title = _TITLE.search(package.main.uncommented)
    letters = re.sub(r"\\[A-Za-z]+|\W", "", title[1]).casefold() if title else ""
    return {digest([source.text for source in package.manuscript]), *([letters] if len(letters) >= 20 else [])}


def host_methods(study: Study) -> tuple[pd.Series, set[str]]:
    """The method of each host that carries errors, and the marks of every host."""
    methods, marks = {}, set()
    for folder in study.host_folders if study.hosts.is_dir() else ():
        try:
            with open_package(folder) as package:
                methods[folder.name] = method_of(package)
                marks |= _marks(package)
        except CredError:
            continue  # the gate reports it, and it carries no error
    try:
        used = set(study.read_table("errors").host)
    except NotReady:
        used = set(methods)
    return pd.Series({host: method for host, method in methods.items() if host in used}, dtype="str"), marks


def _describe(path: Path, hosts: set[str], exclude_python: bool) -> tuple[str | None, str | None]:
    """A package's method, and why it is not eligible."""
    try:
        with open_package(path) as package:
            reasons = {
                "a host": bool(_marks(package) & hosts),
                "no code": not package.scripts,
                "holds Python": exclude_python
                and any(file.lower().endswith((".py", ".ipynb")) for file in package.files),
            }
            return method_of(package), next((reason for reason, holds in reasons.items() if holds), None)
    except CredError:
        return None, "no readable manuscript"


def allocate(size: int, mix: pd.Series, available: pd.Series) -> pd.Series:
    """Papers for each method, in proportion to `mix` by Sainte-Laguë's rule and within what is `available`.

    The places of a method that runs out go to the others in `mix`, and last to methods that no host has.
    """
    weights = mix.reindex(available.index, fill_value=0)
    places = [
        (weights[method] == 0, -(weights[method] or papers) / (place + 0.5), method)
        for method, papers in available.items()
        for place in range(papers)
    ]
    taken = pd.Series([method for *_, method in sorted(places)[:size]], dtype="str").value_counts()
    return taken.reindex(available.index, fill_value=0)


def draw_sample(study: Study) -> pd.DataFrame:
    """Each package of the corpus with its `method`, its cause of `exclusion` if any, and whether it is `sampled`.

    Within a method, papers are taken in the order of a hash of the seed and their path. A corpus that grows
    therefore keeps most of its sample, and the labels made so far.
    """
    methods, marks = host_methods(study)
    rows = [
        (Path(os.path.relpath(path, study.folder)).as_posix(), *_describe(path, marks, study.review.exclude_python))
        for path in study.corpus
    ]
    papers = pd.DataFrame(rows, columns=["package", "method", "exclusion"], dtype="str")
    eligible = papers[papers.exclusion.isna()].sort_values(
        "package", key=lambda names: names.map(lambda name: digest(study.seed, name))
    )
    quotas = allocate(study.review.papers, methods.value_counts(), eligible.method.value_counts())
    chosen = eligible[eligible.groupby("method").cumcount() < eligible.method.map(quotas.to_dict()).astype(int)]
    return papers.assign(
        sampled=papers.index.isin(chosen.index),
        host_share=papers.method.map(methods.value_counts(normalize=True).to_dict()),
    ).sort_values("package", ignore_index=True)
