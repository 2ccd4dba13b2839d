"""Random draws that reach a model or an exhibit as if they were data."""

import re
from collections.abc import Iterator

from cred_utils.detectors.data_integrity.analysis import Analysis, Model
from cred_utils.detectors.data_integrity.changes import Change
from cred_utils.detectors.data_integrity.disclosure import Manuscript, names_column
from cred_utils.detectors.data_integrity.statistics import statistic
from cred_utils.detectors.data_integrity.suspects import Suspect
from cred_utils.detectors.data_integrity.syntax import comments_near, has_purpose, is_in_function, labels
from cred_utils.detectors.result import graded
from cred_utils.package.code import Node
from cred_utils.package.code.fit import variables
from cred_utils.package.plain import CITE

_DISTRIBUTIONS = re.compile(
    r"r(?:norm(?:al)?|unif(?:orm(?:int)?)?|n?binom(?:ial)?|pois(?:son)?|beta|gamma|exp|lnorm|t|chisq|chi2|logis|weibull"
    r"|geom|hyper|cauchy|multinom|truncnorm|mvnorm|bernoulli|bern|dirichlet|vs)|mvrnorm|jitter|arima\.sim|simulate"
)
_SHUFFLES = {"sample", "sample.int", "permutation", "choice", "choices", "permuted"}
_GENERATORS = re.compile(r"(?i)(?:.*\.)?(?:random|_?rng|rs|prng|generator|(?:default_rng|RandomState)\(.*\))")
_ROW_NUMBER = re.compile(r"(?i)row_number|seq_len|seq_along|arange|\b1:|\.I\b|\b_n\b|(?<![a-z])id\b|fips")
_NOT_DRAWS = {"seed", "default_rng", "RandomState", "Random", "SeedSequence", "Generator", "get_state", "set_state"}
_RESAMPLING = re.compile(r"(?i)boot|perm(?!it|an)|placebo|fake|pseudo|shuffl|randomi[sz]|fold|split|train|jitter")
_SIGNS = re.compile(r"-1(?:\.0|L)?, *\+?1\b|\b1(?:\.0|L)?, *-1\b")  # the weights of a wild bootstrap
_SIMULATION = re.compile(r"(?i)simul|(?<![a-z])sims?(?![a-z])|monte|power|imput|illustrat|placebo|fake|noise|jitter")
_STUDY = re.compile(r"(?i)simul|(?<![a-z])(?:sims?|mc)(?![a-z])|monte|power")
_ADMITS_DRAWS = re.compile(
    r"(?i)simulat(?!ion[- ](?:stud|model|literat))|monte carlo|jitter"
    r"|(?:synthetic|artificial)\w* (?:data|outcome|sample|panel|observation)"
    r"|random(?:ly)? (?:draw|generat|imput|noise|number|perturb)|(?:stochastic|multiple|probabilistic)\w* imput"
    r"|(?:impute|assign)\w* [^.]{0,60}(?:probabilistic|stochastic|at random)|draw[sn]? from an? \w+ distribution"
)
_HAS_DATA = re.compile(r"(?m)read|load\(|data\(|saveRDS|\bsave\(|write[._]|fwrite|\.to_\w+\(|^\s*(?:use|save|import) ")
_TRIAL = re.compile(r"(?i)(?<![a-z])(?:pilot|scratch|sandbox|demo|toy|tests)(?![a-z])")
_DENIES = re.compile(r"(?i)\b(?:no|not|never|without|rather than|instead of)\b[^,;]{0,30}(?:simulat|synthetic)")


def is_draw(node: Node) -> bool:
    if node.kind != "call":
        return False
    if node.name in {"sin", "cos"}:  # of a row number, these give noise that needs no seed
        return bool(_ROW_NUMBER.search(node.text)) and not re.search(r"\b_?pi\b", node.text)
    if node.receiver and _GENERATORS.fullmatch(node.receiver.text[-80:]):
        return node.name not in _NOT_DRAWS
    return bool(_DISTRIBUTIONS.fullmatch(node.name)) or node.name == "sample"


def random_draws(code: Analysis, paper: Manuscript) -> Iterator[Suspect]:
    """Draws that are made once, not in a bootstrap or a simulation study, and that the manuscript does not own to."""
    draws = {node for node in code.program.nodes if is_draw(node)}
    draws = {node for node in draws if not (code.is_dead(node) or code.is_repeated(node) or _picks_rows(node))}
    if not draws:
        return
    for model in code.models:
        given = [model.fit.nodes[key] for key in ("y", "x", "endog", "formula") if key in model.fit.nodes]
        for draw in (part for node in given for part in code.parts(node) if part in draws):
            if not _is_declared(draw, draw, "", code, paper) and not _is_study(draw, model, code):
                yield _suspect(draw, "the data of this model", model.fit.call, 65)
    for change in code.changes:
        for draw in (part for part in code.parts(change.value) if part in draws):
            if (use := _use(change, draw, code)) and not _is_declared(draw, change.node, change.name, code, paper):
                yield _suspect(draw, *use)


