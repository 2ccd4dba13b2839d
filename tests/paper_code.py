"""Runs the paper–code check on a manuscript and scripts given as text."""

import tempfile
from pathlib import Path

from cred_utils.detectors.paper_code import check
from cred_utils.package.files import read_package
from tests.packages import document, write_package

TWFE = "m <- feols(y ~ d | state + year, data = panel, cluster = ~state)\n"
CS = 'cs <- att_gt(yname = "y", tname = "year", idname = "state_id", gname = "first_treat", data = panel{})\n'
RD = "rd <- rdrobust(d$y, d$x{})\n"


def run(prose, scripts):
    """`scripts` is the text of one R script, or texts by file name. Every quote must be verbatim at its line."""
    files = {"paper.tex": document(f"\\section{{Method}}\n{prose}")}
    files |= {"main.R": scripts} if isinstance(scripts, str) else scripts
    with tempfile.TemporaryDirectory() as folder:
        package = read_package(write_package(Path(folder), files))
    result = check(package)
    for place in filter(None, (each for finding in result.reports for each in (finding.place, finding.counterpart))):
        source = package.sources[place.file]
        start, end = source.line_span(place.line)
        assert 0 < len(place.quote) < 1000
        assert start <= source.text.find(place.quote, start) <= end
    return result


def rationales(prose, scripts):
    return [finding.rationale for finding in run(prose, scripts).reports]


def assert_only_the_wrong_one_is_reported(prose, code, reason):
    """Either text holds one choice, «right¦wrong»."""

    def choose(text, index):
        if isinstance(text, dict):
            return {name: choose(each, index) for name, each in text.items()}
        head, _, rest = text.partition("«")
        options, _, tail = rest.partition("»")
        return head + (options.split("¦")[index] if options else "") + tail

    assert rationales(choose(prose, 0), choose(code, 0)) == []
    (rationale,) = rationales(choose(prose, 1), choose(code, 1))
    assert reason in rationale
