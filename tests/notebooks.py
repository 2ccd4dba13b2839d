"""Runs a notebook's cells in this process, which is much quicker than starting a kernel."""

from types import SimpleNamespace
from unittest.mock import patch

import matplotlib.pyplot as plt
import nbformat
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from cred_pipeline.report import figures, page
from cred_pipeline.runtime.bundled import bundled_folder
from cred_utils.figures import charts, readings, style

plt.switch_backend("agg")


def code_cells(number):
    (path,) = (bundled_folder() / "notebooks").glob(f"{number}_*.ipynb")
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def run(number, study, *, draw=False, again=False, **parameters):
    """What a reader sees: the `prose` with its tables, and each figure's `subtitles`. Only `draw` renders figures.

    With `again`, the cells after the one that makes the page then run once more, last to first.
    """
    shown, subtitles, save = [], {}, figures.save_figure

    def save_figure(figure, study, name, **heading):
        assert subtitles.setdefault(name, heading["subtitle"]) == heading["subtitle"]
        assert any(ax.has_data() for ax in figure.axes)
        if draw:
            save(figure, study, name, **heading)
        plt.close(figure)

    cells = code_cells(number)
    if again:
        setup = next(index for index, cell in enumerate(cells) if "Page(" in cell.source)
        cells += cells[:setup:-1]
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    try:
        with (
            plt.rc_context(),
            patch.multiple(figures, save_figure=save_figure, display=shown.append),
            patch.object(page, "save_figure", save_figure),
            patch.object(style, "display", shown.append),
            patch.object(readings, "display", shown.append),
            patch.object(shell, "showtraceback"),
            patch.object(charts, "label_points", charts.label_points if draw else lambda ax, labels: list(labels)),
        ):
            for cell in cells:
                shell.run_cell(cell.source).raise_error()
                plt.rcParams["figure.constrained_layout.use"] = draw
                if "parameters" in cell.metadata.get("tags", []):
                    shell.user_ns.update({"study_file": study.file, **parameters})
    finally:
        InteractiveShell.clear_instance()
    prose = "\n".join(each.data for each in shown if isinstance(each.data, str))
    return SimpleNamespace(prose=prose, subtitles=subtitles)
