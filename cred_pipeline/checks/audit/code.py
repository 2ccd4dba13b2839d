"""A package's code, as the parts of the audit share it."""

import re

from cred_pipeline.package.code import read_program
from cred_pipeline.package.code.stata import statements
from cred_pipeline.package.files import Package
from cred_pipeline.package.literate import LITERATE
from cred_pipeline.package.source import Source, blank
from cred_pipeline.rbd.uses import all_code

README = re.compile(r"(?i)read[ _-]?me[^/]*$")

_COMMENT = re.compile(r"""(?s:\"\"\".*?\"\"\"|'''.*?''')|(?P<kept>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|#.*""")


class Code:
    """`scripts` are followed: R, Python and Stata, outside folders such as old/. `others` are only searched for names.

    `text` has each script without its comments, with offsets kept. `everything` has each file of code as shipped.
    """

    def __init__(self, package: Package) -> None:
        self.package = package
        self.scripts = [each for each in all_code(package) if not each.is_shelved]
        extras = [each for each in package.extras if each.suffix not in (".sty", ".cls", ".tex")]
        self.everything = [*package.scripts, *(e for e in extras if e.suffix in LITERATE or not README.search(e.path))]
        followed = {each.path for each in self.scripts}
        self.others = [each for each in self.everything if each.path not in followed]
        self.text = {each: _uncommented(each) for each in self.scripts}
        # Each is read alone, because two scripts often give one name different values.
        self.programs = [read_program(each) for each in self.scripts]


def _uncommented(script: Source) -> str:
    if script.language != "Stata":
        return _COMMENT.sub(lambda found: found["kept"] or blank(found[0]), script.text)
    parts, position = [], 0
    for start, _, command in statements(script.text):
        if not command.startswith("*"):
            parts += [blank(script.text[position:start]), command]
            position = start + len(command)
    return "".join(parts)
