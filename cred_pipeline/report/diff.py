"""An injected error as a word-by-word diff."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from markupsafe import Markup, escape

_BLOCK = Markup('<div class="tex2jax_ignore mathjax_ignore"><small>{}, line {}</small><pre style="{}">{}</pre></div>')
_OLD = Markup('<del style="background: #fbd9c4; color: #000">{}</del>')
_NEW = Markup('<ins style="background: #c9e6f7; color: #000">{}</ins>')


def diff_html(changes: Iterable[tuple[str, int, str, str]], *, note: str) -> str:
    """Each change is a file, a line, the old text and the new."""
    blocks = (
        _BLOCK.format(file, line, "white-space: pre-wrap", Markup().join(_words(old, new)))
        for file, line, old, new in changes
    )
    return str(Markup('<p class="tex2jax_ignore mathjax_ignore">{}</p>').format(note) + Markup().join(blocks))


def _words(old_text: str, new_text: str) -> Iterator[Markup]:
    old, new = (re.findall(r"[\w.]+|\s+|.", text) for text in (old_text, new_text))
    for kind, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        before, after = "".join(old[i:j]), "".join(new[k:m])
        yield escape(before) if kind == "equal" else _OLD.format(before) + _NEW.format(after)
