import argparse

import pandas as pd
import pytest

from cred_pipeline.benchmark.catalogue import read_catalogues
from cred_pipeline.cli.run import study_file
from cred_pipeline.study import load_study
from cred_utils.errors import CredError

CLEAN = "name: Café\nseed: 12\nconfigurations:\n  - name: '0012'\n    detector: rules\n    arms: [A, AB]\n"


def study(tmp_path, content, name="study.yml"):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_study(tmp_path / name)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n\r\n").encode("cp1252"),
        CLEAN.replace("detector: rules", "Detector: Rules").replace("[A, AB]", "[a, ab]").replace("'", ""),
    ],
)
def test_a_study_as_people_save_it_reads_the_same(tmp_path, saved):
    assert study(tmp_path, saved) == study(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("seed", "sead"), "line 2: unknown key 'sead'. Did you mean 'seed'"),
        (CLEAN.replace("rules", "rule"), "line 5: detector"),
        (CLEAN.replace("AB]", "BA]"), "line 6: arms: there is no arm 'BA'"),
        (CLEAN + "seed: 3\n", "line 7: the key 'seed' appears twice"),
        (CLEAN + "budget_usd: 1,500\n", "line 7: budget_usd.*1,500"),
        (CLEAN + "format: 2\n", "line 7: format"),
        (CLEAN + "hosts: absent\n", "not a folder"),
        (CLEAN.replace("name: C", "name:\N{NO-BREAK SPACE}C"), "no-break space"),
        (f"```yaml\n{CLEAN}```\n", "backticks"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, content, message):
    with pytest.raises(CredError, match=message):
        study(tmp_path, content)


def test_another_study_never_writes_over_the_projects_own(tmp_path):
    own, other = study(tmp_path, CLEAN, "data/study.yml"), study(tmp_path, CLEAN, "data/mine.yml")
    assert (own.derived, other.derived) == (tmp_path / "data/derived", tmp_path / "data/mine-output/derived")
    for output in ("..", "."):
        with pytest.raises(CredError, match="another study"):
            study(tmp_path, f"{CLEAN}output: {output}\n", "data/mine.yml")


def test_an_emptied_catalogue_is_refused(tmp_path):
    (tmp_path / "host.yml").write_text("")
    with pytest.raises(CredError, match="host.yml, line 1: errors"):
        read_catalogues(tmp_path)


def test_names_stay_text_in_a_table_and_read_back_whole(tmp_path):
    names = ["=2+2", "+A1", "-x", "@home", "'=2+2", "'quoted", "0012", "NA", "-5"]
    own = study(tmp_path, CLEAN)
    own.write_table("names", pd.DataFrame({"configuration": names, "value": -0.5}))
    assert own.read_table("names").to_dict("list") == {"configuration": names, "value": [-0.5] * len(names)}
    assert (own.derived / "names.csv").read_text().split()[1:3] == ["'=2+2,-0.5", "'+A1,-0.5"]


def test_the_nearest_study_file_is_the_default(tmp_path, monkeypatch):
    study(tmp_path, CLEAN, "data/study.yml")
    beside = study(tmp_path, CLEAN, "mine/study.yml")
    for folder, wanted in [(beside.folder, beside.file), (beside.build, beside.file), (tmp_path, "data/study.yml")]:
        monkeypatch.chdir(folder)
        assert study_file(argparse.Namespace(study=None)) == tmp_path / wanted
