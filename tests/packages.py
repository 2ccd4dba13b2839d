"""Small packages for tests."""

import pytest

from cred_pipeline.runtime.interpreters import find_r

needs_r = pytest.mark.skipif(find_r() is None, reason="R is not installed")


def document(body):
    return f"\\documentclass{{article}}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


def write_package(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def table(*rows, label="tab:main", notes=""):
    body = "".join(f"{row} \\\\\n" for row in rows)
    columns = "l" + "c" * rows[0].count("&")
    return (
        f"\\begin{{table}}\n\\caption{{Effects}}\\label{{{label}}}\n"
        f"\\begin{{tabular}}{{{columns}}}\n{body}\\end{{tabular}}\n{notes}\n\\end{{table}}\n"
    )


def effect_table(estimate="0.25"):
    rows = " & Wage", f"Treated & {estimate}", " & (0.08)", "Observations & 480"
    return table(*rows, notes="Standard errors in parentheses.")


def small_package(root, prose="Wages rose by 0.25 (SE 0.08).", **files):
    """A package that reproduces. Its script is in Python, which starts faster than R."""
    script = (
        "gains = [0.20, 0.30]\nestimate = sum(gains) / len(gains)\n"
        f"open('tables/main.tex', 'w').write({effect_table('ESTIMATE')!r}.replace('ESTIMATE', f'{{estimate:.2f}}'))\n"
    )
    usual = {"paper.tex": document(f"{prose}\n\\input{{tables/main}}"), "tables/main.tex": effect_table()}
    return write_package(root, usual | {"code/01_run.py": script} | files)
