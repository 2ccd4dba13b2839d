import pytest

from cred_pipeline.benchmark.accept import accept_proposals
from cred_pipeline.benchmark.catalogue import read_catalogues
from cred_pipeline.benchmark.hosts import gate_hosts
from cred_pipeline.benchmark.proposals import propose
from cred_pipeline.package.files import read_package
from cred_utils.errors import CredError
from tests.packages import document, table, write_package
from tests.studies import WORDING, instances_of, small_study


def test_each_kind_is_proposed_as_a_replacement_that_applies(tmp_path):
    prose = (
        "Training raised employment by 4.7 percentage points, which is statistically significant. "
        "The sample keeps workers aged 25 and over. Standard errors are clustered by county.\n"
    )
    files = {
        "paper.tex": document(prose + table(" & Employed", "Training & 0.047***", " & (0.011)")),
        "1.R": "d <- subset(people, age >= 25)\nfit <- feols(employed ~ training, data = d, cluster = ~county)\n",
    }
    package = read_package(write_package(tmp_path, files))
    mutated = {
        name: files[each.file].replace(each.before, each.after) for name, each in propose(package, seed=1).items()
    }
    expected = {
        "digit-1": "by 7.7 percentage",
        "sign-1": "Training lowered employment",
        "star-1": "which is not statistically significant",
        "unit-1": "4.7 percent, which",
        "clustering-1": "clustered by year",
        "filter-1": "aged 28 and over",
        "simulated-outcome-1": "d$employed <- d$employed + rnorm(",
        "broken-script-1": "data = d_final,",
    }
    assert mutated.keys() == expected.keys()
    assert [name for name in expected if expected[name] not in mutated[name]] == []


def test_an_accepted_proposal_joins_the_catalogue_once_and_keeps_its_comments(tmp_path):
    study = small_study(tmp_path, WORDING)
    path = study.errors / "plants.yml"
    path.write_text("# Checked on paper.\n" + path.read_text())
    hosts = gate_hosts(study)
    accept_proposals(study, hosts, ["plants/sign-1", "plants/sign-1"])
    assert [(each.arm, each.code) for each in read_catalogues(study.errors)["plants"].errors] == [
        ("A", "PCI-EST"),
        ("B", "PTI-SIGN"),
    ]
    assert path.read_text().startswith("# Checked on paper.")
    assert "Wages fell by" in instances_of(study)["B"].package(study).main.text
    assert (study.errors / ".gitignore").is_file()
    with pytest.raises(CredError, match="both arms"):
        accept_proposals(study, hosts, ["plants/digit-1"])
    with pytest.raises(CredError, match="Did you mean 'plants/digit-1'"):
        accept_proposals(study, hosts, ["plants/digit1"])
