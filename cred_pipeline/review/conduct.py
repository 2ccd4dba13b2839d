"""Carries out a review's plan, with any means of asking a model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce

from cred_pipeline.checks.merge import group_duplicates
from cred_pipeline.models.calls import Reply, Request
from cred_pipeline.models.prices import Usage
from cred_pipeline.review.parts import Part
from cred_pipeline.review.plan import Plan
from cred_pipeline.review.replies import ParsedReply, objects_with, place_in, read_reply, text_in
from cred_pipeline.review.result import Candidate, Review, Status, Unchecked
from cred_pipeline.review.second_look import NO_VERDICT, judge, second_request, with_places_of
from cred_pipeline.review.task import Task
from cred_utils.codebook import Finding

Ask = Callable[[Request], Reply | None]


def conduct(plan: Plan, ask: Ask) -> Review | None:
    """None while a reply is missing. Every request that can be made without it is still made."""
    if not plan.parts:
        return Review(status="too_long", detail="The model's window is too small for this package, even in parts.")
    calls: list[tuple[Request, Reply]] = []

    def ask_and_note(request: Request) -> Reply | None:
        if reply := ask(request):
            calls.append((request, reply))
        return reply

    reviews = [_review_part(plan, *each, ask_and_note) for each in zip(plan.parts, plan.requests, strict=True)]
    finished = [review for review in reviews if review]
    if len(finished) < len(reviews):
        return None
    usages = [reply.usage for _, reply in calls if reply.usage]
    costs = [reply.cost_usd for _, reply in calls if reply.cost_usd is not None]
    review = finished[0] if len(finished) == 1 else _join(plan, finished)
    if plan.unseen and review.status == "ok":
        detail = f"Its stored reply dates from before CRED read {', '.join(plan.unseen)}. {review.detail}"
        review = replace(review, status="partial" if plan.best_effort else "ok", detail=detail.strip())
    return replace(
        review,
        files=tuple(plan.view.sent),
        masked=plan.view.masked,
        usage=sum(usages, Usage()) if len(usages) == len(calls) else None,
        cost_usd=sum(costs) if len(costs) == len(calls) else None,
        cost_is_estimate=any(reply.cost_is_estimate for _, reply in calls),
        harness_version=calls[0][1].harness_version,
        characters_sent=sum(request.characters for request, _ in calls),
        characters_received=sum(len(reply.text) for _, reply in calls),
    )


def likely_requests(plan: Plan, stored: Ask) -> list[Request]:
    """All that the review will ask. Until an audit is answered, a second look with no candidates stands in."""
    if plan.task.depth == "quick":
        return list(plan.requests)
    requests = []

    def note(request: Request) -> Reply | None:
        requests.append(request)
        reply = stored(request)
        if reply is None and request in plan.requests:
            requests.append(second_request(request, plan.task.second_text, ParsedReply("ok"), {}))
        return reply

    conduct(plan, note)
    return requests


def same_defects(reports: Sequence[tuple[object, Finding]], texts: Mapping[str, str]) -> list[list[int]]:
    """The indices of each defect's reports, given with their origins. What one origin told apart stays apart."""
    groups: list[list[int]] = []
    for index, (origin, finding) in enumerate(reports):
        for group in groups:
            is_new_origin = all(reports[member][0] != origin for member in group)
            if is_new_origin and len(group_duplicates([reports[group[0]][1], finding], texts)) == 1:
                group.append(index)
                break
        else:
            groups.append([index])
    return groups


