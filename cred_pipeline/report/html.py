"""Fills the templates: the pages, the letter and the terminal's summaries."""

import re
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from cred_pipeline.checks.audit import FOR_AUTHORS, HEADINGS
from cred_pipeline.models.budget import dollars
from cred_pipeline.rbd.record import RECORD_FILE
from cred_utils import codebook

_MARKDOWN = re.compile(r"[\\`*\[\]<|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[-+#>=]|(?<=^\d)[.)](?= )|#$")


def render(template: str, **values: Any) -> str:
    """In a page every value is escaped. In the letter it goes through `text` or `fenced`."""
    shown = _TEMPLATES.get_template(template).render(version=version("cred-utils"), **values)
    return shown.encode(errors="replace").decode()  # a file name need not be valid UTF-8


def _text(value: str) -> str:
    """One line that Markdown shows as it is."""
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(value.split()))


def _fenced(quote: str) -> str:
    """A Markdown code block that nothing in the quote can close."""
    fence = max(["``", *re.findall(r"`+", quote)], key=len) + "`"
    return "\n".join([fence, *quote.splitlines(), fence])


_TEMPLATES = Environment(
    loader=PackageLoader("cred_pipeline.report"),
    autoescape=select_autoescape(),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(text=_text, fenced=_fenced, dollars=dollars)
_TEMPLATES.globals.update(codebook=codebook, RECORD_FILE=RECORD_FILE, audit_headings=HEADINGS, for_authors=FOR_AUTHORS)
