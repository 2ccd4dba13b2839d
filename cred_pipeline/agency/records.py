"""What a run leaves behind: a row of the table, and a file with all that was said, run and checked."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd

from cred_pipeline.agency.conditions import AgencyRun, Attempt
from cred_pipeline.agency.prompts import fenced
from cred_pipeline.agency.scoring import CAUSES, CHECKS
from cred_pipeline.models.calls import Message, all_known
from cred_pipeline.runtime.files import read_text, write_file
from cred_pipeline.runtime.store import Store, digest
from cred_utils.errors import CredError

FORMAT = 1
VERDICTS = ("success", *CHECKS, "strict", "success_authors")
COLUMNS = {
    **dict.fromkeys(("model", "task", "dataset", "language", "prompt", "agency"), "str"),
    "repetition": "Int64",
    "status": "str",
    **dict.fromkeys(VERDICTS, "boolean"),
    "failure": "str",
    "cause": "str",
    "executions": "Int64",
    "shared_first_attempt": "boolean",
    "source": "str",
    "input_tokens": "Int64",
    "output_tokens": "Int64",
    "cost_usd": "float",
}

_SPEAKERS = {
    "user": "The harness writes",
    "assistant": "The model answers",
    "command": "The model runs",
    "output": "Output",
    "harness": "The call ended",
}


def table_row(run: AgencyRun, done: Attempt, *, shared: bool) -> dict[str, Any]:
    """The row of `agency_runs`. It lacks verdicts if the run never took place, and tokens or a cost if unknown."""
    row = {"model": run.model.name, "task": run.task.name, "dataset": run.task.dataset.name, "language": run.language}
    cell = {"prompt": run.prompt, "agency": run.agency, "repetition": run.repetition, "shared_first_attempt": shared}
    known = row | cell | {"source": "recorded" if run.is_offline else "measured"}
    if (grade := done.grade) is None:
        return known | {"status": "not_run", "cause": done.not_run}
    commands = sum(message.role == "command" for message in done.transcript)
    known |= {"status": "run", "success": grade.success, **grade.checks, "strict": grade.strict}
    known["success_authors"] = grade.success_authors
    known |= {"failure": CAUSES.get(grade.cause or ""), "cause": grade.cause}
    known["executions"] = commands if run.agency == "agent" else len(done.scripts)
    if any(reply.cost_is_estimate for reply in done.replies):
        return known  # the table holds only what a service reported
    if usages := all_known([reply.usage for reply in done.replies]):
        known["input_tokens"] = sum(usage.input_tokens for usage in usages)
        known["output_tokens"] = sum(usage.output_tokens for usage in usages)
    costs = [reply.cost_usd for reply in done.replies if reply.cost_usd is not None]
    if len(costs) == len(done.replies):
        known["cost_usd"] = sum(costs, 0.0)
    return known


def record_path(build: Path, row: Mapping[str, Any]) -> Path:
    """Where the record lies of the run that a row of `agency_runs` describes."""
    cell = "_".join(str(row[column]) for column in ("language", "prompt", "agency", "repetition"))
    return build / "agency" / "runs" / str(row["task"]) / f"{quote(row['model'], safe='')}_{cell}.json"


def write_record(build: Path, row: Mapping[str, Any], done: Attempt) -> None:
    kept = ("status", "detail", "cost_usd", "cost_is_estimate", "seconds", "harness_version")
    calls = [
        {name: getattr(reply, name) for name in kept} | {"usage": asdict(reply.usage) if reply.usage else None}
        for reply in done.replies
    ]
    record = {
        "format": FORMAT,
        **row,
        "transcript": [message._asdict() for message in done.transcript],
        "calls": calls,
        "scripts": [{"script": script, **asdict(execution)} for script, execution in done.scripts],
        "submitted": done.submitted,
        "faults": done.grade.faults if done.grade else None,
    }
    write_file(record_path(build, row), json.dumps(record, indent=1))


def read_record(build: Path, row: Mapping[str, Any]) -> dict[str, Any]:
    path = record_path(build, row)
    try:
        record = json.loads(read_text(path))
        if record["format"] == FORMAT:
            return record
    except (ValueError, KeyError, TypeError):
        pass
    raise CredError(f"{path} is not a record in format {FORMAT}. Run notebook 11_agency_runs to write it again.")


def recall_repair(store: Store, build: Path, run: AgencyRun, dialogue: list[Message], message: str) -> str:
    """The repair message that first followed this dialogue, which is `message` if none has yet.

    A script that is run again may fail in other words, such as another time of day. Sending those would pay for its
    revisions again. If `store` lacks the message, the run's last record may hold it.
    """
    turns = [turn._asdict() for turn in dialogue]

    def first_sent() -> str:
        with suppress(CredError):
            earlier = read_record(build, {**vars(run), "model": run.model.name, "task": run.task.name})["transcript"]
            following = earlier[len(turns) :]
            if earlier[: len(turns)] == turns and following and following[0]["role"] == "user":
                return following[0]["text"]
        return message

    return store.get_or_make(digest(run.label, run.repetition, turns), first_sent)


def choose_run(runs: pd.DataFrame, words: str = "") -> dict[Any, Any]:
    """The row with the most executions among those whose cell has all of `words`. On a tie, a failure comes first."""
    wanted = set(words.lower().replace(",", " ").split())
    names = runs[["model", "task", "language", "prompt", "agency", "repetition"]].astype(str).agg(" ".join, axis=1)
    matching = runs[names.map(lambda name: wanted <= set(name.lower().split()))]
    if matching.empty:
        raise CredError(f"No finished run matches '{words}'. Use some of the words of one, such as '{names.iloc[0]}'.")
    return matching.sort_values(["executions", "success"], ascending=[False, True]).to_dict("records")[0]


def transcript_markdown(record: Mapping[str, Any]) -> str:
    """A run as a page. Whatever the model or its script wrote is shown as text, never read as markup."""
    parts = [f"**{_SPEAKERS[turn['role']]}**\n\n{fenced(turn['text'])}" for turn in record["transcript"]]
    if record["submitted"] is not None:
        parts.append(f"**The result file**\n\n{fenced(record['submitted'][:4000])}")
    if record["status"] == "run":
        parts.append(f"**The five checks**\n\n{fenced(describe_checks(record['faults']))}")
    return "\n\n".join(parts).encode(errors="replace").decode()


def describe_checks(faults: Mapping[str, str]) -> str:
    return "\n".join(f"{check:<12} " + (f"no: {faults[check]}" if check in faults else "yes") for check in CHECKS)
