import json
import shutil

import pytest

from cred_pipeline.adjudication.defects import Position, Sighting, match
from cred_pipeline.adjudication.findings import load_review
from cred_pipeline.adjudication.pool import load_defects
from cred_pipeline.benchmark.instances import load_instances
from cred_pipeline.cli import main
from cred_pipeline.runtime.sheets import read_sheet, write_sheet
from tests.mocks import Service
from tests.studies import NUMBER, mock_model, scored, small_study

WAGES, REGIONS, CODE = "Wages rose by 0.25", "gains of two regions", "sum(gains) / len(gains)"
FOUND = {
    "alpha": [(WAGES, "", "PTI-NUM"), (REGIONS, CODE, "PCI-EST"), ("Not in the paper", "", "PTI-NUM")],
    "beta": [("We average the gains", CODE, "PCI-EST")],
    "later": [("rose by 0.25 (SE", "", "PTI-NUM"), ("treated plants", CODE, "PCI-EST")],
}
OFFLINE = {"model": "any", "route": "offline", "replies": "groupings"}


def run_study(folder, *names, grouper=OFFLINE):
    """Each configuration is a table of findings on the untouched host."""
    tools = [{"name": name, "findings": f"{name}.csv", "arms": ["untouched"]} for name in names]
    study = small_study(folder, NUMBER, gated=False, configurations=tools, grouper=grouper)
    return rescored(study)


def rescored(study):
    instance = next(each.workspace for each in load_instances(study) if each.arm == "untouched")
    for tool in study.configurations:
        rows = [
            f"{instance},{quote},{other},{code},Reason {number},77,moderate\n"
            for number, (quote, other, code) in enumerate(FOUND[tool.name])
        ]
        header = "instance,quote,counterpart_quote,code,rationale,confidence,severity\n"
        (study.folder / tool.findings).write_text(header + "".join(rows))
    scored(study)
    return study


def cred(study, *arguments):
    return main([*map(str, arguments), "--study", str(study.file)])


def answer(study, groups):
    """Answer the one open request, and return its prompt."""
    assert cred(study, "review", "group") == 1
    (ticket,) = study.kept.rglob("request.json")
    prompt = (ticket.parent / "PROMPT.md").read_text()
    (ticket.parent / "reply.txt").write_text(f"Here it is:\n```json\n{json.dumps({'groups': groups})}\n```")
    assert cred(study, "import") == 0
    return prompt


def judge(study, reviewer, labels):
    """Fill a sheet with a label for each quote in `labels`, and return it as it was exported."""
    path = study.folder / "sheet.xlsx"
    assert cred(study, "review", "export", reviewer, path) == 0
    cells = read_sheet(path, required=["finding"]).cells
    write_sheet(path, cells.assign(label=cells.quote.map(labels), note="It says Wages rose."))
    assert cred(study, "review", "import", path, "--by", "model") == 0
    path.unlink()
    return cells


@pytest.fixture
def judged(tmp_path):
    study = run_study(tmp_path, "alpha", "beta")
    prompt = answer(study, [[1], [3, 2]])
    assert not any(word in prompt for word in ("alpha", "beta", "77", "Not in the paper"))
    assert cred(study, "review", "group") == 0
    sheet = judge(study, "ann", {WAGES: "valid", REGIONS: "valid"})
    assert sorted(sheet.quote) == [WAGES, REGIONS] and load_defects(study)[0]["first"].isna().all()
    judge(study, "bo", {WAGES: "valid", REGIONS: "unclear"})
    judge(study, "consensus", {REGIONS: "false alarm"})
    return study


def verdicts(study):
    defects, findings = load_defects(study)
    return list(findings.defect.map(defects.set_index("defect").label.fillna("open")).fillna("unjudged"))


def test_findings_are_grouped_judged_once_and_stored_without_text(judged):
    defects, findings = load_defects(judged)
    assert defects.drop(columns="defect").to_numpy().tolist() == [
        ["plants", "PTI", "PTI-NUM", "moderate", "manuscript", "valid", "valid", "valid", True],
        ["plants", "PCI", "PCI-EST", "moderate", "manuscript", "valid", "unclear", "false alarm", True],
    ]
    assert list(findings.grouped) == list(findings.defect) == list(defects.defect[[0, 1, 1]])
    review = load_review(judged)
    assert set(review.scans.configuration) == set(review.findings.configuration) == {"pooled"}
    public = "".join(path.read_text() for path in [*judged.defects.glob("*.json"), *judged.derived.glob("*.csv")])
    assert not any(word in public for word in ("Wages", "gains", "Reason"))


