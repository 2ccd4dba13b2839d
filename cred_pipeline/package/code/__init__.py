"""Reads scripts in R, Python and Stata: syntax trees, constants, libraries and model fits."""

from cred_pipeline.package.code.fit import Fit
from cred_pipeline.package.code.fits import model_fits
from cred_pipeline.package.code.node import Node
from cred_pipeline.package.code.program import HOLE, Program, read_program
from cred_pipeline.package.code.trees import parse
from cred_pipeline.package.code.uses import Literal, libraries, string_literals

__all__ = [
    "HOLE",
    "Fit",
    "Literal",
    "Node",
    "Program",
    "libraries",
    "model_fits",
    "parse",
    "read_program",
    "string_literals",
]
