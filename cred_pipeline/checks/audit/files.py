"""The files that the scripts read and write. They are matched by name alone, since folders often hang on a setting."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename, splitext

from cred_pipeline.checks.audit.code import Code
from cred_pipeline.checks.audit.facts import Fact, some
from cred_pipeline.package.code import HOLE, Node, Program, parse, string_literals
from cred_pipeline.package.code.program import as_items
from cred_pipeline.package.files import Package
from cred_pipeline.package.folder import list_files
from cred_pipeline.package.tables import paper_tables

_READS = re.compile(r"(?:st_|f|q)?read(?!line$)[\w.]*|load|loadtxt|genfromtxt|vroom|import|source")
_WRITES = re.compile(
    r"(?i)(?:\w+_|f|q|gg|gt)?(?:write|save|export)[\w.]*|to_(?:csv|latex|excel|stata|pickle|parquet|feather|html|file)"
    r"|sink|(?:cairo_)?pdf|png|jpeg|tiff|svg|postscript|tikz|download\.file|urlretrieve"
)
_STATA_READS = {"use", "merge", "append", "joinby", "cross", "insheet", "import", "infile", "infix", "do", "run"}
_STATA_WRITES = re.compile(r"save\w*|export|outsheet|outfile|est(?:tab|out)|outreg2?|(?:tex|reg)save|tabout|listtex")
_STATA_SUFFIXES = dict.fromkeys(("use", "merge", "append", "joinby", "cross", "save", "saveold"), ".dta")
_STATA_SUFFIXES |= {"do": ".do", "run": ".do"}
_MESSAGES = ("cat", "print", "message", "stop", "di", "display")
_MACRO = re.compile(r"`[^`']*'|\$\{\w+\}|\$\w+")
_INPUT = re.compile(r"(?i)\w[\w .-]*\.(?:dta|[ct]sv|txt|dat|xlsx?|rds|rda|rdata|sav|parquet|shp|json|pkl|gz|do|r)")
_EXHIBIT = re.compile(r"(?i).*\.(?:tex|pdf|png|eps|svg|jpe?g|tiff?|[ew]mf|rtf)|.*tab.*\.(?:csv|xlsx?|txt|html|docx?)")
_UNPACKS = re.compile(r"(?i)unzip|untar|extractall|zipfile|gunzip|\b7z")
_FIGURE = re.compile(r"(?s)\\begin\{(\w*figure\*?)\}.*?\\end\{\1\}")
_GRAPHIC = re.compile(r"\\includegraphics\*?\s*(?:\[[^\]]*\])?\s*\{([^{}\\#]+)\}")


@dataclass(frozen=True)
class Access:
    """A call that reads or writes a file. HOLE stands for each unknown part of `path`."""

    writes: bool
    path: str
    call: Node

    @cached_property
    def name(self) -> str:
        return basename(self.path)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Fits the name without its suffix, because figures are often converted."""
        return re.compile(".*".join(map(re.escape, re.split(f"{HOLE}+", _stem(self.name), maxsplit=4))))

    @property
    def is_named(self) -> bool:
        return bool(re.search(r"[^\W_]", _stem(self.name)))

    def fact(self, kind: str, detail: str) -> Fact:
        return Fact(kind, self.call.source.path, self.call.place.line, detail)


def file_facts(code: Code) -> Iterator[Fact]:
    calls = [(call, program) for program in code.programs for call in program.nodes if call.kind == "call"]
    accesses = [access for call, program in calls for access in _accesses(call, program)]
    writes = [each for each in accesses if each.writes]
    reads = [each for each in accesses if not each.writes]
    exhibits = _exhibits(code.package)
    included = {basename(fact.detail).lower() for fact in exhibits}
    for each in writes:
        if "." not in each.name and each.name.lower() in map(_stem, included):
            yield each.fact("output", f"This command saves under the name {each.name}, which the paper includes.")
        elif each.is_named and _EXHIBIT.fullmatch(each.path):
            is_figure = each.name.lower().endswith((".pdf", ".png", ".eps", ".jpg"))  # LaTeX supplies these suffixes
            is_included = each.name.lower() in included or (is_figure and _stem(each.name) in included)
            note = " The paper includes a file of that name." if is_included else ""
            if HOLE in each.name:
                note = " Each * stands for a part that is computed."
            yield each.fact("output", f"This command writes {re.sub(f'{HOLE}+', '*', each.name)}.{note}")
    computed = [each for each in writes if HOLE in each.name] + _computed_names(code)
    missing, open_inputs = _missing_inputs(code, reads, writes + computed)
    yield from missing
    unwritten, open_exhibits = _unwritten(code, exhibits, writes, computed)
    yield from unwritten
    typed = {table.number for table in paper_tables(code.package) if table.source in code.package.documents} - {None}
    gaps = {
        "Code in other languages, or in folders such as old/": some(each.path for each in code.others),
        "Inputs that are not shipped, but that the code may write, fetch or unpack": some(open_inputs),
        "Scripts in which file names are computed": some(e.call.source.path for e in accesses if HOLE in e.name),
        "Tables and figures whose script is uncertain": some(open_exhibits),
        "Tables that stand in the manuscript's own file": str(len(typed) or ""),
    }
    if parts := [f"{what}: {names}." for what, names in gaps.items() if names]:
        yield Fact("not_followed", "", None, " ".join(["The audit did not follow these.", *parts]))


