"""Errors that are shown without a traceback, and the wording of a wrong name."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import TypeVar

T = TypeVar("T")


class CredError(Exception):
    """A job that cannot be done. The message names the cause and the fix, and is shown without a traceback."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of a traceback."""
        return [str(self)]


class NotReady(CredError):
    """A stage lacks a program or an earlier stage's output. `cred run` says so and goes on to the next notebook."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else all of them."""
    names = list(known)
    close = get_close_matches(name, names, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(names)}."


def choose(name: str, options: Mapping[str, T], *, what: str) -> T:
    """The option of that name. `what` says what it is, for the message if there is none."""
    if name not in options:
        raise CredError(f"There is no {what} named '{name}'. {suggest(name, options)}")
    return options[name]
