"""A student's computer: a Python of its own with only the scientific stack, and a kernel in it."""

import json
import subprocess
import sysconfig
import tempfile
import venv
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager, KernelManager
from nbclient import NotebookClient
from packaging.requirements import Requirement

STACK = ["ipykernel", "numpy", "pandas", "scipy", "matplotlib"]
# Each notebook starts with no names, and with none of the last one's checks or plot settings.
AFRESH = """
import os, sys, matplotlib.style
for name in [name for name in sys.modules if name.split(".")[0] == "selfcheck"]:
    del sys.modules[name]
matplotlib.style.use("default")
os.chdir({folder!r})
get_ipython().reset()
"""
# A check's limits are in clock time, which a busy machine could use up on a right answer.
UNHURRIED = """
import selfcheck.kit.jupyter.notebook as limits
limits.CALL_SECONDS = limits.DRAW_SECONDS = limits.PICTURE_SECONDS = 120
del limits
"""


def make_environment(folder):
    """Links to the stack's installed files stand in for a download. Gives the new Python."""
    venv.create(folder, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", vars={"base": str(folder)}))
    waiting, seen = list(STACK), set()
    while waiting:
        package = distribution(waiting.pop())
        if package.name not in seen:
            seen.add(package.name)
            needs = map(Requirement, package.requires or [])
            waiting += [n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})]
            for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
                if not (site / top).exists():
                    (site / top).symlink_to(package.locate_file(top))
    return folder / "bin" / "python"


@dataclass
class Shown:
    text: str = ""
    html: str = ""
    markdown: str = ""
    error: str = ""
    pictures: int = 0
    # The number in the brackets beside the cell.
    count: int = 0
    # "Run All" goes on only after "ok".
    status: str = ""


class Kernel:
    def __init__(self, client):
        self.client = client

    def run(self, source, *, stop_on_error=False, **metadata):
        """Run a cell. JupyterLab gives its `cellId`, and any `deletedCells`, as metadata."""
        shown = Shown()

        def take(message):
            content = message["content"]
            data = content.get("data", {})
            shown.text += content.get("text", "") + data.get("text/plain", "")
            shown.html += data.get("text/html", "")
            shown.markdown += data.get("text/markdown", "")
            shown.pictures += "image/png" in data
            if message["msg_type"] == "error":
                shown.error = f"{content['ename']}: {content['evalue']}"

        self.client.session.metadata = metadata
        reply = self.client.execute_interactive(
            source, output_hook=take, stop_on_error=stop_on_error, timeout=300
        )["content"]
        # For a moment after an error that stops the run, the kernel drops the cells that arrive.
        if reply["status"] == "aborted":
            return self.run(source, stop_on_error=stop_on_error, **metadata)
        shown.count, shown.status = reply["execution_count"], reply["status"]
        return shown

    def open(self, folder):
        assert not self.run(AFRESH.format(folder=str(folder))).error

    def allow_ample_time(self):
        assert not self.run(UNHURRIED).error

    def run_all(self, cells):
        return [(cell.source, self.run(cell.source)) for cell in cells if cell.is_code]


@contextmanager
def start_kernel(python, folder):
    specs = python.parents[1] / "kernels"
    (specs / "student").mkdir(parents=True, exist_ok=True)
    argv = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec = {"argv": [*argv, "--HistoryManager.enabled=False"], "display_name": "Student"}
    (specs / "student" / "kernel.json").write_text(json.dumps(spec))
    # The path of a socket must be short.
    sockets = tempfile.TemporaryDirectory()
    manager = KernelManager(
        kernel_name="student",
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[str(specs)]),
        # A free port could be taken by another process before the kernel has started.
        transport="ipc",
        ip=f"{sockets.name}/kernel",
    )
    manager.start_kernel(cwd=folder, stderr=subprocess.DEVNULL)
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=300)
        yield Kernel(client)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
        sockets.cleanup()


def execute_notebook(notebook, folder, **options):
    """Run all of a notebook in a new kernel of this Python, and keep its outputs in it."""
    with tempfile.TemporaryDirectory() as sockets:
        manager = AsyncKernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            transport="ipc",
            ip=f"{sockets}/kernel",
        )
        client = NotebookClient(
            notebook,
            km=manager,
            startup_timeout=300,
            # Output that comes later than this after its cell's reply is dropped.
            iopub_timeout=300,
            extra_arguments=["--HistoryManager.enabled=False"],
            **options,
        )
        client.execute(cwd=str(folder), cleanup_kc=True)
