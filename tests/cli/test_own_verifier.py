"""Follows docs/own-verifier.md, with a mock in place of the model."""

import json
import re
import shlex

import pandas as pd

from cred_pipeline.cli import main
from cred_pipeline.runtime.bundled import bundled_folder
from tests.mocks import KEY_VARIABLE, Service
from tests.packages import small_package
from tests.studies import NUMBER, PROSE, WORDING

PAGE = (bundled_folder() / "docs/own-verifier.md").read_text()


def model(body):
    """Proposes two errors. It then finds both under the standard prompt, and neither under the short one."""
    asked = json.dumps(body)
    if "errors to plant" in asked:
        return json.dumps({"errors": [{"severity": "minor", **each} for each in (NUMBER, WORDING)]})
    quotes = [each["after"] for each in (NUMBER, WORDING) if each["after"] in asked and "contradicts its" not in asked]
    usual = {"file": "paper.tex", "chapter": "PTI", "severity": "minor", "confidence": 80}
    return json.dumps({"findings": [{"quote": quote, **usual} for quote in quotes]})


def test_the_page_leads_from_papers_to_a_leaderboard_and_paired_tests(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("farms", "mills", "shops"):
        small_package(tmp_path / "hosts" / name, PROSE.replace("plants", name))
    files = dict(re.findall(r"^`([\w.]+)`[^\n]*:\n\n```\w+\n(.*?)```", PAGE, re.DOTALL | re.MULTILINE))
    assert list(files) == ["study.yml", "verify.py", "short.md"] and files["verify.py"].count("\n") == 10
    with Service(model) as service:
        mock = f"mock-model, base_url: '{service.url}/v1', api_key_env: {KEY_VARIABLE}"
        for name, text in files.items():
            (tmp_path / name).write_text(text.replace("LAB/MODEL", mock))
        for line in re.findall(r"```sh\ncred (.*)\n```", PAGE):
            if "NAME" in line:
                line = line.replace("NAME, NAME", ", ".join(pd.read_csv("study-output/build/proposals.csv").proposal))
            assert main(shlex.split(line)) == 0

    assert service.calls == 3 + 2 * 6
    board = pd.read_csv("study-output/derived/leaderboard.csv").query("protocol == 'strict'")
    assert dict(zip(board.configuration, board.detected, strict=True)) == {"standard": 6, "mine": 3, "short": 0}
    tests = pd.read_csv("study-output/derived/comparisons.csv").query("protocol == 'strict'")
    rows = tests[["configuration", "against", "only_this", "only_other", "p_value"]].to_numpy().tolist()
    assert rows == [["mine", "standard", 0, 3, 0.25], ["mine", "short", 3, 0, 0.25]]
