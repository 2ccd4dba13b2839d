"""The `openai` route: OpenRouter, OpenAI or a local server, in one request or in a loop with a shell."""

import json
import random
import re
import tempfile
import time
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from cred_pipeline.models.budget import Bill, Budget
from cred_pipeline.models.calls import Message, Reply, Request, Shell, Status, all_known
from cred_pipeline.models.faults import Unanswered, api_key, explain, judge, parse_object, without_key
from cred_pipeline.models.prices import Usage, context_window, read_usage
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.models.workspace import changed_files, write_workspace
from cred_pipeline.runtime import sandbox
from cred_utils.errors import CredError

PAUSES = (1.0, 2.0, 4.0)  # seconds before each further attempt, unless the service names its own
MAX_STEPS = 100
_LONGEST_PAUSE = 60
_KEPT_OUTPUT = 10_000
_WORD = re.compile(r"[A-Za-z]+|\d{1,3}")
_SHELL_TOOL = {
    "type": "function",
    "function": {
        "name": "shell",
        "description": "Runs a bash command in the working folder, without a network, and returns its output.",
        "parameters": {"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]},
    },
}


class _OutOfTime(Exception):
    pass


def call(spec: ModelSpec, request: Request, budget: Budget) -> Reply:
    seconds = request.seconds or spec.timeout_seconds
    turns = request.messages if request.shell else request.with_files_inline()
    messages = [{"role": role, "content": text} for role, text in turns]
    chat = _Chat(spec, budget, request_body(spec, request) | {"messages": messages}, seconds)
    if request.shell is None:
        return chat.finish(chat.step()[0])
    if reason := sandbox.unavailable(request.shell.interpreter):
        raise CredError(f"{spec.name} was given no shell, because there is no sandbox: {reason}.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        write_workspace(Path(scratch), request.files)
        reply = _work(chat, request.shell, Path(scratch))
        return replace(chat.finish(reply), files=changed_files(Path(scratch), request.files))


def request_body(spec: ModelSpec, request: Request) -> dict[str, Any]:
    """All but the messages. Only what is configured is sent, since servers refuse what they do not know."""
    is_openai = spec.host == "api.openai.com" or re.match(r"gpt-[5-9]|o\d", spec.model)
    body: dict[str, Any] = {"max_completion_tokens" if is_openai else "max_tokens": spec.max_tokens}
    if spec.temperature is not None:
        body["temperature"] = spec.temperature
    if request.shell:
        body["tools"] = [_SHELL_TOOL]
    if request.schema and spec.structured_output:
        schema = {"name": "reply", "strict": True, "schema": request.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    if spec.host != "openrouter.ai":
        return body | ({"reasoning_effort": spec.effort} if spec.effort else {})
    body["provider"] = {"data_collection": "deny", "require_parameters": True}
    body["plugins"] = [{"id": "context-compression", "enabled": False}]
    return body | ({"reasoning": {"effort": spec.effort}} if spec.effort else {})


def _work(chat: "_Chat", shell: Shell, folder: Path) -> Reply:
    """Run the model's commands until it answers without one."""
    for _ in range(MAX_STEPS):
        reply, tool_calls = chat.step()
        if reply.status != "ok" or not tool_calls:
            return reply
        for tool_call in tool_calls:
            function = tool_call.get("function") or {}
            command = parse_object(str(function.get("arguments"))).get("command")
            if function.get("name") == "shell" and isinstance(command, str) and _fits_a_command_line(command):
                limits = sandbox.Limits(seconds=min(shell.command_seconds, chat.left()), kept_characters=_KEPT_OUTPUT)
                ran = sandbox.run(["bash", "-c", command], folder, limits=limits, interpreter=shell.interpreter)
                ending = f"stopped at the {ran.limit} limit" if ran.limit else f"exit code {ran.exit_code}"
                output = f"{ran.output}\n[{ending}]"
            else:
                command, output = json.dumps(function), 'Call the tool "shell" with {"command": "..."}, under 100 kB.'
            chat.transcript += [Message("command", command), Message("output", output)]
            chat.body["messages"].append({"role": "tool", "tool_call_id": tool_call.get("id"), "content": output})
    return Reply(status="failed", detail=f"The model had not finished after {MAX_STEPS} turns.")


def _fits_a_command_line(command: str) -> bool:
    return not re.search(r"[\0\ud800-\udfff]", command) and len(command.encode()) < 100_000


@dataclass
class _Chat:
    """One conversation under one time limit. Pauses between attempts do not count against it."""

    spec: ModelSpec
    budget: Budget
    body: dict[str, Any]
    seconds: float
    began: float = field(default_factory=time.monotonic)
    usages: list[Usage | None] = field(default_factory=list)
    transcript: list[Message] = field(default_factory=list)
    raw: list[str] = field(default_factory=list)

    def left(self) -> float:
        return max(0.0, self.began + self.seconds - time.monotonic())

    def finish(self, reply: Reply) -> Reply:
        return replace(reply, usages=all_known(self.usages), transcript=tuple(self.transcript), raw="\n".join(self.raw))

    def step(self) -> tuple[Reply, list[dict[str, Any]]]:
        """The model's next turn, and the tool calls in it."""
        texts = [str(message["content"]) for message in self.body["messages"]]
        window = context_window(self.spec)
        if window and sum(map(len, texts)) > window and (least := _least_tokens(texts)) > window:
            detail = f"The prompt has at least {least:,} tokens, and {self.spec.name} takes {window:,}."
            return Reply(status="too_long", detail=detail), []
        try:
            answer = self._send()
        except _OutOfTime:
            return Reply(
                status="failed", detail=f"Stopped after {self.seconds:g} seconds.", time_limit=self.seconds
            ), []
        if isinstance(answer, Reply):
            return answer, []
        message, usage = answer["message"], self.usages[-1]
        text = _text(message.get("content"))
        tool_calls = [each for each in message.get("tool_calls") or [] if isinstance(each, dict)]
        self.body["messages"].append({key: value for key, value in message.items() if value} | {"content": text})
        self.transcript += [Message("assistant", text)] if text else []
        status: Status = "ok"
        detail = ""
        if usage and _was_cut(self.spec, usage.input_tokens, texts):
            status = "too_long"
            detail = f"The server read only {usage.input_tokens:,} tokens of the prompt. Give it a longer context."
        elif message.get("refusal") or answer.get("finish_reason") == "content_filter":
            status, detail = "refused", str(message.get("refusal") or "The service's content filter stopped the reply.")
        elif answer.get("finish_reason") == "length":
            status, detail = (
                "truncated",
                f"The reply reached max_tokens ({self.spec.max_tokens:,}) or the context's end.",
            )
        return Reply(status=status, text=text, detail=detail), tool_calls

    def _send(self) -> dict[str, Any] | Reply:
        """The service's choice, or the miss that its error stands for."""
        for pause in (*PAUSES, None):
            if not self.left():
                raise _OutOfTime
            left = self.left()
            with self.budget.charge(self.spec, request_bytes=len(json.dumps(self.body))) as bill:
                self.began = time.monotonic() + left - self.seconds
                code, body, asked_pause = self._post(bill)
                parsed = parse_object(body)
                choice = _choice(parsed) if code == 200 else None
                if (usage := read_usage(parsed.get("usage"))) or choice:
                    bill.usage = usage
                    bill.reported_usd = _number(parsed["usage"].get("cost")) if usage else 0.0
                    self.usages.append(usage)
                    self.raw.append(body)
            if choice:
                return choice
            said = explain(code, body) if code else body
            if code and (verdict := judge(self.spec, code, body)) != "later":
                self.raw.append(body)
                return Reply(status=verdict, detail=said)
            if pause is not None:
                time.sleep(min(asked_pause or pause * random.uniform(0.75, 1.25), _LONGEST_PAUSE))
                self.began = time.monotonic() + left - self.seconds
        raise Unanswered(f"{self.spec.name} gave no answer at {self.spec.endpoint} ({said})")

    def _post(self, bill: Bill) -> tuple[int, str, float]:
        """The HTTP status or else 0, the body, and the pause that the service asks for."""
        import openai  # slow to import, and not needed to rescore

        chat = _client(self.spec.endpoint, api_key(self.spec), self.spec.is_local).chat.completions
        chunks = []
        try:
            # The body is read in pieces because OpenRouter sends spaces while it works, which defeats a read time-out.
            with chat.with_streaming_response.create(
                model=self.spec.model, messages=[], extra_body=self.body, timeout=_timeout(self.left())
            ) as response:
                for chunk in response.iter_bytes():
                    chunks.append(chunk)
                    if not self.left():
                        raise _OutOfTime
        except openai.APIStatusError as fault:
            bill.usage = Usage()
            pause = _number(fault.response.headers.get("retry-after"))
            return fault.status_code, without_key(fault.response.text, self.spec), pause
        except Exception as fault:  # the SDK's major versions use different HTTP libraries
            cause = fault.__cause__ if isinstance(fault, openai.APIConnectionError) else fault
            if type(cause).__name__ in {"ConnectError", "ConnectTimeout", "ProxyError"}:
                bill.usage = Usage()
            elif self.left() < 0.05:
                self.usages.append(None)
                raise _OutOfTime from None
            return 0, without_key(f"{type(cause).__name__}: {cause}", self.spec), 0
        bill.usage = Usage()
        return 200, without_key(b"".join(chunks).decode(errors="replace"), self.spec), 0


@lru_cache(maxsize=32)
def _client(endpoint: str, key: str, is_local: bool) -> Any:
    import openai

    # Retries are ours, so that each attempt is budgeted. A proxy setting must not divert a call to this machine.
    http = openai.DefaultHttpxClient(trust_env=not is_local, follow_redirects=False)
    return openai.OpenAI(base_url=endpoint, api_key=key, max_retries=0, http_client=http)


def _timeout(seconds: float) -> Any:
    import openai

    return openai.Timeout(seconds, connect=15)


def _choice(parsed: dict[str, Any]) -> dict[str, Any] | None:
    choices = parsed.get("choices")
    choice = choices[0] if isinstance(choices, list) and choices else None
    if parsed.get("error") or not isinstance(choice, dict) or not isinstance(choice.get("message"), dict):
        return None
    return None if choice.get("error") or choice.get("finish_reason") == "error" else choice


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""


def _number(value: Any) -> float:
    try:
        return float(value) if 0 < float(value) < 1e9 else 0.0
    except (TypeError, ValueError):
        return 0.0


def _least_tokens(texts: list[str]) -> int:
    """Tokenisers seldom join two words, or more than three digits."""
    return int(0.8 * sum(len(_WORD.findall(text)) for text in texts))


def _was_cut(spec: ModelSpec, counted: int, texts: list[str]) -> bool:
    """Whether the server dropped part of the prompt, as Ollama does without a word. It then counts its window."""
    size = sum(map(len, texts))
    fills_a_window = counted >= spec.context_tokens if spec.context_tokens else counted % 1024 == 0
    if fills_a_window and size > counted > 0 and spec.host not in {"api.openai.com", "openrouter.ai"}:
        return True
    return counted > 0 and size > 4 * counted and counted + 2000 < _least_tokens(texts)
