"""Moves proposed errors into a host's catalogue, once a person has chosen them."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from ruamel.yaml import YAML

from cred_pipeline.benchmark.catalogue import Catalogue, Error, catalogue_files, hide_catalogues, read_catalogues
from cred_pipeline.benchmark.hosts import Host
from cred_pipeline.benchmark.instances import build_host
from cred_pipeline.benchmark.proposals import propose
from cred_pipeline.package.files import read_package
from cred_pipeline.runtime.files import read_text, write_file
from cred_pipeline.study import Study
from cred_utils.errors import CredError, choose


def list_proposals(study: Study, hosts: Sequence[Host]) -> dict[str, Error]:
    """Candidates by names such as `host/digit-1`."""
    return {
        f"{host.name}/{name}": error
        for host in hosts
        for name, error in propose(read_package(host.folder), seed=study.seed).items()
        if study.gated or error.code != "EXE-RUN"
    }


def proposals_table(proposals: Mapping[str, Error]) -> pd.DataFrame:
    rows = [
        (name, each.code, each.file, each.before, each.after, each.counterpart.quote if each.counterpart else "")
        for name, each in proposals.items()
    ]
    return pd.DataFrame(rows, columns=["proposal", "code", "file", "before", "after", "other_side"])


def accept_proposals(study: Study, hosts: Sequence[Host], names: Sequence[str]) -> None:
    """Put each in its host's first free arm. Accepting one twice changes nothing."""
    eligible = {host.name: host for host in hosts if host.eligible}
    for name in names:
        host = choose(name.partition("/")[0], eligible, what="host that passed the gate")
        error = choose(name, list_proposals(study, [host]), what="proposal")
        present = read_catalogues(study.errors).get(host.name, Catalogue(errors=())).errors
        if any((each.file, each.before, each.after) == (error.file, error.before, error.after) for each in present):
            continue
        free = [arm for arm in "AB" if arm not in [each.arm for each in present]]
        path = catalogue_files(study.errors).get(host.name, study.errors / f"{host.name}.yml")
        if not free:
            raise CredError(f"{host.name} has errors in both arms. Remove one from {path} to accept '{name}'.")
        error = error.model_copy(update={"arm": free[0]})
        text = _with_error(read_text(path) if path.is_file() else "", error)
        if isinstance(reason := build_host(study, (host, Catalogue(errors=(*present, error)))), str):
            raise CredError(f"'{name}' was not accepted. {reason}\nTo mend it yourself, start {path} from:\n{text}")
        hide_catalogues(study.errors)
        write_file(path, text)


def _with_error(text: str, error: Error) -> str:
    """A catalogue's text with one more error. Its comments and layout survive."""
    yaml, stream = YAML(), io.StringIO()
    yaml.preserve_quotes, yaml.width = True, 10**6
    catalogue: Any = yaml.load(text) or {"format": 1}
    key = next((key for key in catalogue if str(key).lower() == "errors"), "errors")
    catalogue[key] = catalogue.get(key) or []
    fields = error.model_dump(mode="json", exclude_defaults=True)
    catalogue[key].append({name: fields.pop(name) for name in ("arm", "code", "severity", "description")} | fields)
    yaml.dump(catalogue, stream)
    return stream.getvalue()
