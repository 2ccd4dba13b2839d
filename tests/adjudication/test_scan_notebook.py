from tests import notebooks
from tests.packages import small_package
from tests.studies import small_study


def test_the_rates_are_drawn_only_if_a_paper_has_a_finding(tmp_path):
    study = small_study(tmp_path, corpus="papers/*")
    small_package(tmp_path / "papers/sound")
    assert not notebooks.run("10", study).subtitles

    small_package(tmp_path / "papers/broken", **{"code/01_run.py": "def (\n"})
    shown = notebooks.run("10", study, draw=True, run_code=True)
    assert [path.stem for path in study.figures.iterdir()] == ["10_corpus_rates_run_code-True"]
    assert "broken" in shown.prose and "sound" not in shown.prose
