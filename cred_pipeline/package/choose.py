"""Tells a paper and its appendices from the other documents in a folder."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from cred_pipeline.package.folder import Folder, suffix
from cred_pipeline.package.source import Source, is_shelved
from cred_utils.errors import CredError

# In order of preference, so that a source is taken before what was compiled from it.
FORMATS = (".tex", ".rnw", ".qmd", ".rmd", ".docx", ".pdf")
USUAL_NAMES = ("paper", "main", "manuscript", "ms", "article", "draft")

_CLASS = re.compile(r"\\documentclass\s*(?:\[[^\]]*\])?\s*\{(?!subfiles|standalone|beamer|letter)")
_NEVER = re.compile(r"\b(?:read ?me|slides?|presentations?|posters?|codebooks?|title ?page|cover ?letter|referees?)\b")
_UNLIKELY = re.compile(r"\b(?:talk|letters?|cover|responses?|reply|rebuttal|questionnaire|cv|notes?|memo|pap)\b")
_OTHER_KIND = re.compile(
    r"\\documentclass\s*(?:\[[^\]]*\])?\s*\{\w*(?:poster|lttr|letter|slides|cv)|\\opening\{|^ ?Dear\b"
    r"|^(?:format:|output:)? {0,8}(?:revealjs|beamer|pptx|ioslides|slidy|xaringan)",
    re.MULTILINE,
)
_APPENDIX = re.compile(r"(?<!with )(?<!and )(?<!no )(?<!without )(?:appendi|supplement|\b(?:suppl?|annex|si|oa)\b)")
_APPENDIX_TITLE = re.compile(
    r"(?im)(?:\\title\{(?:(?!\\thanks|\\footnote)[^}]){0,300}|^title:.*)"
    r"(?<!with )(?<!and )(?:appendi|supplement\w* (?:material|information|to))"
)
_EXHIBITS = re.compile(r"(?:all )?(?:tables|exhibits|figures and tables|tables and figures)")
_OLD = re.compile(r"\b(?:old|backup|bak|copy|diff)\b")
_ABSTRACT = re.compile(
    r"\\begin\{abstract\}|\\abstract\{|^[^\w\n]{0,9}(?:abstract|Abstract|ABSTRACT|A B S T R A C T)\b|\bJEL\b", re.M
)
_PARTS = re.compile(r"\\(?:section|chapter|input|include|import|subfile|maketitle)\b|^#{1,2} ", re.MULTILINE)
_HEADING = re.compile(r"(?im)^[^a-z\n]{0,9}(?:I\.? )?(?:introduction|references)\W?$")
_SENTENCE = re.compile(r"(?<![\\\w])\w+ \w+ [^\n{}]{0,500}\.(?:\s|$)")
_PAPER_FOLDERS = {*USUAL_NAMES, "papers", "drafts", "text", "writing", "writeup", "submission"} - {"main"}


def choose_documents(folder: Folder, files: Sequence[str], top: str = "") -> list[Source]:
    """The paper among the `files` under `top` and then its appendices, or nothing. Raises if two are as likely."""
    found: list[tuple[tuple[int, ...], Source]] = []
    for order, kind in enumerate(FORMATS):
        for source in _candidates(folder, [file for file in files if suffix(file) == kind], top):
            evidence = _evidence(source)
            depth = source.path.count("/")
            # A name such as wage_supplement.tex may be the paper's, so a file with an abstract stays in the running.
            if evidence is not None and (not is_appendix(source) or _ABSTRACT.search(source.text)):
                is_doubtful = source.is_shelved or is_appendix(source)
                # Among LaTeX files depth comes first, since a deeper paper is usually an earlier version.
                rank = is_doubtful, evidence == 0, order, depth if kind == ".tex" else 0, -evidence, depth
                found.append((rank, source))
        if any(not any(rank[:2]) for rank, _ in found):
            break
    if found and (likeliest := min(found, key=lambda each: each[0])[1]).suffix == ".pdf":
        found = [each for each in found if each[1].suffix == ".tex" and _is_printed_in(each[1], likeliest)] or found
    best = min((rank for rank, _ in found), default=None)
    papers = [source for rank, source in found if rank == best]
    if len({source.text for source in papers}) > 1:
        names = ", ".join(source.path.removeprefix(folder.prefix) for source in papers[:6])
        raise CredError(
            f"{folder.name} holds several documents that may be the paper: {names}. "
            "Name the right one with --manuscript, or with `manuscript:` in cred.yml."
        )
    return [papers[0], *appendices(folder, files, papers[0])] if papers else []


def appendices(folder: Folder, files: Sequence[str], paper: Source) -> list[Source]:
    """The separate appendices and files of tables, each in its best format.

    A PDF or Word file may have been cut from a compiled paper, so it counts only if the source has no appendix.
    """
    home = posixpath.dirname(paper.path)
    has_own = bool(re.search(r"\\appendix|\\begin\{appendices", paper.text))
    found: dict[str, Source] = {}
    for file in sorted(
        (file for file in files if suffix(file) in FORMATS), key=lambda file: FORMATS.index(suffix(file))
    ):
        words, parent = _words(file), posixpath.dirname(file)
        is_near = parent == home or bool(_APPENDIX.search(_words(parent)))
        is_named = bool(_APPENDIX.search(words) or (parent == home and _EXHIBITS.fullmatch(words)))
        if file == paper.path or words in found or is_shelved(file) or _OLD.search(words) or _NEVER.search(words):
            continue
        if suffix(file) in (".tex", ".rnw"):
            source = folder.read(file)
            has_parts = parent == home or _PARTS.search(source.uncommented)
            if is_document(source) and has_parts and (is_named or is_appendix(source)):
                found[words] = source
        elif is_named and is_near and not has_own and not re.search(r"\b(?:fig|figure|table|tab)\b", words):
            found[words] = folder.read_or_explain(file)
    latex = (folder.read(file) for file in files if suffix(file) == ".tex")
    others = [
        each.path for each in latex if is_document(each) and not is_appendix(each) and _ABSTRACT.search(each.text)
    ]
    return [each for each in found.values() if not _is_nearer(others, paper.path, each.path)]


def may_be_appendix(source: Source) -> bool:
    """Whether a LaTeX file is a document that nothing marks as a paper, an old copy, a letter or the like."""
    words = _words(source.path)
    if not is_document(source) or _NEVER.search(words) or _OLD.search(words) or _ABSTRACT.search(source.text):
        return False
    return _evidence(source) is not None


def _is_nearer(others: list[str], paper: str, appendix: str) -> bool:
    """Whether another paper shares more of an appendix's path, so that the appendix is that paper's."""
    shared = posixpath.commonpath([paper, appendix])
    return any(len(posixpath.commonpath([other, appendix])) > len(shared) for other in others)


def is_document(source: Source) -> bool:
    """Whether a LaTeX file compiles alone, other than as slides, a letter or a part."""
    text = source.uncommented
    return bool(_CLASS.search(text)) or ("\\begin{document}" in text and "\\documentclass" not in text)


def is_appendix(source: Source) -> bool:
    words = _words(source.path)
    if _APPENDIX.search(words) or _EXHIBITS.fullmatch(words) or "appendi" in _words(posixpath.dirname(source.path)):
        return True
    return words not in USUAL_NAMES and bool(_APPENDIX_TITLE.search(source.text))


def _is_printed_in(latex: Source, pdf: Source) -> bool:
    """Whether a PDF was compiled from a LaTeX file: they share a name, or most of the file's phrases."""
    printed = "".join(pdf.text.split())
    phrases = re.findall(r"(?<= )[a-z]+(?: [a-z]+){3}", latex.uncommented)[:100]
    shared = [phrase for phrase in phrases if phrase.replace(" ", "") in printed]
    return _words(latex.path) == _words(pdf.path) or 2 * len(shared) >= len(phrases)


