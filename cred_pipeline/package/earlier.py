"""Which files CRED 0.1.0 showed a model. Its stored replies are tied to these, and this module only finds them.

That version read one LaTeX document and found its includes by the patterns below, so they must never change.
"""

import posixpath
import re
from pathlib import PurePosixPath

from cred_pipeline.package.choose import USUAL_NAMES, is_document
from cred_pipeline.package.files import Package, is_table_file, nested_packages
from cred_pipeline.package.folder import Folder, list_files, suffix
from cred_pipeline.package.source import LANGUAGES, Source, blank

_COMMANDS = "input|include|subfile|subfileinclude|InputIfFileExists|expandableinput|primitiveinput"
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand\*?|providecommand|def)\s*\{?\\([A-Za-z]+)\}?\s*(?:\[\d\]|(?:#\d)*)\s*"
    r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
)
_MACRO = re.compile(r"\\([A-Za-z]+) ?")
_WRAPPED = re.compile(r"\\\w*input\s*(?:\{([^{}]*#1[^{}]*)\}|(#1))")
_HIDDEN = re.compile(r"(?P<kept>\\let\s*\\\w+\s*\\iffalse)|\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)", re.DOTALL)


def earlier_sources(package: Package) -> dict[str, Source]:
    """What `Package.sources` was. It is empty if that version refused the package or could not take its paper."""
    if package.documents and (package.main.path not in package.files or package.main.suffix != ".tex"):
        return {}
    folder = Folder(package.root, str(package.root), list_files(package.root))
    latex = [folder.read(file) for file in folder.files if suffix(file) == ".tex"]
    documents = [source for source in latex if is_document(_shown(source))]
    if not documents:
        return {}
    named = package.overrides.manuscript
    main = folder.find([posixpath.normpath(named[0])] if named else []) or min(documents, key=_rank)
    sources = {main.path: main}
    macros: dict[str, str] = {}

    def visit(source: Source) -> None:
        for target in _targets(source, macros):
            homes = [posixpath.dirname(main.path), posixpath.dirname(source.path), ""]
            names = [target] if target.endswith(".tex") else [f"{target}.tex", target]
            found = folder.find([posixpath.normpath(posixpath.join(home, name)) for home in homes for name in names])
            if found and found.path not in sources:
                sources[found.path] = found
                visit(found)

    visit(main)
    nested = nested_packages(main.path, map(_shown, documents), folder.files)
    scripts = [folder.read(file) for file in folder.files if suffix(file) in LANGUAGES]
    tables = [source for source in latex if source not in documents and is_table_file(_shown(source))]
    return sources | {source.path: source for source in (*scripts, *tables) if not source.path.startswith(nested)}


def _rank(source: Source) -> tuple[int, bool, int]:
    path = PurePosixPath(source.path)
    return len(path.parts), path.stem.lower() not in USUAL_NAMES, -len(source.text)


def _shown(source: Source) -> Source:
    return Source(source.path, _HIDDEN.sub(lambda match: match["kept"] or blank(match[0]), source.uncommented))


def _targets(source: Source, macros: dict[str, str]) -> list[str]:
    """The files that `source` names. Its macro definitions are added to `macros`."""
    text = _shown(source).text.partition("\\end{document}")[0]
    macros.update(_DEFINITION.findall(text))
    wrappers = {name: match[1] or match[2] for name, body in macros.items() if (match := _WRAPPED.search(body))}
    pattern = (
        rf"\\(?:sub)?import\*?\s*\{{(?P<folder>[^{{}}]*)\}}\s*\{{(?P<file>[^{{}}]*)\}}"
        rf"|\\(?P<command>{'|'.join([_COMMANDS, *wrappers])})(?:\s*\{{(?P<braced>[^{{}}]*)\}}| +(?P<bare>[\w./-]+))"
    )
    targets = []
    for match in re.finditer(pattern, text):
        if match["command"]:
            target = wrappers.get(match["command"], "#1").replace("#1", match["bare"] or match["braced"])
        else:
            target = posixpath.join(match["folder"], match["file"])
        target = _MACRO.sub(lambda use: macros.get(use[1], use[0]), target).strip().strip('"')
        if target and "#" not in target:
            targets.append(target)
    return targets
