"""Small PDF files for tests."""

import io

from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure


def pdf(*pages):
    """The bytes of a PDF, given the lines of each page. A page without lines holds an image."""
    stream = io.BytesIO()
    with rc_context({"pdf.use14corefonts": True, "font.weight": "medium"}), PdfPages(stream) as file:
        for lines in pages:
            figure = Figure(figsize=(8.5, 11))
            if not lines:
                figure.figimage([[0, 1], [1, 0]])
            for number, line in enumerate(lines):
                figure.text(0.1, 0.9 - 0.02 * number, line, parse_math=False)
            file.savefig(figure)
    return stream.getvalue()
