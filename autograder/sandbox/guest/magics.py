"""The few magics that can't do in grading what they do in Jupyter."""

import re
import subprocess
from typing import Any

from IPython.core.magic import needs_local_scope, no_var_expand
from IPython.utils.text import SList

INSTALL = re.compile(r"\b(pip3?|conda|mamba|uv|apt|apt-get)\b.*\b(install|add)\b")
INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")
# These need a screen or a keyboard. The last five come with Jupyter's kernel, not with IPython.
IDLE = ("matplotlib", "gui", "debug", "pdb", "autosave", "clear", "less", "more", "man")
TIMEIT_OPTIONS = re.compile(r"(\s*-([nrpv]\s*\w+|[tcqo]+)(?=\s|$))*")
SHELL_OUTPUT_BYTES = 100_000


def replace_magics(shell: Any) -> None:
    timeit = shell.find_line_magic("timeit")

    def install(line: str) -> None:
        shell.remark = "install"

    @no_var_expand
    @needs_local_scope
    def time_briefly(line: str, cell: str | None = None, local_ns: Any = None) -> Any:
        """Left to itself, `%timeit` repeats the code for seconds on end."""
        options = TIMEIT_OPTIONS.match(line)
        if options and "-n" not in options[0]:
            shell.remark = "timeit"
            line = f"-n 1 {line}" if "-r" in options[0] else f"-n 1 -r 1 {line}"
        return timeit(line, cell, local_ns=local_ns)

    def run(command: str) -> str:
        if INSTALL.search(command):
            shell.remark = "install"
            return ""
        if command.rstrip().endswith("&"):
            subprocess.Popen(command.rstrip(" &"), shell=True)
            return ""
        pipes: Any = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, shell=True, **pipes) as process:
            assert process.stdout is not None
            output: bytes = process.stdout.read(SHELL_OUTPUT_BYTES)
        shell.user_ns["_exit_code"] = process.returncode
        return output.decode(errors="replace")

    def system(command: str) -> None:
        print(run(shell.var_expand(command, depth=1)), end="")

    def getoutput(command: str, split: bool = True, depth: int = 0) -> Any:
        output = run(shell.var_expand(command, depth=depth + 1))
        return SList(output.splitlines()) if split else output

    shell.system, shell.getoutput = system, getoutput
    shell.register_magic_function(time_briefly, "line_cell", "timeit")
    for name in INSTALLERS:
        shell.register_magic_function(install, magic_name=name)
    for name in IDLE:
        shell.register_magic_function(lambda line: None, magic_name=name)