def _words(file: str) -> str:
    """The words of a file's name in lower case: "online appendix v 2" for OnlineAppendix_v2.tex."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+", PurePosixPath(file).stem)).lower()


def _candidates(folder: Folder, files: list[str], top: str) -> Iterator[Source]:
    """A PDF or Word file counts only at the top or in a folder such as paper/, since others are literature and data."""
    for file in files:
        parent = posixpath.dirname(file)
        words = _words(file)
        if _NEVER.search(words) or _NEVER.search(_words(parent)):
            continue
        if suffix(file) not in (".pdf", ".docx"):
            source = folder.read(file)
            if suffix(file) in (".qmd", ".rmd") or is_document(source):
                yield source
        elif parent == top or _words(parent) in _PAPER_FOLDERS:
            try:
                yield folder.read(file)
            except CredError:
                if words in USUAL_NAMES or {"paper", "manuscript"} & set(words.split()):
                    raise


def _evidence(source: Source) -> int | None:
    """How many signs of being the paper a document shows, or None if it is something else."""
    words, parent = _words(source.path), _words(posixpath.dirname(source.path))
    is_latex = source.suffix in (".tex", ".rnw")
    text = source.uncommented if is_latex else source.text
    has_abstract = bool(_ABSTRACT.search(text))
    if not has_abstract and (_UNLIKELY.search(words) or _OTHER_KIND.search(text)):
        return None
    names = set(USUAL_NAMES) if is_latex else set(USUAL_NAMES) - {"main"}  # main.Rmd is code, and main.pdf a figure
    is_named = bool(names & set(words.split())) and not re.search(r"\b(?:tab|fig)", f"{words} {parent}")
    is_usual = is_named and words in names
    signs = [has_abstract, is_named, is_usual, has_abstract and parent in _PAPER_FOLDERS].count(True)
    if source.suffix in (".pdf", ".docx"):
        return signs if has_abstract or is_usual or _HEADING.search(text) else None
    if not is_latex:
        return signs or None
    body = text.partition("\\begin{document}")[2]
    opening = re.split(r"\\begin\{(?:\w*tab|tikz|figure)", body)[0]
    is_exhibit = opening != body and not _PARTS.search(body) and not _SENTENCE.search(opening)
    if is_exhibit and not has_abstract and not (is_usual and parent in ("", *_PAPER_FOLDERS)):
        return None
    return signs
