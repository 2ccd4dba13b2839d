"""Reads scripts in R, Python and Stata: syntax trees, constants and libraries."""

from cred_pipeline.package.code.node import Node
from cred_pipeline.package.code.program import HOLE, Program, read_program
from cred_pipeline.package.code.trees import parse
from cred_pipeline.package.code.uses import libraries, string_literals

__all__ = [
    "HOLE",
    "Node",
    "Program",
    "libraries",
    "parse",
    "read_program",
    "string_literals",
]
