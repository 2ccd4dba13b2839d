"""Turns recorded tokens into dollars, at the prices of a stated date."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import NonNegativeFloat

from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.runtime.settings import Settings

_PIECE = re.compile(r" ?[^\W\d_]+|\d{1,3}| ?[^\s\w]{1,2}|_|\s+")


@dataclass(frozen=True, kw_only=True)
class Usage:
    """Cached and cache-write tokens are part of `input_tokens`, and reasoning tokens part of `output_tokens`."""

    input_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in vars(self).items()})


def count_tokens(text: str) -> int:
    """An estimate that needs no vocabulary: a word, three digits, two marks or a run of spaces is one token."""
    return len(_PIECE.findall(text))


def read_usage(reported: Any) -> Usage | None:
    """Usage as the chat, responses or Anthropic API reports it. None if it is missing or counts no prompt."""

    def count(*paths: str) -> int:
        for path in paths:
            value = reported
            for key in path.split("."):
                value = value.get(key) if isinstance(value, dict) else None
            if isinstance(value, int | float) and 0 < value < 1e12:
                return int(value)
        return 0

    # Only Anthropic leaves cached tokens out of its input, and a chat API that repeats its fields does not.
    read, written = count("cache_read_input_tokens"), count("cache_creation_input_tokens")
    total = count("prompt_tokens") or count("input_tokens") + read + written
    output = count("completion_tokens", "output_tokens")
    reasoning = count("completion_tokens_details.reasoning_tokens", "output_tokens_details.reasoning_tokens")
    # xAI and Gemini bill reasoning as output, but leave it out of that count. It shows as a surplus in the total,
    # which beside Anthropic's cache fields could be cached tokens instead.
    apart = 0 if read or written else max(0, count("total_tokens") - total - output)
    cached = min(total, read or count("prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens"))
    written = written or count("prompt_tokens_details.cache_write_tokens", "input_tokens_details.cache_write_tokens")
    usage = Usage(
        input_tokens=total,
        cached_tokens=cached,
        cache_write_tokens=min(total - cached, written),
        output_tokens=output + apart,
        reasoning_tokens=reasoning or apart,
    )
    return usage if total else None


class Rate(Settings):
    """Dollars for a million tokens. `cached` and `cache_write` default to the price of `input`."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cached: NonNegativeFloat | None = None
    cache_write: NonNegativeFloat | None = None

    def cost(self, usage: Usage) -> float:
        fresh = usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens
        return (
            fresh * self.input
            + usage.cached_tokens * (self.input if self.cached is None else self.cached)
            + usage.cache_write_tokens * (self.input if self.cache_write is None else self.cache_write)
            + usage.output_tokens * self.output
        ) / 1e6


class Prices(Settings):
    """The genai-prices table on `date`. `overrides` come first, by a configuration's name or else its model."""

    date: datetime.date = datetime.date(2026, 12, 1)
    overrides: dict[str, Rate] = {}

    def stated(self, spec: ModelSpec) -> Rate | None:
        return self.overrides.get(spec.name) or self.overrides.get(spec.model)

    def cost(self, spec: ModelSpec, usages: Iterable[Usage]) -> float | None:
        """Dollars for one usage for each request, since long requests may cost more a token. None if unknown."""
        if rate := self.stated(spec):
            return sum(map(rate.cost, usages))
        listed = _listed(spec)
        return None if listed is None else sum(self._listed_cost(*listed, usage) for usage in usages)

    def _listed_cost(self, provider: Any, model: Any, usage: Usage) -> float:
        from genai_prices import Usage as Tokens

        tokens = Tokens(
            input_tokens=usage.input_tokens,
            cache_read_tokens=usage.cached_tokens,
            cache_write_tokens=usage.cache_write_tokens,
            output_tokens=usage.output_tokens,
        )
        noon = datetime.datetime.combine(self.date, datetime.time(12), datetime.UTC)
        return float(model.calc_price(tokens, provider, genai_request_timestamp=noon).total_price)


def context_window(spec: ModelSpec) -> int | None:
    """The tokens that the model can take, from the configuration or else the price table."""
    listed = None if spec.context_tokens else _listed(spec)
    return listed[1].context_window if listed else spec.context_tokens


@cache
def _listed(spec: ModelSpec) -> tuple[Any, Any] | None:
    """The table's provider and model. A loopback server may be a proxy, so its model is looked up by name."""
    from genai_prices.data_snapshot import get_snapshot  # slow to import

    if spec.is_ollama:
        return None
    by_name = spec.is_local or spec.route == "offline"
    provider = "openrouter" if by_name and "/" in spec.model else None
    try:
        found = get_snapshot().find_provider_model(spec.model, None, provider, None if by_name else spec.endpoint)
    except LookupError:
        return None
    # The table lists some models with no price at all, which is not a price of zero.
    priced = found[1].get_prices(datetime.datetime.now(datetime.UTC)).input_mtok is not None
    return found if priced else None
