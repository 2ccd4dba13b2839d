"""Reads the findings of a tool that is not CRED's, and so need not know its codebook."""

import json
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from cred_pipeline.review.replies import read_reply
from cred_pipeline.review.result import Review
from cred_utils.codebook import Codebook

# These get a finding past the reader of a model's reply, and are then taken out again.
_STAND_INS = {"chapter": "PTI", "severity": "moderate", "confidence": 0}
_UNSTATED = {"chapter": "", "severity": "", "confidence": math.nan}


def read_findings(items: list[Any], files: Mapping[str, str], codebook: Codebook) -> Review:
    """Only `quote` is required. A finding that cannot be read makes the whole review invalid, with its cause."""
    if not all(isinstance(item, dict) for item in items):
        return Review(status="invalid", detail='Each finding must be an object, such as {"quote": "..."}.')
    stated = [{key.lower(): value for key, value in item.items() if value not in (None, "")} for item in items]
    for item in stated:
        if "code" in item and str(item["code"]).upper() in codebook.codes:
            item.setdefault("chapter", item["code"][:3])
    parsed = read_reply(json.dumps({"findings": [_STAND_INS | item for item in stated]}), files, codebook)
    if len(parsed.findings) < len(items):
        return Review(status="invalid", detail=parsed.detail)
    findings = []
    for finding, item in zip(parsed.findings, stated, strict=True):
        unstated: dict[str, Any] = {key: value for key, value in _UNSTATED.items() if key not in item}
        findings.append(replace(finding, **unstated))
    return Review(status="ok", findings=tuple(findings), located=parsed.located, detail=parsed.detail)
