"""Finds the stored reply to a call, also when the call's limits have changed since it was made."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from cred_pipeline.models import sdk
from cred_pipeline.models.calls import Reply, Request
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.runtime.store import Store, digest

INDEX = "limits"  # a store of its own, under the replies
_EARLIER_DEFAULT = 16_000  # max_tokens in the first release
_MOST_SOUGHT = 200_000


class Limits(NamedTuple):
    max_tokens: int
    context_tokens: int | None

    @classmethod
    def of(cls, spec: ModelSpec) -> "Limits":
        return cls(spec.max_tokens, spec.context_tokens)


def key(spec: ModelSpec, request: Request, limits: Limits) -> str:
    """A configuration's name and description are left out, so that changing them costs nothing."""
    return digest(*_key_parts(spec, request, *limits))


def _key_parts(spec: ModelSpec, request: Request, max_tokens: object, context_tokens: object) -> tuple[object, ...]:
    settings = (spec.route, spec.endpoint, spec.model, spec.effort, max_tokens, spec.temperature)
    others = (spec.structured_output, context_tokens, spec.harness_version)
    return settings, others, request.content, request.label, request.replicate


@dataclass(frozen=True)
class StoredReplies:
    """A reply's key includes its limits, so an index lists all the limits that calls were made with."""

    store: Store

    def find(self, spec: ModelSpec, request: Request) -> Reply | None:
        for limits in self._candidates(spec, request):
            if value := self.store.get(key(spec, request, limits)):
                reply = _mended(Reply.from_dict(value), spec, request)
                if reply and _stands(reply, limits, spec, request):
                    return reply
        return None

    def note(self, limits: Limits) -> None:
        if limits in self._index()[0]:
            return
        store = Store(self.store.folder / INDEX)
        with store.lock(INDEX):
            known, is_whole = self._index()
            store.put(INDEX, {"limits": list(dict.fromkeys([*known, limits])), "is_whole": is_whole})

    def _index(self) -> tuple[list[Limits], bool]:
        """The limits, and whether they are all. The first release kept no index."""
        if index := Store(self.store.folder / INDEX).get(INDEX):
            return [Limits(*each) for each in index["limits"]], index["is_whole"]
        return [], not any(self.store.folder.glob("??/*.json"))

    def _candidates(self, spec: ModelSpec, request: Request) -> Iterator[Limits]:
        yield Limits.of(spec)
        known, is_whole = self._index()
        yield from (each for each in known if each != Limits.of(spec))
        if not is_whole:
            yield Limits(_EARLIER_DEFAULT, spec.context_tokens)
            form = json.dumps(_key_parts(spec, request, "<output>", "<window>"))
            for limits in _search(self.store, form, Limits.of(spec)):
                self.note(limits)
                yield limits


@lru_cache(maxsize=100_000)
def _search(store: Store, form: str, now: Limits) -> list[Limits]:
    """The lower limits at which the first release stored this call, found by trying each in its key."""
    keys = _first_keys(store)
    outputs = range(1, min(max(now.max_tokens, _EARLIER_DEFAULT), _MOST_SOUGHT) + 1)
    tries = [(window, outputs) for window in {None, now.context_tokens}]
    # Where the window was raised too, only round numbers are tried.
    windows = {window for step in (1000, 1024) for window in range(step, now.context_tokens or 0, step)}
    round_outputs = {now.max_tokens, *range(1000, outputs.stop, 1000), *(2**power for power in range(6, 18))}
    found = []
    for window, candidates in [*tries, *((window, round_outputs) for window in windows)]:
        start, _, end = form.replace('"<window>"', json.dumps(window)).encode().partition(b'"<output>"')
        for output in candidates:
            if hashlib.sha256(b"%b%d%b" % (start, output, end)).hexdigest()[:32] in keys:
                found.append(Limits(output, window))
    return found


@lru_cache(maxsize=8)
def _first_keys(store: Store) -> frozenset[str]:
    return frozenset(path.stem for path in store.folder.glob("??/*.json"))


def _stands(reply: Reply, then: Limits, spec: ModelSpec, request: Request) -> bool:
    """Whether a reply that was made under the limits `then` is also the reply under those of `spec`."""
    now = Limits.of(spec)
    if "max_tokens" not in spec.model_fields_set and then.max_tokens == _EARLIER_DEFAULT:
        now = Limits(_EARLIER_DEFAULT, spec.context_tokens)  # an upgrade alone pays for nothing
    if reply.time_limit and reply.time_limit < (request.seconds or spec.timeout_seconds):
        return False
    if reply.status == "too_long":
        return then == now
    if reply.status == "truncated":
        return then.max_tokens >= now.max_tokens and then.context_tokens == now.context_tokens
    longest = max((usage.output_tokens for usage in reply.usages or ()), default=then.max_tokens)
    return min(longest, then.max_tokens) <= now.max_tokens


def _mended(reply: Reply, spec: ModelSpec, request: Request) -> Reply | None:
    """The first release stored some faults of the service as misses. None if the call must be made again."""
    did_nothing = not (reply.text.strip() or reply.transcript)
    if did_nothing and (reply.time_limit or reply.status == "ok"):
        return None
    if reply.status != "too_long":
        return reply
    if reply.detail.startswith("The server read only") and reply.usages and not request.shell:
        if "fp_ollama" in reply.raw:
            return None
        texts = [message.text for message in request.with_files_inline()]
        if not sdk.was_cut(spec, reply.usages[-1].input_tokens, texts):
            return replace(reply, status="ok", detail="")
    # Only the room for the output was lacking, and a call now lowers that to 1,000 tokens before it gives up.
    refused_for_output = re.search(r"\b(\d+) in the (completion|output)", reply.detail)
    return None if refused_for_output and int(refused_for_output[1]) > sdk.LEAST_OUTPUT else reply
