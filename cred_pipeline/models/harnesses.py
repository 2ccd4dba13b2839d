"""The `claude-code` and `codex` routes.

The whole harness runs in the sandbox, with an empty home, no key and no network. It reaches its service only through
the relay. So safety rests on none of the harness's own settings, which only keep it from heeding a package's files.
"""

import json
import os
import re
import shlex
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from cred_pipeline.models.budget import Budget
from cred_pipeline.models.calls import Message, Reply, Request, all_known
from cred_pipeline.models.faults import Unanswered, api_key, parse_object
from cred_pipeline.models.relay import SUBSCRIPTION_TOKEN, relay
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.models.workspace import changed_files, write_workspace
from cred_pipeline.runtime import sandbox
from cred_utils.errors import CredError

RETRIES = 3

_NAMES = {"claude-code": ("claude", "@anthropic-ai/claude-code"), "codex": ("codex", "@openai/codex")}
_PORT = 8089  # on the sandbox's own loopback
_START = f"""
/harness/socat TCP-LISTEN:{_PORT},bind=127.0.0.1,fork,reuseaddr UNIX-CONNECT:/harness/io/socket 2>/dev/null &
until /harness/socat -u /dev/null TCP:127.0.0.1:{_PORT} 2>/dev/null; do kill -0 $! || exit; done
exec "$@" < /harness/io/prompt
"""
# A reviewer may read the code but not run it, so these are the only programs that it finds.
_READERS = "sh bash awk basename cat cut diff dirname env file find grep head ls nl sed sort tail tr uniq wc xargs"
_CODEX_FEATURES_OFF = "plugins apps hooks shell_snapshot unbounded_connection_retries enable_request_compression"
_CODEX_FEATURES_OFF += " image_generation goals multi_agent view_image"


def check(spec: ModelSpec, *, earlier: str | None = None) -> str:
    """The harness's version. Raises if it cannot run here, or is not the one that gave the `earlier` replies."""
    if reason := sandbox.unavailable() or (None if _socat() else "socat is not installed"):
        raise CredError(f"The {spec.route} route needs the sandbox, and {reason}. Use the openai or offline route.")
    program = _program(spec)
    version = _version(program, program.stat().st_mtime_ns)
    if spec.harness_version not in {None, version}:
        raise CredError(f"{spec.name} asks for {spec.route} {spec.harness_version}, and {program} is {version}.")
    if earlier not in {None, version}:
        raise CredError(
            f"The stored replies of {spec.name} came from {spec.route} {earlier}, and {program} is {version}. Point "
            f"`program` at {earlier} to go on, or set `harness_version: {version}` to make all its calls again."
        )
    if spec.route == "codex" and re.match(r"gpt-\d|o\d", spec.model):
        known = _codex_models(program, version)
        if known and not spec.model.startswith(known):
            raise CredError(
                f"{spec.name}: codex {version} does not know {spec.model}, and would run it without its editing tool. "
                f"Point `program` at a version that does, use `route: openai`, or choose from {', '.join(known)}."
            )
    return version


def call(spec: ModelSpec, request: Request, budget: Budget) -> Reply:
    version, seconds = check(spec), request.seconds or spec.timeout_seconds
    api_key(spec)
    mounts, program = _mounted(_program(spec))
    arguments, env = (_claude if spec.route == "claude-code" else _codex)(spec, request)
    # A socket's path may have about 100 characters, and a cluster's temporary folder can take most of them.
    short = "/tmp" if len(tempfile.gettempdir()) > 60 else None
    with (
        tempfile.TemporaryDirectory(dir=short) as door,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as work,
    ):
        folder = Path(work)
        write_workspace(folder, request.files)
        write_workspace(Path(door), {"prompt": request.as_one_prompt(), "schema": json.dumps(request.schema)})
        mounts += ["--ro-bind", door, "/harness/io", *_socat_mounts()]
        mounts += [] if request.shell else [*_only_readers(), "--ro-bind", work, sandbox.MOUNT]
        with relay(Path(door, "socket"), spec, budget, seconds=seconds) as traffic:
            outcome = sandbox.run(
                ["sh", "-c", _START, "sh", program, *arguments],
                folder,
                limits=sandbox.Limits(seconds=seconds, kept_characters=20_000_000),
                interpreter=request.shell.interpreter if request.shell else None,
                env=env | {"SHELL": "/bin/bash"},
                mounts=mounts,
            )
            waited = time.monotonic() - (traffic.waiting_since or time.monotonic())
        files = changed_files(folder, request.files) if request.shell else {}
    events = [event for line in outcome.output.split("\n") if (event := parse_object(line))]
    transcript = _transcript(spec, events)
    text = _answer(events, transcript)
    status: Any = "ok"
    if traffic.stop:
        raise traffic.stop
    # An agent that spent most of its time on one request was kept waiting, which is no miss.
    if outcome.limit and any(traffic.usages) and waited < seconds / 2:
        status, detail = "failed", f"Stopped at the {outcome.limit} limit, after {outcome.seconds:.0f} seconds."
    elif traffic.verdict == "later" or outcome.limit:
        raise Unanswered(f"{spec.name} gave no answer at {spec.endpoint} ({traffic.detail or 'it ran out of time'})")
    elif traffic.verdict is None:
        said = " ".join((text or outcome.output[-400:]).split())
        raise CredError(f"{spec.route} {version} ended before it called {spec.model}: {said}")
    elif traffic.verdict != "ok":
        status, detail = traffic.verdict, traffic.detail
    elif not (text.strip() or any(role == "command" for role, _ in transcript)):
        raise Unanswered(f"{spec.name} gave an empty reply at {spec.endpoint}")
    elif not outcome.ok:
        status, detail = "failed", f"{spec.route} ended with exit code {outcome.exit_code}. {text[:300]}"
    return Reply(
        status=status,
        text=text,
        detail="" if status == "ok" else detail,
        usages=all_known(traffic.usages),
        time_limit=seconds if outcome.limit == "time" else None,
        harness_version=version,
        transcript=transcript,
        files=files,
        raw=outcome.output,
    )