def _stem(path: str) -> str:
    return re.sub(r"\.[a-z]\w{0,7}$", "", basename(path).lower())


def _as_path(text: str) -> str:
    text = text.removeprefix('`"').removesuffix("\"'")
    for _ in range(3):  # macros nest
        text = _MACRO.sub(HOLE, text)
    return text.replace("\\", "/")


def _computed_names(code: Code) -> list[Access]:
    """Partly computed strings outside reading calls. The authors' own command may write a file under any of them."""
    found = []
    for script in code.scripts:
        for literal in string_literals(script):
            name = basename(_as_path(literal.value))
            is_read = any(_READS.fullmatch(call) or call in _STATA_READS - {"do", "run"} for call in literal.calls)
            if HOLE in name and not is_read and re.search(r"\w{4}", _stem(name)) and len(name) < 100:
                found.append(Access(True, name, parse(script)))
    return found


def _accesses(call: Node, program: Program) -> Iterator[Access]:
    suffix = ""
    if call.source.language == "Stata":
        words = [str(each.value) for each in call.positional]
        is_export = call.name in ("gr", "gra", "graph") and words[:1] == ["export"]
        is_opened = call.name == "file" and words[:1] == ["open"] and call.argument("write") is not None
        writes = is_export or is_opened or bool(_STATA_WRITES.fullmatch(call.name))
        if not writes and call.name not in _STATA_READS:
            return
        suffix = _STATA_SUFFIXES.get(call.name, "")
        position = 1 if is_export or call.name in ("import", "export") else 0
        nodes = [call.argument("using", position=position if suffix or position else None)]
    else:
        modes = [each.value for each in call.arguments] if call.name in ("open", "file") else []
        writes = bool(_WRITES.fullmatch(call.name)) or any(mode in ("w", "wb", "wt", "a") for mode in modes)
        target = call.argument("file", "filename", "out", "output", "path", "con", "destfile")
        if _READS.fullmatch(call.name):
            writes, nodes = False, [target or call.argument(position=0)]
        elif writes:
            nodes = [target] if target and target.key != "path" else [call.receiver, *call.arguments]
        elif call.name in ("cat", "etable", "stargazer", "modelsummary", "texreg", "print", "capture.output"):
            writes, nodes = True, [target]
        else:
            return
    for value in (item for node in nodes if node for values in program.values(node) for item in as_items(values)):
        if isinstance(value, str) and len(value) < 300 and "\n" not in value and value != HOLE:
            path = _as_path(value)
            if suffix and not splitext(path)[1]:
                path += suffix
            if "://" not in path and not re.search(r'["{}]', path):
                yield Access(writes, path, call)


def _missing_inputs(code: Code, reads: list[Access], writes: list[Access]) -> tuple[list[Fact], list[str]]:
    """The inputs that nothing provides, and the names of those about which that cannot be told."""
    shipped, has_closed_archive = _shipped(code.package)
    written = {each.name.lower() for each in writes}
    patterns = {each.pattern for each in writes if each.is_named and (HOLE in each.name or "." not in each.name)}
    absent: dict[str, Access] = {}
    for each in reads:
        if _INPUT.fullmatch(each.name) and each.name.lower() not in shipped and each.name.lower() not in written:
            absent.setdefault(each.name.lower(), each)
    mentions = _mentions(code, {each.call for each in reads}) if absent else Counter()
    web = re.findall(r"(\w+)[ =]+\W{0,2}(?:https?|ftp)://", "\n".join(code.text.values())) if absent else []
    facts, uncertain = [], []
    for name, each in absent.items():
        stem, text = _stem(name), each.call.text
        own_mentions = 0 if stem in text.lower() or each.call.source.language == "Stata" else 1
        may_be_several = " " in name and each.call.name in ("append", "merge")
        if (
            has_closed_archive
            or may_be_several
            or mentions[name] + mentions[stem] > own_mentions
            or any(pattern.fullmatch(stem) for pattern in patterns)
            or set(web) & set(re.findall(r"\w+", text))
            or _UNPACKS.search(code.text[each.call.source])
        ):
            uncertain.append(each.name)
        else:
            detail = f"{each.name} is read here. No file of that name is shipped, and no command was found to write it."
            facts.append(each.fact("missing_input", detail))
    return facts, uncertain


