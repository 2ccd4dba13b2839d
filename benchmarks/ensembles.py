"""Times the ensemble search on the simulated panel: `python -m benchmarks.ensembles`, from the project's folder."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from cred_pipeline.benchmark.results import load_results
from cred_utils.analysis import cheapest, ensembles
from cred_utils.analysis.results import Results
from tests.panel import large_panel, noise_panel


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """Processor time, summed over threads, so that other work on the machine does not count."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return median(times)


def search(results: Results) -> None:
    """From the tidy tables: 50 subsets and a vote in each of five splits, and once more on all errors."""
    library = ensembles.library_of(results)
    ensembles.held_out_paths(library.split(splits=5, held_out=0.3, seed=1), seed=1)
    ensembles.select(library, seed=1)


def solve(library: ensembles.Library) -> None:
    """The cheapest set for a recall of 90%, on all errors and in each split."""
    for among in (library, *(train for train, _ in library.split(splits=5, held_out=0.3, seed=1))):
        cheapest.for_recall(among, 0.9)


def main() -> None:
    for make in (large_panel, noise_panel):
        with tempfile.TemporaryDirectory() as folder:
            results = load_results(make(Path(folder)).study)
        library = ensembles.library_of(results)
        print(f"{make.__name__}: {len(results.capability)} configurations, {len(results.errors)} errors")
        print(f"  search by vote        {seconds(partial(search, results), repeats=5):6.2f} s (median of 5)")
        print(f"  cheapest set for 90%  {seconds(partial(solve, library)):6.2f} s")


if __name__ == "__main__":
    main()
