"""The text of a PDF or a Word file, and the files of a zip archive, each within limits."""

import re
import threading
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cred_utils.errors import CredError

MAX_FILES = 100_000
MAX_ARCHIVE_BYTES = 20_000_000_000
MAX_ARCHIVE_RATIO = 200  # applies past the first 100 MB
MAX_DOCUMENT_BYTES = 200_000_000
XML_GROWTH = 4  # parsed XML takes several times its size in memory
MAX_PAGES = 2000
MAX_DOCUMENT_CHARACTERS = 10_000_000
MIN_PAGE_CHARACTERS = 20  # a scanned page may still carry its number as text
UNREAD = "[Not read: {}]"  # a line that stands for what has no text
UNREAD_LINE = re.compile(r"\f?\[Not read: (.*)\]$")

_PDFIUM = threading.Lock()  # PDFium must not be called from two threads at once
_GLYPHS = str.maketrans({"∗": "*", "\ufffe": "-", "\r": "", "\f": " ", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi"})
_WORD_PART = re.compile(r"word/(?:document[0-9]*|endnotes|footnotes)\.xml")
_WORD_SIGNS = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_SYMBOL_FONT = {"2D": "−", "2A": "*", "B1": "±", "B4": "×", "A3": "≤", "B3": "≥", "3C": "<", "3E": ">", "3D": "="}
_UNPRINTED = {"del", "moveFrom", "Fallback", "pPr", "txbxContent"}


def pdf_text(path: Path, name: str) -> str:
    """The text line by line, in the order in which it is drawn. A form feed begins each page but the first."""
    import pypdfium2

    _check_size(path.stat().st_size, name)
    pages: list[str] = []
    room = MAX_DOCUMENT_CHARACTERS
    try:
        with _PDFIUM, pypdfium2.PdfDocument(path) as document:
            if len(document) > MAX_PAGES:
                raise CredError(f"{name} has {len(document):,} pages, past the limit of {MAX_PAGES:,}.")
            for page in document:
                text = page.get_textpage().get_text_range()
                if len(text.strip()) < MIN_PAGE_CHARACTERS and any(
                    page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
                ):
                    text = UNREAD.format(f"page {len(pages) + 1} is an image with no text")
                page.close()
                if (room := room - len(text)) < 0:
                    raise CredError(f"{name} holds more than {MAX_DOCUMENT_CHARACTERS:,} characters.")
                # PDFium marks a hyphen at the end of a line. Between letters it only splits a word.
                text = re.sub(r"(?<=[^\W\d])\ufffe(?=[^\W\d])", "", text).translate(_GLYPHS)
                pages.append(re.sub(r"[\x00-\x08\x0b\x0e-\x1f\ud800-\udfff]", "\ufffd", text))
    except pypdfium2.PdfiumError as fault:
        if re.search("password|security", str(fault), re.IGNORECASE):
            raise CredError(f"{name} is encrypted. Give a copy that opens without a password.") from fault
        raise CredError(f"{name} is damaged, or is not a PDF.") from fault
    if all(len(page.strip()) < MIN_PAGE_CHARACTERS or UNREAD_LINE.match(page) for page in pages):
        raise CredError(f"{name} has no text, so it is probably a scan. Give the original, or run OCR on it first.")
    return "\n\f".join(pages) + "\n"


def word_text(path: Path, name: str) -> str:
    """The paragraphs, tables and then the footnotes, with tracked changes accepted.

    Headings and tables are marked as in Markdown. A merged cell ends with a bar for each column that it covers.
    """
    from docx.oxml import parse_xml  # docx.Document would refuse a file over a fault in any image or comment

    try:
        with zipfile.ZipFile(path) as archive:
            members = sorted(filter(_WORD_PART.fullmatch, archive.namelist()))
            _check_size(XML_GROWTH * sum(archive.getinfo(member).file_size for member in members), name)
            parts = [parse_xml(archive.read(member)) for member in members]
        text = "\n\n".join(block for part in parts for block in _blocks(part) if block)
    except (zipfile.BadZipFile, ValueError, SyntaxError, RuntimeError, zlib.error) as fault:
        raise CredError(f"{name} is damaged or encrypted, or is not a .docx file. Save it again from Word.") from fault
    if not text:
        raise CredError(f"{name} has no text, so it is a scan or is not a Word file. Give the original.")
    return text + "\n"


def _check_size(size: int, name: str) -> None:
    if size > MAX_DOCUMENT_BYTES:
        raise CredError(
            f"{name} is too large: it takes {size / 1e6:,.0f} MB, and the limit is {MAX_DOCUMENT_BYTES / 1e6:,.0f}."
        )


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _value(element: Any, path: str) -> str:
    """The value of a property such as "pPr/pStyle", or ""."""
    found = element.find("/".join("{*}" + step for step in path.split("/")))
    return "" if found is None else _attribute(found, "val") or "true"


def _attribute(element: Any, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith("}" + name)), "")


def _blocks(parent: Any) -> Iterator[str]:
    for element in parent:
        tag = _tag(element)
        if tag == "p":
            text = " ".join(_run_text(element).split()).replace("|", "¦")
            heading = re.fullmatch("Heading([1-6])", _value(element, "pPr/pStyle"))
            yield f"{'#' * int(heading[1])} {text}" if heading and text else text
            yield from _blocks(element)  # its text boxes
        elif tag == "tbl" and element.find(".//{*}tbl") is None:
            rows = (row for row in element.iter("{*}tr") if not _value(row, "trPr/del"))
            yield "\n".join(map(_row, rows))
        elif tag not in ("del", "moveFrom", "Fallback"):  # such as a table that only frames another
            yield from _blocks(element)


def _row(row: Any) -> str:
    line = "|" + " |" * min(int(_value(row, "trPr/gridBefore") or 0), 63)  # Word allows 63 columns
    for cell in row.iter("{*}tc"):
        text = " ".join(block.lstrip("#") for block in _blocks(cell)).strip()
        line += f" {text} " + "|" * min(int(_value(cell, "tcPr/gridSpan") or 1), 63)
    return line


def _run_text(element: Any) -> str:
    tag = _tag(element)
    if tag in _UNPRINTED or (tag == "r" and _value(element, "rPr/vanish") in ("true", "1")):
        return ""
    if tag == "t":
        return element.text or ""
    if tag == "sym":
        return _SYMBOL_FONT.get(_attribute(element, "char")[-2:].upper(), "\ufffd")
    text = _WORD_SIGNS.get(tag) or "".join(map(_run_text, element))
    is_raised = tag == "sup" or (tag == "r" and _value(element, "rPr/vertAlign") == "superscript")
    return f"^{text}" if is_raised and text.strip("* ") else text


def unzip(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            size = sum(member.file_size for member in members)
            room = min(MAX_ARCHIVE_BYTES, max(10**8, MAX_ARCHIVE_RATIO * path.stat().st_size))
            if len(members) > MAX_FILES or size > room:
                raise CredError(f"{path} expands to {len(members):,} files and {size / 1e6:,.0f} MB, past the limit.")
            for member in members:
                # macOS decomposes accents in file names, and some Windows tools write backslashes.
                member.filename = unicodedata.normalize("NFC", member.filename).replace("\\", "/")
                archive.extract(member, folder)
    except (zipfile.BadZipFile, RuntimeError, OSError, zlib.error) as fault:
        raise CredError(f"{path} cannot be unpacked: {fault}.") from fault
