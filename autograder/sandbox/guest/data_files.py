"""A rescue: give a data file to a path that is missing here and ends in that file's name."""

import ast
import builtins
import functools
import io
import os
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import numpy as np

from autograder.sandbox.wire.file_names import file_meant


def redirect_missing_paths(kernel: Any, paths: list[str]) -> None:
    """`paths` are absolute. Of two files with one name, the first is given."""

    def found(path: Any) -> Any:
        if not isinstance(path, str | PurePath):
            return path
        ours = file_meant(path, paths)
        return ours if ours and not _is_readable(path) else path

    def redirected(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def call(*arguments: Any, **options: Any) -> Any:
            return function(*map(found, arguments[:1]), *arguments[1:], **options)

        return call

    class WholePaths(ast.NodeTransformer):
        """For libraries that open files without Python's help, such as polars, and for URLs."""

        def visit_Constant(self, node: ast.Constant) -> ast.Constant:
            if isinstance(node.value, str):
                node.value = found(node.value)
            return node

    kernel.ast_transformers.append(WholePaths())
    # A path that is put together from parts is seen only when it is used.
    readers = {builtins: "open", io: "open", os: "stat", np: "loadtxt genfromtxt load"}
    for module, names in readers.items():
        for name in names.split():
            setattr(module, name, redirected(getattr(module, name)))
    kernel.user_ns["open"] = builtins.open


def _is_readable(path: str | PurePath) -> bool:
    try:
        os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
    except (OSError, ValueError):
        return False
    return True
