from cred_pipeline.checks.merge import group_duplicates, spot
from cred_utils.codebook import Finding, Place

TEXTS = {"paper.tex": "Wages rose by 0.52. Hours rose by 3.1.", "t.tex": "Treated & 0.25 & 1.3"}
WAGES, HOURS = Place("paper.tex", 1, "Wages rose by 0.52."), Place("paper.tex", 1, "Hours rose by 3.1.")
ROW = Place("t.tex", 1, "Treated & 0.25 & 1.3")


def finding(place, counterpart=None):
    return Finding.at(place, "PTI-NUM", "They differ.", confidence=80, counterpart=counterpart)


def test_one_defect_is_recognised_from_either_side():
    found = [finding(WAGES, ROW), finding(HOURS, ROW), finding(ROW, WAGES), finding(Place("paper.tex", 1, "by 0.52"))]
    assert group_duplicates(found, TEXTS) == [[0, 2, 3], [1]]


def test_a_spot_is_a_sentence():
    spots = [spot(finding(place), TEXTS) for place in (WAGES, Place("paper.tex", 1, "0.52"), HOURS)]
    assert spots[0] == spots[1] != spots[2]
