import pytest

from cred_pipeline.benchmark.syntax import new_fault
from cred_pipeline.package.source import Source

FILES = {
    "a.tex": "It fell by $-$1.5, or 5\\% of \\emph{pay} (Table \\ref{tab:a}), $p<0.05$.\n\n"
    "\\begin{equation}y_i = b\\end{equation}\n\\begin{tabular}{lc}\nPay & $1.5$ \\\\\n\\end{tabular}\n",
    "a.R": 'fit <- lm(y ~ x, data = d) # "a note\n',
    "a.py": "if x:\n    y = f(1)\n",
    "a.do": 'reg y x, vce(cluster state)\ndisplay "done"\n',
}


def fault(path, before, after):
    assert FILES[path].count(before) == 1
    return new_fault(Source(path, FILES[path]), Source(path, FILES[path].replace(before, after)))


@pytest.mark.parametrize(
    ("path", "before", "after", "cause"),
    [
        ("a.tex", "$-$1.5", "$$1.5", "formula"),
        ("a.tex", "$p<0.05$", "$p>0.1", "formula"),
        ("a.tex", "5\\%", "6%", "% has no backslash"),
        ("a.tex", "{pay}", "{pay", "unpaired"),
        ("a.tex", "{pay}", "{log_pay}", "outside a formula"),
        ("a.tex", "{pay}", "{R&D}", "& has no backslash"),
        ("a.tex", "& $1.5$", "& 1.5 & 2", "a cell too many"),
        ("a.tex", "\\end{equation}", "\\end{align}", "\\end is unpaired"),
        ("a.R", "data = d)", "data = d", "R cannot parse"),
        ("a.R", "x, data", "x data", "R cannot parse"),
        ("a.py", "    y", "y", "Python cannot parse"),
        ("a.do", "state)", "county", "unpaired"),
    ],
)
def test_a_breaking_edit_is_named(path, before, after, cause):
    assert cause in fault(path, before, after)


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.tex", "$-$1.5", "1.5"),
        ("a.tex", "& $1.5$", "& $1.5$$^{**}$"),
        ("a.tex", "tab:a", "tab_b"),
        ("a.tex", "= b", "= b x_i^2"),
        ("a.tex", "Pay & $1.5$ \\\\", "Pay & $1.5$ \\\\\nHours & 2 \\\\"),
        ("a.R", "y ~ x", "y ~ x + z"),
        ("a.py", "f(1)", "f(2)"),
        ("a.do", "state", "county"),
    ],
)
def test_a_sound_edit_passes(path, before, after):
    assert fault(path, before, after) is None
