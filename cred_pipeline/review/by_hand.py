"""The offline route of `cred verify`: each request is a folder, and its reply is a file that the user puts there."""

from dataclasses import replace
from pathlib import Path

from cred_pipeline.models.calls import Reply, Request
from cred_pipeline.models.workspace import write_workspace
from cred_pipeline.review.conduct import conduct
from cred_pipeline.review.plan import Plan
from cred_pipeline.review.result import Review
from cred_pipeline.runtime.files import keep, read_text, write_file

REPLY = "reply.txt"
_WHERE = f"""
The files are in the folder `workspace`, beside this prompt. Read nothing else. If you can write files, save your \
reply as `{REPLY}`, also beside this prompt.
"""


def review_by_hand(plan: Plan, folder: Path) -> tuple[Review, list[Path]]:
    """The review, and the requests in `folder` that still lack a reply. Nothing there is ever deleted."""
    answered, waiting = [], []

    def ask(request: Request) -> Reply | None:
        place = keep(folder, "*") / request.id
        if (place / REPLY).is_file() and (text := read_text(place / REPLY)).strip():
            answered.append(str(place / REPLY))
            return Reply(status="ok", text=text)
        write_workspace(place / "workspace", request.files)
        write_file(place / "PROMPT.md", request.as_one_prompt() + _WHERE)
        write_file(place / "FOR_A_CHAT.md", request.with_files_inline()[0].text)
        waiting.append(place)
        return None

    review = conduct(plan, ask)
    if review is None:
        return Review(status="waiting", masked=plan.view.masked), waiting
    if answered and (review.status != "ok" or review.left_out):
        review = replace(review, detail=f"{review.detail} Mend or replace {' or '.join(answered)}, and run again.")
    return review, []
