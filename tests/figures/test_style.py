from types import SimpleNamespace

import matplotlib.pyplot as plt
import nbconvert.filters

from cred_pipeline.report.figures import save_figure
from cred_utils.figures import style


def draw(folder, *, gated=True):
    style.use_style()
    figure, axes = plt.subplots(figsize=(3, 1))
    axes.barh([r"$\notacommand$"], [1])
    study = SimpleNamespace(figures=folder, build=folder / "build", gated=gated)
    save_figure(figure, study, "05_x", title="$1 or $2", subtitle="Measured.", benchmark=True)
    return figure, (folder / "05_x.png").read_bytes(), (folder / "build/figures/05_x.pdf").read_bytes()


def test_the_same_figure_gives_the_same_bytes(tmp_path):
    assert draw(tmp_path / "a")[1:] == draw(tmp_path / "b")[1:]


def test_an_ungated_benchmark_is_marked(tmp_path):
    assert "Ungated" in draw(tmp_path, gated=False)[0].texts[0].get_text()


def test_names_and_dollars_stay_text(monkeypatch):
    monkeypatch.setattr(style, "display", (shown := []).append)
    style.say(f"{style.plain('<b>*a*` $x')} costs $1 or $2")
    page = nbconvert.filters.markdown2html(shown[0].data)
    assert "<code>&lt;b&gt;*a*` $x</code>" in page
    assert page.count("<span>") == 2
