"""The `openai` route: OpenRouter, OpenAI or a local server, in one request or in a loop with a shell."""

import json
import random
import re
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from cred_pipeline.models import faults, responses
from cred_pipeline.models.budget import Bill, Budget
from cred_pipeline.models.calls import Message, Reply, Request, Shell, Status, all_known
from cred_pipeline.models.faults import Unanswered, api_key, explain, judge, parse_object, without_key
from cred_pipeline.models.prices import Usage, context_window, read_usage
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.models.workspace import changed_files, write_workspace
from cred_pipeline.runtime import sandbox
from cred_pipeline.runtime.jobs import pause
from cred_utils.errors import CredError

PAUSES = (1.0, 2.0, 4.0)  # seconds before each further attempt, unless the service names its own
MAX_STEPS = 100
LEAST_OUTPUT = 1000  # tokens. A prompt that leaves less room than this does not fit.
_KEPT_OUTPUT = 10_000
CUT = "The server cut the prompt"
_REASONS = re.compile(r"gpt-[5-9]|o\d")  # OpenAI's reasoning models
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
    faults.check_effort(spec)
    body = request_body(spec, request) | {"messages": _messages(spec, request)}
    chat = _Chat(spec, budget, body, request.seconds or spec.timeout_seconds)
    if request.shell and spec.host == "api.openai.com" and _REASONS.match(spec.model):
        chat.uses_responses = True
    if request.shell is None:
        return chat.finish(chat.step()[0])
    if reason := sandbox.unavailable(request.shell.interpreter):
        raise CredError(f"{spec.name} was given no shell, because there is no sandbox: {reason}.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        write_workspace(Path(scratch), request.files)
        reply = _work(chat, request.shell, Path(scratch))
        return replace(chat.finish(reply), files=changed_files(Path(scratch), request.files))


def _messages(spec: ModelSpec, request: Request) -> list[dict[str, Any]]:
    turns = request.messages if request.shell else request.with_files_inline()
    messages: list[dict[str, Any]] = [{"role": role, "content": text} for role, text in turns]
    if request.files_first and request.files and not request.shell and spec.model.startswith("anthropic/"):
        # Anthropic caches only up to a mark.
        files = {"type": "text", "text": request.files_as_text(), "cache_control": {"type": "ephemeral"}}
        messages[0]["content"] = [files, {"type": "text", "text": f"\n\n{request.messages[0].text}"}]
    return messages


def request_body(spec: ModelSpec, request: Request) -> dict[str, Any]:
    """All but the messages. Only what is configured is sent, since servers refuse what they do not know."""
    is_openai = spec.host == "api.openai.com" or _REASONS.match(spec.model)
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
    uses_responses: bool = False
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
        texts = [_text(message["content"]) for message in self.body["messages"]]
        window = context_window(self.spec)
        if window and sum(map(len, texts)) > window and (least := _least_tokens(texts)) > window:
            detail = f"The prompt has at least {least:,} tokens, and {self.spec.name} takes {window:,}."
            return Reply(status="too_long", detail=detail), []
        left = self.left()
        try:
            answer = self._send(may_fit=bool(window))
        except _OutOfTime:
            # An agent that spent most of its time on one request was kept waiting, which is no miss.
            if not self.transcript or left > self.seconds / 2:
                raise Unanswered(
                    f"{self.spec.name} gave no answer in {self.seconds:g} seconds. If it is slow, raise its time limit"
                ) from None
            detail = f"Stopped after {self.seconds:g} seconds."
            return Reply(status="failed", detail=detail, time_limit=self.seconds), []
        if isinstance(answer, Reply):
            return answer, []
        message, usage = answer["message"], self.usages[-1]
        text = _text(message.get("content"))
        tool_calls = [each for each in message.get("tool_calls") or [] if isinstance(each, dict)]
        status: Status = "ok"
        detail = ""
        if usage and (was_cut(self.spec, usage.input_tokens, texts) or self._ollama_cut(usage.input_tokens)):
            status = "too_long"
            detail = f"{CUT} to {usage.input_tokens:,} tokens. Give it a longer context."
        elif message.get("refusal") or answer.get("finish_reason") == "content_filter":
            status, detail = "refused", str(message.get("refusal") or "The service's content filter stopped the reply.")
        elif answer.get("finish_reason") == "length":
            status = "truncated"
            detail = f"The reply reached max_tokens ({self.body[self._limit_name()]:,}) or the context's end."
        elif not (text.strip() or tool_calls or self.transcript):
            status, detail = "failed", "The model reasoned, and then gave no answer."
        self.body["messages"].append({key: value for key, value in message.items() if value} | {"content": text})
        if text:
            self.transcript.append(Message("assistant", text))
        return Reply(status=status, text=text, detail=detail), tool_calls

    def _limit_name(self) -> str:
        return "max_tokens" if "max_tokens" in self.body else "max_completion_tokens"

    def _send(self, *, may_fit: bool) -> dict[str, Any] | Reply:
        """The service's choice, or the miss that its error stands for."""
        pauses = list(PAUSES)
        while True:
            left = self.left()
            if not left:
                raise _OutOfTime
            sent = responses.from_chat(self.body) if self.uses_responses else self.body
            with self.budget.charge(self.spec, request_bytes=len(json.dumps(sent))) as bill:
                self.began = time.monotonic() + left - self.seconds
                code, body, wait = self._post(sent, bill)
                parsed = parse_object(body)
                choice = responses.as_choice(parsed) if self.uses_responses else _choice(parsed)
                if code != 200 or (choice and _is_empty(choice) and not self.transcript):
                    choice = None
                usage = read_usage(parsed.get("usage"))
                if usage or choice or "max_tokens_exceeded" in body:
                    bill.usage = usage
                    bill.reported_usd = _number(parsed["usage"].get("cost")) if usage else 0.0
                    self.usages.append(usage)
                    self.raw.append(body)
            if choice:
                return choice
            if self._adapt(code, body, may_fit=may_fit):
                continue
            said = explain(code, body) if code else body
            if code and (verdict := judge(self.spec, code, body)) != "later":
                self.raw.append(body)
                return Reply(status=verdict, detail=said)
            if not pauses or wait > faults.LONGEST_WAIT:
                raise Unanswered(f"{self.spec.name} gave no answer at {self.spec.endpoint} ({said})")
            pause(max(wait, pauses.pop(0) * random.uniform(0.75, 1.25)))
            self.began = time.monotonic() + left - self.seconds

    def _adapt(self, code: int, body: str, *, may_fit: bool) -> bool:
        """Change the request as a rejection asks, and say whether it changed. Rejections are not billed."""
        name = self._limit_name()
        limit = self.body[name]
        if code not in {400, 422} or "max_tokens_exceeded" in body:
            return False
        if "/v1/responses" in body and "tools" in self.body and not self.uses_responses:
            self.uses_responses = True
            return True
        if "max_completion_tokens" in body and name == "max_tokens":
            self.body["max_completion_tokens"] = self.body.pop(name)
            return True
        # Output counts against the window, and many models have a lower limit of their own.
        names_the_limit = re.search(rf"\b{limit}\b|{name}", body.replace(",", ""))
        if limit > LEAST_OUTPUT and (names_the_limit or (may_fit and judge(self.spec, code, body) == "too_long")):
            self.body[name] = max(LEAST_OUTPUT, limit * 2 // 3)
            return True
        return False

    def _ollama_cut(self, counted: int) -> bool:
        """Ollama counts just its window when it cuts a prompt. If it did, a longer prompt gets the same count."""
        if counted % 1024 or "fp_ollama" not in self.raw[-1]:
            return False
        *earlier, last = self.body["messages"]
        longer = [*earlier, last | {"content": f"{last['content']} And a few more words."}]
        sent = self.body | {"messages": longer, self._limit_name(): 1}
        with suppress(_OutOfTime), self.budget.charge(self.spec, request_bytes=len(json.dumps(sent))) as bill:
            bill.usage = read_usage(parse_object(self._post(sent, bill)[1]).get("usage"))
        if not (bill.usage and bill.usage.input_tokens):
            raise Unanswered(f"{self.spec.name} did not say whether it read the whole prompt")
        return bill.usage.input_tokens <= counted

    def _post(self, sent: dict[str, Any], bill: Bill) -> tuple[int, str, float]:
        """The HTTP status or else 0, the body, and the wait that the service asks for."""
        import openai  # slow to import, and not needed to rescore

        client = _client(self.spec.endpoint, api_key(self.spec), self.spec.is_local).with_streaming_response
        create = (
            client.responses.create if self.uses_responses else partial(client.chat.completions.create, messages=[])
        )
        chunks = []
        try:
            # The body is read in pieces because OpenRouter sends spaces while it works, which defeats a read time-out.
            with create(model=self.spec.model, extra_body=sent, timeout=_timeout(self.left())) as response:
                for chunk in response.iter_bytes():
                    chunks.append(chunk)
                    if not self.left():
                        raise _OutOfTime
            code, headers, body = 200, response.headers, b"".join(chunks).decode(errors="replace")
        except openai.APIStatusError as fault:
            code, headers, body = fault.status_code, fault.response.headers, fault.response.text
        except Exception as fault:  # the SDK's major versions use different HTTP libraries
            cause = fault.__cause__ if isinstance(fault, openai.APIConnectionError) else fault
            if type(cause).__name__ in {"ConnectError", "ConnectTimeout", "ProxyError"}:
                bill.usage = Usage()
            elif self.left() < 0.05:
                self.usages.append(None)
                raise _OutOfTime from None
            return 0, without_key(f"{type(cause).__name__}: {cause}", self.spec), 0
        bill.usage = Usage()
        return code, without_key(body, self.spec), faults.asked_wait(headers, body)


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


def _is_empty(choice: dict[str, Any]) -> bool:
    """Whether nothing was generated and no reason is given, as after a cold start."""
    message = choice["message"]
    others = ("tool_calls", "refusal", "reasoning", "reasoning_content")
    has_content = _text(message.get("content")).strip() or any(map(message.get, others))
    return not has_content and choice.get("finish_reason") not in {"length", "content_filter"}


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


def was_cut(spec: ModelSpec, counted: int, texts: list[str]) -> bool:
    """Whether the server dropped part of the prompt: it counted its stated window, or impossibly few tokens."""
    size = sum(map(len, texts))
    if counted == spec.context_tokens:
        return size > counted
    if size <= 4 * counted:
        return False
    if counted % 1024 == 0:  # as windows are
        return counted < sum(len(_WORD.findall(text)) for text in texts)
    return counted + 2000 < _least_tokens(texts)
