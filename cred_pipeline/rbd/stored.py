"""Keeps a shipped result from standing in for one that the code should give."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cred_pipeline.package.files import Package
from cred_pipeline.rbd import causes
from cred_pipeline.rbd.cells import TELLING_DIGITS
from cred_pipeline.rbd.mend import mended
from cred_pipeline.rbd.plan import runnable
from cred_pipeline.rbd.run import TEXT_OUTPUTS, PackageRun
from cred_pipeline.rbd.uses import file_uses
from cred_pipeline.rbd.workspace import inputs
from cred_pipeline.runtime.files import decode

_PICTURES = (".pdf", ".png", ".jpg", ".jpeg", ".eps", ".svg", ".gph", ".tif", ".tiff")
_SAVED_RESULTS = (".ster", ".sters", ".rdb", ".rdx")  # Stata's estimates and knitr's cache
_SAVED_OBJECT = re.compile(rb"RD[XA]\d\n|[XA]\n[\x00\d]|\x80[\x02-\x05]")  # how R's and Python's saved objects begin
_DATA_FRAME = re.compile(rb"data\.frame|DataFrame")
_FITTED_MODEL = re.compile(rb"coefficients|stanfit|statsmodels|linearmodels|pyfixest|sklearn")
_UNPACKERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
_DECIMAL = re.compile(r"(?<![\w.])\d*\.\d{2,}(?![\d.])")
_MAX_UNPACKED = 200_000_000
_MAX_SEARCHED = 1_000_000  # bytes; a larger file holds nearly every short number by chance
_SCALES = (1, 100, 0.01, 1000, 0.001)  # percent and thousands
_MAX_TABLE = 1000  # decimals; an output with more is a data set


def run_afresh(package: Package, run_without: Callable[[Collection[str]], PackageRun]) -> PackageRun:
    """A run without the shipped files that the scripts can write. Those that do not come back are put back."""
    writable = _writable(package)
    gone = set(writable)
    run = run_without(gone)
    if not gone <= _regenerated(run):
        gone &= _regenerated(run)
        run = run_without(gone)
    run = _with_doubts(run, package, gone, writable)
    if run.stored and gone.union(run.stored) != set(writable):
        gone = gone.union(run.stored)
        again = run_without(gone)
        if gone <= _regenerated(again):
            return _with_doubts(again, package, gone, writable)
    return run


def taken_as_data(run: PackageRun, package: Package) -> tuple[str, ...]:
    """The shipped files, other than code and stored results, that were read and that no script wrote."""
    read = {name for ran in run.scripts for name in ran.read}
    wrote = {name for ran in run.scripts for name in ran.wrote}
    return tuple(sorted(read.intersection(package.files) - wrote - runnable(package).keys() - set(run.stored)))


def _writable(package: Package) -> dict[str, set[str]]:
    """The shipped files that the code names as ones to write, each with the scripts that do so."""
    code = runnable(package)
    shipped = [name for name in inputs(package) if name not in code and not name.lower().endswith(_PICTURES)]
    writers: dict[str, set[str]] = {}
    for use in file_uses(mended(package)[0]):
        if use.mode == "write" and not code[use.place.file].is_shelved:
            for name in use.among(shipped):
                writers.setdefault(name, set()).add(use.place.file)
    return writers


def _regenerated(run: PackageRun) -> set[str]:
    """The files that were written, and that no failed script missed. After a failed download any may be a stand-in."""
    if causes.lacked_network(run):
        return set()
    errors = "\n".join(line for ran in run.scripts if not ran.ok for line in causes.error_lines(ran))
    return {name for ran in run.scripts for name in ran.wrote if Path(name).name not in errors}


def _with_doubts(run: PackageRun, package: Package, gone: set[str], writable: dict[str, set[str]]) -> PackageRun:
    """Follow each stored result, placeholder and unfinished file to the outputs that rest on it."""
    code = runnable(package)
    shipped = set(inputs(package)) - gone - code.keys()
    written = dict(run.generated) | {n: decode(data) for n, data in run.outputs if n.lower().endswith(TEXT_OUTPUTS)}
    intermediate = {name for ran in run.scripts for name in ran.read if name not in ran.wrote}
    doubts: dict[str, str] = {}
    numbers: dict[str, np.ndarray] = {}
    copies: dict[tuple[str, ...], str] = {}
    stored = set()
    for ran in run.scripts:
        for name in shipped.intersection(ran.read):
            content = _unpacked(package.root / name)
            numbers[name] = _numbers(content)
            if b"&" in content and len(content) <= _MAX_SEARCHED:  # a LaTeX table, which may have no decimals
                copies[tuple(decode(content).split())] = name
            is_made_here = any(not causes.contact(code[script]) for script in writable.get(name, ()))
            if content.startswith(causes.LFS_POINTER):
                doubts[name] = f"{name} is a Git LFS pointer, not the file itself"
            elif is_made_here or _is_saved_result(name, content):
                doubts[name] = f"it rests on {name}, a stored result that the run did not regenerate"
                stored.add(name)
        inherited = next((doubts[name] for name in ran.read if name in doubts), None)
        for name in ran.wrote:
            doubts.pop(name, None)
            printed = set(_DECIMAL.findall(written.get(name, ""))) if name not in intermediate else set()
            origin = next((file for file in sorted(numbers) if file != name and _holds(numbers[file], printed)), None)
            if not origin and name not in intermediate:
                origin = copies.get(tuple(written.get(name, "").split()))
            if inherited:
                doubts[name] = inherited
            elif origin:
                doubts[name] = f"its numbers are those of {origin}, a stored result that the run did not regenerate"
                stored.add(origin)
            elif not ran.ok and not _is_as_shipped(name, written, package):
                doubts[name] = f"{ran.script} wrote it and then stopped, so it may be unfinished"
        shipped -= set(ran.wrote)
    wrote = {name for ran in run.scripts for name in ran.wrote}
    return replace(run, stored=tuple(sorted(stored)), doubts=tuple(sorted(d for d in doubts.items() if d[0] in wrote)))


def _is_as_shipped(name: str, written: dict[str, str], package: Package) -> bool:
    return name in package.files and written.get(name) == decode((package.root / name).read_bytes())


def _unpacked(file: Path) -> bytes:
    with file.open("rb") as stream:
        opener = _UNPACKERS.get(stream.read(2), open)
    with suppress(OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError):
        if file.suffix.lower() in (".xlsx", ".zip", ".npz"):
            with zipfile.ZipFile(file) as archive:
                parts = archive.namelist()
                if file.suffix.lower() == ".xlsx":
                    parts = [part for part in parts if re.search("worksheets/|sharedStrings", part)]
                return b"".join(archive.open(part).read(_MAX_SEARCHED) for part in parts[:50])
        with opener(file, "rb") as stream:
            start = stream.read(_MAX_SEARCHED + 1)
            return bytes(start + stream.read(_MAX_UNPACKED) if _SAVED_OBJECT.match(start) else start)
    return b""


def _is_saved_result(name: str, content: bytes) -> bool:
    """A saved object counts as data only if it holds a data frame and no fitted model."""
    if _SAVED_OBJECT.match(content):
        return not _DATA_FRAME.search(content) or bool(_FITTED_MODEL.search(content))
    return name.lower().endswith(_SAVED_RESULTS)


def _numbers(content: bytes) -> np.ndarray:
    """The sorted sizes of the numbers that a small file may hold, as text or, in a binary file, at any offset."""
    if len(content) > _MAX_SEARCHED:
        return np.empty(0)
    found = [np.array([float(each) for each in re.findall(rb"\d{0,20}\.\d{1,20}", content)])]
    with np.errstate(invalid="ignore"):
        if b"\0" in content:
            found += [each.astype(float) for each in _binary_numbers(content)]
        return np.unique(np.abs(np.concatenate(found)))


def _binary_numbers(content: bytes) -> Iterator[np.ndarray]:
    for kind in map(np.dtype, (">f8", "<f8", "<f4")):
        for offset in range(min(kind.itemsize, len(content))):
            yield np.frombuffer(content, kind, (len(content) - offset) // kind.itemsize, offset)


def _holds(numbers: np.ndarray, printed: set[str]) -> bool:
    """Whether a table prints `numbers`, as they are or in another unit. A few short decimals could do so by chance."""
    if not 0 < len(printed) <= _MAX_TABLE:
        return False
    digits = sum(len(text.replace(".", "").lstrip("0")) for text in printed)
    scales = _SCALES if digits >= TELLING_DIGITS else (1,)
    with np.errstate(over="ignore", invalid="ignore"):
        return any(_holds_exactly(numbers * scale, printed) for scale in scales)


def _holds_exactly(numbers: np.ndarray, printed: set[str]) -> bool:
    """Whether most of a table's decimals are among `numbers`, and not merely because those are so many.

    A decimal counts only if at most 2 of the 20 that lie nearest to it, at its precision, are there as well.
    """
    held = 0
    for text in printed:
        unit = 10.0 ** -len(text.partition(".")[2])
        is_there = np.diff(np.searchsorted(numbers, float(text) + unit * np.arange(-10.5, 11))) > 0
        if is_there[10] and is_there.sum() <= 3:
            held += 1
    return held > len(printed) / 2
