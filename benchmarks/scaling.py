"""Time and peak memory as a package, and then a study, grows to ten times its usual size.

    python benchmarks/scaling.py

The long packages are the bundled hosts joined into one paper. The study is ungated copies of the hosts that have no
EXE error, run through the rule-based checks and scored. Each size runs in a process of its own.
"""

import itertools
import re
import resource
import shutil
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from cred_pipeline.benchmark.catalogue import read_catalogues
from cred_pipeline.benchmark.hosts import gate_hosts
from cred_pipeline.benchmark.instances import build_instances
from cred_pipeline.benchmark.runs import run_detectors
from cred_pipeline.benchmark.tables import score_runs
from cred_pipeline.package.files import read_package
from cred_pipeline.rbd.gate import not_run
from cred_pipeline.report.html import report_page
from cred_pipeline.review.verification import verify
from cred_pipeline.runtime.bundled import bundled_folder
from cred_pipeline.runtime.files import write_file
from cred_pipeline.study import load_study

DATA = bundled_folder() / "data"


def long_package(folder: Path, characters: int) -> Callable[[], object]:
    parts, size = [], 0
    for index, host in enumerate(itertools.cycle(map(read_package, sorted((DATA / "hosts").iterdir())))):
        if size >= characters:
            break
        for source in host.manuscript:
            body = source.text.rpartition("\\begin{document}")[2].replace("\\end{document}", "")
            parts.append(re.sub(r"\\input\{.*?\}", "", body).replace("tab:", f"tab:{index}-"))
        for source in host.scripts:
            write_file(folder / "code" / f"{index}_{Path(source.path).name}", source.text)
        size += sum(len(source.text) for source in (*host.manuscript, *host.scripts))
    write_file(
        folder / "paper.tex", "\\documentclass{article}\n\\begin{document}\n" + "\n".join(parts) + "\\end{document}"
    )

    def check() -> str:
        package = read_package(folder)
        return report_page("long", verify(package, not_run(package, "Not run."), {}))

    return check


def large_study(folder: Path, hosts: int) -> Callable[[], object]:
    catalogues = read_catalogues(DATA / "errors")
    names = [name for name, each in catalogues.items() if all(error.chapter != "EXE" for error in each.errors)]
    (folder / "errors").mkdir()
    for index, name in zip(range(hosts), itertools.cycle(names), strict=False):
        copy = shutil.copytree(DATA / "hosts" / name, folder / "hosts" / f"host-{index}")
        main = copy / read_package(copy).main.path
        write_file(main, f"{main.read_text()}% Copy {index}, so that no stored result is reused.\n")
        shutil.copy(DATA / "errors" / f"{name}.yml", folder / "errors" / f"host-{index}.yml")
    write_file(
        folder / "study.yml", "gated: false\nexecutor: {workers: 1}\nconfigurations: [{name: r, detector: rules}]"
    )

    def run() -> object:
        study = load_study(folder / "study.yml")
        instances = build_instances(study, gate_hosts(study))
        return score_runs(study, instances, run_detectors(study, instances))

    return run


def measure(prepare: Callable[[Path, int], Callable[[], object]], size: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        job, began = prepare(Path(folder), size), time.process_time()
        job()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux counts in kB
        return f"{time.process_time() - began:.1f} s of CPU, {peak:.0f} MB"


if __name__ == "__main__":
    for prepare, unit, sizes in ((long_package, "characters", (150_000, 1_500_000)), (large_study, "hosts", (20, 200))):
        for size in sizes:
            with ProcessPoolExecutor(1) as pool:
                print(f"{size:>9,} {unit}: {pool.submit(measure, prepare, size).result()}", flush=True)
