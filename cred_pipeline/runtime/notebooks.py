"""Executes notebooks with papermill, after checking the parameters that they are given."""

import ast
import asyncio
import json
import logging
import os
import signal
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

import nbformat
import papermill
import yaml
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from traitlets.config import Config

from cred_pipeline.runtime.files import write_file
from cred_utils import OutdatedNotebook
from cred_utils.errors import CredError, NotReady, suggest

_TYPE_NAMES = {bool: "true or false", int: "a whole number", float: "a number", list: "a list such as [a, b]"}


def defaults(notebook: Path) -> dict[str, Any]:
    """The parameters of a notebook. One whose default is not a literal has None."""
    try:
        cells = nbformat.read(notebook, as_version=4).cells
        source = "\n".join(cell.source for cell in cells if "parameters" in cell.metadata.get("tags", []))
        statements = ast.parse(source).body
    except (ValueError, SyntaxError) as fault:
        raise CredError(f"The parameters of {notebook.name} cannot be read: {fault}") from fault
    found = {}
    for statement in statements:
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value is not None:
            target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
            try:
                found[ast.unparse(target)] = ast.literal_eval(statement.value)
            except ValueError:
                found[ast.unparse(target)] = None
    return found


def assign_parameters(notebooks: Sequence[Path], typed: Mapping[str, str]) -> dict[Path, dict[str, Any]]:
    """Give each notebook the parameters that it declares. A name that none declares is refused."""
    declared = {notebook: defaults(notebook) for notebook in notebooks}
    known = dict.fromkeys(name for names in declared.values() for name in names)
    for name in typed:
        if name not in known:
            raise CredError(f"None of these notebooks has the parameter '{name}'. {suggest(name, known)}")
    return {
        notebook: {name: _convert(name, text, own[name]) for name, text in typed.items() if name in own}
        for notebook, own in declared.items()
    }


def _convert(name: str, text: str, default: object) -> Any:
    """`text` in the type of the default. Text stays exactly as typed."""
    if isinstance(default, str):
        return text
    kind = list if isinstance(default, tuple) else type(default)
    try:
        if kind is bool:
            return {"true": True, "yes": True, "false": False, "no": False}[text.lower()]
        if kind in (int, float):
            return kind(text)
        value = yaml.load(text, yaml.BaseLoader)
        if isinstance(default, list | tuple):
            item = next(iter(default), "")
            return [_convert(name, str(each), item) for each in (value if isinstance(value, list) else [value])]
    except (KeyError, ValueError, yaml.YAMLError) as fault:
        if default is not None:
            raise CredError(f"The parameter '{name}' takes {_TYPE_NAMES.get(kind)}, not '{text}'.") from fault
    try:
        return json.loads(text)  # refuses 0012, which therefore stays text
    except ValueError:
        return text


def execute(notebook: Path, executed: Path, parameters: Mapping[str, Any]) -> None:
    """Run `notebook` in its own folder, on this Python. The copy at `executed` is saved even if a cell fails."""
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    interrupts = 0

    class Kernel(AsyncKernelManager):
        """A first Ctrl-C interrupts the kernel, so that it collects its calls in flight. A second one kills it."""

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            await super().start_kernel(**options)
            with suppress(RuntimeError):  # only the main thread gets signals
                asyncio.get_running_loop().add_signal_handler(signal.SIGINT, self.pass_on)

        def pass_on(self) -> None:
            nonlocal interrupts
            interrupts += 1
            if group := getattr(self.provisioner, "pgid", None):
                os.killpg(group, signal.SIGINT if interrupts == 1 else signal.SIGKILL)

    def stop_if_interrupted(**_: Any) -> None:
        if interrupts:  # an idle kernel ignores the signal
            raise DeadKernelError("interrupted")

    bars = {} if sys.stderr.isatty() else {"TQDM_DISABLE": "1"}  # the kernel cannot tell where its output goes
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, bars, JUPYTER_PATH=scratch):
        # A kernel that the user registered as python3 may belong to another environment.
        argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}", "--log-level=CRITICAL"]
        spec = {"argv": argv, "display_name": "Python 3", "language": "python"}
        write_file(Path(scratch, "kernels", "python3", "kernel.json"), json.dumps(spec))
        config = Config(KernelManager={"transport": "ipc", "ip": str(Path(scratch, "kernel"))})
        draft = Path(scratch, "draft.ipynb")
        try:
            papermill.execute_notebook(
                nbformat.read(notebook, as_version=4),
                str(draft),
                parameters=dict(parameters),
                kernel_name="python3",
                cwd=str(notebook.parent),
                progress_bar={"desc": notebook.stem, "unit": "cell", "disable": None},
                stderr_file=sys.stderr,
                config=config,
                kernel_manager_class=Kernel,
                on_cell_start=stop_if_interrupted,
            )
        except (papermill.PapermillExecutionError, DeadKernelError) as fault:
            if not interrupts:
                raise _failure(notebook, draft, executed, fault) from fault
        finally:
            if draft.exists():
                write_file(executed, draft.read_bytes())
    if interrupts:
        raise KeyboardInterrupt


def _failure(notebook: Path, draft: Path, executed: Path, fault: Exception) -> CredError:
    """Cells are counted from 1, in the notebook as its author sees it."""
    added = {"injected-parameters", "papermill-error-cell-tag"}
    cells = [cell for cell in nbformat.read(draft, 4).cells if not added & set(cell.metadata.get("tags", []))]
    stopped = (number for number, cell in enumerate(cells, 1) if cell.metadata.papermill.get("status") != "completed")
    place = f"{notebook.stem}, cell {next(stopped, len(cells))}"
    if not isinstance(fault, papermill.PapermillExecutionError):
        return CredError(f"{place}: the kernel died, perhaps for lack of memory.")
    if fault.ename == NotReady.__name__:
        return NotReady(f"{notebook.stem} was not run. {fault.evalue}")
    if fault.ename in (CredError.__name__, OutdatedNotebook.__name__):
        return CredError(f"{place}: {fault.evalue}")
    return CredError(f"{place}: {fault.ename}: {fault.evalue}\nThe whole output is in {executed}.")
