"""A stand-in for model services, over real HTTP on loopback, and the real programs that tests drive against it.

    with Service(Run("ls"), "Done.") as service, models_in(tmp_path) as models:
        models.ask(service.spec("codex"), request)

The service plays its turns in order and then repeats the last. A turn may be a function of the request's body.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import threading
import time
import uuid
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from cred_pipeline.models.calls import Message, Request
from cred_pipeline.models.client import ModelAccess, open_models
from cred_pipeline.models.prices import Prices, Rate, Usage
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.runtime import sandbox
from cred_pipeline.runtime.jobs import Executor

TOOLS = (Path(__file__).parents[1] / "build" / "tools").resolve()
PROGRAMS = {"claude-code": TOOLS / "clis/node_modules/.bin/claude", "codex": TOOLS / "clis/node_modules/.bin/codex"}
_CHAT_TEMPLATE = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
)
KEY_VARIABLE = "CRED_TEST_KEY"  # so that no test reads a real key
USAGE = Usage(input_tokens=1000, cached_tokens=800, output_tokens=100, reasoning_tokens=60)
PRICES = Prices(overrides={"mock": Rate(input=2, cached=0.2, output=10)})  # USAGE costs $0.00156


def needs(path):
    return pytest.mark.skipif(not path.exists(), reason=f"{path.name} is not in build/tools: run .ci/install-tools")


needs_sandbox = pytest.mark.skipif(sandbox.unavailable() is not None, reason="there is no sandbox here")
CLI_ROUTES = [pytest.param(route, marks=[needs(program), needs_sandbox]) for route, program in PROGRAMS.items()]
needs_ollama = needs(TOOLS / "smollm2" / "model.safetensors")


@contextmanager
def local_model(folder, *, context=4096):
    """SmolLM2 served by Ollama on loopback, with its home in `folder`. Yields its spec."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    program = TOOLS / "ollama" / "bin" / "ollama"
    env = {"HOME": str(folder), "OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
    env |= {"OLLAMA_CONTEXT_LENGTH": str(context)}
    (folder / "Modelfile").write_text(
        f'FROM {TOOLS / "smollm2"}\nTEMPLATE """{_CHAT_TEMPLATE}"""\nPARAMETER num_thread 1\n'
    )
    with (folder / "ollama.log").open("w") as log:
        server = subprocess.Popen([program, "serve"], env=env, stdout=log, stderr=log, start_new_session=True)
    try:
        while subprocess.run([program, "list"], env=env, capture_output=True).returncode:
            assert server.poll() is None, (folder / "ollama.log").read_text()
            time.sleep(0.1)
        subprocess.run([program, "create", "smollm2"], env=env, cwd=folder, capture_output=True, check=True)
        url = f"http://127.0.0.1:{port}/v1"
        yield ModelSpec(model="smollm2", base_url=url, api_key_env=KEY_VARIABLE, max_tokens=60, temperature=0)
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
        shutil.rmtree(folder / ".ollama", ignore_errors=True)


@dataclass
class Say:
    """A final answer. A plain string stands for one. `finish` is "stop", "length" or "content_filter"."""

    text: str
    finish: str = "stop"
    usage: Usage | None = USAGE


@dataclass
class Run:
    """A call of the shell tool, under whatever name the route gives it."""

    command: str


@dataclass
class Tool:
    name: str
    arguments: dict


@dataclass
class Http:
    """Any response. `drip` is how many seconds of spaces come before the body."""

    code: int
    body: str | dict = ""
    headers: dict = field(default_factory=dict)
    drip: float = 0


def error(code, message, *, inner=None, headers=None):
    return Http(code, {"error": {"message": message, "code": inner or code}}, headers or {})


def files_hold(folder, text):
    return any(text.encode() in path.read_bytes() for path in folder.rglob("*") if path.is_file())


def question(text="Hello.", **options):
    return Request(messages=(Message("user", text),), **options)


def access_in(folder, **options):
    usual = {"store_folder": folder / "store", "study_folder": folder, "export_folder": folder / "offline"}
    return ModelAccess(**usual | {"prices": PRICES, "budget_usd": 100, "executor": Executor()} | options)


def models_in(folder, planned=(), **options):
    return open_models(planned, access_in(folder, **options))


class Service:
    """Speaks the chat, responses and Anthropic APIs. `bodies` and `headers` are those of each request."""

    def __init__(self, *turns, keep=True):
        self.turns, self.keep, self.calls, self.bodies, self.headers = turns, keep, 0, [], []
        self.lock = threading.Lock()

    def __enter__(self):
        self.server = _Server(("127.0.0.1", 0), _Handler)
        self.server.service = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *fault):
        self.server.shutdown()
        self.server.server_close()

    def spec(self, route="openai", kind=ModelSpec, **settings):
        """A model at this service. A CLI is always the copy under build/tools, never one on PATH."""
        usual = {"name": "mock", "model": "mock-model", "route": route, "api_key_env": KEY_VARIABLE}
        usual["base_url"] = self.url if route == "claude-code" else f"{self.url}/v1"
        return kind(**usual | settings | ({"program": PROGRAMS[route]} if route in PROGRAMS else {}))

    @property
    def seen(self):
        """Everything that the model was sent."""
        return json.dumps(self.bodies)

    def next_turn(self, body, headers):
        with self.lock:
            turn = self.turns[min(self.calls, len(self.turns) - 1)]
            self.calls += 1
            if self.keep:
                self.bodies.append(body)
                self.headers.append({name.lower(): value for name, value in headers.items()})
        turn = turn(body) if callable(turn) else turn
        return Say(turn) if isinstance(turn, str) else turn


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, address):
        """Tests hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        speak = {"/v1/chat/completions": _chat, "/v1/messages": _messages, "/v1/responses": _responses}
        path = self.path.split("?")[0]
        turn = self.server.service.next_turn(body, self.headers) if path in speak else error(404, "No such path")
        answer = turn if isinstance(turn, Http) else speak[path](turn, body)
        data = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
        spaces = round(answer.drip * 20)
        self.send_response(answer.code)
        for name, value in ({"content-type": "application/json"} | answer.headers).items():
            self.send_header(name, value)
        self.send_header("content-length", str(spaces + len(data)))
        self.end_headers()
        for _ in range(spaces):
            self.wfile.write(b" ")
            time.sleep(0.05)
        self.wfile.write(data)

    def log_message(self, *args):
        pass


def _id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


def _chat(turn, body):
    turn = Tool("shell", {"command": turn.command}) if isinstance(turn, Run) else turn
    if isinstance(turn, Tool):
        function = {"name": turn.name, "arguments": json.dumps(turn.arguments)}
        message = {"content": None, "tool_calls": [{"id": _id("call"), "type": "function", "function": function}]}
    else:
        message = {"content": turn.text}
    choice = {"message": {"role": "assistant", **message}, "finish_reason": getattr(turn, "finish", "tool_calls")}
    used = getattr(turn, "usage", USAGE)
    usage = used and {
        "prompt_tokens": used.input_tokens,
        "completion_tokens": used.output_tokens,
        "prompt_tokens_details": {"cached_tokens": used.cached_tokens},
        "completion_tokens_details": {"reasoning_tokens": used.reasoning_tokens},
    }
    return Http(200, {"id": _id("chat"), "model": body["model"], "choices": [choice], "usage": usage})


def events(*sent):
    body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in sent)
    return Http(200, body, {"content-type": "text/event-stream"})


def _messages(turn, body):
    turn = Tool("Bash", {"command": turn.command}) if isinstance(turn, Run) else turn
    if isinstance(turn, Tool):
        block = {"type": "tool_use", "id": _id("toolu"), "name": turn.name, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(turn.arguments)}, "tool_use"
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn.text}
        stop = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}[turn.finish]
    used = getattr(turn, "usage", USAGE)
    usage = {"input_tokens": used.input_tokens - used.cached_tokens, "cache_read_input_tokens": used.cached_tokens}
    message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": body["model"], "content": []}
    return events(
        {"type": "message_start", "message": message | {"usage": usage | {"output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": used.output_tokens}},
        {"type": "message_stop"},
    )


def _responses(turn, body):
    if isinstance(turn, Run) and not body.get("stream"):
        turn = Tool("shell", {"command": turn.command})
    if isinstance(turn, Run) and body.get("tools"):
        turn = Tool("exec_command", {"cmd": turn.command})
    if isinstance(turn, Run):  # newer models call their tools from JavaScript
        script = f"text((await tools.exec_command({json.dumps({'cmd': turn.command})})).output)"
        item = {"type": "custom_tool_call", "call_id": _id("call"), "name": "exec", "input": script}
    elif isinstance(turn, Tool):
        item = {"type": "function_call", "call_id": _id("call"), "name": turn.name}
        item["arguments"] = json.dumps(turn.arguments)
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": turn.text}]}
    used = getattr(turn, "usage", USAGE)
    usage = {
        "input_tokens": used.input_tokens,
        "input_tokens_details": {"cached_tokens": used.cached_tokens},
        "output_tokens": used.output_tokens,
        "output_tokens_details": {"reasoning_tokens": used.reasoning_tokens},
        "total_tokens": used.input_tokens + used.output_tokens,
    }
    response = {"id": _id("resp"), "usage": usage}
    reason = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(getattr(turn, "finish", None))
    if not body.get("stream"):
        thought = {"type": "reasoning", "id": _id("rs"), "summary": [], "encrypted_content": "sealed"}
        return Http(200, response | {"output": [thought, item], "incomplete_details": reason and {"reason": reason}})
    return events(
        {"type": "response.created", "response": {"id": response["id"]}},
        {"type": "response.output_item.done", "item": {"id": _id("item"), **item}},
        {"type": "response.incomplete", "response": response | {"incomplete_details": {"reason": reason}}}
        if reason
        else {"type": "response.completed", "response": response},
    )
