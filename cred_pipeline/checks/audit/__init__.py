"""Facts about a package that need no run and no model. They are not findings."""

from dataclasses import replace

from cred_pipeline.checks.audit.code import Code
from cred_pipeline.checks.audit.documentation import library_facts, readme_facts
from cred_pipeline.checks.audit.facts import FOR_AUTHORS, HEADINGS, Fact
from cred_pipeline.checks.audit.files import file_facts
from cred_pipeline.checks.audit.scripts import absolute_paths, order_facts, unseeded_draws
from cred_pipeline.package.files import Package
from cred_pipeline.package.secrets import find_secrets

__all__ = ["FOR_AUTHORS", "HEADINGS", "Fact", "audit"]


def audit(package: Package) -> tuple[Fact, ...]:
    """The facts in the order of HEADINGS. None holds the value of a secret."""
    code = Code(package)
    facts = [*order_facts(code), *absolute_paths(code), *unseeded_draws(code), *file_facts(code)]
    facts += [*library_facts(code), *readme_facts(package)]
    values = set()
    for source in code.everything:
        for secret in find_secrets(source.text):
            values.add(source.text[secret.start : secret.end])
            if secret.kind != "Random String":  # most are checksums and the ids of public files
                detail = "A value that looks like a key or password is typed here. If it is one, remove and revoke it."
                facts.append(Fact("secret", source.path, source.line_of(secret.start), detail))
    shown = dict.fromkeys(_shown(fact, values, package) for fact in facts)
    return tuple(sorted(shown, key=lambda fact: list(HEADINGS).index(fact.kind)))


def _shown(fact: Fact, secrets: set[str], package: Package) -> Fact:
    """A path may hold a secret. A notebook has cells, and no lines that its reader could count."""
    detail = fact.detail
    if fact.kind != "secret":
        for value in sorted(secrets - {""}, key=len, reverse=True):
            detail = detail.replace(value, "***").replace(value.lower(), "***")
    if fact.line and fact.file.lower().endswith(".ipynb"):
        notebook = next(each for each in package.extras if each.path == fact.file)
        cell = notebook.text.count("````{", 0, notebook.line_span(fact.line)[1])
        return Fact(fact.kind, fact.file, None, f"{detail} See code cell {cell}." if cell else detail)
    return replace(fact, detail=detail)
