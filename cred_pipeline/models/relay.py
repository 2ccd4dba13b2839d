"""The only door out of a harness's sandbox: it adds the key, holds each request to the budget and counts tokens."""

import http.client
import json
import socketserver
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

from cred_pipeline.models.budget import Bill, Budget
from cred_pipeline.models.calls import Status
from cred_pipeline.models.faults import LONGEST_WAIT, api_key, asked_wait, explain, judge, parse_object, without_key
from cred_pipeline.models.prices import Usage, read_usage
from cred_pipeline.models.spec import ModelSpec
from cred_utils.errors import CredError

SUBSCRIPTION_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN"

_NOT_PASSED = {"host", "connection", "content-length", "accept-encoding", "authorization", "x-api-key"}
_SERVER_TOOLS = ("web_", "mcp", "code_", "file_search", "image_generation")
_LAST_EVENTS = {"message_stop", "message", "response.completed", "response.incomplete"}
_ENDINGS: dict[str, Status] = {"refusal": "refused", "content_filter": "refused"}
_ENDINGS |= {"max_tokens": "truncated", "max_output_tokens": "truncated", "model_context_window_exceeded": "too_long"}
_ERROR_CODES = {"rate_limit_exceeded": 429, "rate_limit_error": 429, "authentication_error": 401}
_MAX_BODY = 64 * 2**20
_LAST_WORDS = 5  # seconds to wait for a request that outlives its harness


@dataclass
class Traffic:
    """What the relay saw. `verdict` and `detail` are those of the last request, and `stop` must end the run.

    `waiting_since` is when the harness first asked for a reply that it has not yet got, and `not_before` is the end of
    a wait that the service asked for.
    """

    spec: ModelSpec
    budget: Budget
    seconds: float
    usages: list[Usage | None] = field(default_factory=list)
    verdict: str | None = None
    detail: str = ""
    stop: CredError | None = None
    model: str | None = None
    waiting_since: float | None = None
    not_before: float = 0.0
    over: threading.Event = field(default_factory=threading.Event)
    busy: threading.Lock = field(default_factory=threading.Lock)


@contextmanager
def relay(socket: Path, spec: ModelSpec, budget: Budget, *, seconds: float) -> Iterator[Traffic]:
    """Listen at the Unix socket `socket`, and pass model requests to the service, one at a time."""
    traffic = Traffic(spec, budget, seconds)
    with _Server(str(socket), _Handler) as server:
        server.traffic = traffic
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield traffic
        finally:
            traffic.over.set()
            server.shutdown()
            if not traffic.busy.acquire(timeout=_LAST_WORDS):
                traffic.usages.append(None)


