"""Says why a script stopped. The package is at fault only on positive evidence."""

import posixpath
import re
from urllib.parse import urlsplit

from cred_pipeline.package.code import HOLE, Program, libraries, read_program, string_literals
from cred_pipeline.package.files import Package
from cred_pipeline.package.source import Source
from cred_pipeline.rbd.mend import mended
from cred_pipeline.rbd.plan import is_stray, reached, runnable
from cred_pipeline.rbd.run import PackageRun, Ran
from cred_pipeline.rbd.uses import file_uses
from cred_pipeline.runtime.interpreters import Interpreter, providers
from cred_pipeline.runtime.sandbox import MOUNT
from cred_pipeline.runtime.stata import last_error

LFS_POINTER = b"version https://git-lfs."

_LIBRARY = re.compile(r"(?:there is no package called|No module named) [‘'\"]([\w.]+)|command (\w+) is unrecognized")
_NETWORK = re.compile(
    r"(?:could ?n[o']t|unable to) resolve (?:host|proxy)|cannot open (?:URL|the connection to 'http)|name resolution"
    r"|Name or service not known|Network is unreachable|Failed to connect|NameResolutionError|host not found"
    r"|^r\((?:631|67[27])\);",
    re.IGNORECASE | re.MULTILINE,
)
_ABSENT = re.compile(
    r"cannot open (?:compressed )?file '([^'\n]+)'[^\n]*No such file"
    r"|['`‘]([^'`’\n]+)['`’] does not exist|does not exist: ['`‘]([^'`’\n]+)"
    r"|No rule to make target '([^'\n]+)'"
    r"|No such file or directory: '([^'\n]+)'|r\(601\): file (.+) not found|Cannot open \"([^\"\n]+)\"",
    re.MULTILINE,
)
_DESKTOP = re.compile(
    r"RStudio|X11|no display name|connect to display|interactive(?:ly| session)|file choice cancelled|EOF when reading"
    r'|find function "(?:win[A-Z.]\w*|windows\w*|quartz\w*|choose\.\w+|\w+Clipboard|shell[.\w]*)"'
)
_BROKEN_CODE = re.compile(
    r"^(?:SyntaxError|IndentationError)|^Error: unexpected (?!input)|^  \S+:\d+:\d+: unexpected (?!input)",
    re.MULTILINE,
)
# Syntax that IPython, Python 2 or a later Python accepts: known by the error, or by the line that Python quotes.
_OTHER_DIALECT = re.compile(
    r"^SyntaxError: (?:Missing paren|multiple exception|leading zeros|invalid decimal|.*unicodeescape|'await' outside"
    r"|.* parameters cannot be parenthesized)"
    r"""|^    (?:(?:\w+ *= *)?[%!?].*|.*\?|.*(?:`|<>|\b(?:ur|t)["']).*|(?:print|raise|pip|conda|cd) .*)"""
    r"\n +\^+\nSyntaxError",
    re.MULTILINE,
)
_BLANK = re.compile(r"""unexpected '<'|[=(,] *<\w[^<>\n]*>.*\n +\^+\nSyntaxError""")  # as in root = <your folder>
# Names that notebooks, workflow tools, Python 2 or the user define for a script.
_PROVIDED = re.compile(
    r"__file__|display|get_ipython|runfile|snakemake|spark|dbutils|params|(?i:your)_\w+|\w*(?:KEY|TOKEN|PASSWORD)"
    r"|xrange|unicode|unichr|basestring|long|raw_input|execfile|reduce|reload|file|cmp"
)
_LISTS_FILES = ("glob", "iglob", "rglob", "listdir", "scandir", "iterdir", "walk", "list.files", "Sys.glob")
_TESTS_FOR_FILE = re.compile(r"\b(?:exists|is_?file|try|tryCatch|confirm file)\b")
_DATA_FILE = re.compile(
    r"(?i)\.(?:[ct]sv|txt|dat|dta|sav|sas7bdat|xlsx?|rds|rda|rdata|parquet|feather|pkl|json|gz|zip)$"
)
_UNDEFINED = re.compile(r"object '([^']+)' not found|^NameError: name '(\w+)'|could not find function \"(.+)\"", re.M)
_STATA_FAULTS = {9: "assertion is false", 109: "type mismatch", 110: "already defined", 111: "variable .* not found"}
_LIMITS = {"time": "time limit. If it needs longer, raise the time-out", "memory": "memory limit"}


