"""Says why a run failed, and whether that is the package's fault or the machine's or archive's."""

import posixpath
import re
from urllib.parse import urlsplit

from cred_pipeline.package.code import string_literals
from cred_pipeline.package.files import Package
from cred_pipeline.rbd.run import PackageRun, Ran
from cred_pipeline.runtime.sandbox import MOUNT

_LIBRARY = re.compile(r"(?:there is no package called|No module named) [‘'\"]([\w.]+)|command (\w+) is unrecognized")
_NETWORK = re.compile(
    r"(?:could ?n[o']t|unable to) resolve (?:host|proxy)|cannot open (?:URL|the connection to 'http)|name resolution"
    r"|Name or service not known|Network is unreachable|Failed to connect|NameResolutionError|host not found",
    re.IGNORECASE,
)
_ABSENT = re.compile(
    r"cannot open (?:compressed )?file '([^'\n]+)'[^\n]*No such file"
    r"|['`‘]([^'`’\n]+)['`’] does not exist|does not exist: ['`‘]([^'`’\n]+)"
    r"|No such file or directory: '([^'\n]+)'|^file (.+) not found|Cannot open \"([^\"\n]+)\"",
    re.MULTILINE,
)
_ASKS_FOR_INPUT = re.compile(
    r"cannot change working directory|\b(?:api[ _]?)?key\b[^\n]{0,60}(?:not (?:set|found)|missing|required)|API_KEY"
    r"|\b(?:files?|data\w*|director\w+|folders?)\b[^\n'‘`]{0,80}\b(?:not found|not exist|not available)"
    r"|\bno [^\n]{0,40}files? found",
    re.IGNORECASE,
)
_LIMITS = {"time": "time limit. If it needs longer, raise the time-out", "memory": "memory limit"}


def error_lines(ran: Ran) -> list[str]:
    """The part of a failed script's output that describes the failure."""
    lines = [line.rstrip()[:300] for line in ran.output.replace(f"{MOUNT}/", "").splitlines() if line.strip()]
    lines = [line for line in lines if line != "Execution halted"]
    starts = [index for index, line in enumerate(lines) if re.match(r"[\w.]*(?:Error|Exception)\b", line)]
    return lines[starts[-1] :][:10] if starts else lines[-6:]


def lacked_network(run: PackageRun) -> str | None:
    """Download scripts often exit 0 when offline, so each script's output is read."""
    script = next((each.script for each in run.scripts if _NETWORK.search(each.output)), None)
    return script and f"{script} needs a network, and the gate has none."


def explain(run: PackageRun, package: Package) -> tuple[str, str]:
    """The verdict and first cause for a run whose last script failed."""
    last = run.scripts[-1]
    error = "\n".join(error_lines(last))
    if offline := lacked_network(run):
        return "not_checked", offline
    if last.limit:  # a slow script cannot be told from an endless one
        return "not_checked", f"{last.script} was stopped at the {_LIMITS.get(last.limit, f'{last.limit} limit')}."
    if library := _LIBRARY.search(error):
        return "not_checked", f"{last.script} needs the library {library[1] or library[2]}, which is not installed."
    if absent := _ABSENT.search(error):
        name = next(filter(None, absent.groups()))
        wanted = posixpath.normpath(posixpath.join(last.workdir, name)).casefold()
        if twin := next((file for file in package.files if file.casefold() == wanted), None):
            if twin != posixpath.normpath(posixpath.join(last.workdir, name)):
                return "fails", f"{last.script} reads {name}, but the file is {twin}: the letter case differs."
            return "not_checked", f"{last.script} reads {name}, which the gate removes with the paper's tables."
        return "not_checked", f"{last.script} needs {name}, which the package neither ships nor writes."
    message = summary(last)
    if _ASKS_FOR_INPUT.search(error):
        return "not_checked", f"{last.script} needs an input that the package does not ship: {message}"
    if contact := _contact(run, package):
        return "not_checked", f"{contact}, and the gate has no network. {last.script} stopped: {message}"
    return "fails", f"{last.script} failed: {message}"


def summary(ran: Ran) -> str:
    """A failure in one line."""
    if ran.limit:
        return f"it met the {ran.limit} limit"
    lines = error_lines(ran)
    lines = (
        lines[:2] if lines and lines[0].endswith(":") else lines[:1] if lines and "Error" in lines[0] else lines[-2:]
    )
    return " ".join(" ".join(lines).split()) or f"exit status {ran.exit_code}"


def _contact(run: PackageRun, package: Package) -> str | None:
    """A script that downloads may hide the failure, which then shows as some later error."""
    for ran in run.scripts:
        for literal in string_literals(package.sources[ran.script]):
            is_mention = re.search(r"install|^(?:cat|message|print|options|stop|labs)$", "\n".join(literal.calls), re.M)
            if re.fullmatch(r"(?:https?|ftp)://[\w.-]+(?:/\S*)?", literal.value) and not is_mention:
                return f"{ran.script} contacts {urlsplit(literal.value).hostname}"
    return None
