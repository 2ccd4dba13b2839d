"""Writes a study's figures."""

import io
import re
import textwrap

import matplotlib.pyplot as plt
import PIL.Image
from IPython.display import Image, display
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation

from cred_pipeline.runtime.files import private_folder, write_file
from cred_pipeline.study import Study


def save_figure(figure: Figure, study: Study, name: str, *, title: str, subtitle: str, benchmark: bool = False) -> None:
    """Head `figure`, write its PNG and PDF, show it and close it. The same figure gives the same bytes.

    The subtitle names the sample and the source. Pass `benchmark=True` for a figure drawn from the study's
    hosts: it is then marked if the study skips the gate. The heading goes above the figure, so it takes no room
    from the axes. Mathtext is off, so give a log axis plain tick labels.
    """
    if benchmark and not study.gated:
        subtitle += " Ungated benchmark: the hosts were not checked to reproduce."
    width = figure.get_figwidth()
    subtitle, title = textwrap.fill(subtitle, int(width * 15)), textwrap.fill(title, int(width * 10))
    rise = 6.0
    for text, size, look in ((subtitle, 8.5, {"color": "#555555"}), (title, 11.5, {"weight": "bold"})):
        place = figure.transFigure + ScaledTranslation(0, rise / 72, figure.dpi_scale_trans)
        figure.text(0.005, 1, text, transform=place, size=size, va="bottom", parse_math=False, fontdict=look)
        rise += (text.count("\n") + 1) * size * 1.25 + 4

    png, pdf = io.BytesIO(), io.BytesIO()
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    box = figure.get_tightbbox().padded(0.1)
    figure.savefig(png, format="png", dpi=130, bbox_inches=box, metadata={"Software": None})
    figure.savefig(pdf, format="pdf", bbox_inches=box, metadata={"CreationDate": None, "Producer": None})
    plt.close(figure)
    write_file(study.figures / f"{name}.png", png.getvalue())
    write_file(private_folder(study.build) / "figures" / f"{name}.pdf", pdf.getvalue())
    display(Image(_with_fewer_colours(png), alt=re.sub(r'[<>"&\n]', " ", title)))


def _with_fewer_colours(png: io.BytesIO) -> bytes:
    """The copy that a notebook holds. A palette makes it less than half the size."""
    small = io.BytesIO()
    PIL.Image.open(png).convert("RGB").quantize(128, PIL.Image.Quantize.MAXCOVERAGE).save(small, format="png")
    return small.getvalue()


def drop_figure(study: Study, *names: str) -> None:
    """Remove figures that an earlier run drew and that the study's present runs no longer support."""
    for name in names:
        (study.figures / f"{name}.png").unlink(missing_ok=True)
        (study.build / "figures" / f"{name}.pdf").unlink(missing_ok=True)
