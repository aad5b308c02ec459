"""Run a live test's cases in this process, with nothing shown."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from autograder.kit.inspection.cases import CaseRunner
from autograder.kit.inspection.crashes import explain
from autograder.kit.protocol import CaseCode, CaseRun, Crash
from autograder.sandbox.guest.seeds import renew_entropy
from autograder.sandbox.guest.shell import Shell
from autograder.sandbox.wire.limits import Limits
from autograder.sandbox.wire.messages import Outputs


class Cases:
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._runner = CaseRunner(shell.namespace)

    def run(self, code: CaseCode, is_first: bool) -> CaseRun:
        if code.kind == "cell":
            return self.run_cell(0, code.source)
        renew_entropy(code.source)
        with self._unseen():
            return self._runner.run(code, is_first)

    def run_cell(self, number: int, source: str) -> CaseRun:
        """Only in a copy, since it takes the kernel's errors for itself."""
        kernel, crashes = self._shell.kernel, list[Crash]()
        kernel.on_error = lambda error: crashes.append(explain(error, self._shell.namespace))
        kernel.failed = False
        renew_entropy(f"{number}:{source}")
        with self._unseen():
            kernel.run_pausing(number, source, lambda _: "stop" if kernel.failed else "run")
            with suppress(Exception):
                self._shell.screen.show_figures()
        return self._shell.screen.ending().as_test(crashes[0] if crashes else None)

    @contextmanager
    def _unseen(self) -> Iterator[None]:
        screen = self._shell.screen
        outputs, renders = screen.outputs, screen.renders
        # Some of what a test may ask of a figure, such as its colours, is set when it is drawn.
        screen.outputs, screen.renders = Outputs(Limits()), True
        try:
            yield
        finally:
            screen.outputs, screen.renders = outputs, renders
