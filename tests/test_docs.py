import re

import pytest

from cred_pipeline.runtime.bundled import bundled_folder
from cred_utils import codebook

ROOT = bundled_folder()


def test_the_codebook_page_is_the_codebook():
    page = (ROOT / "docs/codebook.md").read_text()
    assert page.endswith(codebook.as_markdown())
    assert codebook.VERSION in page


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
