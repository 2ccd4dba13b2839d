"""The calls that plot, print or write results, and what reaches them."""

import re
from functools import cached_property
from itertools import islice

from cred_utils.detectors.data_integrity.flow import WRITES, Flow, set_bits
from cred_utils.detectors.data_integrity.syntax import is_in_function
from cred_utils.package.code import Node, Program
from cred_utils.package.source import Source

_EXHIBITS = re.compile(
    r"ggplot|geom_\w+|ggsave|savefig"
    r"|plot|lines|points|scatter|errorbar|bar|barplot|hist|kable|kbl|xtable|stargazer|etable|texreg"
    r"|modelsummary|datasummary\w*|gt|tt|cat|print|message|writeLines|write|iplot|coefplot|ggdid|rdplot"
)


class Exhibits:
    """The flow is traced only when a rule has a suspect."""

    def __init__(self, program: Program, flow: Flow) -> None:
        self._program = program
        self._flow = flow

    def last_after(self, step: Node) -> Node | None:
        """The last call that plots, prints or writes what `step` gives."""
        calls, shown = self._reach
        return calls[shown[step].bit_length() - 1] if shown.get(step) else None

    def figures_after(self, step: Node) -> list[str]:
        """The files of the plots that `step` goes into. There are none if it goes anywhere else as well."""
        calls, shown = self._reach
        ends = [calls[index] for index in islice(set_bits(shown.get(step, 0)), 100)]
        if not all(re.fullmatch(r"ggplot|geom_\w+|ggsave", call.name) for call in ends):
            return []
        return [file for call in ends if call.name == "ggsave" for file in self._flow.files(call)]

    def files_after(self, step: Node) -> list[str]:
        """The files that `step` goes into, but for those written in a function, whose calls are not told apart."""
        calls, shown = self._reach
        ends = (calls[index] for index in islice(set_bits(shown.get(step, 0)), 100))
        return [file for call in ends if not is_in_function(call) for file in self._flow.files(call)]

    def is_superseded(self, script: Source) -> bool:
        """Whether later scripts write every table and figure that this one does."""
        ours = self._outputs[script.path]
        later = list(self._outputs.values())[list(self._outputs).index(script.path) + 1 :]
        return bool(ours) and ours <= set().union(*later)

    @cached_property
    def _outputs(self) -> dict[str, set[str]]:
        files: dict[str, set[str]] = {path: set() for path in self._program.trees}
        for call in self._reach[0]:
            if call.name in {"ggsave", "writeLines", "savefig"} or WRITES.fullmatch(call.name):
                files[call.source.path].update(name.rpartition(".")[0] for name in self._flow.files(call))
        return files

    @cached_property
    def _reach(self) -> tuple[list[Node], dict[Node, int]]:
        calls = [node for node in self._program.nodes if node.kind == "call"]
        calls = [call for call in calls if _EXHIBITS.fullmatch(call.name) or WRITES.fullmatch(call.name)]
        return calls, self._flow.upstream(call.walk() for call in calls)
