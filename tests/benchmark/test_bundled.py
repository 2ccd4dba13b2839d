from collections import Counter
from itertools import combinations

from cred_pipeline.benchmark.catalogue import read_catalogues
from cred_pipeline.benchmark.mutation import Mutation, copy_of
from cred_pipeline.benchmark.syntax import new_fault
from cred_pipeline.package.files import read_package
from cred_pipeline.package.prose import sentences
from cred_pipeline.package.source import Source
from cred_pipeline.package.tables import paper_tables
from cred_pipeline.rbd.gate import Gate
from cred_pipeline.rbd.run import inputs_digest
from cred_pipeline.runtime import sandbox
from cred_pipeline.runtime.bundled import bundled_folder
from tests.packages import needs_r

DATA = bundled_folder() / "data"
CATALOGUES = read_catalogues(DATA / "errors")
HOSTS = {name: read_package(DATA / "hosts" / name) for name in CATALOGUES}


def code_digests():
    for name, host in HOSTS.items():
        for errors in (chosen for size in range(3) for chosen in combinations(CATALOGUES[name].errors, size)):
            mutation = Mutation({path: source.text for path, source in host.sources.items()})
            for change in (change for error in errors for change in (error, *error.follow_on)):
                if host.sources[change.file].language:
                    mutation.apply(change)
            with copy_of(host, mutation) as package:
                yield inputs_digest(package)


def test_the_list_of_code_that_may_run_without_a_sandbox_is_current():
    listed = (bundled_folder() / "cred_pipeline/rbd/bundled.txt").read_text()
    wanted = "".join(f"{each}\n" for each in sorted(set(code_digests())))
    assert listed == wanted, f"After reading the changed code, put this in cred_pipeline/rbd/bundled.txt:\n{wanted}"


def test_no_bundled_error_breaks_its_file():
    for name, host in HOSTS.items():
        for error in CATALOGUES[name].errors:
            for change in (error, *error.follow_on):
                old = host.sources[change.file]
                assert new_fault(old, Source(old.path, old.text.replace(change.before, change.after))) is None


@needs_r
def test_a_bundled_host_runs_without_a_sandbox(monkeypatch):
    monkeypatch.setattr(sandbox, "unavailable", lambda interpreter=None: "bubblewrap is not installed")
    assert Gate().check(HOSTS["college_proximity_wages"]).verdict == "reproduces"


def test_hosts_and_errors_have_the_documented_shape():
    chapters = Counter(error.chapter for each in CATALOGUES.values() for error in each.errors)
    assert chapters == {"PTI": 12, "PCI": 16, "DAT": 6, "EXE": 6}
    for host in HOSTS.values():
        assert 1000 <= sum(len(each.plain.split()) for each in sentences(host)) <= 2000, host.root.name
        assert 2 <= len(paper_tables(host)) <= 4