class _Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    traffic: Traffic


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_POST(self) -> None:
        traffic, size = self.server.traffic, self.headers.get("content-length", "")
        body = parse_object(
            self.rfile.read(min(int(size), _MAX_BODY) if size.isdecimal() else 0).decode(errors="replace")
        )
        is_claude = traffic.spec.route == "claude-code"
        if self.path.partition("?")[0] != ("/v1/messages" if is_claude else "/v1/responses") or not body:
            return self._refuse(404, "Only model requests are passed on.")
        traffic.model = traffic.model or body.get("model")
        tools = body.get("tools") or []
        if body.get("model") != traffic.model or any(str(each.get("type")).startswith(_SERVER_TOOLS) for each in tools):
            return self._refuse(400, "Only one model may be used, and none of the service's own tools.")
        limit = "max_tokens" if is_claude else "max_output_tokens"
        data = json.dumps(
            body | {limit: min(body.get(limit) or traffic.spec.max_tokens, traffic.spec.max_tokens)}
        ).encode()
        if not traffic.busy.acquire(timeout=traffic.seconds):
            return None
        try:
            is_over = traffic.over.wait(max(0.0, traffic.not_before - time.monotonic()))
            if traffic.stop is None and not is_over:
                _check_effort(traffic.spec, body)
                with traffic.budget.charge(traffic.spec, request_bytes=len(data)) as bill:
                    return self._forward(data, bill)
        except CredError as fault:
            traffic.stop = fault
        finally:
            traffic.busy.release()
        return self._refuse(400, "The run is stopping.")  # the one status that neither harness retries

    def _forward(self, data: bytes, bill: Bill) -> None:
        traffic, spec = self.server.traffic, self.server.traffic.spec
        headers = {name: value for name, value in self.headers.items() if name.lower() not in _NOT_PASSED}
        if spec.route == "claude-code" and spec.key_variable != SUBSCRIPTION_TOKEN:
            headers["x-api-key"] = api_key(spec)
        else:
            headers["authorization"] = f"Bearer {api_key(spec)}"
        url = spec.endpoint.removesuffix("/v1") if spec.route == "claude-code" else spec.endpoint
        url += self.path if spec.route == "claude-code" else self.path.removeprefix("/v1")
        opener = urllib.request.build_opener(_NoRedirect, urllib.request.ProxyHandler({} if spec.is_local else None))
        traffic.verdict, traffic.detail = "later", "the reply broke off"
        traffic.waiting_since = traffic.waiting_since or time.monotonic()
        try:
            with opener.open(urllib.request.Request(url, data, headers), timeout=traffic.seconds) as response:
                self._stream(response, bill)
        except urllib.error.HTTPError as fault:
            bill.usage = Usage()
            self._judge(fault.code, said := without_key(fault.read().decode(errors="replace"), spec))
            code = fault.code
            if traffic.verdict == "later":
                wait = asked_wait({"retry-after": fault.headers.get("retry-after", "")}, said)
                traffic.not_before = time.monotonic() + wait
                code = 503 if wait <= LONGEST_WAIT else 400  # both harnesses retry the first, and neither the second
            self._begin(code, fault.headers)
            self._write(said.encode())
        except urllib.error.URLError as fault:  # the request was never sent in full
            bill.usage, traffic.detail = Usage(), str(fault.reason)
            self._refuse(502, "The service cannot be reached.")
        except (OSError, http.client.HTTPException):
            self._refuse(502, "The connection was lost.")

    def _stream(self, response: Any, bill: Bill) -> None:
        traffic = self.server.traffic
        counts: dict[str, Any] = {}
        verdict, is_whole = "ok", False
        self._begin(200, response.headers)
        with suppress(OSError, http.client.HTTPException):
            for line in response:
                text = without_key(line.decode(errors="replace"), traffic.spec)
                event = parse_object(text.removeprefix("data:"))
                inner = _part(event, "message") or _part(event, "response") or event
                counts |= {name: value for name, value in _part(inner, "usage").items() if value is not None}
                ending = (_part(event, "delta") or inner).get("stop_reason")
                ending = ending or _part(inner, "incomplete_details").get("reason")
                verdict = _ENDINGS.get(str(ending), verdict)
                if error := _part(inner, "error") or (event if event.get("type") == "error" else None):
                    bill.usage = read_usage(counts) or Usage()
                    code = _ERROR_CODES.get(str(error.get("code") or error.get("type")), 200)
                    self._judge(code, json.dumps({"error": error}))
                    self._write(f"{text}\n".encode())
                    return
                if not is_whole and event.get("type") in _LAST_EVENTS:
                    bill.usage, is_whole = read_usage(counts), True
                    traffic.usages.append(bill.usage)
                    traffic.verdict, traffic.waiting_since = verdict, None
                    traffic.detail = f"The service's last reply was {verdict.replace('_', ' ')}."
                if not self._write(text.encode()):
                    break
        if counts and not is_whole:
            traffic.usages.append(None)

    def _judge(self, code: int, body: str) -> None:
        traffic = self.server.traffic
        traffic.verdict, traffic.detail = judge(traffic.spec, code, body), explain(code, body)

    def _refuse(self, code: int, message: str) -> None:
        self._begin(code, {})
        self._write(
            json.dumps({"type": "error", "error": {"type": "invalid_request_error", "message": message}}).encode()
        )

    def _begin(self, code: int, headers: Any) -> None:
        content_type = headers.get("content-type", "application/json")
        self._write(f"HTTP/1.0 {code} -\r\ncontent-type: {content_type}\r\n\r\n".encode())

    def _write(self, data: bytes) -> bool:
        """False if the harness has gone."""
        try:
            self.wfile.write(data)
        except OSError:
            return False
        return True

    def log_message(self, format: str, *args: Any) -> None:
        pass


class _NoRedirect(urllib.request.HTTPRedirectHandler):
    """A redirect would carry the key to another host."""

    def redirect_request(self, *args: Any) -> None:
        return None


def _part(parent: dict[str, Any], name: str) -> dict[str, Any]:
    return parent[name] if isinstance(parent.get(name), dict) else {}


def _check_effort(spec: ModelSpec, body: dict[str, Any]) -> None:
    """A harness lowers or drops an effort that the model lacks, which would put a wrong label on the results."""
    sent = (_part(body, "output_config") or _part(body, "reasoning")).get("effort")
    if spec.effort and sent != spec.effort:
        used = f"the effort '{sent}'" if sent else "no effort"
        raise CredError(f"{spec.route} runs {spec.model} with {used} in place of '{spec.effort}'. Change `effort`.")
