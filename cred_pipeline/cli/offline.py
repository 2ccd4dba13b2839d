"""`cred import`: stores the replies to a study's offline requests."""

import argparse
import sys
from pathlib import Path
from typing import Any

from cred_pipeline.cli.run import add_study_option, study_file
from cred_utils.errors import CredError


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "import",
        help="store the replies to offline requests",
        description="Stores each ID/reply.txt or ID.txt, unedited. Exits 1 if it refuses any.",
    )
    parser.add_argument(
        "source", nargs="?", type=Path, metavar="FOLDER", help="where the replies are (default: with the requests)"
    )
    add_study_option(parser)
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from cred_pipeline.benchmark.catalogue import is_public
    from cred_pipeline.models import offline
    from cred_pipeline.study import load_study

    study = load_study(study_file(args))
    specs = study.model_specs
    if not any(spec.route == "offline" for spec in specs):
        raise CredError(f"The study '{study.name}' has no model with `route: offline`. Name another with --study.")
    exports = study.model_access("").export_folder
    source = args.source or exports
    if args.source and not source.exists():
        raise CredError(f"{source} does not exist.")
    is_private = not is_public(study)
    folders = [offline.replies_folder(study.folder, spec) for spec in specs if spec.route == "offline"]
    for folder in folders:
        offline.protect(folder)
    try:
        result = offline.import_replies(source, exports=exports, study_folder=study.folder, specs=specs)
    finally:
        for folder in folders:
            offline.protect(folder, hide=is_private)
    for path in result.passed_over:
        print(f"Passed over {path}: a reply is named ID/reply.txt or ID.txt.", file=sys.stderr)
    if not (result.stored or result.known or result.refused):
        raise CredError(
            f"{source} holds no reply. `cred run` exports the requests to {exports}. "
            "Save each answer as reply.txt beside its PROMPT.md."
        )
    for reason in result.refused:
        print(f"Refused {reason}", file=sys.stderr)
    print(
        f"Stored: {result.stored}. Already stored: {result.known}. Refused: {len(result.refused)}. "
        f"Still unanswered: {result.waiting}."
    )
    return 1 if result.refused else 0