def _shipped(package: Package) -> tuple[set[str], bool]:
    """The names of all files, also within archives, and whether some archive could not be listed."""
    files = list_files(package.root)
    is_closed = any(file.lower().endswith((".7z", ".rar", ".tar", ".tgz", ".tar.gz")) for file in files)
    for archive in [file for file in files if file.lower().endswith(".zip")]:
        try:
            with zipfile.ZipFile(package.root / archive) as opened:
                files += opened.namelist()
        except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
            is_closed = True
    names = {basename(file).lower() for file in files}
    return names | {re.sub(r"\.(?:gz|bz2|xz|zip)$", "", name) for name in names}, is_closed


def _mentions(code: Code, reading: set[Node]) -> Counter[str]:
    """How often each name occurs in a string that no reading call holds, or in code that is not followed."""
    texts = [each.text for each in code.others]
    for script, text in code.text.items():
        if script.language == "Stata":
            texts += re.findall(r"\b(?:foreach|local|global) .*", text)  # these leave no node
    mentions = Counter(re.findall(r"[\w.-]+", "\n".join(texts).lower()))
    for node in (node for program in code.programs for node in program.nodes):
        if not isinstance(node.value, str):
            continue
        if not any(above in reading or above.is_call(*_MESSAGES) for above in node.ancestors()):
            text = node.value.lower().replace("\\", "/")
            mentions.update({basename(text), *re.findall(r"(?<![\w.-])[\w.-]++(?!/)", text)})
    return mentions


def _exhibits(package: Package) -> list[Fact]:
    """The table and figure files that a LaTeX manuscript includes, each with its path as `detail`."""
    tables = {table.source.path for table in paper_tables(package) if "\\section" not in table.source.text}
    sources = {source.path: source for source in package.manuscript}
    found = []
    for each in package.includes:
        if each.path in tables and each.parent in sources and len(sources[each.path].text.split("\\caption")) < 3:
            found.append(Fact("no_script", each.parent, sources[each.parent].line_of(each.start), each.path))
    for source in (each for each in package.manuscript if each.suffix in (".tex", ".rnw")):
        for figure in _FIGURE.finditer(source.uncommented):
            for graphic in _GRAPHIC.finditer(source.uncommented, *figure.span()):
                found.append(Fact("no_script", source.path, source.line_of(graphic.start()), graphic[1].strip('" ')))
    return found


def _unwritten(
    code: Code, exhibits: list[Fact], writes: list[Access], computed: list[Access]
) -> tuple[list[Fact], list[str]]:
    """The exhibits that no code names, and the names of those that some code may write."""
    written = {_stem(each.name) for each in writes}
    computed = [each for each in computed if each.is_named or _EXHIBIT.fullmatch(each.name)]
    text = "\n".join(each.text for each in code.everything).lower()
    has_other_language = any(each.suffix in (".m", ".jl", ".sas", ".sps") for each in code.others)
    facts, uncertain = [], []
    for each in exhibits:
        name, stem = basename(each.detail), _stem(each.detail)
        if stem in written:
            continue
        is_table = name.lower().endswith(".tex")
        fitting = [one for one in computed if one.is_named or one.name.lower().endswith(".tex") == is_table]
        is_named = re.sub(r"-(?:\d+|eps-converted-to)$", "", stem) in text  # knitr and LaTeX add such endings
        if has_other_language or is_named or any(one.pattern.fullmatch(stem) for one in fitting):
            uncertain.append(name)
        else:
            detail = f"The paper includes {name}. No script names that file, and none was found to write it."
            facts.append(Fact(each.kind, each.file, each.line, detail))
    return facts, uncertain