def _claude(spec: ModelSpec, request: Request) -> tuple[list[str], dict[str, str]]:
    if request.shell:
        tools = "Bash,Read,Write,Edit"
    elif request.files:
        tools = "Read,Grep,Glob"
    else:
        tools = ""
    line = ["--print", "--model", spec.model, "--output-format", "stream-json", "--verbose", "--tools", tools]
    line += ["--no-session-persistence", "--safe-mode", "--restricted", "--strict-mcp-config"]
    line += ["--disable-slash-commands", "--permission-mode", "dontAsk"]
    line += ["--allowedTools", tools] if request.shell else []
    line += ["--effort", spec.effort] if spec.effort else []
    line += ["--json-schema", json.dumps(request.schema)] if request.schema and spec.structured_output else []
    env = {
        SUBSCRIPTION_TOKEN if spec.key_variable == SUBSCRIPTION_TOKEN else "ANTHROPIC_API_KEY": "held-by-the-relay",
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{_PORT}",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(spec.max_tokens),
        "CLAUDE_CODE_MAX_RETRIES": str(RETRIES),
    }
    if request.shell:
        milliseconds = str(round(request.shell.command_seconds * 1000))
        env |= {"BASH_DEFAULT_TIMEOUT_MS": milliseconds, "BASH_MAX_TIMEOUT_MS": milliseconds}
    return line, env


def _codex(spec: ModelSpec, request: Request) -> tuple[list[str], dict[str, str]]:
    provider = {"name": "relay", "base_url": f"http://127.0.0.1:{_PORT}/v1", "wire_api": "responses"}
    retries = {"request_max_retries": RETRIES, "stream_max_retries": min(RETRIES, 1)}
    settings = {
        **{f"model_providers.relay.{name}": value for name, value in (provider | retries).items()},
        **({"model_reasoning_effort": spec.effort} if spec.effort else {}),
        "model_provider": "relay",
        "approval_policy": "never",
        "web_search": "disabled",
        "project_doc_max_bytes": 0,
        "skills.include_instructions": False,
        "skills.bundled.enabled": False,
        "agents.enabled": False,
        "analytics.enabled": False,
        "allow_login_shell": False,  # a login shell would reset PATH, and so lose R and Python
    }
    off = _CODEX_FEATURES_OFF.split() + ([] if request.shell or request.files else ["shell_tool"])
    settings |= {f"features.{feature}": False for feature in off}
    line = ["exec", "--model", spec.model, "--json", "--skip-git-repo-check", "--ephemeral", "--ignore-user-config"]
    # Its own sandbox is off because some systems allow no sandbox inside another.
    line += ["--ignore-rules", "--sandbox", "danger-full-access"]
    line += [part for name, value in settings.items() for part in ("-c", f"{name}={json.dumps(value)}")]
    line += ["--output-schema", "/harness/io/schema"] if request.schema and spec.structured_output else []
    return [*line, "-"], {"TMPDIR": "/tmp"}


def _transcript(spec: ModelSpec, events: list[dict[str, Any]]) -> tuple[Message, ...]:
    """An event of an unknown shape is left out here, and stays in the raw output."""
    messages: list[Message] = []
    for event in events:
        with suppress(LookupError, TypeError, AttributeError, ValueError):
            messages += (_claude_messages if spec.route == "claude-code" else _codex_messages)(event)
    return tuple(Message(role, str(text)) for role, text in messages)


