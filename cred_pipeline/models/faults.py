"""Keys, and what a service's error means: a miss, a reason to try later, or a reason to stop the run."""

import json
import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from cred_pipeline.models.spec import ModelSpec
from cred_utils.errors import CredError

_NO_CREDIT = re.compile(r"insufficient.(quota|credit|balance|fund)|credit balance|billing.(error|hard)|usage.limit")
_TOO_LONG = re.compile(
    r"context.(length|window|size|limit)|(prompt|input) is too long|too many (input )?tokens"
    r"|input token count|string_too_long"
)
_REFUSED = re.compile(
    r'moderation|flagged|content.(filter|policy|management)|usage polic|invalid_prompt|"refusal"|request blocked'
)
_WAIT = re.compile(r'(?:(?:retry|try again) (?:in|after) |"retrydelay":\s*")((?:\d+(?:\.\d+)? ?(?:ms|[hms]))+)')
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
LONGEST_WAIT = 600  # seconds. A call that is told to wait longer is left for a later run.
_PASSING = {408, 409, 425, 429}
_SECRET_LENGTH = 8  # anything shorter is a placeholder, and hiding it would garble replies


class Unanswered(CredError):
    """The service gave no answer just now. Nothing was stored, so the next run asks again."""


def api_key(spec: ModelSpec) -> str:
    """The key from the environment. A server on this machine needs none."""
    key = os.environ.get(spec.key_variable, "").strip()
    if not key and not spec.is_local:
        raise CredError(f"{spec.name} needs a key for {spec.host}. Set the environment variable {spec.key_variable}.")
    if not re.fullmatch(r"[!-~]*", key):
        raise CredError(f"{spec.key_variable} holds a space or a character that no key has. Copy the key again.")
    return key or "none"


def check_effort(spec: ModelSpec) -> None:
    if spec.effort and spec.route == "openai" and spec.host == "api.anthropic.com":
        raise CredError(
            f"{spec.name}: {spec.host} ignores `effort` on this route, so the results would carry a false one. "
            f"Use `route: claude-code`, or the model anthropic/{spec.model} at OpenRouter, or remove `effort`."
        )


def without_key(text: str, spec: ModelSpec) -> str:
    """Some services repeat the key in their errors."""
    key = api_key(spec)
    return text.replace(key, "[key]") if len(key) >= _SECRET_LENGTH else text


def parse_object(body: str) -> dict[str, Any]:
    """A JSON object, or an empty one if `body` is anything else."""
    try:
        parsed = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}


def _error(body: str) -> Any:
    match parse_object(body.strip().removeprefix("[").removesuffix("]")):  # Gemini sends a list of one
        case {"error": error} if error:
            return error
        case {"choices": [{"error": error}, *_]}:
            return error
    return None


def explain(code: int, body: str) -> str:
    """An error in a line."""
    error = _error(body)
    message = error.get("message") if isinstance(error, dict) else error
    return f"HTTP {code}: {' '.join(str(message or body).split())[:300] or 'an empty body'}"


def asked_wait(headers: Mapping[str, str], body: str) -> float:
    """The seconds that a service asks for, in a header or in its error. 0 if it names none."""
    waits = [0.0]
    with suppress(ValueError):
        waits.append(float(headers.get("retry-after", "")))
    with suppress(ValueError):
        waits.append(parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    for duration in _WAIT.findall(body.lower()):
        parts = re.findall(r"([\d.]+) ?(ms|[hms])", duration)
        waits.append(sum(float(number) * _SECONDS[unit] for number, unit in parts))
    return max(waits)


def judge(spec: ModelSpec, code: int, body: str) -> Literal["too_long", "truncated", "refused", "later"]:
    """What an error means for one call. Raises if every other call would fail too.

    An error that arrives with HTTP 200 is judged by the code inside it, never by a partial reply beside it.
    """
    error = _error(body)
    inner = str(error.get("code")) if isinstance(error, dict) else ""
    said, words = explain(code, body), (json.dumps(error) if code == 200 else body).lower()
    if code == 200 and re.fullmatch(r"[45]\d\d", inner):
        code = int(inner)
    if code == 401 or inner == "invalid_api_key":
        raise CredError(f"{spec.host} rejects the key in {spec.key_variable} ({said}). Correct it and run again.")
    if "openrouter_in_flight_budget" in words:  # the credit is held by other requests, which will end
        return "later"
    if code == 402 or _NO_CREDIT.search(words):
        raise CredError(f"The account at {spec.host} has no credit ({said}). Add some and run again to resume.")
    if code in _PASSING:
        return "later"
    if "max_tokens_exceeded" in words:
        return "truncated"
    if code == 413 or _TOO_LONG.search(words):
        return "too_long"
    if code < 500 and _REFUSED.search(words):
        return "refused"
    if code == 200 or code >= 500:
        return "later"
    hint = "Check its model, base_url, effort and max_tokens"
    if re.search(r"response_format|json_schema|requested parameters", words):
        hint = "If the model cannot follow a JSON Schema, set `structured_output: false`"
    raise CredError(f"{spec.host} does not accept the request for {spec.name} ({said}). {hint}.")
