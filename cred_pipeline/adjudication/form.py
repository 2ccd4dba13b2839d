"""The review form: one finding in context, four buttons and a clock. Each click is saved."""

import time
from collections.abc import Callable
from functools import partial
from html import escape

import ipywidgets as widgets

from cred_pipeline.adjudication.findings import Adjudication
from cred_pipeline.adjudication.labels import CONSENSUS, Entry, read_labels, reviewer_key, save_labels
from cred_pipeline.adjudication.sheets import Cards, opinions, why_no_context
from cred_pipeline.checks.excerpt import Excerpt
from cred_utils.analysis.precision import LABELS, Label
from cred_utils.errors import CredError

LONGEST_LOOK = 30 * 60  # seconds; beyond it the reviewer has probably left, and the time is unknown
_BLOCK = "white-space: pre-wrap; word-break: break-word; line-height: 1.4; padding: .5em; border: 1px solid #bbb"


class ReviewForm:
    """Display `widget`. The clock runs only while a finding is in view, and the form opens paused."""

    def __init__(self, review: Adjudication, reviewer: str, *, clock: Callable[[], float] = time.monotonic) -> None:
        self._review, self._reviewer, self._clock = review, reviewer_key(reviewer), clock
        self._labels = read_labels(review.study.labels)
        self._queue = self._labels.queue(self._reviewer, list(review.findings.index), model=False)
        self._cards = Cards(review)
        self._at = self._next_unlabelled(-1)
        self._since: float | None = None
        self._spent: dict[str, float] = {}
        self._drafts: dict[str, str] = {}

        self.status, self.card = widgets.HTML(), widgets.HTML()
        self.note = widgets.Text(placeholder="Note (optional), saved with the label", layout={"width": "99%"})
        actions: dict[str, Callable[[], None]] = {label: partial(self._label, label) for label in LABELS}
        actions |= {"back": partial(self._move, -1), "skip": partial(self._move, 1), "start": self._start_or_pause}
        self.buttons = {name: widgets.Button(description=name.capitalize()) for name in actions}
        for name, action in actions.items():
            self.buttons[name].on_click(partial(self._act, action))
        for label, meaning in LABELS.items():
            self.buttons[label].tooltip = meaning
        buttons = list(self.buttons.values())
        rows = [widgets.HBox(buttons[:4]), self.note, widgets.HBox(buttons[4:])]
        self.widget = widgets.VBox([self.status, *rows, self.card])
        self._draw()

    @property
    def _current(self) -> str | None:
        return self._queue[self._at] if self._at < len(self._queue) else None

    def _next_unlabelled(self, after: int) -> int:
        done = self._labels.of(self._reviewer)
        order = [*range(after + 1, len(self._queue)), *range(after + 1)]
        return next((index for index in order if self._queue[index] not in done), len(self._queue))

    def _act(self, action: Callable[[], None], _: object) -> None:
        """Charges the time so far to the finding in view. A failure is shown, since a callback's own is lost."""
        if self._current and self._since is not None:
            self._spent[self._current] = self._spent.get(self._current, 0) + self._clock() - self._since
            self._drafts[self._current] = self.note.value
        if self._since is not None:
            self._since = self._clock()
        try:
            action()
        except CredError as fault:
            self.status.value = f"<b>Not saved.</b> {escape(str(fault))}"
        else:
            self._draw()

    def _start_or_pause(self) -> None:
        self._since = self._clock() if self._since is None else None

    def _move(self, step: int) -> None:
        self._at = min(max(self._at + step, 0), len(self._queue))

    def _label(self, label: Label) -> None:
        if not (name := self._current) or self._since is None:
            return
        earlier, spent = self._labels.of(self._reviewer).get(name), self._spent[name]
        before = earlier.seconds if earlier else 0
        seconds = None if before is None or spent > LONGEST_LOOK else round(before + spent, 1)
        entry, folder = Entry(label=label, seconds=seconds, note=self.note.value.strip()), self._labels.folder
        save_labels(folder, self._reviewer, {name: entry}, model=False, findings=list(self._review.findings.index))
        del self._spent[name]
        self._labels = read_labels(folder)
        self._at = self._next_unlabelled(self._at)

    def _draw(self) -> None:
        own, running = self._labels.of(self._reviewer), self._since is not None
        name = self._current if running else None
        done = sum(each in own for each in self._queue)
        if name:
            state = f"Finding {self._at + 1}."
        else:
            state = "Finished." if done == len(self._queue) else "End of the list." if running else "Paused."
        self.status.value = f"<b>{escape(self._reviewer)}</b>: {done} of {len(self._queue)} labelled. {state}"
        entry = own.get(name or "")
        self.note.value, self.note.disabled = self._drafts.get(name or "", entry.note if entry else ""), not name
        for label in LABELS:
            self.buttons[label].disabled = not name
            self.buttons[label].button_style = "info" if entry and entry.label == label else ""
        self.buttons["start"].description = "Pause" if running else "Start"
        self.buttons["back"].disabled, self.buttons["skip"].disabled = not running or self._at == 0, not name
        try:
            self.card.value = self._page(name) if name else ""
        except CredError as fault:
            self.card.value = f"<b>This finding cannot be shown.</b> {escape(str(fault))}"
            for label in LABELS:
                self.buttons[label].disabled = True

    def _page(self, name: str) -> str:
        card = self._cards[name]
        heading = f"<b>{escape(card.package)}</b>, {escape(card.finding.code or card.finding.chapter)}"
        parts = [f"<p>{heading}<br>{escape(card.finding.rationale)}</p>", *map(_side, card.sides)]
        if self._reviewer == CONSENSUS:
            parts.append(f'<b>The two labels</b><pre style="{_BLOCK}">{escape(opinions(self._labels, name))}</pre>')
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _side(side: Excerpt) -> str:
    place = (
        side.file + (f", line {side.line}" if side.line else "") + ("" if side.found else f". {why_no_context(side)}")
    )
    text = f"{escape(side.before)}<mark>{escape(side.quote)}</mark>{escape(side.after)}"
    return f'<div>{escape(place)}</div><pre style="{_BLOCK}">{text}</pre>'
