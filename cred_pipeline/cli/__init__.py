"""The `cred` command."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib.metadata import version

from cred_pipeline.cli import agency, export, init, offline, rbd, renew, review, run, sharing, verify
from cred_utils.errors import CredError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="cred", description="Checks policy-evaluation papers, and their checkers.")
    parser.add_argument("--version", action="version", version=f"cred {version('cred-utils')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (verify, rbd, run, init, renew, offline, review, export, sharing, agency):
        command.add_parser(commands)
    args = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a paper's symbols must not crash a plain terminal
    from cred_pipeline.runtime.sandbox import interruptible

    try:
        with interruptible():
            return args.handler(args)
    except (CredError, OSError) as fault:
        print(f"cred: {fault}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("cred: interrupted. Finished work is kept.", file=sys.stderr)
        return 130
