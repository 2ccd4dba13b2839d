import datetime
from pathlib import Path

import pytest
from pydantic import ValidationError

from cred_pipeline.models.prices import Prices, Usage, context_window, read_usage
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.runtime.settings import read_settings
from cred_pipeline.study import StudyFile

MILLION_IN = [Usage(input_tokens=1000)] * 1000


def test_the_table_prices_by_date():
    o3 = ModelSpec(model="o3")
    assert Prices(date=datetime.date(2025, 5, 1)).cost(o3, MILLION_IN) == pytest.approx(10)
    assert Prices(date=datetime.date(2025, 7, 1)).cost(o3, MILLION_IN) == pytest.approx(2)


def test_an_unknown_model_has_no_price_and_no_window():
    spec = ModelSpec(model="lab/unheard-of")
    assert Prices().cost(spec, MILLION_IN) is None and context_window(spec) is None


def test_a_model_under_ollama_gets_no_hosted_price_and_one_behind_a_proxy_does():
    for model, port in [("deepseek-r1:14b", 8000), ("gpt-4o", 11434)]:
        assert Prices().cost(ModelSpec(model=model, base_url=f"http://localhost:{port}/v1"), MILLION_IN) is None
    assert Prices().cost(ModelSpec(model="gpt-4o", base_url="http://localhost:8000/v1"), MILLION_IN) > 0


def test_an_override_comes_first():
    prices = Prices(overrides={"o3": {"input": 7, "output": 1}})
    assert prices.cost(ModelSpec(model="o3"), MILLION_IN) == pytest.approx(7)


@pytest.mark.parametrize(
    "reported",
    [
        {"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 800}},
        {"input_tokens": 1000, "output_tokens": 100, "input_tokens_details": {"cached_tokens": 800}},
        {"input_tokens": 200, "output_tokens": 100, "cache_read_input_tokens": 800, "output_tokens_details": None},
    ],
)
def test_each_api_gives_the_same_usage(reported):
    assert read_usage(reported) == Usage(input_tokens=1000, cached_tokens=800, output_tokens=100)


@pytest.mark.parametrize(
    "counts",
    [
        {"completion_tokens": 100, "completion_tokens_details": {"reasoning_tokens": 90}},
        {"completion_tokens": 10, "completion_tokens_details": {"reasoning_tokens": 90}},
        {"completion_tokens": 10},
    ],
)
def test_reasoning_is_output_once_wherever_it_is_counted(counts):
    usage = read_usage({"prompt_tokens": 1000, "total_tokens": 1100} | counts)
    assert usage == Usage(input_tokens=1000, output_tokens=100, reasoning_tokens=90)


def test_cached_tokens_in_a_total_are_not_taken_for_reasoning():
    reported = {"prompt_tokens": 200, "cache_read_input_tokens": 800, "completion_tokens": 100, "total_tokens": 1100}
    assert read_usage(reported).output_tokens == 100


@pytest.mark.parametrize("reported", [None, "n/a", {}, {"prompt_tokens": 0}, {"prompt_tokens": -5}])
def test_usage_that_counts_no_prompt_is_unknown(reported):
    assert read_usage(reported) is None


@pytest.mark.parametrize(
    ("settings", "endpoint", "variable"),
    [
        ({"model": "lab/m"}, "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
        ({"model": "m"}, "https://api.openai.com/v1", "OPENAI_API_KEY"),
        ({"model": "lab/m", "base_url": "http://localhost:1/v1/"}, "http://localhost:1/v1", "OPENAI_API_KEY"),
        ({"model": "m", "route": "Claude-Code"}, "https://api.anthropic.com", "ANTHROPIC_API_KEY"),
    ],
)
def test_a_model_finds_its_service_and_key(settings, endpoint, variable):
    spec = ModelSpec(**settings)
    assert (spec.name, spec.endpoint, spec.key_variable) == (settings["model"], endpoint, variable)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"base_url": "localhost:11434"}, "whole address"),
        ({"api_key_env": "sk-123"}, "not the key itself"),
        ({"route": "offline"}, "go together"),
        ({"program": "claude"}, "claude-code and codex"),
        ({"efort": "low"}, "Did you mean 'effort'"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, cause):
    with pytest.raises(ValidationError, match=cause):
        ModelSpec(model="m", **settings)


def test_a_price_for_a_misspelt_model_is_refused():
    with pytest.raises(ValidationError, match="Did you mean 'gpt-4o'"):
        StudyFile(configurations=[{"model": "gpt-4o"}], prices={"overrides": {"gpt4o": {"input": 1, "output": 1}}})


def test_the_ready_study_prices_every_model_and_spends_nothing():
    study = read_settings(Path(__file__).parents[2] / "data" / "models.yml", StudyFile)
    specs = [each for each in study.configurations if isinstance(each, ModelSpec)]
    assert study.budget_usd == 0 and {spec.route for spec in specs} == {"openai", "claude-code", "codex"}
    assert all(study.prices.cost(spec, MILLION_IN) and spec.lab and spec.release_date for spec in specs)
