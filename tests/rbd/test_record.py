from pydantic import TypeAdapter

from cred_pipeline.rbd.record import Record


def test_a_record_stored_by_the_first_release_loads():
    cell = {"file": "t.tex", "line": 5, "row": "Age", "column": 1, "paper": "5", "generated": "2", "generated_line": 5}
    table = {"name": "Table 1", "label": "", "file": "t.tex", "line": 4, "verdict": "differs", "cause": ""}
    script = {"script": "a.R", "workdir": ".", "exit_code": 0, "limit": None, "output": ""}
    stored = {
        "verdict": "differs",
        "cause": "Table 1 differs.",
        "planned": ["a.R"],
        "run": {"scripts": [script], "generated": []},
        "tables": [table | {"descriptive": False, "generated_file": "t.tex", "cells": [cell]}],
    }
    assert TypeAdapter(Record).validate_python(stored).text == (
        "Verdict: differs\nCause: Table 1 differs.\nScripts:\n  a.R: ran\nTables:\n  Table 1 in t.tex: differs\n"
        '    t.tex line 5, row "Age", column 1: the paper has 5 and the code gives 2\n'
    )
