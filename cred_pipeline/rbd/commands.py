"""The command that runs each kind of step: a script, a notebook, a literate document, a Makefile or a shell script."""

import posixpath
import re
from collections.abc import Mapping
from pathlib import Path

from cred_pipeline.package.files import Package
from cred_pipeline.package.literate import LITERATE, chunks, code_of, notebook_text
from cred_pipeline.package.source import Source
from cred_pipeline.rbd.plan import Step, runnable
from cred_pipeline.rbd.workspace import OURS, notebook, write_new
from cred_pipeline.runtime.files import read_text
from cred_pipeline.runtime.interpreters import Interpreter

# Unlike rmarkdown and Quarto, knitr needs no pandoc or LaTeX. Left alone, it would go on after an error.
_KNIT = (
    "local({ file <- commandArgs(TRUE); knitr::opts_chunk$set(error = FALSE); "
    "declared <- knitr::knit_params(readLines(file)); "
    "if (length(declared)) params <<- lapply(declared, `[[`, 'value'); "
    "invisible(knitr::knit(file, envir = globalenv(), quiet = TRUE)) })"
)
_SWEAVE = "Sweave(commandArgs(TRUE), encoding = 'UTF-8')"
_FOR_KNITR = re.compile(r"""knitr|opts_chunk|^<<.*(?:["']|\w\.\w+ *=).*>>=""", re.MULTILINE)
_EXECUTE = ("-m", "nbconvert", "--to=notebook", "--execute", "--inplace", "--ExecutePreprocessor.kernel_name=python3")


def renderers(code: Source, package: Package) -> tuple[str, ...]:
    """The libraries that it takes to run a notebook or document."""
    source = next((each for each in package.extras if each.path == code.path and each.suffix in LITERATE), None)
    if source is None or code.language == "Stata":
        return ()
    if code.language == "Python":
        return ("nbconvert", "ipykernel")
    is_sweave = source.suffix in (".rnw", ".snw") and not _FOR_KNITR.search(source.text)
    return () if is_sweave or source.suffix == ".ipynb" else ("knitr",)


def command(step: Step, package: Package, copy: Path, interpreters: Mapping[str, Interpreter]) -> list[str]:
    """The command line, which ends with the file to run. A file that it needs is written to `copy`."""
    name, suffix = step.script, runnable(package)[step.script].suffix
    options: list[str] = []
    if step.language == "Make":
        return _make(step, package, copy)
    if step.language == "Python" and suffix in LITERATE:
        options = list(_EXECUTE)
        if suffix != ".ipynb":
            name = f"{posixpath.splitext(name)[0]}.ipynb"
            write_new(copy, name, _as_notebook(Source(step.script, read_text(copy / step.script))))
    elif step.language == "R" and suffix in LITERATE - {".ipynb"}:
        options = ["-e", _KNIT if renderers(runnable(package)[name], package) else _SWEAVE]
    elif suffix in LITERATE:  # R or Stata in a notebook runs as a plain script
        text = read_text(copy / name)
        document = Source(name, notebook_text(name, text.encode()) if suffix == ".ipynb" else text)
        name = f"{OURS}/{posixpath.basename(name)}.{'R' if step.language == 'R' else 'do'}"
        write_new(copy, name, next(code.text for code in code_of(document) if code.language == step.language))
    script = posixpath.relpath(name, step.workdir)
    program = "bash" if step.language == "Shell" else str(interpreters[step.language].program)
    if step.language == "R":
        options.insert(0, "--no-site-file")
    return [program, *options, f"./{script}" if script.startswith("-") else script]


def _make(step: Step, package: Package, copy: Path) -> list[str]:
    """Every target is made anew, but for the manuscript and shipped files with no prerequisite, which are downloads."""
    text = runnable(package)[step.script].text
    kept = [posixpath.relpath(each.path, step.workdir) for each in package.documents if each.suffix not in LITERATE]
    kept += [name for name in re.findall(r"(?m)^([\w./-]+) *: *$", text) if (copy / step.workdir / name).is_file()]
    goal = ["all"] if re.search(r"(?m)^all *:", text) else []
    options = ["--always-make", "--keep-going", *(f"--old-file={name}" for name in kept)]
    return ["make", *options, *goal, "--file", posixpath.basename(step.script)]


def _as_notebook(document: Source) -> str:
    cells, position = [], 0
    for chunk in chunks(document):
        if chunk.engine == "python":
            cells.append({"cell_type": "markdown", "source": document.text[position : chunk.span[0]]})
            cells.append({"cell_type": "code", "source": document.text[slice(*chunk.code)]})
            position = chunk.span[1]
    return notebook([*cells, {"cell_type": "markdown", "source": document.text[position:]}])
