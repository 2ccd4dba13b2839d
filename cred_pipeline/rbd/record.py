"""The gate's result, as data and as the text that detectors read."""

from dataclasses import asdict, dataclass, field
from typing import Any

from cred_pipeline.rbd.causes import error_lines
from cred_pipeline.rbd.compare import Difference, TableVerdict
from cred_pipeline.rbd.run import PackageRun

RECORD_FILE = "REPRODUCTION_RECORD.txt"
SHOWN_CELLS = 12


@dataclass(frozen=True, kw_only=True)
class Record:
    """`verdict` is reproduces, differs, fails or not_checked. `planned` lists every script, run or not."""

    verdict: str
    cause: str
    planned: tuple[str, ...] = ()
    run: PackageRun = field(default_factory=PackageRun)
    tables: tuple[TableVerdict, ...] = ()

    @property
    def tables_matched(self) -> int:
        return sum(table.verdict == "reproduces" for table in self.tables)

    @property
    def finished(self) -> bool:
        """Whether the scripts ran to the end."""
        return bool(self.run.scripts) and self.run.scripts[-1].ok

    def to_dict(self) -> dict[str, Any]:
        scripts = [{"script": script, "status": self._status(index)} for index, script in enumerate(self.planned)]
        tables = [asdict(table) for table in self.tables]
        return {"verdict": self.verdict, "cause": self.cause, "scripts": scripts, "tables": tables}

    @property
    def text(self) -> str:
        """It holds no machine path, clock time or duration."""
        lines = [f"Verdict: {self.verdict}", f"Cause: {self.cause}" if self.cause else "", "Scripts:"]
        for index, script in enumerate(self.planned):
            lines.append(f"  {script}: {self._status(index)}")
            if self._status(index) == "failed":
                lines += [f"    {line}" for line in error_lines(self.run.scripts[index])]
        lines.append("Tables:" if self.finished else "Tables: none was compared")
        for table in self.tables if self.finished else ():
            lines.append(f"  {describe_table(table)}")
            lines += [f"    {describe_cell(cell)}" for cell in table.cells[:SHOWN_CELLS]]
            if len(table.cells) > SHOWN_CELLS:
                lines.append(f"    and {len(table.cells) - SHOWN_CELLS} more cells")
        return "\n".join(filter(None, lines)) + "\n"

    def _status(self, index: int) -> str:
        if index >= len(self.run.scripts):
            return "not run"
        ran = self.run.scripts[index]
        return "ran" if ran.ok else f"stopped at the {ran.limit} limit" if ran.limit else "failed"


def describe_table(table: TableVerdict) -> str:
    label, cause = table.label and f" ({table.label})", table.cause and f", since {table.cause}"
    return f"{table.name}{label} in {table.file}: {table.verdict}{cause}"


def describe_cell(cell: Difference) -> str:
    place = f'{cell.file} line {cell.line}, row "{cell.row}", column {cell.column}'
    return f"{place}: the paper has {cell.paper} and the code gives {cell.generated or 'no such cell'}"
