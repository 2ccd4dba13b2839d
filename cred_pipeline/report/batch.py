"""Writes what one `cred verify` leaves behind: each package's page, letter and JSON, and the index of them all."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from cred_pipeline.report.contents import Contents, Data
from cred_pipeline.report.html import render
from cred_pipeline.report.panes import pane
from cred_pipeline.report.since import Version
from cred_pipeline.review.verification import Verification
from cred_pipeline.runtime.files import write_file

WORST_FIRST = ("severe", "moderate", "minor")
_UNPAIRED = "No earlier report is on this paper, so old defects may remain. Give --since that report's JSON file."


@dataclass
class Batch:
    """`earlier` holds the reports of --since by file stem, and `errors` the reason for each package without one."""

    out: Path
    names: list[str]
    earlier: dict[str, Data]
    reports: list[Data] = field(default_factory=list)
    errors: dict[str, str] = field(default_factory=dict)

    def add(self, name: str, stem: str, result: Verification) -> tuple[Data, str]:
        """Write a package's files. Returns its JSON object and its lines for the terminal."""
        contents = Contents(result)
        version = Version(contents)
        page, letter, saved = (self.out / f"{stem}{suffix}" for suffix in (".html", ".md", ".json"))
        data: Data = {"package": name, **contents.data, "report": str(page), "letter": str(letter)}
        data |= {"since": None, "fixed": []}
        if self.earlier and (earlier := version.earlier(stem, self.earlier, alone=len(self.names) == 1)):
            data |= version.compare(earlier, result.record)
            if data["findings"] and result.is_finished:
                data["exit_status"] = 1
        elif self.earlier:
            data |= {"exit_status": 2, "warning": f"{data['warning']} {_UNPAIRED}".strip()}
        data["findings"].sort(key=lambda each: (WORST_FIRST.index(each["severity"]), -each["confidence"]))
        # Until its review is whole, a resubmission must not replace the report that it is compared with.
        if result.is_finished or not self.earlier:
            write_file(saved, json.dumps(version.saved(data)))
        for finding in data["findings"]:
            finding.pop("passages", None)
        write_file(page, render("report.html", report=data, stem=stem, pane=partial(pane, contents)))
        _write_keeping_edits(
            letter, render("letter.md", report=data, title="" if contents.title_is_guess else data["title"])
        )
        self.reports.append(data | {"stem": stem})
        return data, render("summary.txt", report=data)

    def close(self) -> str:
        """Write the index. Returns the same summary for the terminal."""
        index = self.out / "index.html"
        values = {"reports": sorted(self.reports, key=_urgency, reverse=True), "errors": self.errors, "index": index}
        _write_keeping_edits(index, render("batch.html", **values))
        return render("batch.txt", **values)


def _write_keeping_edits(path: Path, text: str) -> None:
    """A file that is not as CRED last wrote it, such as an edited letter, is first copied to `NAME.kept-HASH`."""
    note = path.with_name(f".{path.name}.sha256")
    if path.is_file():
        present = hashlib.sha256(path.read_bytes()).hexdigest()
        if not note.is_file() or note.read_text() != present:
            write_file(path.with_stem(f"{path.stem}.kept-{present[:6]}"), path.read_bytes())
    write_file(path, text)
    write_file(note, hashlib.sha256(text.encode()).hexdigest())


def _urgency(report: Data) -> tuple[int, ...]:
    """Most severe findings first. With none, an unfinished check comes before a finished one."""
    severities = [each["severity"] for each in report["findings"]]
    return *map(severities.count, WORST_FIRST), report["exit_status"], len(report["leads"])
