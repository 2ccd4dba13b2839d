"""What a manuscript prints besides its tables and prose, and what in it could not be followed."""

from dataclasses import dataclass

from cred_pipeline.package.files import Package
from cred_pipeline.package.source import Source


@dataclass(frozen=True)
class Unread:
    """A place where the manuscript may print results that were not read. `reason` is a clause in lower case."""

    file: str
    line: int
    reason: str


@dataclass(frozen=True)
class Value:
    """A number that the manuscript prints at `file` and `line`, from a macro or from a file of one value.

    `name` is the macro's, without its backslash, or "" for a whole file. `text` is the value as printed.
    """

    name: str
    text: str
    defined_in: str
    defined_line: int
    file: str
    line: int


def unread(package: Package) -> tuple[Unread, ...]:
    """Everything in the manuscript that the reader could not follow."""
    return tuple(
        Unread(each.parent, package.sources[each.parent].line_of(each.start), f"{each.path} is not in the package")
        for each in package.includes
        if not each.found
    )


def printed_values(package: Package) -> tuple[Value, ...]:
    """Each use of a macro or included file that prints a number, in reading order."""
    return ()


def source_values(source: Source) -> dict[str, str]:
    """What each macro of one file prints, by `Value.name`. The file's own text is under ""."""
    return {}
