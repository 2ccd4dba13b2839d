"""Everything that a model is told, and the script in what it answers.

Stored and recorded replies are tied to these words, so a change here makes every model answer again.
"""

import re
from difflib import get_close_matches
from pathlib import Path

from cred_pipeline.agency.execution import Execution
from cred_pipeline.agency.languages import DIALECTS
from cred_pipeline.agency.tasks import LIBRARY, Question, Task
from cred_pipeline.runtime.files import read_text
from cred_pipeline.runtime.interpreters import Interpreter
from cred_utils.errors import CredError

FIELDS = ("task", "example", "language", "software", "data", "analysis", "result_file")
_FIELD = re.compile(r"\{\{?\s*(\w+)\s*\}\}?")
_BUNDLED = {"zero-shot": "{task}", "few-shot": "{example}\n\n{task}"}
_TASK = """# Your task

Write one self-contained {language} script that does the analysis below.

## Software

{software}

## Data

{data}

## Analysis

{analysis}

## Result file

{result_file}

Compute every number from input.csv, so that the script would also work on another sample of the same design."""
_SHOWN_OUTPUT = 4000
_ANSWER = "Reply with the complete script in one fenced code block."
_BLOCK = re.compile(
    r"^(?P<indent>[ \t]*)(?P<fence>`{3,}|~{3,})[ \t]*\{?(?P<tag>\w*)[^\n`]*\n(?P<code>.*?)"
    r"(?:(?P<closed>(?P=fence)[`~]*[ \t]*$)|\Z)",
    re.MULTILINE | re.DOTALL,
)


def read_template(path: Path) -> str:
    """The text of a study's own prompt. If it has no place for the task, the task follows it."""
    text = read_text(path).replace("\r\n", "\n").strip()
    if not text:
        raise CredError(f"{path} is empty. Write the prompt in it.")
    if "\0" in text or text.startswith(("{\\rtf", "%PDF")):
        raise CredError(f"{path} is not plain text. Save the prompt as .txt or .md.")
    used = {name.lower() for name in _FIELD.findall(text)}
    for name in sorted(used - set(FIELDS)):
        if close := get_close_matches(name, FIELDS, n=1, cutoff=0.85):
            raise CredError(f"{path} has {{{name}}}, which is not filled in. Did you mean {{{close[0]}}}?")
    if "task" in used or {"analysis", "data", "result_file"} <= used:
        return text
    if "analysis" in used:
        raise CredError(
            f"{path} needs {{data}} and {{result_file}} beside {{analysis}}, or else {{task}} for them all."
        )
    return f"{text}\n\n{{task}}"


def statement(task: Task, language: str, prompt: str) -> str:
    """The task as every degree of agency sees it. `prompt` is a bundled prompt's name, or else a template."""
    dialect = DIALECTS[language]
    libraries = f", and these libraries: {', '.join(dialect.libraries)}" if dialect.libraries else ""
    gaps = "It has no missing values." if task.dataset.complete else "An empty field is a missing value."
    fields = {
        "language": language,
        "software": f"You have {dialect.software}{libraries}. Rely on nothing else: there is no network, and nothing "
        "can be installed.",
        "data": f"The file input.csv is in the working folder. It is comma-separated, with a header row. {gaps}\n\n"
        + task.dataset.description,
        "analysis": task.file.statement,
        "result_file": _result_file(task.file),
    }
    fields["task"] = _TASK.format(**fields)

    def fill(field: re.Match[str]) -> str:
        name = field[1].lower()
        return _worked_example(task, language) if name == "example" else fields.get(name, field[0])

    return _FIELD.sub(fill, _BUNDLED.get(prompt, prompt))


def chat_prompt(task: Task, language: str, prompt: str) -> str:
    """The first message of both the chatbot and self-repair."""
    return f"{statement(task, language, prompt)}\n\n## Your answer\n\nYou cannot run code or open the data. {_ANSWER}"


def agent_prompt(task: Task, interpreter: Interpreter, prompt: str, *, seconds: float) -> str:
    language, script = interpreter.language, DIALECTS[interpreter.language].script
    program = {"Python": "python3", "R": "Rscript", "Stata": f"{interpreter.program.name} -b do"}[language]
    log = " Stata writes its output and errors to analysis.log." if language == "Stata" else ""
    return (
        f"{statement(task, language, prompt)}\n\n## Your answer\n\n"
        f"You have a shell in the working folder, for writing and running scripts for this task. Save the script as "
        f"{script} and run it with `{program} {script}`.{log} You may revise and run it as often as you like, within "
        f"{seconds:g} seconds in all. Leave {script} and the result.json that it wrote in the folder. The script will "
        "be run again with only input.csv beside it. When you have finished, say so."
    )


def repair_message(execution: Execution) -> str:
    """The fixed message of self-repair, with the end of the run's output."""
    return (
        "The script failed, or did not write result.json. This is the end of its output:\n\n"
        f"{fenced(execution.report(_SHOWN_OUTPUT))}\n\nCorrect the script. {_ANSWER}"
    )


def fenced(text: str, tag: str = "text") -> str:
    """`text` as a Markdown block that nothing in it can close."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{tag}\n{text.rstrip()}\n{fence}"


def extract_script(reply: str, language: str, *, whole: bool = True) -> str | None:
    """The last block that names both of the task's files, or else the longest. Without a block, the whole reply.

    Blocks in another language count only if there is no other. In a reply that is not `whole`, only a closed block
    counts: a script that was cut off is never run.
    """
    text = reply.replace("\r\n", "\n").rpartition("</think>")[2]
    blocks = [block for block in _BLOCK.finditer(text) if whole or block["closed"]]
    if not blocks:
        return text if whole and text.strip() else None
    ours = [block for block in blocks if block["tag"].lower() in ("", *DIALECTS[language].tags)] or blocks
    scripts = [re.sub(f"(?m)^{block['indent']}", "", block["code"]).rstrip() + "\n" for block in ours]
    complete = [script for script in scripts if "input.csv" in script and "result.json" in script]
    return complete[-1] if complete else max(scripts, key=len)


def _result_file(question: Question) -> str:
    se = "<number>" if question.standard_errors else "null"
    rows = ",\n".join(f'  {{"term": "{term}", "estimate": <number>, "se": {se}}}' for term in question.terms)
    form = f'{{"estimates": [\n{rows}\n], "n_obs": <integer>}}'
    return (
        f"Write result.json in the working folder, in this form:\n\n{fenced(form)}\n\n"
        f"Name the terms exactly so, and do not round the numbers. n_obs is {question.n_obs}."
    )


def _worked_example(task: Task, language: str) -> str:
    if task.example is None or language not in task.example.scripts:
        families = ", ".join(sorted(path.parent.name for path in LIBRARY.glob("examples/*/example.yml")))
        raise CredError(
            f"The task {task.name} has no {language} example for the few-shot prompt. Add example.yml and "
            f"example{DIALECTS[language].suffix} to its folder, or set `family` to one of: {families}."
        )
    question, script = task.example.question, task.example.scripts[language]
    parts = ["# A worked example", "This is a related task, with its data typed into the script.", question.statement]
    return "\n\n".join([*parts, _result_file(question), "A solution:", fenced(script, DIALECTS[language].tags[0])])
