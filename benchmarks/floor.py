"""The floor: the students' cells alone, in one warm process, with each figure drawn once."""

import io
import json
import sys
import time
import warnings
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any
from unittest.mock import Mock

from matplotlib import pyplot


def show_figures() -> None:
    for number in pyplot.get_fignums():
        pyplot.figure(number).savefig(io.BytesIO(), format="png")
    pyplot.close("all")


def run_cells(path: Path) -> None:
    namespace: dict[str, Any] = {}
    for cell in json.loads(path.read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            with suppress(Exception), redirect_stdout(io.StringIO()):
                exec(cell["source"], namespace)
            show_figures()


def main() -> None:
    warnings.simplefilter("ignore")
    pyplot.switch_backend("agg")
    sys.modules["selfcheck"] = Mock()
    paths = sorted(Path(sys.argv[1]).glob("*/*.ipynb"))
    for path in {path.name: path for path in paths}.values():
        run_cells(path)
    started = time.process_time()
    for path in paths:
        run_cells(path)
    print((time.process_time() - started) / len(paths))


if __name__ == "__main__":
    main()
