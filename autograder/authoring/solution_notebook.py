"""A handout with the solutions filled in and every cell run, for after the deadline."""

import tempfile
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from autograder.authoring.answers import solutions
from autograder.authoring.student_files import save
from autograder.course.assignments import Assignment
from autograder.disk import Files
from autograder.errors import UserError

KERNEL_OPTIONS = [
    # A saved slider shows nothing, so have the picture that stands in for it.
    "--IPKernelApp.exec_lines=__import__('sys').modules['ipywidgets'] = None",
    "--IPKernelApp.log_level=ERROR",
    "--HistoryManager.enabled=False",
]


def solution_notebook(assignment: Assignment, built: Files) -> bytes:
    notebook: Any = nbformat.reads(built[assignment.handout_path.name].decode(), as_version=4)
    sources = solutions(assignment)
    for cell in notebook.cells:
        cell.source = sources.get(cell.id, cell.source)
    # With no folders to search, the kernel is this Python and not one that the user has set up.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    seconds = round(assignment.master.limits.notebook_seconds)
    client = NotebookClient(
        notebook, kernel, timeout=seconds, record_timing=False, extra_arguments=KERNEL_OPTIONS
    )
    with tempfile.TemporaryDirectory() as folder:
        save(Path(folder), built)
        try:
            client.execute(cwd=folder, cleanup_kc=True)
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            problem = f"{assignment.master.path}:1: the solution does not run in Jupyter. {error}"
            raise UserError(problem) from error
    return f"{nbformat.writes(notebook)}\n".encode()
