"""Turns a package and a task into the first requests of a review."""

from dataclasses import dataclass, replace

from cred_pipeline.models.calls import Message, Request
from cred_pipeline.models.prices import context_window
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.rbd.record import RECORD_FILE
from cred_pipeline.review.parts import Part, divide
from cred_pipeline.review.task import Task
from cred_pipeline.review.view import View
from cred_pipeline.runtime.store import digest

_PROSE_CHARACTERS_A_TOKEN = 4
_CHARACTERS_A_TOKEN = 2.8  # of a package, whose tables and code take more tokens than prose
_REPLY_TOKENS = 32_000  # not max_tokens, since raising that must not divide a package anew and pay for it again
_DEEP_OUTPUT_TOKENS = 12_000  # for the estimate


@dataclass(frozen=True, eq=False)
class Plan:
    """One request for each part. With `best_effort`, the whole findings of a reply that was cut off are kept.

    `unseen` names the files that a reply stored by an earlier version never saw.
    """

    task: Task
    view: View
    parts: tuple[Part, ...]
    requests: tuple[Request, ...]
    best_effort: bool = False
    unseen: tuple[str, ...] = ()


def room_for(spec: ModelSpec, task: Task) -> int | None:
    """The characters of files that fit beside the prompt and the reply, or None if the window is unknown."""
    if (window := context_window(spec)) is None:
        return None
    reply = min(_REPLY_TOKENS, window // 4)
    candidates = reply // 2 if task.depth == "deep" else 0
    instruction = len(task.text) / _PROSE_CHARACTERS_A_TOKEN
    return int((window - reply - candidates - instruction) * _CHARACTERS_A_TOKEN)


def make_plan(view: View, task: Task, replicate: int, *, room: int | None = None, best_effort: bool = False) -> Plan:
    parts = divide(view, room)
    requests = []
    for number, part in enumerate(parts, start=1):
        is_deep = task.depth == "deep"
        labels = ["audit"] if is_deep else []
        if len(parts) > 1:
            labels.append(f"part {number} of {len(parts)}")
        request = Request(
            messages=(Message("user", part.note + task.text),),
            files=part.files,
            schema=task.schema,
            replicate=replicate,
            label=", ".join(labels),
            tied_to=_tie(view, task, part),
            files_first=is_deep,
            likely_output_tokens=_DEEP_OUTPUT_TOKENS if is_deep else Request.likely_output_tokens,
        )
        requests.append(request)
    return Plan(task, view, tuple(parts), tuple(requests), best_effort)


def earlier_plan(earlier: View, today: View, replicate: int, best_effort: bool) -> Plan:
    """The quick review as an earlier version asked it. Use it only if its reply is stored."""
    unseen = tuple(path for path in today.real if path not in earlier.real)
    return replace(make_plan(earlier, Task(), replicate, best_effort=best_effort), unseen=unseen)


def _tie(view: View, task: Task, part: Part) -> str:
    """What an offline reply depends on. The record is no part of that, since it varies from run to run."""
    if task == Task() and not part.note:
        files, version = view.real, task.identity  # as before anything was masked
    else:
        files, version = part.files, f"{task.identity} {digest(part.note, task.text)[:8]}"
    return f"prompt {version} package {digest({path: text for path, text in files.items() if path != RECORD_FILE})}"