def _suspect(draw: Node, what: str, use: Node, confidence: float) -> Suspect:
    reason = f"Random draws from {draw.name}() go into {what}, and the manuscript does not say that it is simulated"
    return Suspect(draw, "DAT-SYNTH", reason, confidence, use)


def _use(change: Change, draw: Node, code: Analysis) -> tuple[str, Node, float] | None:
    """What a drawn column is to the analysis, the call that uses it, and the confidence that this earns."""
    name = change.name
    if change.is_variable:
        outcome = regressor = []
    else:
        outcome, regressor = code.models_of(change.step, [name]), code.models_after(change.step, using=[name])
    for models, role, confidence in (
        (outcome, "from which the model takes its outcome", 95),
        ([] if re.search(r"(?i)sensitiv|placebo", draw.source.path) else regressor, "which the model uses", 90),
    ):
        for model in (each for each in models if not _is_study(draw, each, code)):
            is_used = name in model.outcomes or any(name in variables(term) for term in model.fit.regressors)
            is_shown = is_used and _stands_in_for_data(draw, change, model, code)
            return f"`{name}`, {role}", model.fit.call, graded(confidence, is_shown=is_shown)
    if draw.name in _SHUFFLES or not change.value.start <= draw.start < change.value.end or _is_sized_apart(draw):
        return None
    exhibit = code.exhibits.last_after(change.step)
    if exhibit and statistic(name):
        return f"`{name}`, which is reported as a result", exhibit, 65
    return None


def _is_study(draw: Node, model: Model, code: Analysis) -> bool:
    """Whether a script that is named as a simulation fits its own draws, beside scripts that analyse data."""
    is_named = _STUDY.search(draw.source.path) and model.fit.call.source is draw.source
    return bool(is_named) and any(fit.call.source is not draw.source for fit in code.fits)


def _stands_in_for_data(draw: Node, change: Change, model: Model, code: Analysis) -> bool:
    """Whether the draw is made once, in the open, for a frame that comes from a file or a column that had values."""
    is_near = draw.source is change.node.source and abs(draw.start - change.node.start) < 2000
    has_data = code.has_read_data(model) or any(each.column == change.name for each in change.value.walk())
    return is_near and has_data and not is_in_function(draw) and not has_purpose(draw, model.fit.call)


def _picks_rows(draw: Node) -> bool:
    """A random subsample invents nothing."""
    above = draw.parent
    if draw.name not in _SHUFFLES or above is None:
        return False
    is_row_index = above.kind == "index" and len(above.children) == 2 and above.text.rstrip("] ").endswith(",")
    return is_row_index or draw.name == "sample" and draw.source.language != "R" and not draw.argument("frac")


def _is_sized_apart(draw: Node) -> bool:
    """Whether the count of draws is one of replications, as in a parametric bootstrap."""
    size = draw.argument("n", "size", position=0)
    return bool(size and re.fullmatch(r"(?i)\w*(?:boot|sim|draw|rep|iter)\w*|B|R|\d+000L?|1e\d", size.text))


def _is_exercise(draw: Node, code: Analysis) -> bool:
    """Whether its script neither reads nor saves data, in a package that has data: an illustration, most likely."""
    return not _HAS_DATA.search(draw.source.text) and any(_HAS_DATA.search(fit.call.source.text) for fit in code.fits)


def _is_declared(draw: Node, use: Node, column: str, code: Analysis, paper: Manuscript) -> bool:
    names = " ".join([*labels(draw), *labels(use), column])
    if draw.name in _SHUFFLES and (_RESAMPLING.search(names) or _SIGNS.search(draw.text) or code.is_repeated(use)):
        return True
    if _is_exercise(draw, code):
        return True
    trial = _TRIAL.search(draw.source.path)
    if re.search(r"(?i)jitter", names) or trial and not paper.saying(re.compile(rf"(?i)\b{trial[0]}\b")):
        return True
    context = f"{names} {draw.source.path} {comments_near(draw)}"
    topics = {match[0].lower()[:3] for match in _SIMULATION.finditer(context)}
    for text in paper.saying(_ADMITS_DRAWS):
        if column in code.outcomes and re.search(r"(?i)\b(?:treat|assign)", text) and not names_column(text, [column]):
            continue  # a placebo assignment does not explain a drawn outcome
        same_topic = topics & {match[0].lower()[:3] for match in _SIMULATION.finditer(text)}
        is_about_inference = re.search(r"(?i)bootstrap|permut|p-value|confidence", text)
        if (CITE in text or "imputation" in text) and not re.search(r"\b(?:[Ww]e|I|[Oo]ur)\b", text):
            continue  # what other authors, or the makers of the data, did
        if not _DENIES.search(text) and not is_about_inference and (same_topic or names_column(text, [column])):
            return True
    return False
