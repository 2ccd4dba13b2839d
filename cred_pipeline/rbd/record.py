"""The gate's result, as data and as the text that detectors read."""

from dataclasses import asdict, dataclass, field
from typing import Any

from cred_pipeline.rbd.causes import error_lines
from cred_pipeline.rbd.run import PackageRun
from cred_pipeline.rbd.verdicts import Difference, TableVerdict

RECORD_FILE = "REPRODUCTION_RECORD.txt"
SHOWN_CELLS = 12
SHOWN_INPUTS = 20


@dataclass(frozen=True, kw_only=True)
class Record:
    """`verdict` is reproduces, differs, fails or not_checked. `planned` lists every script, run or not.

    `manuscript` names the main files that were taken as the paper. `blocked` pairs each script that could not run here
    with the reason, and `remedy` says how to install what is missing. `given_outputs` says that results from elsewhere
    stood in for a run, and `log_errors` are those that their logs show. `inputs` are the shipped files that the run
    took as data.
    """

    verdict: str
    cause: str
    planned: tuple[str, ...] = ()
    run: PackageRun = field(default_factory=PackageRun)
    tables: tuple[TableVerdict, ...] = ()
    manuscript: tuple[str, ...] = ()
    blocked: tuple[tuple[str, str], ...] = ()
    remedy: str = ""
    given_outputs: bool = False
    log_errors: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()

    @property
    def tables_matched(self) -> int:
        return sum(table.verdict == "reproduces" for table in self.tables)

    @property
    def finished(self) -> bool:
        """Whether the scripts ran to the end."""
        return bool(self.run.scripts) and all(ran.ok for ran in self.run.scripts)

    @property
    def compared(self) -> bool:
        """Whether the verdicts in `tables` come from a comparison."""
        return self.finished or self.given_outputs or any(table.generated_file for table in self.tables)

    @property
    def notes(self) -> list[str]:
        return [*self._departures, self.rests_on] if self.rests_on else self._departures

    @property
    def rests_on(self) -> str:
        """A sentence on the files taken as data, since code cannot always tell data from estimates."""
        if not self.inputs or not self.tables_matched:
            return ""
        names = ", ".join(self.inputs[:SHOWN_INPUTS])
        if len(self.inputs) > SHOWN_INPUTS:
            names += f" and {len(self.inputs) - SHOWN_INPUTS} more"
        return f"The run took these shipped files as data, and did not check any estimates in them: {names}."

    @property
    def _departures(self) -> list[str]:
        """Whatever set this check apart from a plain run of the package."""
        notes = ["No code was run. The outputs were produced elsewhere."] if self.given_outputs else []
        notes += self.log_errors
        for edit in self.run.edits:
            notes.append(f"In the copy, {edit.file} line {edit.line} was changed from {edit.before} to {edit.after}")
        return notes + [f"{path} is a stored result that nothing wrote again." for path in self.run.stored]

    @property
    def covers(self) -> str:
        """What the verdict is about, and what it is not."""
        if not self.manuscript:
            return "There is no manuscript. The verdict covers only the shipped tables that are listed."
        return (
            f"The verdict covers the tables of {', '.join(self.manuscript)}, and numbers included from generated files."
            " It does not cover figures, numbers typed in prose, or whether the code does what the paper says."
        )

    def to_dict(self) -> dict[str, Any]:
        scripts = [{"script": script, "status": self._status(index)} for index, script in enumerate(self.planned)]
        return {
            "verdict": self.verdict,
            "cause": self.cause,
            "scripts": scripts,
            "tables": [asdict(table) for table in self.tables],
            "manuscript": list(self.manuscript),
            "covers": self.covers,
            "notes": self.notes,
            "inputs": list(self.inputs),
            "remedy": self.remedy,
            "edits": [asdict(edit) for edit in self.run.edits],
            "blocked": [{"script": script, "reason": reason} for script, reason in self.blocked],
        }

    @property
    def text(self) -> str:
        """It holds no machine path, clock time or duration. Stored replies are keyed on it, so its wording is fixed."""
        lines = [f"Verdict: {self.verdict}", f"Cause: {self.cause}" if self.cause else ""]
        lines += [f"Note: {note}" for note in self._departures]
        lines.append("" if self.given_outputs else "Scripts:")
        for index, script in enumerate(self.planned):
            lines.append(f"  {script}: {self._status(index)}")
            if self._status(index) == "failed":
                lines += [f"    {line}" for line in error_lines(self.run.scripts[index])]
            elif self._status(index) == "blocked":
                lines.append(f"    {dict(self.blocked)[script]}")
        lines.append("Tables:" if self.compared else "Tables: none was compared")
        for table in self.tables if self.compared else ():
            lines.append(f"  {describe_table(table)}")
            lines += [f"    {describe_cell(cell)}" for cell in table.cells[:SHOWN_CELLS]]
            if len(table.cells) > SHOWN_CELLS:
                lines.append(f"    and {len(table.cells) - SHOWN_CELLS} more cells")
        return "\n".join(filter(None, lines)) + "\n"

    def _status(self, index: int) -> str:
        if index >= len(self.run.scripts):
            return "not run"
        ran = self.run.scripts[index]
        if ran.limit:
            return f"stopped at the {ran.limit} limit"
        went_on = self.compared or len(self.blocked) > 1 or index < len(self.run.scripts) - 1
        if went_on and ran.script in dict(self.blocked):
            return "blocked"
        return "ran" if ran.ok else "failed"


def describe_table(table: TableVerdict) -> str:
    label = f" ({table.label})" if table.label else ""
    cause = f", since {table.cause}" if table.cause else ""
    return f"{table.name}{label} in {table.file}: {table.verdict}{cause}"


def describe_cell(cell: Difference) -> str:
    place = f"{cell.file} page {cell.page}" if cell.page else f"{cell.file} line {cell.line}"
    place += f', row "{cell.row}", column {cell.column}' if cell.column else f", {cell.row}"
    return f"{place}: the paper has {cell.paper} and the code gives {cell.generated or 'no such cell'}"
