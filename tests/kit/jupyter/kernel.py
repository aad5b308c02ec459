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
from jupyter_client.manager import KernelManager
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


class Kernel:
    def __init__(self, client):
        self.client = client

    def run(self, source):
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

        reply = self.client.execute_interactive(
            source, output_hook=take, stop_on_error=False, timeout=300
        )
        shown.count = reply["content"]["execution_count"]
        return shown

    def open(self, folder):
        assert not self.run(AFRESH.format(folder=str(folder))).error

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
