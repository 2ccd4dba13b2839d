import random

import pytest

from cred_utils.detectors.data_integrity import check
from cred_utils.package.files import read_package
from cred_utils.runtime.bundled import bundled_folder
from tests.integrity import SCRIPTS, check_files, findings


def test_the_bundled_hosts_give_no_finding():
    hosts = [path for path in (bundled_folder() / "data/hosts").iterdir() if path.is_dir()]
    assert hosts
    assert [finding for host in hosts for finding in check(read_package(host)).reports] == []


def test_a_package_without_code_is_said_to_be_unchecked(tmp_path):
    result = check_files(tmp_path, {})
    assert (result.reports, result.checked, sum(result.unchecked.values())) == ((), {}, 1)


def test_counts_say_what_was_followed_and_what_was_not(tmp_path):
    script = SCRIPTS["R"].format("d <- filter(d, year > 2000)", "lm(unknown(), d)")
    result = check_files(tmp_path, {"run.R": script})
    assert result.checked == {
        "models whose data were followed back through the code": 1,
        "row filters on the way to a model": 1,
    }
    assert result.unchecked == {
        "models whose outcome could not be read": 1,
        "reads of outside data, whose contents were not examined": 1,
    }


def test_a_script_full_of_typed_results_gives_one_report_that_names_the_rest(tmp_path):
    found = findings(tmp_path, after="\n".join(f"print(data.frame(att = 0.2{i}, se = 0.03))" for i in range(1, 6)))
    assert [each.line for each in found] == [6]
    assert "likewise on lines 7, 8, 9, 10" in found[0].rationale


def test_a_quote_from_a_very_long_statement_is_short_and_verbatim(tmp_path):
    filler = ", ".join(f"x{i} = tenure + {i}" for i in range(200))
    statement = f"d <- mutate(d, {filler}, wage = rnorm(n()), {filler})"
    (finding,) = findings(tmp_path, statement)
    assert finding.quote == "rnorm(n())"


def test_windows_line_ends_change_nothing(tmp_path):
    script = SCRIPTS["R"].format("d$wage <- rnorm(9)", "")
    (finding,) = check_files(tmp_path, {"run.R": script.replace("\n", "\r\n")}).reports
    assert (finding.line, finding.quote) == (4, "d$wage <- rnorm(9)")


@pytest.mark.parametrize("language", SCRIPTS)
def test_broken_scripts_give_only_verbatim_quotes(tmp_path, language):
    names = "d wage reform se att fit rnorm ifelse filter mutate case_when across c sprintf tribble setnames if"
    signs = "( ( ) ) ( ) [ ] , , $ . <- = := ~ * + - > & | ! %>% 0.25 1 'wage' \n \n replace drop function"
    pieces = f"{names} {signs}".split(" ")
    generator = random.Random(3)
    for _ in range(40):
        soup = ["".join(generator.choices(pieces, k=60)) for _ in range(2)]
        script = SCRIPTS[language].format(*soup)
        assert all(each.quote in script for each in check_files(tmp_path, {f"run.{language}": script}).reports)


def test_a_script_whose_output_is_replaced_or_that_is_shelved_gives_no_finding(tmp_path):
    old = 'a <- list(att = 0.21)\nb <- list(att = 0.34)\nwrite.csv(rbind(a, b), "main.csv")'
    new = 'write.csv(coef(lm(y ~ x, d)), "main.csv")'
    assert len(check_files(tmp_path / "a", {"1_draft.R": old, "0_final.R": new}).reports) == 2
    assert check_files(tmp_path / "b", {"1_draft.R": old, "2_final.R": new}).reports == ()
    assert check_files(tmp_path / "c", {"old/1_draft.R": old, "0_final.R": new}).reports == ()


@pytest.mark.parametrize(("figure", "count"), [("effects", 1), ("map", 0)])
def test_typed_estimates_count_only_in_a_figure_that_the_manuscript_shows(tmp_path, figure, count):
    code = 'rows <- tibble(att = c(0.21, 0.34))\np <- ggplot(rows) + geom_point()\nggsave("out/effects.pdf", p)'
    assert len(findings(tmp_path, after=code, prose=f"\\includegraphics{{out/{figure}}}")) == count
