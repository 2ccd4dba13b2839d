"""What a notebook needs to stay a straight line of cells: preconditions, and file names that follow its parameters."""

import ast
import copy
import re
from collections.abc import Mapping
from typing import Any

from IPython.core.getipython import get_ipython
from matplotlib.figure import Figure

from cred_pipeline.report.figures import drop_figure, save_figure
from cred_pipeline.runtime.store import digest
from cred_pipeline.study import Study
from cred_utils.errors import CredError, NotReady
from cred_utils.figures.style import say, use_style

LONGEST_SETTING = 80  # characters of a file's name


class Page:
    """One run of a notebook, as in `page = Page(study, globals(), protocol="strict")`. It sets the shared style.

    The keywords are the parameters that change a figure, each with its default. They are stated here as well as in the
    parameters cell, because an author edits that cell.
    """

    def __init__(self, study: Study, variables: Mapping[str, Any], /, **defaults: object) -> None:
        self.study = study
        self._variables = variables
        self._parameters = {name: copy.deepcopy(variables.get(name)) for name in ("study_file", *defaults)}
        self._settings = {name: variables[name] for name, usual in defaults.items() if variables[name] != usual}
        use_style()
        shell = get_ipython()
        if shell and not any(isinstance(each, _Preconditions) for each in shell.ast_transformers):
            shell.ast_transformers.append(_Preconditions())

    @property
    def gate_note(self) -> str:
        """A sentence, after a space, if the study skips the gate. Otherwise ""."""
        return "" if self.study.gated else " **Ungated:** the hosts were not checked to reproduce."

    def named(self, name: str) -> str:
        """A file's name, and then each setting that is not the default: `06_frontier_protocol-v0.92`."""
        for parameter, value in self._parameters.items():
            if self._variables.get(parameter) != value:
                raise CredError(f"`{parameter}` has changed since the study was loaded. Run all the cells again.")
        setting = "".join(f"_{parameter}-{_as_text(value)}" for parameter, value in self._settings.items())
        safe = re.sub(r"[^A-Za-z0-9_.+-]", "-", setting)[:LONGEST_SETTING]
        return name + setting if safe == setting else f"{name}{safe}-{digest(setting)[:6]}"

    def save(self, figure: Figure, name: str, title: str, subtitle: str, *, benchmark: bool = True) -> None:
        """Write and show a figure. Pass `benchmark=False` for one that is not drawn from the study's hosts."""
        save_figure(figure, self.study, self.named(name), title=title, subtitle=subtitle, benchmark=benchmark)

    def holds(self, condition: object, otherwise: str = "", *figures: str) -> bool:
        """Whether `condition` is true. If not, say `otherwise` and remove what an earlier run drew of `figures`."""
        if condition:
            return True
        drop_figure(self.study, *map(self.named, figures))
        if otherwise:
            say(otherwise)
        return False

    def only_if(self, condition: object, otherwise: str = "", *figures: str) -> None:
        """As `holds`, and the rest of the cell is skipped unless it does.

        Write it unindented, in a cell after the one that makes the page. Anywhere else a false condition stops the run.
        """
        if not self.holds(condition, otherwise, *figures):
            raise NotReady(otherwise or "The study lacks what this cell needs.")


def _as_text(value: object) -> str:
    return "+".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


class _Preconditions(ast.NodeTransformer):
    """Runs `page.only_if(...)` as `if page.holds(...):` over the rest of its cell.

    An exception cannot end one cell, since Jupyter and papermill then skip all the later ones.
    """

    def visit_Module(self, node: ast.Module) -> ast.Module:
        for index, statement in reversed(list(enumerate(node.body))):
            match statement:
                case ast.Expr(ast.Call(func=ast.Attribute(attr="only_if") as method) as call):
                    method.attr = "holds"
                    rest = node.body[index + 1 :] or [ast.Pass()]
                    if isinstance(rest[-1], ast.Expr):  # Jupyter shows a last value only if it is unindented
                        rest[-1].value = ast.Call(_display_hook(), [rest[-1].value], [])
                    node.body[index:] = [ast.copy_location(ast.If(call, rest, []), statement)]
        return node


def _display_hook() -> ast.expr:
    return ast.Attribute(ast.Call(ast.Name("get_ipython", ast.Load()), [], []), "displayhook", ast.Load())