def test_a_later_verifier_is_scored_and_only_its_new_finding_is_reviewed(judged):
    shutil.rmtree(judged.labels)  # as in a clone to which they were not committed
    study = run_study(judged.folder, "alpha", "beta", "later")
    assert verdicts(study)[3:] == ["valid", "unjudged"] and load_defects(study)[1].grouped[3:].isna().all()
    assert answer(study, [[1, 3], [2]]).count('"known": true') == 2
    assert "must stay apart: 1, 3." in answer(study, [[1], [2], [3]])
    assert cred(study, "review", "group") == 0
    assert list(judge(study, "cy", {"treated plants": "valid"}).quote) == ["treated plants"]
    assert verdicts(study) == ["valid", "false alarm", "false alarm", "valid", "open"]


def test_a_line_added_to_the_manuscript_loses_no_defect_and_a_correction_retires_one(judged):
    paper, before = judged.hosts / "plants" / "paper.tex", load_defects(judged)
    paper.write_text("% A comment\n" + paper.read_text())
    assert all(old.equals(new) for old, new in zip(before, load_defects(rescored(judged)), strict=True))
    paper.write_text(paper.read_text().replace("Wages rose", "Pay rose"))
    assert list(load_defects(rescored(judged))[0].label) == ["false alarm"]
    assert '"label": "valid"' in (judged.defects / "plants.json").read_text()


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ('{"groups": [[1], [2]]}', "are in no group: 3."),
        ('{"groups": [[1, 2], [2, 3]]}', "appear more than once: 2."),
        ('{"groups": [[1, 2, 3, 4]]}', "do not exist: 4."),
        ('{"groups": [1, 2, 3]}', "list of lists"),
    ],
)
def test_a_faulty_grouping_is_sent_back(tmp_path, capsys, reply, fault):
    with Service(reply, '{"groups": [["1"], [2, 3]]}') as service:
        study = run_study(tmp_path, "alpha", "beta", grouper=mock_model(service))
        assert cred(study, "review", "group") == 0
    assert fault in capsys.readouterr().err and len(load_defects(study)[0]) == 2


def test_a_host_is_grouped_only_when_every_configuration_has_run_on_it(tmp_path, capsys):
    study = run_study(tmp_path, "alpha", "beta")
    (tmp_path / "beta.csv").write_text("instance,quote\n")
    assert cred(study, "review", "group") == 1
    assert "plants is left until these have run on it: beta." in capsys.readouterr().out
    assert not list(study.kept.rglob("PROMPT.md"))


def seen(*lines, chapter="PTI"):
    """A finding on lines of 100 characters. Those from 10 on are table rows."""
    texts = {"p.tex": "x" * 2000}
    kinds = ["table" if line >= 10 else "manuscript" for line in lines]
    sides = [Position.of(("p.tex", 100 * n, 100 * n + 99), texts, kind) for n, kind in zip(lines, kinds, strict=True)]
    return Sighting(finding="s", chapter=chapter, code=None, sides=sides)


CATALOGUE = {
    "a": [seen(1, 10), seen(2, 10)],
    "b": [seen(3, 10)],
    "swapped": [seen(11, 4)],
    "c": [seen(5, 12)],
    "d": [seen(5, 13)],
    "in a table": [seen(14)],
}


@pytest.mark.parametrize(
    ("finding", "defect"),
    [
        (seen(2, 10), "a"),
        (seen(10, 3, chapter="PCI"), "b"),
        (seen(1), "a"),
        (seen(1, 15), "a"),
        (seen(1, 15, chapter="PCI"), None),
        (seen(10), None),
        (seen(6, 10), None),
        (seen(10, 6), None),
        (seen(11), None),
        (seen(11, 6), None),
        (seen(4, 11), "swapped"),
        (seen(5, 13), "d"),
        (seen(5), None),
        (seen(14), "in a table"),
    ],
)
def test_sharing_only_the_other_side_earns_nothing(finding, defect):
    assert match([finding], CATALOGUE) == [defect]


def test_a_finding_counts_for_one_defect_and_there_is_no_cap():
    twins = {"a": [seen(1, 10)], "b": [seen(1, 10)]}
    assert match([*[seen(7)] * 10, seen(1, 10)], twins)[10:] == ["a"]
    assert match([seen(1, 10)] * 3, twins) == ["a", "b", "a"]
