"""The file in which a study adds sub-codes to the codebook."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from cred_pipeline.runtime.settings import Settings, Upper, read_settings
from cred_utils.codebook import CHAPTERS, CODES, Code, Codebook
from cred_utils.errors import CredError


def _new_name(name: str) -> str:
    if name in CODES:
        raise ValueError("the codebook has this code already. Choose another name")
    if name[:3] not in CHAPTERS or not re.fullmatch(r"[A-Z]{3}(-[A-Z0-9]+)+", name):
        raise ValueError(f"a name is a chapter ({', '.join(CHAPTERS)}), a hyphen and a word, such as PTI-REF")
    return name


_Sentence = Annotated[str, AfterValidator(lambda text: " ".join(text.split()))]


class _AddedCode(Settings):
    name: Annotated[str, Upper, AfterValidator(_new_name)]
    title: _Sentence
    definition: _Sentence
    rule: _Sentence
    example: _Sentence
    look_alike: _Sentence


class _CodebookFile(Settings):
    codes: tuple[_AddedCode, ...]


def read_codebook(path: Path) -> Codebook:
    added: dict[str, Code] = {}
    for code in read_settings(path, _CodebookFile).codes:
        if code.name in added:
            raise CredError(f"{path} defines {code.name} twice. Keep one.")
        added[code.name] = Code(**code.model_dump())
    return Codebook(tuple(added.values()))
