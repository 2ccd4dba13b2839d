"""What the README and the environment files tell, and what they seem to leave out."""

import re
from collections.abc import Iterator
from posixpath import basename, splitext

from cred_pipeline.checks.audit.code import README, Code
from cred_pipeline.checks.audit.facts import Fact, some
from cred_pipeline.package.code import parse
from cred_pipeline.package.extract import UNREAD
from cred_pipeline.package.files import Package
from cred_pipeline.package.folder import MAX_TEXT_BYTES
from cred_pipeline.package.source import Source
from cred_pipeline.rbd.environment import _DISTRIBUTIONS, used_libraries
from cred_pipeline.runtime.files import read_text

# The sections of Vilhuber, Connolly, Koren, Llull and Morrow (2022), "A template README for social science replication
# packages", doi:10.5281/zenodo.7293838. One seems missing only if none of its words occurs anywhere in a README.
_SECTIONS = {
    "Data Availability and Provenance Statements": r"availab|provenance|source|obtain|download|access|come from",
    "Dataset list": r"data ?(?:set|file)|\.(?:dta|csv|xlsx?|rds|rdata)\b|data/|# *data",
    "Computational requirements": r"requir|software|version|depend|install|(?:stata|\bR|python|matlab) \(?v?\d",
    "Description of programs/code": r"program|script|do.?file|\.(?:do|r|py|m|rmd|qmd|ipynb)\b|code/|# *code",
    "Instructions to Replicators": r"instruction|\brun|execut|to (?:replicate|reproduce)|usage|\bmake\b",
    "List of tables and programs": r"\btables?\b|\bfig(?:ure)?s?\b|exhibit",
    "References": r"reference|citation|\bcite|bibliograph|\bdoi\b",
}
_ENVIRONMENT = re.compile(
    r"(?i).*(?:requirements|environment|dependencies|session.?info|packages|replicat).*\.(?:txt|in|ya?ml|md)|.*\.lock"
    r"|description|pipfile|dockerfile|pyproject\.toml|setup\.(?:py|cfg)|stata\.trk|(?:conda|env).*\.ya?ml"
)
_INSTALLS = re.compile(r"install\.packages|install_\w+\(|p_load|pkg_install|groundhog|(?:ssc|net|pip3?|conda) +inst")
# Stata has no import, so only these well-known commands from its users are recognised.
_STATA_COMMANDS = dict.fromkeys(("esttab", "estout", "eststo", "estadd", "estpost"), "estout")
_STATA_COMMANDS |= {"gcollapse": "gtools", "gegen": "gtools", "rdplot": "rdrobust", "iebaltab": "ietoolkit"}
_NAMED_ALIKE = """reghdfe ivreghdfe ppmlhdfe ivreg2 xtivreg2 outreg2 outreg coefplot binscatter binsreg rdrobust
rddensity boottest ritest psmatch2 synth csdid did_multiplegt did_imputation eventstudyinteract winsor winsor2
spmap shp2dta texsave regsave tabout listtex parmest unique distinct carryforward grc1leg xtabond2"""
_STATA_COMMANDS |= {name: name for name in _NAMED_ALIKE.split()}


def readme_facts(package: Package) -> Iterator[Fact]:
    readmes = _readmes(package)
    if readmes == []:
        yield Fact("readme", "", None, "The package has no file named README.")
    elif readmes:
        text = "\n".join(each.text for each in readmes)
        for section, words in _SECTIONS.items():
            if not re.search(words, text, re.IGNORECASE):
                detail = f'The section "{section}" of the Social Science Data Editors\' template seems to be missing.'
                yield Fact("readme", readmes[0].path, None, detail)


def library_facts(code: Code) -> Iterator[Fact]:
    declared = _declared(code)
    seen = set()
    for script in code.scripts:
        new = {name: line for name, line in _libraries(script, code).items() if (script.language, name) not in seen}
        seen |= {(script.language, name) for name in new}
        for name, line in new.items():
            yield Fact("library", script.path, line, f"The {script.language} library {name} is used here.")
        if declared is not None and (absent := [name for name in new if not _is_among(name, declared)]):
            detail = f"This script uses {some(absent, 40)}, which no README or environment file names."
            yield Fact("undeclared_library", script.path, new[absent[0]], detail)


def _readmes(package: Package) -> list[Source] | None:
    """None if there is a README that could not be read."""
    read = [each for each in package.extras if README.search(each.path)]
    stems = {splitext(each.path)[0].lower() for each in read if not each.text.startswith(UNREAD.partition("{")[0])}
    files = [file for file in package.files if README.search(file)]
    is_unread = any(splitext(file)[0].lower() not in stems for file in files if "/" not in file or not stems)
    return None if is_unread else sorted(read, key=lambda each: each.path.count("/"))


def _declared(code: Code) -> set[str] | None:
    """The words of all that may declare a library. A library that is shipped, or that a script installs, counts."""
    package, readmes = code.package, _readmes(code.package)
    if readmes is None:
        return None
    texts = [each.text for each in readmes] + [file for file in package.files if file.endswith((".ado", "DESCRIPTION"))]
    for path in (package.root / file for file in package.files if _ENVIRONMENT.fullmatch(basename(file))):
        if path.stat().st_size <= MAX_TEXT_BYTES:  # a larger one, such as replication.txt, holds data
            texts.append(read_text(path))
    installers = [each.text for each in code.everything if _INSTALLS.search(each.text)]
    texts += [re.sub(r"library\([\w.]+\)", "", text) for text in installers]
    return set(re.findall(r"[a-z0-9]+", "\n".join(texts).lower()))


def _is_among(library: str, words: set[str]) -> bool:
    names = [library, _DISTRIBUTIONS.get(library, library)]
    names += [command for command, name in _STATA_COMMANDS.items() if name == library]
    return any(words.issuperset(re.findall(r"[a-z0-9]+", name.lower())) for name in names)


def _libraries(script: Source, code: Code) -> dict[str, int]:
    """Each library of a script, with the line that first names it."""
    lines: dict[str, int] = {}
    text = code.text[script]
    if script.language == "Stata":
        for call in parse(script).children:
            if call.name in _STATA_COMMANDS:
                lines.setdefault(_STATA_COMMANDS[call.name], script.line_of(call.start))
        return lines
    for name in sorted(used_libraries(code.package, [script], script.language or "")):
        word = re.escape(name)
        loads = rf"(?:(?:library|require)\(['\"]?|(?:import|from) +){word}\b|\b{word}::"
        if found := re.search(loads, text) or re.search(rf"\b{word}\b", text):
            lines[name] = script.line_of(found.start())
    return dict(sorted(lines.items(), key=lambda item: item[1]))