def error_lines(ran: Ran) -> list[str]:
    """The part of a failed script's output that describes the failure."""
    if stata := last_error(ran.output):
        return [str(stata)]
    lines = [line.rstrip()[:300] for line in ran.output.replace(f"{MOUNT}/", "").splitlines() if line.strip()]
    lines = [line for line in lines if line != "Execution halted" and not re.match(r"make\S*: (?!\*+ No rule)", line)]
    starts = [index for index, line in enumerate(lines) if re.match(r"[\w.]*(?:Error|Exception)\b", line)]
    return lines[starts[-1] :][:10] if starts else lines[-6:]


def lacked_network(run: PackageRun) -> str | None:
    """Download scripts often exit 0 when offline, so each script's output is read."""
    script = next((each.script for each in run.scripts if _NETWORK.search(each.output)), None)
    return script and f"{script} needs a network, and the gate has none."


def explain(run: PackageRun, package: Package, r: Interpreter | None = None) -> tuple[str, str]:
    """The verdict and cause for the last script of `run`, which failed."""
    *earlier, last = run.scripts
    error, message = "\n".join(error_lines(last)), summary(last)
    blocked = [ran for ran in earlier if not ran.ok]
    if offline := lacked_network(PackageRun((last,) if blocked else run.scripts)):
        return "not_checked", offline
    if last.limit:  # a slow script cannot be told from an endless one
        return "not_checked", f"{last.script} was stopped at the {_LIMITS.get(last.limit, f'{last.limit} limit')}."
    if pointer := next((name for ran in run.scripts for name in ran.read if _is_pointer(name, package)), None):
        return "not_checked", f"{pointer} is a Git LFS pointer, not the file itself. {last.script} stopped: {message}"
    if library := _LIBRARY.search(error):
        return "not_checked", f"{last.script} needs the library {library[1] or library[2]}, which is not installed."
    if absent := _ABSENT.search(error):
        return _absent(next(filter(None, absent.groups())), last, package)
    if _DESKTOP.search(error):
        return "not_checked", f"{last.script} needs a display, RStudio or a person at the keyboard: {message}"
    if blocked:
        return "not_checked", f"{last.script} stopped, after {blocked[0].script} could not run: {message}"
    code = [each for ran in run.scripts for each in reached(runnable(package)[ran.script], package)]
    for source in code:
        if host := contact(source):
            cause = f"{source.path} contacts {host}, and the gate has no network. {last.script} stopped: {message}"
            return "not_checked", cause
    if unshipped := _unshipped(last, run, package):
        cause = f"{last.script} reads {unshipped}, which the package neither ships nor writes. It stopped: {message}"
        return "not_checked", cause
    went_without = any(_ABSENT.search(ran.output) or _LIBRARY.search(ran.output) for ran in run.scripts)
    if not went_without and _is_own_fault(last, error, package, r):
        if is_stray(last.script, package):
            return "not_checked", f"{last.script} stopped, but nothing says that it is meant to be run: {message}"
        return "fails", f"{last.script} failed: {message}"
    return "not_checked", f"{last.script} stopped, and it is not certain that the package is at fault: {message}"