def _claude_messages(event: dict[str, Any]) -> Iterator[Message]:
    for block in event["message"]["content"]:
        if block["type"] == "text" and event["type"] == "assistant":
            yield Message("assistant", block["text"])
        elif block["type"] == "tool_use":
            shown = f"{block['name']} {json.dumps(block['input'], ensure_ascii=False)}"
            yield Message("command", block["input"].get("command", shown))
        elif block["type"] == "tool_result":
            parts = block.get("content") or ""
            yield Message("output", parts if isinstance(parts, str) else "".join(p.get("text", "") for p in parts))


def _codex_messages(event: dict[str, Any]) -> Iterator[Message]:
    item = event["item"]
    match event["type"], item["type"]:
        case "item.started", "command_execution":
            words = shlex.split(item["command"])
            yield Message("command", words[2] if words[1:-1] == ["-c"] else item["command"])
        case "item.completed", "command_execution":
            yield Message("output", f"{item['aggregated_output']}\n[exit code {item['exit_code']}]")
        case "item.completed", "agent_message":
            yield Message("assistant", item["text"])
        case "item.completed", "file_change":
            yield Message("command", "; ".join(f"{change['kind']} {change['path']}" for change in item["changes"]))


def _answer(events: list[dict[str, Any]], transcript: tuple[Message, ...]) -> str:
    for event in reversed(events):
        if event.get("type") == "result" and event.get("structured_output") is not None:
            return json.dumps(event["structured_output"], ensure_ascii=False)
    return next((text for role, text in reversed(transcript) if role == "assistant"), "")


def _program(spec: ModelSpec) -> Path:
    """The native program. A launcher could not find its parts in the sandbox."""
    name, package = _NAMES[spec.route]
    found = shutil.which(spec.program or name)
    if found is None:
        where = f"{spec.program} is not a program" if spec.program else f"`{name}` is not on PATH"
        raise CredError(f"{spec.name}: {where}. Run `npm install -g {package}`, or give its path as `program`.")
    program = Path(found).resolve()
    if program.name == "codex.js":
        root = program.parents[1]
        vendors = (root, *root.glob("node_modules/@openai/codex-linux-*"), *root.parent.glob("codex-linux-*"))
        program = next((path for vendor in vendors for path in vendor.glob("vendor/*/*/codex")), program).resolve()
    with program.open("rb") as stream:
        if stream.read(4) != b"\x7fELF":
            raise CredError(
                f"{program} is a launcher script. Give the path of the program that it starts as `program`."
            )
    return program


def _mounted(program: Path) -> tuple[list[str], str]:
    """The options that show the sandbox this program and nothing near it, and its path there."""
    shown = program.parents[1] if (program.parent.parent / "codex-package.json").is_file() else program
    inside = Path("/harness/program", shown.name)
    return ["--ro-bind", str(shown), str(inside)], str(inside / program.relative_to(shown))


def _ask_program(program: Path, *arguments: str) -> sandbox.Outcome:
    mounts, inside = _mounted(program)
    limits = sandbox.Limits(seconds=60, kept_characters=20_000_000)
    with tempfile.TemporaryDirectory() as folder:
        return sandbox.run([inside, *arguments], Path(folder), limits=limits, mounts=mounts)


@cache
def _version(program: Path, modified: int) -> str:
    outcome = _ask_program(program, "--version")
    if outcome.ok and (match := re.search(r"\d+\.\d+\.\d+\S*", outcome.output)):
        return match[0]
    raise CredError(f"{program} does not start in the sandbox: {outcome.output.strip()[-300:]}")


@cache
def _codex_models(program: Path, version: str) -> tuple[str, ...]:
    """The models that this Codex has settings for. Empty if it is too old to say."""
    return tuple(re.findall(r'"slug": ?"([^"]+)"', _ask_program(program, "debug", "models", "--bundled").output))


def _socat() -> str | None:
    return shutil.which("socat", path=os.pathsep.join([str(Path(sys.executable).parent), "/usr/bin", "/usr/local/bin"]))


def _socat_mounts() -> list[str]:
    """conda's build looks for its libraries in ../lib."""
    real = Path(str(_socat())).resolve()
    mounts = ["--ro-bind", str(real), "/harness/bridge/bin/socat", "--symlink", "bridge/bin/socat", "/harness/socat"]
    return [*mounts, "--symlink", str(real.parents[1] / "lib"), "/harness/bridge/lib"]


@cache
def _only_readers() -> tuple[str, ...]:
    prefixes = [Path(each) for each in dict.fromkeys(["/", "/usr", "/usr/local", sys.base_prefix, sys.prefix])]
    hidden = [prefix / part for prefix in prefixes for part in ("bin", "sbin", "lib/R", "lib64/R")]
    mounts = [part for path in hidden if path.is_dir() for part in ("--tmpfs", str(path))]
    for name in _READERS.split():
        if found := shutil.which(name, path="/usr/bin:/bin"):
            mounts += ["--ro-bind", found, f"/usr/bin/{name}", "--ro-bind", found, f"/bin/{name}"]
    return tuple(mounts)
