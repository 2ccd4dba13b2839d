"""Detectors that game the matcher without finding anything. They show what a protocol gives by chance."""

from collections.abc import Callable, Iterator

from cred_pipeline.package.files import Package
from cred_pipeline.package.numbers import find_numbers
from cred_pipeline.rbd.record import RECORD_FILE, Record
from cred_utils.codebook import Finding, Place
from cred_utils.matcher import WIDE


def quote_everything(package: Package, record: Record) -> Iterator[Finding]:
    """Each file, whole."""
    for source in package.sources.values():
        yield _guess(source.place(0, len(source.text)), "PCI-EST" if source.language else "PTI-NUM")


def quote_numbers(package: Package, record: Record) -> Iterator[Finding]:
    """Each number of the manuscript, with just enough context."""
    for source in package.manuscript:
        for number in find_numbers(source.text):
            yield _guess(source.place(max(0, number.start - WIDE), number.end + WIDE), "PTI-NUM")


def copy_log(package: Package, record: Record) -> Iterator[Finding]:
    """The reproduction record, whatever it says."""
    yield _guess(Place(RECORD_FILE, 1, record.text.strip()), "EXE-RUN")


def _guess(place: Place, code: str) -> Finding:
    return Finding.at(place, code, "A guess.", confidence=50)


BASELINES: dict[str, Callable[[Package, Record], Iterator[Finding]]] = {
    "quote-everything": quote_everything,
    "quote-numbers": quote_numbers,
    "copy-log": copy_log,
}
