"""Moves proposed errors into a host's catalogue, once a person has chosen them."""

import io
from collections.abc import Sequence
from typing import Any

import pandas as pd
from ruamel.yaml import YAML

from cred_pipeline.benchmark.catalogue import Catalogue, Error, catalogue_files, keep_catalogues, read_catalogues
from cred_pipeline.benchmark.hosts import Host
from cred_pipeline.benchmark.instances import build_host
from cred_pipeline.benchmark.proposals import Proposal, proposal_name, propose
from cred_pipeline.runtime.files import read_text, write_file
from cred_pipeline.study import Study
from cred_pipeline.study.configurations import SINGLE_ARMS
from cred_utils.errors import CredError, choose

_SHOWN = ("code", "severity", "file", "before", "after", "description")


def proposals_table(proposals: Sequence[Proposal]) -> pd.DataFrame:
    rows = []
    for each in proposals:
        row = {"proposal": each.name, "note": each.note, "refused": each.refusal}
        if each.error:
            row |= {name: getattr(each.error, name) for name in _SHOWN}
            row["other_side"] = each.error.counterpart.quote if each.error.counterpart else ""
        rows.append(row)
    return pd.DataFrame(rows, columns=["proposal", *_SHOWN, "other_side", "note", "refused"]).fillna("")


def accept_proposals(study: Study, hosts: Sequence[Host], names: Sequence[str]) -> None:
    """Put each in its host's first free arm. Accepting one twice changes nothing."""
    eligible = {host.name: host for host in hosts if host.eligible}
    for name in names:
        host = choose(name.partition("/")[0], eligible, what="host that passed the gate")
        present = read_catalogues(study.errors, study.codebook).get(host.name, Catalogue(errors=())).errors
        if name in [proposal_name(host.name, each) for each in present]:
            continue
        proposal = choose(name, {each.name: each for each in propose(study, [host])}, what="proposal")
        if proposal.refusal or proposal.error is None:
            raise CredError(f"'{name}' cannot be accepted. {proposal.refusal}")
        free = [arm for arm in SINGLE_ARMS if arm not in [each.arm for each in present]]
        path = catalogue_files(study.errors).get(host.name, study.errors / f"{host.name}.yml")
        if not free:
            raise CredError(f"{host.name} has an error in every arm. Remove one from {path} to accept '{name}'.")
        error = proposal.error.model_copy(update={"arm": free[0]})
        text = _with_error(read_text(path) if path.is_file() else "", error)
        if isinstance(reason := build_host(study, (host, Catalogue(errors=(*present, error)))), str):
            raise CredError(f"'{name}' was not accepted. {reason}\nTo mend it yourself, start {path} from:\n{text}")
        write_file(path, text)
        keep_catalogues(study)


def _with_error(text: str, error: Error) -> str:
    """A catalogue's text with one more error. Its comments and layout survive."""
    yaml, stream = YAML(), io.StringIO()
    yaml.preserve_quotes, yaml.width = True, 10**6
    catalogue: Any = yaml.load(text) or {"format": 1}
    key = next((key for key in catalogue if str(key).lower() == "errors"), "errors")
    catalogue[key] = catalogue.get(key) or []
    fields = error.model_dump(mode="json", exclude_defaults=True)
    first = {name: fields[name] for name in ("arm", "code", "severity", "description") if name in fields}
    catalogue[key].append(first | fields)
    yaml.dump(catalogue, stream)
    return stream.getvalue()
