"""Notebooks, R Markdown, Quarto and Sweave: files that mix prose with chunks of code."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from cred_pipeline.package.source import Source, blank
from cred_utils.errors import CredError

LITERATE = {".ipynb", ".rmd", ".qmd", ".rnw", ".snw"}

_LANGUAGES = {"r": "R", "python": "Python", "stata": "Stata"}
_FENCED = re.compile(
    r"^[ \t>]*(?P<fence>`{3,}+)[ \t]*(?:\{(?P<engine>\w+))?(?P<options>[^`\n]*)\n"
    r"(?P<code>.*?)(?:^[ \t>]*(?P=fence)`*[ \t]*$|\Z)",
    re.MULTILINE | re.DOTALL,
)
_NOWEB = re.compile(
    r"^[ \t]*<<(?P<options>[^\n]*)>>=[^\n]*\n(?P<code>.*?)(?:^[ \t]*@[^\n]*|(?=^[ \t]*<<[^\n]*>>=)|\Z)",
    re.MULTILINE | re.DOTALL,
)
_NOT_RUN = re.compile(r"\beval ?[=:] ?(?:false|f)\b", re.IGNORECASE)
_NOT_CODE = re.compile(r"^(?:[%!]\w|%%|[ \t]*<<.*>>[ \t]*$).*", re.MULTILINE)  # a magic, a shell line, a chunk's name


class Chunk(NamedTuple):
    """`span` includes the fences and `code` does not. `engine` is in lower case, and "" for code that is only shown."""

    engine: str
    options: str
    span: tuple[int, int]
    code: tuple[int, int]


def chunks(source: Source) -> Iterator[Chunk]:
    """The chunks of a literate file. Their options include Quarto's `#|` lines."""
    is_sweave = source.suffix in (".rnw", ".snw")
    for match in (_NOWEB if is_sweave else _FENCED).finditer(source.text):
        options = " ".join([match["options"], *re.findall(r"(?m)^#\|.*", match["code"])])
        engine = "r" if is_sweave else (match["engine"] or "").lower()
        yield Chunk("" if _NOT_RUN.search(options) else engine, options, match.span(), match.span("code"))


def code_of(source: Source) -> tuple[Source, ...]:
    """The code of a literate file, as a script for each language in it. Any other file has none.

    Each script keeps the file's path, lines and offsets, because all else in the file is turned to spaces.
    """
    if source.suffix not in LITERATE:
        return ()
    texts: dict[str, list[str]] = {}
    for chunk in chunks(source):
        if language := _LANGUAGES.get(chunk.engine):
            start, end = chunk.code
            if language not in texts:
                texts[language] = list(blank(source.text))
            texts[language][start:end] = _NOT_CODE.sub(lambda match: blank(match[0]), source.text[start:end])
    return tuple(Source(source.path, "".join(letters), language) for language, letters in texts.items())


def notebook_text(path: str, data: bytes) -> str:
    """A Jupyter notebook's cells as Markdown, with each code cell fenced as in Quarto. Outputs are left out."""
    try:
        notebook = json.loads(data)
        metadata = notebook.get("metadata", {})
        language = metadata.get("kernelspec", {}).get("language") or metadata.get("language_info", {}).get("name")
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        parts = []
        for cell in cells:
            body = "".join(cell.get("source") or cell.get("input") or "").replace("\r\n", "\n").rstrip("\n")
            if cell["cell_type"] == "code":
                magic = re.match(r"%%(?!time|capture)(\w+)", body)
                engine = magic[1] if magic else language or "python"
                parts.append(f"````{{{engine.lower()}}}\n{body}\n````\n")
            else:
                parts.append(body.replace("```", "~~~") + "\n")  # so that its fences cannot enclose a code cell
    except (ValueError, LookupError, TypeError, AttributeError) as fault:
        raise CredError(f"{path} is not a valid Jupyter notebook.") from fault
    return "\n".join(parts)
