"""Runs small packages for the tests of planning, running and explaining."""

from cred_pipeline.package.files import read_package
from cred_pipeline.rbd.execute import execute
from tests.packages import document, write_package


def package(tmp_path, files):
    return read_package(write_package(tmp_path / "package", {"paper.tex": document("Text.")} | files))


def run(tmp_path, files, **options):
    return execute(package(tmp_path, files), trust=True, **options)


def written(done):
    return dict(done.run.generated) | {name: content.decode() for name, content in done.run.outputs}
