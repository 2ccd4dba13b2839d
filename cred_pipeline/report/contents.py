"""What the page, the letter and the JSON say about one package, as plain data with no secret in it."""

import re
from datetime import date
from typing import Any

from cred_pipeline.checks.merge import span_of
from cred_pipeline.package.files import Package
from cred_pipeline.package.latex import Stream, latex_tokens
from cred_pipeline.package.plain import render
from cred_pipeline.package.secrets import find_secrets
from cred_pipeline.review.verification import Verification
from cred_utils.codebook import Place

Data = dict[str, Any]

_NO_TITLE = {".pdf", ".docx"}  # their text does not mark it


class Contents:
    """`data` is the JSON object. `texts` are the package's files, with asterisks in place of each secret."""

    def __init__(self, result: Verification) -> None:
        self.package, self._real = result.package, result.texts
        found = {text[each.start : each.end] for text in self._real.values() for each in find_secrets(text)}
        # A password such as "data" or "2010" is hidden only where it is used as one.
        values = [each for each in found if len(each) >= 8 or not (each.isalpha() or each.isdigit() or len(each) < 5)]
        self._repeats = [re.compile(re.escape(value)) for value in values]
        self.texts = {path: self.hide(text) for path, text in self._real.items()}
        heading = {"title": _title(self.package), "date": date.today().isoformat()}
        self.title_is_guess = bool(self.package.documents) and self.package.main.suffix in _NO_TITLE
        self.data: Data = self._shown(heading | result.to_dict() | {"record": result.record.text})

    def hide(self, text: str) -> str:
        """The text with every position kept."""
        spans = [(each.start, each.end) for each in find_secrets(text)]
        for start, end in spans + [match.span() for value in self._repeats for match in value.finditer(text)]:
            text = text[:start] + re.sub(r"[^\n\f]", "*", text[start:end]) + text[end:]
        return text

    def page(self, place: Place) -> Data:
        """The key `page` for a place in a PDF, and no key for any other."""
        page = self.package.page_of(place)
        return {"page": page} if page else {}

    def _shown(self, value: Any) -> Any:
        """Places get their pages. A quote is cut from the masked file, since it may hold just part of a secret."""
        if isinstance(value, str):
            return self.hide(value)
        if isinstance(value, list | tuple):
            return [self._shown(each) for each in value]
        if not isinstance(value, dict):
            return value
        shown = {key: self._shown(each) for key, each in value.items()}
        if "quote" in value:
            shown |= self.page(place_of(value))
            if span := span_of(place_of(value), self._real):
                file, start, end = span
                if self.texts[file][start:end] != self._real[file][start:end]:
                    shown["quote"] = self.texts[file][start:end]
        return shown


def place_of(data: Data) -> Place:
    return Place(data["file"], data["line"], data["quote"])


def _title(package: Package) -> str:
    """The title that the manuscript declares, or "". That of a PDF or Word file is its first line."""
    if not package.documents:
        return ""
    if package.main.suffix in _NO_TITLE:
        return package.main.text.strip().partition("\n")[0].strip("#* ")[:200]
    for source in package.sources.values():
        if declared := re.match(r"---\n(?:.*\n)*?title: *(.+)", source.text):
            return declared[1].strip("\"' ")
        if declared := re.search(r"(?<!command)(?<!def)\\title\s*[\[{]", source.uncommented):
            stream = Stream(list(latex_tokens(source, source.uncommented, declared.start(), declared.end() + 3000)))
            return render(stream, stream.arguments(0, "[{")[0][1]).plain.strip()
    return ""