def _review_part(plan: Plan, part: Part, request: Request, ask: Ask) -> Review | None:
    if (reply := ask(request)) is None:
        return None
    read = _read(plan, reply)
    if read is None or not (read.status == "ok" or read.findings):
        cause = read if read and reply.status == "ok" else reply
        return Review(status=cause.status, detail=cause.detail)
    is_whole = reply.status == read.status == "ok"
    review = Review(status="ok" if is_whole else "partial", left_out=read.left_out, detail=reply.detail or read.detail)
    if plan.task.depth == "quick":
        return replace(review, findings=tuple(map(plan.view.real_finding, read.findings)), located=read.located)

    second: Reply | None = Reply(status="ok")
    if any(read.located):
        second = ask(second_request(request, part.note + plan.task.second_text, read, plan.view.sent))
    if second is None:
        return None
    candidates = [_in_real_files(plan, each) for each in judge(read, second.text, plan.view.sent)]
    if omitted := sum(each.reason == NO_VERDICT for each in candidates):
        detail = f"{review.detail} Points that got no second look, and stand as leads: {omitted}. {second.detail}"
        review = replace(review, status="partial", detail=detail.strip())
    unchecked = []
    for item in objects_with("why", reply.text):
        place = place_in(item, plan.view.sent)
        unchecked.append(Unchecked(text_in(item, "what"), text_in(item, "why"), place and plan.view.real_place(place)))
    return _with_candidates(replace(review, unchecked=tuple(unchecked)), candidates)


def _read(plan: Plan, reply: Reply) -> ParsedReply | None:
    """None if the reply is not worth reading. An offline one from before masking may quote what is now hidden."""
    if reply.status != "ok" and not (reply.status == "truncated" and plan.best_effort):
        return None
    read = partial(read_reply, reply.text, codebook=plan.task.codebook, keep_cut=plan.best_effort)
    if plan.view.masked and plan.task == Task():
        return max(read(plan.view.sent), read(plan.view.real), key=_quotes_found)
    return read(plan.view.sent)


def _quotes_found(read: ParsedReply) -> int:
    return sum(read.located) + sum(1 for each in read.findings if each.counterpart)


def _in_real_files(plan: Plan, candidate: Candidate) -> Candidate:
    also = tuple(map(plan.view.real_place, candidate.also))
    return replace(candidate, finding=plan.view.real_finding(candidate.finding), also=also)


def _with_candidates(review: Review, candidates: Sequence[Candidate]) -> Review:
    confirmed = sorted(
        (each.finding for each in candidates if each.verdict == "confirmed"), key=lambda f: -f.confidence
    )
    return replace(review, candidates=tuple(candidates), findings=tuple(confirmed), located=(True,) * len(confirmed))


def _join(plan: Plan, reviews: list[Review]) -> Review:
    """The reviews of the parts as one, with each defect once."""
    details = [f"Part {number}: {each.detail}" for number, each in enumerate(reviews, start=1) if each.detail]
    status: Status = "ok" if all(each.status == "ok" for each in reviews) else "partial"
    if not any(each.status in {"ok", "partial"} for each in reviews):
        status = reviews[0].status
    if not plan.parts[0].has_whole_paper:
        details.append("The paper itself had to be divided, so some of its text never met the tables that it cites.")
        status = "partial" if status == "ok" else status
    shared = {path for path, text in plan.view.sent.items() if all(part.files.get(path) == text for part in plan.parts)}
    lists = "; ".join(", ".join(path for path in part.files if path not in shared) for part in plan.parts)
    joined = Review(
        status=status,
        detail=" ".join(details),
        left_out=sum(each.left_out for each in reviews),
        unchecked=tuple(dict.fromkeys(item for each in reviews for item in each.unchecked)),
        parts=f"The package exceeds the model's window, so it was reviewed in {len(reviews)} parts, and what passes "
        f"between them was not followed. Besides the files that all shared, they held: {lists}.",
    )
    if plan.task.depth == "quick":
        found = [(part, *pair) for part, r in enumerate(reviews) for pair in zip(r.findings, r.located, strict=True)]
        firsts = [found[group[0]] for group in same_defects([each[:2] for each in found], plan.view.real)]
        return replace(joined, findings=tuple(each[1] for each in firsts), located=tuple(each[2] for each in firsts))
    candidates = []
    for verdict in ("confirmed", "doubtful", "refuted", "unlocated"):
        alike = [(part, each) for part, r in enumerate(reviews) for each in r.candidates if each.verdict == verdict]
        for group in same_defects([(part, each.finding) for part, each in alike], plan.view.real):
            candidates.append(reduce(with_places_of, (alike[index][1] for index in group)))
    return _with_candidates(joined, candidates)
