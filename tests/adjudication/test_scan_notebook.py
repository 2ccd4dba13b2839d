from tests import notebooks
from tests.packages import small_package
from tests.studies import small_study


def test_the_rates_are_drawn_only_if_a_paper_has_a_finding(tmp_path):
    study = small_study(tmp_path, corpus="papers/*")
    small_package(tmp_path / "papers/sound")
    assert not notebooks.run("10", study).subtitles

    small_package(tmp_path / "papers/broken", **{"code/01_run.py": "def (\n"})
    shown = notebooks.run("10", study, draw=True)
    assert list(shown.subtitles) == ["10_corpus_rates"] and "broken" in shown.prose
    assert list(notebooks.run("10", study, configurations=["rules"]).subtitles) == [
        "10_corpus_rates_configurations-rules"
    ]
