"""How the scripts start one another, and what in them ties a run to one machine or to chance."""

import re
from collections.abc import Iterator
from contextlib import suppress

from cred_pipeline.checks.audit.code import Code
from cred_pipeline.checks.audit.facts import Fact, some
from cred_pipeline.package.code import Node
from cred_pipeline.package.source import Source
from cred_pipeline.rbd.plan import entry_point, plan, reached, runnable
from cred_pipeline.rbd.uses import settings_files
from cred_pipeline.runtime.files import read_text
from cred_utils.errors import CredError

# "/data/x.csv" is most often joined to a root, so a path from "/" needs a well-known start or a command that takes it.
_ROOT = (
    r"(?:[A-Za-z]:(?:/|\\\\|\\(?![nt][^\\\n]*[\"']))(?=\w)|~/|~\\+[A-Z][a-z]+\\"
    r"|/(?:[Uu]sers|home\d?|Volumes|Applications|mnt|media|scratch|afs|nfs|gpfs|content/drive)/)"
)
_TAKES_PATH = r"\b(?:setwd|chdir|source|load|read[\w.]*)\( *|\b(?:cd|use|using|save|do) +"
_QUOTED = re.compile(rf"""(["'])(?P<path>{_ROOT}[^\n]*?)\1|(?:{_TAKES_PATH})(["'])(?P<taken>(?:/|\\\\+)\w[^\n]*?)\3""")
_BARE = re.compile(rf"""\b(?:cd|use|using|save|do|run|include|(?:gl|loc)\w*\s+\w+)[ \t]+(?P<path>{_ROOT}[^\s,;"]*)""")
_SEED = re.compile(r"seed|random_?state *[=(] *[^ )]|rngstate|(?:default_rng|random\.random(?=\( *\d)|pcg64)\( *[^ )]")
_R_DRAWS = {"rnorm", "runif", "rbinom", "rpois", "rexp", "rgamma", "rbeta", "rchisq", "rlogis", "mvrnorm", "rmvnorm"}
_R_DRAWS |= {"sample", "sample.int", "sample_n", "sample_frac", "slice_sample", "boot"}
_STATA_DRAWS = re.compile(
    r"\b(?:r?uniform|runiformint|rnormal|rbinomial|rpoisson)(?=\()|vce\(boot\w*"
    r"|^[ \t]*(?:(?:qui|cap|noi)\w*:? +)*(?:bootstrap|bsample|drawnorm|permute|ritest|boottest|sample(?= +\d))\b",
    re.MULTILINE,
)


def order_facts(code: Code) -> Iterator[Fact]:
    package = code.package
    if entry := entry_point(package):
        others = reached(entry, package)[1:]
        runs_most = entry.language and ("master" in entry.path.lower() or len(others) >= len(code.scripts) / 2)
        if "/" in entry.path and not runs_most:
            detail = f"CRED would start with {entry.path}, which may run only part of the package."
            yield Fact("run_order", entry.path, None, detail)
            return
        yield Fact("entry_point", entry.path, None, f"{entry.path} seems to be the entry point.")
        text = next((code.text[each] for each in code.scripts if each.path == entry.path), None)
        text = text or re.sub(r"#.*", "", entry.text)
        named = []
        for script in others:
            name = script.path.rpartition("/")[2]
            without_suffix = rf"""\b(?:do|run) +(?:[^\n]*[/\\"])?{re.escape(name.removesuffix(".do"))}(?![\w.-])"""
            if found := re.search(rf"(?<![\w.-]){re.escape(name)}\b|{without_suffix}", text):
                named.append((found.start(), name))
        if named and entry.suffix:  # a Makefile's rules may stand in any order
            detail = (
                f"Scripts that it names, in order of first mention: {some((name for _, name in sorted(named)), 40)}."
            )
            yield Fact("run_order", entry.path, None, detail)
    elif code.scripts:
        with suppress(CredError):  # the gate reports a cred.yml that cannot be followed
            if steps := [step.script for step in plan(package)]:
                basis = "as cred.yml asks" if package.overrides.scripts else "going by their names and what they read"
                detail = f"CRED chose no entry point. It would run these scripts, {basis}: {some(steps, 40)}."
                yield Fact("run_order", "", None, detail)


def absolute_paths(code: Code) -> Iterator[Fact]:
    texts = dict(code.text)
    for other in code.others:
        if other.suffix in (".m", ".jl", ".sas") and not other.is_shelved:
            texts[other] = re.sub(r"(?ms)/\*.*?\*/|^[ \t]*[%#*][^\n]*", lambda m: re.sub(".", " ", m[0]), other.text)
    for script, text in texts.items():
        bare = _BARE.finditer(text) if script.language == "Stata" else ()
        for found in sorted([*_QUOTED.finditer(text), *bare], key=lambda each: each.start()):
            group = "path" if found["path"] else "taken"
            path = found[group]
            is_joined = re.search(r"(?:\+|paste0?\([^()]+,) *$", text[max(0, found.start() - 80) : found.start()])
            if not (is_joined and path.startswith("/")) and not path.startswith(("/dev/", "/proc/")):
                line = script.line_of(found.start(group))
                yield Fact("absolute_path", script.path, line, f'The code names the absolute path "{path}".')


def unseeded_draws(code: Code) -> Iterator[Fact]:
    """The first draw of each script, unless a script that may run in the same session mentions a seed."""
    package = code.package
    draws: dict[Source, tuple[int, str]] = {}
    seeded = {script.path for script, text in code.text.items() if _SEED.search(text.lower())}
    for program in code.programs:
        for call in program.nodes:
            if call.kind == "call" and _is_draw(call):
                caller_may_seed = seeded and any(each.kind == "function" for each in call.ancestors())
                if not caller_may_seed:
                    draws.setdefault(call.source, (call.start, call.name))
    for script, text in code.text.items():
        if script.language == "Stata" and (found := _STATA_DRAWS.search(text)):
            draws[script] = (found.end(), found[0].split()[-1].removeprefix("vce("))
    draws = {script: draw for script, draw in draws.items() if script.path not in seeded}
    profiles = [read_text(package.root / name) for name in settings_files(package)] if draws else []
    profiles += [text for script, text in code.text.items() if script.path.endswith("profile.do")]
    if not draws or any(_SEED.search(text.lower()) for text in profiles):
        return
    sessions = [{each.path for each in reached(script, package)} for script in runnable(package).values()]
    covered = {path for session in sessions if session & seeded for path in session}
    entry = entry_point(package)
    for script, (start, name) in draws.items():
        is_seeded_by_entry = entry and entry.path in seeded and entry.language == script.language
        if script.path not in covered and not is_seeded_by_entry:
            detail = f"{name} draws at random. No seed was found in this script, or in any seen to run with it."
            yield Fact("no_seed", script.path, script.line_of(start), detail)


def _is_draw(call: Node) -> bool:
    if call.source.language == "R":
        return call.name in _R_DRAWS and not call.has_receiver and bool(call.children)
    if call.source.language == "Python" and call.receiver:
        is_sample = call.name == "sample" and call.argument("n", "frac") is not None
        return is_sample or call.receiver.name == "random"
    return False