def made_otherwise(run: PackageRun, package: Package) -> dict[str, str]:
    """The written files that the authors may have made with other data or arguments, each with the reason."""
    reasons: dict[str, str] = {}
    for ran in run.scripts:
        reason = next((reasons[name] for name in ran.read if name in reasons), None)
        code = "\n".join(each.text for each in reached(runnable(package)[ran.script], package))
        unshipped = _unshipped(ran, run, package)
        if unshipped and _DATA_FILE.search(unshipped) and _TESTS_FOR_FILE.search(code):
            reason = f"{ran.script} went on without {unshipped}, which the package neither ships nor writes"
        name = re.escape(posixpath.basename(ran.script))
        commands = re.findall(rf"\b(?:python3?|Rscript|bash|sh) (?:\S*/)?{name}([^`#>|&;\n]*)", _readme(package))
        arguments = [each.strip() for each in commands if each.strip()]
        if arguments and re.search(r"argv|argparse|click|typer|commandArgs|optparse|\$\{?[1@]", code):
            reason = f"the README runs {ran.script} with {arguments[0]}, and the gate gives it no arguments"
        if reason:
            reasons |= dict.fromkeys(ran.wrote, reason)
    return reasons


def only_consequences(scripts: tuple[Ran, ...], package: Package) -> bool:
    """Whether each script after the first stopped for want of the same file, or one that an earlier would write."""
    writes = [use for use in file_uses(mended(package)[0]) if use.mode == "write"]
    absent = _ABSENT.search("\n".join(error_lines(scripts[0])))
    for index, ran in enumerate(scripts[1:], start=1):
        earlier = {each.script for each in scripts[:index]}
        wanted = {posixpath.basename(use.path) for use in writes if use.place.file in earlier}
        wanted.update(filter(None, absent.groups() if absent else ()))
        if ran.ok or ran.wrote or not any(name in "".join(error_lines(ran)) for name in wanted):
            return False
    return True


def summary(ran: Ran) -> str:
    """A failure in one line."""
    if ran.limit:
        return f"it met the {ran.limit} limit"
    lines = error_lines(ran)
    if lines and lines[0].endswith(":"):
        lines = lines[:2]
    elif lines and "Error" in lines[0]:
        lines = lines[:1]
    else:
        lines = lines[-2:]
    return " ".join(" ".join(lines).split()) or f"exit status {ran.exit_code}"


def contact(script: Source) -> str | None:
    """A host that a script downloads from. It may hide the failure, which then shows as some later error."""
    for literal in string_literals(script) if script.language else ():
        is_mention = re.search(r"install|^(?:cat|message|print|options|stop|labs)$", "\n".join(literal.calls), re.M)
        if re.fullmatch(r"(?:https?|ftp)://[\w.-]+(?:/\S*)?", literal.value) and not is_mention:
            return urlsplit(literal.value).hostname
    return None


def _is_pointer(name: str, package: Package) -> bool:
    if name not in package.files:
        return False
    with (package.root / name).open("rb") as stream:
        return stream.read(len(LFS_POINTER)) == LFS_POINTER


def _is_stub(name: str, package: Package) -> bool:
    """Whether a shipped CSV file has no row below its heading."""
    if name not in package.files or not name.lower().endswith((".csv", ".tsv")):
        return False
    with (package.root / name).open("rb") as stream:
        return len(stream.read(100_000).strip().splitlines()) <= 1


def _readme(package: Package) -> str:
    return "\n".join(each.text for each in package.extras if "readme" in posixpath.basename(each.path).lower())


def _absent(name: str, ran: Ran, package: Package) -> tuple[str, str]:
    wanted = posixpath.normpath(posixpath.join(ran.workdir, name))
    twin = next((file for file in package.files if file.casefold() == wanted.casefold()), None)
    elsewhere = [file for file in package.files if posixpath.basename(file) == re.split(r"[\\/]", name)[-1]]
    if twin is None and elsewhere:
        return "not_checked", f"{ran.script} did not find {name}, though the package has {elsewhere[0]}."
    if twin is None:
        return "not_checked", f"{ran.script} needs {name}, which the package neither ships nor writes."
    if twin != wanted:
        return "fails", f"{ran.script} reads {name}, but the file is {twin}: the letter case differs."
    if twin in package.sources and not package.sources[twin].language:
        return "not_checked", f"{ran.script} reads {name}, which the gate removes with the paper's tables."
    return "not_checked", f"{ran.script} did not find {name} in its working folder."


