"""Our own time and memory for a full study's model calls, against a loopback mock in another process.

    python -m benchmarks.calls [--configurations 64] [--instances 200]

Every call is priced from the table, held to a budget and stored. Rescoring reads each reply again, locates its
quotes and ties them to the instance's edit under both protocols.
"""

import argparse
import json
import multiprocessing
import random
import resource
import sys
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

from cred_pipeline.models.prices import Prices, Usage
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.review.ask import Job, review_all
from cred_utils.matcher import PROTOCOLS, Edit, tie
from tests.mocks import KEY_VARIABLE, Say, Service, access_in
from tests.packages import document, write_package

EDITED = "The reform raised employment by $7.7$ percent in treated counties."
# Verbatim, canonical, in the code, and absent.
QUOTES = (EDITED, "raised employment by 7.7 percent in treated", "fit <- lm(y ~ post)", "A sentence that is not there.")


def serve(pipe: Connection) -> None:
    usual = {"file": "paper.tex", "line": 3, "chapter": "PTI", "code": "PTI-NUM", "severity": "minor", "confidence": 80}
    usual |= {"rationale": "The table has 4.7.", "counterpart": {"quote": "Post & 4.7", "file": "paper.tex", "line": 1}}
    reply = json.dumps({"findings": [{"quote": quote, **usual} for quote in QUOTES]})
    with Service(Say(reply, usage=Usage(input_tokens=25_000, output_tokens=900)), keep=False) as service:
        pipe.send(service.url)
        pipe.recv()
        pipe.send(service.calls)


def write_instance(folder: Path, seed: int) -> Edit:
    """A package of about 80 kB with one edit."""
    draw = random.Random(seed)
    lines = [f"The estimate for outcome {n} is ${draw.random():.3f}$, as \\ref{{t{n}}} shows." for n in range(1000)]
    text = document("\n".join([*lines[:500], EDITED.replace("7.7", "4.7"), *lines[500:], r"Post & 4.7 \\"]))
    edit = Edit.from_replacement(file="paper.tex", text=text, before="$4.7$ percent", after="$7.7$ percent")
    code = "".join(f"d$x{n} <- log(d$z{n} + {draw.random():.3f})\n" for n in range(500)) + "fit <- lm(y ~ post)\n"
    write_package(folder, {"paper.tex": edit.text, "main.R": code})
    return edit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--configurations", type=int, default=64)
    parser.add_argument("--instances", type=int, default=200)
    args = parser.parse_args()
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.get_context("spawn").Process(target=serve, args=(theirs,), daemon=True).start()
    settings = {"model": "gpt-4o", "base_url": f"{ours.recv()}/v1", "api_key_env": KEY_VARIABLE}
    specs = [ModelSpec(name=f"c{n}", temperature=n / 1000, **settings) for n in range(args.configurations)]
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        edits = {root / str(n): write_instance(root / str(n), n) for n in range(args.instances)}
        jobs = [Job(spec, folder, "Every table reproduces.") for folder in edits for spec in specs]
        options = access_in(root, prices=Prices(), budget_usd=10_000)

        began, cpu = time.perf_counter(), time.process_time()
        review_all(jobs, options)
        wall, cpu = time.perf_counter() - began, time.process_time() - cpu
        print(f"{len(jobs):,} calls: {1000 * cpu / len(jobs):.1f} ms of our CPU time each, {wall:.0f} s by the clock")
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        print(f"Peak memory: {peak:.0f} MB")

        began, cpu = time.perf_counter(), time.process_time()
        credited = 0
        for job, review in zip(jobs, review_all(jobs, options), strict=True):
            assert review is not None and isinstance(job.package, Path)
            for protocol in PROTOCOLS:
                ties = [tie(each.quote, edits[job.package], protocol, line=each.line) for each in review.findings]
                credited += any(ties)
        wall, cpu = time.perf_counter() - began, time.process_time() - cpu
        print(f"Rescoring: {cpu:.1f} s of CPU time, {wall:.1f} s by the clock")
    ours.send("done")
    assert (ours.recv(), credited) == (len(jobs), len(jobs) * len(PROTOCOLS))


if __name__ == "__main__":
    main()
