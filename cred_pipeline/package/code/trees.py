"""Parses a script in any of the three languages."""

from functools import lru_cache

from cred_pipeline.package.code.grammars import parse_python, parse_r
from cred_pipeline.package.code.node import Node
from cred_pipeline.package.code.stata import parse_stata
from cred_pipeline.package.source import Source


@lru_cache(maxsize=256)
def parse(source: Source) -> Node:
    """A block of the script's statements. What cannot be parsed becomes `other` nodes; the rest is kept."""
    return {"R": parse_r, "Python": parse_python, "Stata": parse_stata}[source.language or "R"](source)