def _unshipped(last: Ran, run: PackageRun, package: Package) -> str | None:
    """A file that the script names as an input and that is nowhere, whatever its reader said about that."""
    scripts = {each.path for each in reached(runnable(package)[last.script], package)}
    uses = file_uses(mended(package)[0])
    written = [*(use.path for use in uses if use.mode == "write"), *(name for ran in run.scripts for name in ran.wrote)]
    present = set(map(posixpath.basename, [*package.files, *written]))
    for use in uses:
        name = posixpath.basename(use.path)
        is_own = use.mode == "read" and use.place.file in scripts and not use.path.startswith(HOLE)
        if is_own and HOLE not in name and name not in present:
            return use.path.removeprefix(f"{MOUNT}/")
    return None


def _is_own_fault(ran: Ran, error: str, package: Package, r: Interpreter | None) -> bool:
    """Whether the error would arise on any machine, however the scripts are started."""
    own = [each for each in reached(runnable(package)[ran.script], package) if each.language]
    if stata := last_error(ran.output):
        loads_data = any(read_program(each).calls("use", "import", "insheet", "sysuse") for each in own)
        is_plain = not re.search(r"[$`]", stata.command)  # a macro may have been meant to be set elsewhere
        return loads_data and is_plain and bool(re.search(_STATA_FAULTS.get(stata.code, "(?!)"), stata.message))
    frames = re.findall(r'^(?:  File "|File |Cell In)(.*)', ran.output, re.MULTILINE)
    if frames and frames[-1].startswith("<library>"):
        return False
    if _BROKEN_CODE.search(error):
        return not _OTHER_DIALECT.search(ran.output) and not _BLANK.search(ran.output)
    if any(read_program(each).calls(*_LISTS_FILES) for each in own) or any(
        _is_stub(name, package) for name in ran.read
    ):
        return False  # data that are not shipped may leave an empty folder or file
    if not (undefined := _UNDEFINED.search(error)):
        return error.startswith(("ZeroDivisionError", "UnboundLocalError"))
    name = next(filter(None, undefined.groups()))
    others = [each for each in runnable(package).values() if each.language and each not in own]
    if _PROVIDED.fullmatch(name) or _may_be_set(name, own, others):
        return False
    if undefined[1] and ((package.root / ran.workdir / ".RData").exists() or f"data set ‘{name}’" in ran.output):
        return False  # RStudio restores a saved workspace, and libraries drop data sets
    if "predvars" in error and name in re.findall(r"[\w.]*\w", _readme(package)):
        return False  # the README may say that this column is withheld
    loaded = {library for each in own for library in libraries(each)}
    elsewhere = {library for each in others if each.language == "R" for library in libraries(each)} - loaded
    if elsewhere and not loaded and not undefined[2]:
        return False  # the scripts may be meant for one session
    if not (undefined[3] and loaded):
        return True
    # A library may have had the function in another version, unless it belongs to one that no script loads.
    homes = providers(name, r) if r else set()
    return bool(homes) and homes.isdisjoint(loaded | elsewhere)


def _may_be_set(name: str, own: list[Source], others: list[Source]) -> bool:
    """Whether `name` is a folder for the user to set, or another script, a condition or an import may set it."""
    as_root = re.compile(rf"\b(?:setwd|chdir|file\.path|paste0?|path\.join|Path)\(\s*{re.escape(name)}\b")
    if any(as_root.search(each.text) or re.search(r"(?m)^\s+from \S+ import \*", each.text) for each in own):
        return True
    for node in Program([*own, *others]).nodes:
        if (node.kind == "assign" and node.children[0].name == name) or (node.kind == "import" and node.value == name):
            is_conditional = any(each.kind == "if" or each.name.startswith("try") for each in node.ancestors())
            if node.source in others or is_conditional:
                return True
    return False
