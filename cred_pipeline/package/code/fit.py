"""The record of one model fit, and the reading of its formula."""

import re
from dataclasses import dataclass, field

from cred_pipeline.package.code.node import Node
from cred_pipeline.package.code.program import HOLE, Value


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit:
    """One estimation call with one formula. A call in a loop over outcomes gives several.

    Terms are as written, without spaces; HOLE stands for any that cannot be read. `cluster` is empty when errors are
    not clustered, and `weights` None when there are none. `options` holds the estimator's settings by their R names,
    and `defaults` the keys, "cluster" among them, that the call leaves to the library.
    """

    call: Node
    estimator: str  # ols, iv, logit, probit, poisson, negbin, glm, rd, callaway-santanna, sun-abraham, ...
    outcome: str = HOLE
    regressors: tuple[str, ...] = ()
    fixed_effects: tuple[str, ...] = ()
    instruments: tuple[str, ...] = ()
    cluster: tuple[str, ...] = ()
    errors: str = "iid"  # iid, robust, cluster, other, or HOLE
    weights: str | None = None
    data: Node | None = None
    options: dict[str, Value] = field(default_factory=dict)
    defaults: frozenset[str] = frozenset()
    nodes: dict[str, Node] = field(default_factory=dict)  # what sets "formula", "cluster", "weights" or an option

    @property
    def name(self) -> str:
        """What the result is assigned to, or an empty string."""
        for node in self.call.ancestors():
            if node.kind == "assign":
                return node.children[0].text
            if node.kind == "function":
                break
        return ""


def split(text: str, separators: str) -> list[str]:
    """Split at the separators that lie outside brackets, leaving out white space and empty parts."""
    parts, depth = [""], 0
    for token in re.findall(r"[\w.]+|\S", text):
        depth += (token in "([{") - (token in ")]}")
        if depth == 0 and token in separators:
            parts.append("")
        else:
            parts[-1] += token
    return [part for part in parts if part]


def variables(term: str) -> list[str]:
    """The columns in a term: `i(year, treated, ref = 2010)` has year and treated."""
    term = re.sub(r"\"[^\"]*\"|'[^']*'", "", term)
    return re.findall(rf"(?<![\w.])[A-Za-z_{HOLE}][\w.{HOLE}]*(?![\w.{HOLE}]|\(|\$|=[^=])", term)
