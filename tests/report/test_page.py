from types import SimpleNamespace

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from cred_pipeline.report.page import Page
from cred_utils.errors import CredError, NotReady


@pytest.fixture
def study(tmp_path):
    return SimpleNamespace(figures=tmp_path, build=tmp_path / "build", gated=True)


@pytest.fixture
def shell(study):
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.user_ns["page"] = Page(study, shell.user_ns)
    yield shell
    InteractiveShell.clear_instance()


def test_a_false_precondition_skips_its_own_cell_and_drops_its_figure(shell, tmp_path):
    (tmp_path / "05_old.png").touch()
    assert shell.run_cell("seen = [1]\npage.only_if([], 'No runs.', '05_old')\nseen.append(2)").success
    assert shell.run_cell("page.only_if(True)\nseen.append(3)\npage.only_if(False)\nseen.append(4)").success
    assert shell.user_ns["seen"] == [1, 3]
    assert not (tmp_path / "05_old.png").exists()


def test_a_cell_with_a_precondition_still_shows_its_last_value(shell):
    assert shell.run_cell("page.only_if(True)\n6 * 7").result == 42


def test_outside_a_notebook_a_false_precondition_stops_the_run(study):
    with pytest.raises(NotReady, match="No runs"):
        Page(study, {}).only_if(False, "No runs.")


def test_a_setting_that_is_not_the_default_is_in_the_name(study):
    def name(**values):
        return Page(study, {"protocol": "strict", "pair": []} | values, protocol="strict", pair=[]).named("05_x")

    assert name() == "05_x"
    assert name(protocol="v0.92", pair=["a", "b"]) == "05_x_protocol-v0.92_pair-a+b"
    odd = [name(pair=[each]) for each in ("a/b", "a b", "a-b", "a" * 300, "a" * 301)]
    assert len(set(odd)) == 5 and all("/" not in each and len(each) < 100 for each in odd)


def test_a_parameter_that_changed_after_loading_saves_nothing(study):
    variables = {"levels": [0.5]}
    page = Page(study, variables, levels=[0.5])
    variables["levels"].append(0.8)
    with pytest.raises(CredError, match="`levels` has changed"):
        page.named("06_x")
