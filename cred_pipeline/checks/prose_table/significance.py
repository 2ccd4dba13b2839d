"""Finds phrases such as "not significant at the 5% level", and the claim that each describes."""

import re
from collections.abc import Iterator

from cred_pipeline.checks.prose_table.claims import Claim
from cred_pipeline.checks.prose_table.figures import PRange
from cred_pipeline.checks.prose_table.roles import MAX_SENTENCE
from cred_pipeline.checks.prose_table.wording import BOUNDARY, Significance
from cred_pipeline.package.prose import Sentence

_SIGNIFICANCE = re.compile(
    r"(?P<no>\b(?:not|no|never|neither|nor|none|without|los[et]s?|losing|fails? to|far from|short of)"
    r"(?: (?!only|but|and)[\w-]+){0,3}? )?"
    r"(?P<how>(?:(?:statistically|economically|substantively|practically|marginally|weakly|borderline|highly|less"
    r"|more|most|nearly|almost|barely|approach\w+|jointly) )*)"
    r"\b(?:(?P<in>in|non-?)?significan(?:t(?:ly)?|(?P<noun>ce))\b|(?P<indistinct>in)?distinguishable from zero)"
    r"(?:[^,;.()\d]{0,45}? at (?:the |a )?(?P<level>0?\.\d+|\d{1,2})(?P<percent> ?%|[- ]per ?cent)?"
    r"(?: (?:significance |confidence )?level)?)?",
    re.IGNORECASE,
)
_NONE_OF = re.compile(r"\b(?:none|neither|nor|no evidence|(?:do|does|did) not)\b(?:(?! but )[^,;:])*\Z", re.IGNORECASE)
_ZERO = re.compile(
    r"(?P<no>not |barely )?(?:(?P<inside>includ|contain|span|cross|cover|straddl)|exclud)(?:e|es|s|ing|ning) zero"
)
_POINTS_BACK = re.compile(
    r"(?:\w+, )?(?:It|This|(?:[Tt]his|[Tt]hat|[Tt]he) (?:point )?(?:estimate|effect|coefficient|result|interval))"
    r" (?:is |remains |does |was )?(?:[\w-]+,? ){0,5}"
)
_CONDITION = re.compile(r"\b(?:becomes?|when|once|after|under|if|using|with(?! an? ))\b")
_ELSEWHERE = re.compile(r" (?:at|in|for|among|beyond|across|by) (?!conventional|standard|usual|any|the \d|\d|p ?[<=])")
_NEW_SUBJECT = re.compile(
    r"\b(?:difference|pre-?trends?|others?|test|from|bootstrap|cluster\w*|(?<!and )becomes?|when|once|only"
    r"|unlike|whereas|while|as the|average|pooled|overall)\b"
    r"|(?:[,;—]|\band|\bbut|though) (?:the|those|that|its|their) "
    r"(?!(?:point |\d\d% |confidence )*(?:estimate|effect|coefficient|result|interval|CI) (?:is|was|remains|does|$))"
    r"|, (?:and|but) (?!is |it |this |still |the |also |remains |$)"
)
_OWN_NOUN = re.compile(
    r" (?!(?:at|and|but|in|under|from|different|with|for|by|or|given|despite)\b"
    r"|(?:effects?|gap|relationship|result|estimate)\b(?! (?:on|for|in|among) ))[a-z]"
)
_COMPARISON = re.compile(r" (?:(?:larger|smaller|greater|stronger|weaker) than|different from (?!zero))")
_BREAK = re.compile(r"[)—]|, (?!with an? |at )|\b(?:but|though|when|once)\b")


def attach_significance(claims: list[Claim], sentence: Sentence, previous: list[Claim]) -> None:
    """Give each phrase to the claim that it describes, if any.

    "This estimate is significant" describes the sentence before, if that makes one claim.
    """
    text = sentence.plain
    earlier = [claim for claim in previous if claim.has_inference] or previous
    may_point_back = len(earlier) == 1 and earlier[0].sentence.paragraph == sentence.paragraph
    may_point_back = may_point_back and not any(claim.value for claim in claims) and not _CONDITION.search(text)
    for phrase in phrases(text):
        owner = _described([claim for claim in claims if not claim.is_operand], phrase, text)
        if not owner and may_point_back and _POINTS_BACK.fullmatch(text, 0, phrase.start):
            owner = earlier[0]
        if owner:
            owner.significance.append((sentence, phrase))


def phrases(text: str) -> Iterator[Significance]:
    if len(text) >= MAX_SENTENCE or not re.search("ignifican| zero", text):
        return
    for match in _SIGNIFICANCE.finditer(text):
        if allows := _allowed(match, text[max(0, match.start() - 150) : match.start()]):
            yield Significance(*match.span(), allows)
    for match in _ZERO.finditer(text):
        is_inside = bool(match["inside"]) != (match["no"] == "not " or bool(_NONE_OF.search(text[: match.start()])))
        yield Significance(*match.span(), PRange(0.05, 1, match[0]) if is_inside else PRange(0, 0.105, match[0]))


def _allowed(match: re.Match[str], before: str) -> PRange | None:
    """Without a level, "significant" may mean 10 percent and "insignificant" 5 percent."""
    how, phrase = match["how"].lower(), match[0]
    if re.search("econom|substan|practic|less|more|most|near|almost|approach|joint", how):
        return None
    if match["noun"] and not (match["no"] or re.search(r"(?:reach|achiev|retain)\w* (?:statistical )?$", before)):
        return None
    if _COMPARISON.match(match.string, match.end()):
        return None
    level = float(match["level"] or 0)
    level = level / 100 if level >= 1 or match["percent"] else level
    level = level if level <= 0.2 else 0
    is_denied = bool(match["no"] or _NONE_OF.search(before))
    if is_denied != bool(match["in"] or match["indistinct"]):
        return PRange(level or 0.05, 1, phrase if match["no"] or not is_denied else f"not … {phrase}")
    if is_denied:
        return None
    if re.search("margin|weak|border|barely", how) and not level:
        return PRange(0.005, 0.16, phrase)
    return PRange(0, level or (0.05 if "highly" in how else 0.105), phrase)


def _described(claims: list[Claim], phrase: Significance, text: str) -> Claim | None:
    """The value that it leads to ("a significant rise of 3"), or else the one that it follows."""
    earlier = next((claim for claim in reversed(claims) if claim.start < phrase.start), None)
    later = next((claim for claim in claims if claim.start >= phrase.end), None)
    if later and (later.value or not earlier):
        between = text[phrase.end : later.start]
        if len(between) < 90 and not BOUNDARY.search(between) and not _BREAK.search(between):
            return later
    if earlier and not text.endswith("–", 0, earlier.start):  # the end of a range stands for several estimates
        between, after = text[earlier.end : phrase.start], text[phrase.end : phrase.end + 35]
        is_conditional = _CONDITION.search(re.split("[,;.]", after)[0]) or (
            _ELSEWHERE.match(after) and re.search(r"\b(?:but|and|though|yet)\b|;", between)
        )
        if len(between) < 130 and not (_NEW_SUBJECT.search(between) or _OWN_NOUN.match(after) or is_conditional):
            return earlier
    return later if later and not later.value and later.start < phrase.end + 40 else None
