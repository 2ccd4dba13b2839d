"""Finds keys and passwords that are typed into a text.

Only the patterns of detect-secrets are used, never its scanner, which would try each key against its service.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

# Assignments in R and Stata, which are rewritten with "=" for the library's sake.
_ARROW = re.compile(r"<<?-")
_STATA_MACRO = re.compile(r'(\b(?:global|local) +\w+) (?= *")')
_RANDOM = r"(?=[\w./+-]{0,40}?(?<![a-z0-9])(?=[a-z]*\d)(?=\d*[a-z])[a-z0-9]{12})"  # letters and digits in a long run
_SHORTEST_KEY = 20  # characters, of a string that nothing but its randomness marks as a key
_FURTHER = {
    "Private Key": r"(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?P<secret>.*?)-----END",
    "Key or Token": rf"""(?i)(?:key|token|secret|bearer|userid)["'`\]=:( ]{{1,8}}{_RANDOM}(?P<secret>[\w./+-]+)""",
    "Password": r"""(?i)(?:[;?&](?:password|pwd)=|\b(?:global|local) +\w*(?:password|passwd) +)"""
    r"""(?P<secret>\w[^\s;&"']*)""",
    "Password in a Call": r"""(?i)password\(["'](?P<secret>[^\s"']+)["']\)""",
}
_NO_SECRET = re.compile(r"(?i)^(?:[a-z]:)?[/\\~]|\byour|^\W*$")  # a folder named "pwd", or a placeholder


class Secret(NamedTuple):
    """`start` and `end` are offsets into the text. `kind` is a name such as "AWS Access Key"."""

    start: int
    end: int
    kind: str


@lru_cache(maxsize=256)
def find_secrets(text: str) -> tuple[Secret, ...]:
    """The secrets in order. Those that overlap are joined."""
    found: list[Secret] = []
    for secret in sorted(_matches(text)):
        if found and secret.start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(found[-1].end, secret.end))
        else:
            found.append(secret)
    return tuple(found)


def _matches(text: str) -> Iterator[Secret]:
    from detect_secrets.plugins import high_entropy_strings, keyword  # slow to import

    text = _STATA_MACRO.sub(r"\1=", _ARROW.sub(lambda arrow: "=".ljust(len(arrow[0])), text))
    for kind, further in _FURTHER.items():
        yield from (Secret(*match.span("secret"), kind) for match in re.finditer(further, text))
    for kind, pattern in _known_formats():
        for match in pattern.finditer(text):
            yield Secret(*match.span(1 if kind == "Basic Auth Credentials" else 0), kind)
    for detector in (high_entropy_strings.HexHighEntropyString(), high_entropy_strings.Base64HighEntropyString()):
        for match in detector.regex.finditer(text):
            may_be_key = len(match[2]) >= _SHORTEST_KEY and re.match(_RANDOM, match[2], re.IGNORECASE)
            if may_be_key and detector.calculate_shannon_entropy(match[2]) > detector.entropy_limit:
                yield Secret(*match.span(2), "Random String")
    for line in re.finditer(rf"(?im)^.*?{keyword.DENYLIST_REGEX}.*", text):
        for pattern, group in keyword.QUOTES_REQUIRED_DENYLIST_REGEX_TO_GROUP.items():
            for match in pattern.finditer(text, *line.span()):
                if not _NO_SECRET.search(match[group]) and "secretar" not in match[0].lower():
                    yield Secret(*match.span(group), "Key or Password")


@cache
def _known_formats() -> list[tuple[str, re.Pattern[str]]]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    plugins: dict[str, type] = get_mapping_from_secret_type_to_class()
    return [
        (kind, pattern)
        for kind, plugin in sorted(plugins.items())
        if kind not in {"Public IP (ipv4)", "Private Key"}
        for pattern in getattr(plugin, "denylist", ())
    ]
