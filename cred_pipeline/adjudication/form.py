"""The review form: one finding in context, four buttons and a clock. Each click is saved."""

import time
from collections.abc import Callable
from functools import partial
from html import escape

import ipywidgets as widgets

from cred_pipeline.adjudication.findings import Adjudication
from cred_pipeline.adjudication.ids import remember_findings
from cred_pipeline.adjudication.labels import CONSENSUS, Entry, read_labels, reviewer_key, save_labels
from cred_pipeline.adjudication.sheets import Cards, opinions, why_no_context
from cred_pipeline.checks.excerpt import Excerpt
from cred_utils.analysis.precision import LABELS, Label
from cred_utils.errors import CredError

LONGEST_LOOK = 30 * 60  # seconds; beyond it the reviewer has probably left, and the time is unknown
SHORTEST_LOOK = 1  # second; a click that comes sooner is the second half of a double click
_CLOSED = "This form was shown in another window, and is closed. Its labels are saved. Run this cell to get your own."
_BLOCK = "white-space: pre-wrap; word-break: break-word; line-height: 1.4; padding: .5em; border: 1px solid #bbb"


class ReviewForm:
    """Display `widget`. Nothing is read before Start, under the name then in the box, so a wrong name stops no cell.

    A form serves the one window that first showed it. The clock runs only while a finding is in view there.
    """

    def __init__(self, review: Adjudication, reviewer: str, *, clock: Callable[[], float] = time.monotonic) -> None:
        self._review, self._clock = review, clock
        self._reviewer = ""  # until Start
        self._queue: list[str] = []
        self._at = 0
        self._since: float | None = None  # None while paused
        self._spent: dict[str, float] = {}
        self._drafts: dict[str, str] = {}

        self.status, self.card = widgets.HTML("Check your name, and press Start."), widgets.HTML()
        self.name = widgets.Text(str(reviewer), description="Reviewer")
        self.note = widgets.Text(placeholder="Note (optional)", layout={"width": "99%"}, disabled=True)
        self.note.observe(self._save_note, "value")
        actions: dict[str, Callable[[], None]] = {label: partial(self._label, label) for label in LABELS}
        actions |= {"back": partial(self._move, -1), "skip": partial(self._move, 1), "start": self._start_or_pause}
        self.buttons = {
            name: widgets.Button(description=name.capitalize(), disabled=name != "start") for name in actions
        }
        for name, action in actions.items():
            self.buttons[name].on_click(partial(self._act, name, action))
        for label, meaning in LABELS.items():
            self.buttons[label].tooltip = meaning
        buttons = list(self.buttons.values())
        rows = [widgets.HBox(buttons[:4]), self.note, widgets.HBox([*buttons[4:], self.name])]
        self.widget = widgets.VBox([self.status, *rows, self.card], _view_count=0)
        self.widget.observe(self._close_if_shown_again, "_view_count")

    def _close_if_shown_again(self, change: dict[str, int]) -> None:
        """A kernel outlives its browser, and shows one widget to all who open the notebook."""
        if change["old"] > 0:
            self._since = None
            self.status.value, self.card.value = _CLOSED, ""
            self.widget.children = [self.status]

    @property
    def _current(self) -> str | None:
        """The finding in view."""
        return self._queue[self._at] if self._since is not None and self._at < len(self._queue) else None

    def _next_unlabelled(self, after: int) -> int:
        done = self._labels.of(self._reviewer)
        order = [*range(after + 1, len(self._queue)), *range(after + 1)]
        return next((index for index in order if self._queue[index] not in done), len(self._queue))

    def _act(self, button: str, action: Callable[[], None], _: object) -> None:
        """Charges the time so far to the finding in view. A failure is shown, since a callback's own is lost."""
        if self._since is not None:
            seconds = self._clock() - self._since
            if seconds < SHORTEST_LOOK and button not in ("back", "skip"):
                return
            if name := self._current:
                self._spent[name] = self._spent.get(name, 0) + seconds
        try:
            action()
        except CredError as fault:
            self._show(fault)
        else:
            self._draw()
        if self._since is not None:
            self._since = self._clock()  # after the drawing, behind which a second click may have waited

    def _show(self, fault: CredError) -> None:
        self.status.value = f"<b>{'Not saved' if self._reviewer else 'Not started'}.</b> {escape(str(fault))}"

    def _start_or_pause(self) -> None:
        if not self._reviewer:
            reviewer, self._labels = reviewer_key(self.name.value), read_labels(self._review.study.labels)
            self._queue = self._labels.queue(reviewer, list(self._review.findings.index), model=False)
            self._cards = Cards(self._review)
            remember_findings(self._review.study, start=True)
            self._reviewer, self.name.disabled = reviewer, True
            self._at = self._next_unlabelled(-1)
        self._since = self._clock() if self._since is None else None

    def _move(self, step: int) -> None:
        self._at = min(max(self._at + step, 0), len(self._queue))

    def _label(self, label: Label) -> None:
        if not (name := self._current):
            return
        earlier, spent = self._labels.of(self._reviewer).get(name), self._spent[name]
        before = earlier.seconds if earlier else 0
        seconds = None if before is None or spent > LONGEST_LOOK else round(before + spent, 1)
        self._save(name, Entry(label=label, seconds=seconds, note=self.note.value.strip()))
        del self._spent[name]
        self._at = self._next_unlabelled(self._at)

    def _save_note(self, _: object) -> None:
        """A note on a labelled finding is saved as it is typed. Any other waits for its label."""
        if not (name := self._current):
            return
        self._drafts[name] = self.note.value
        entry, note = self._labels.of(self._reviewer).get(name), self.note.value.strip()
        if entry and entry.note != note:
            try:
                self._save(name, entry.model_copy(update={"note": note}))
            except CredError as fault:
                self._show(fault)

    def _save(self, name: str, entry: Entry) -> None:
        folder = self._labels.folder
        save_labels(folder, self._reviewer, {name: entry}, model=False, findings=list(self._review.findings.index))
        self._labels = read_labels(folder)

    def _draw(self) -> None:
        own, running, name = self._labels.of(self._reviewer), self._since is not None, self._current
        done = sum(each in own for each in self._queue)
        if name:
            state = f"Finding {self._at + 1}."
        elif done == len(self._queue):
            state = "Finished."
        else:
            state = "End of the list." if running else "Paused."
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
        heading += f"<br><small>{escape(card.definition)}</small>"
        parts = [f"<p>{heading}<br>{escape(card.finding.rationale)}</p>", *map(_side, card.sides)]
        if self._reviewer == CONSENSUS:
            parts.append(f'<b>The two labels</b><pre style="{_BLOCK}">{escape(opinions(self._labels, name))}</pre>')
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _side(side: Excerpt) -> str:
    place = f"{side.file}, line {side.line}" if side.line else side.file
    if not side.found:
        place += f". {why_no_context(side)}"
    text = f"{escape(side.before)}<mark>{escape(side.quote)}</mark>{escape(side.after)}"
    return f'<div>{escape(place)}</div><pre style="{_BLOCK}">{text}</pre>'
