"""A real local server. SmolLM2 is far too small to find errors, so only the route is under test."""

from cred_pipeline.review.ask import Job, review_all
from tests.mocks import access_in, local_model, models_in, needs_ollama, question
from tests.packages import document, write_package

pytestmark = needs_ollama


def test_a_small_package_is_reviewed(tmp_path):
    package = write_package(tmp_path / "package", {"paper.tex": document("Wages rose by 0.41."), "a.R": "x <- 1"})
    options = access_in(tmp_path, budget_usd=0)
    with local_model(tmp_path) as spec:
        (review,) = review_all([Job(spec, package, "It ran.")], options)
    assert review.status in {"ok", "truncated"}, review.detail
    assert review.usage.input_tokens > 1500 and review.usage.output_tokens > 0 and review.cost_usd is None
    assert review_all([Job(spec, package, "It ran.")], options) == [review]
    (stored,) = (tmp_path / "store").glob("??/*.json")
    assert '"findings' in stored.read_text(), "the server did not follow the schema"


def test_a_prompt_that_ollama_cuts_is_too_long(tmp_path):
    with local_model(tmp_path, context=1024) as spec, models_in(tmp_path, budget_usd=0) as models:
        reply = models.ask(spec.model_copy(update={"max_tokens": 2}), question("0.12 & " * 200))
    assert (reply.status, reply.usage.input_tokens) == ("too_long", 1024)
