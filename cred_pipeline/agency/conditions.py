"""One run under each degree of agency: what the model may see and do before its result is judged."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from cred_pipeline.agency.execution import INPUT, RESULT, Execution, Runner
from cred_pipeline.agency.languages import DIALECTS
from cred_pipeline.agency.prompts import agent_prompt, chat_prompt, extract_script, repair_message
from cred_pipeline.agency.scoring import Grade, judge
from cred_pipeline.agency.tasks import Task
from cred_pipeline.models.calls import Message, Reply, Request, Shell
from cred_pipeline.models.client import Models
from cred_pipeline.models.faults import Unanswered
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.runtime.store import digest
from cred_pipeline.study.design import TimeLimits

# From a dialogue and the repair message that would follow it now, to the one that is sent.
Recall = Callable[[list[Message], str], str]

NO_REPLY = "no reply has been imported"
NO_ANSWER = "the service gave no answer"


@dataclass(frozen=True, kw_only=True)
class AgencyRun:
    """One repetition of one cell by one model. `template` is the text of a prompt that is the study's own."""

    model: ModelSpec
    task: Task
    language: str
    prompt: str
    agency: str
    repetition: int
    template: str | None = None

    @property
    def is_offline(self) -> bool:
        return self.model.route == "offline"

    @property
    def label(self) -> str:
        """Names the run's first request. Offline, the chatbot and self-repair share a label, and so a first reply."""
        return " ".join([self.task.name, self.language, self.prompt, *([] if self.is_offline else [self.agency])])


@dataclass
class Attempt:
    """All that a run did. One that could not be run has no `grade`, and `not_run` says why."""

    transcript: list[Message] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)
    scripts: list[tuple[str, Execution]] = field(default_factory=list)
    submitted: str | None = None
    grade: Grade | None = None
    not_run: str | None = None


def obstacle(run: AgencyRun, runner: Runner) -> str | None:
    """Why `run` cannot start, or None if it can."""
    if run.language not in runner.interpreters:
        return f"{run.language} is not installed"
    return "an offline model has no shell" if run.is_offline and run.agency == "agent" else None


def first_request(run: AgencyRun, runner: Runner, limits: TimeLimits) -> Request:
    prompt = run.template or run.prompt
    if run.agency != "agent":
        message = Message("user", chat_prompt(run.task, run.language, prompt))
        return Request(messages=(message,), label=run.label, replicate=run.repetition, seconds=limits.call_seconds)
    interpreter = runner.interpreters[run.language]
    return Request(
        messages=(Message("user", agent_prompt(run.task, interpreter, prompt, seconds=limits.agent_seconds)),),
        files={INPUT: run.task.dataset.draws[0]},
        shell=Shell(interpreter, limits.script_seconds),
        label=run.label,
        replicate=run.repetition,
        seconds=limits.agent_seconds,
    )


def attempt(run: AgencyRun, *, models: Models, runner: Runner, limits: TimeLimits, recall: Recall) -> Attempt:
    """Make one run and grade it. Calls and executions are stored, so a second attempt goes on from the first."""
    done = Attempt(not_run=obstacle(run, runner))
    if done.not_run:
        return done
    request = first_request(run, runner, limits)
    done.transcript.append(request.messages[0])
    try:
        if run.agency == "agent":
            _act(run, request, done, models, runner)
        else:
            revisions = limits.revisions if run.agency == "self-repair" else 0
            _chat(run, request, done, models, runner, revisions, recall)
    except Unanswered as fault:
        done.not_run = NO_ANSWER
        done.transcript.append(Message("harness", str(fault)))
    if done.not_run:
        return done
    script, execution = done.scripts[-1] if done.scripts else (None, None)
    done.grade = judge(run.task, run.language, runner, script=script, execution=execution, submitted=done.submitted)
    last = done.replies[-1]
    if (last.time_limit or last.status in ("truncated", "too_long")) and done.submitted is None:
        done.grade = replace(done.grade, cause="limit reached")
    return done


def _chat(
    run: AgencyRun, request: Request, done: Attempt, models: Models, runner: Runner, revisions: int, recall: Recall
) -> None:
    """Ask for a script and run it. A failure or a missing file is sent back, but no hint that a number is wrong."""
    first = request
    for revision in range(1, revisions + 2):
        if (reply := models.ask(run.model, request)) is None:
            done.not_run = NO_REPLY
            return
        done.replies.append(reply)
        done.transcript += [Message("assistant", reply.text), *_remark(reply)]
        if (script := extract_script(reply.text, run.language, whole=reply.status == "ok")) is None:
            return
        execution = runner.execute(script, run.language, run.task.dataset.draws[0])
        done.scripts.append((script, execution))
        done.submitted = execution.result
        if (execution.ok and execution.result is not None) or revision > revisions:
            done.transcript.append(Message("output", execution.report()))
            return
        message = repair_message(execution)
        done.transcript.append(Message("user", message if run.is_offline else recall(done.transcript, message)))
        request = replace(
            request,
            messages=(*request.messages, Message("assistant", reply.text), done.transcript[-1]),
            label=f"{first.label} revision {revision}",
            # The output is left out, so that a recorded revision outlives a change in an error's wording.
            tied_to=digest(first.content, [each.text for each in done.replies]),
        )


def _act(run: AgencyRun, request: Request, done: Attempt, models: Models, runner: Runner) -> None:
    """The agent's own file is judged, even if its time ran out. We then run its script, to see that it wrote it."""
    reply = models.ask(run.model, request)
    assert reply is not None, "only the offline route leaves a request open"
    done.replies.append(reply)
    done.transcript += [*reply.transcript, *_remark(reply)]
    done.submitted = reply.files.get(RESULT)
    dialect = DIALECTS[run.language]
    names = [name for name in reply.files if name.lower().endswith(dialect.suffix.lower())]
    if dialect.script in names or len(names) == 1:
        script = reply.files.get(dialect.script, reply.files[names[0]])
        done.scripts.append((script, runner.execute(script, run.language, run.task.dataset.draws[0])))


def _remark(reply: Reply) -> list[Message]:
    return [] if reply.status == "ok" else [Message("harness", f"{reply.status}: {reply.detail}")]
