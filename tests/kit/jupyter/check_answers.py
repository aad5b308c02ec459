"""Put many answers through the `grader` in one IPython. It runs in a student's Python, not ours.

Run it in the folder of handouts. It reads a list of notebooks as JSON, each a list of steps, and
writes to the file that is named what the check said of each answer.
"""

import copy
import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

DATA = (np.ndarray, pd.DataFrame, pd.Series, list)


def run(shell, source):
    with capture_output():
        shell.run_cell(source, store_history=True)
    plt.close("all")


def check(shell, answer):
    """Check one answer, and then leave the notebook as it was."""
    import selfcheck.kit.jupyter.notebook

    # A busy machine must not fail a right answer, and an endless wrong one must not hold us up.
    selfcheck.kit.jupyter.notebook.CALL_SECONDS = 600 if answer["is_right"] else 0.5
    names, grader = shell.user_ns, shell.user_ns["grader"]
    before, runs = dict(names), grader._log.runs
    names.update(
        {k: copy.copy(v) for k, v in names.items() if k[0].islower() and isinstance(v, DATA)}
    )
    run(shell, answer["source"])
    feedback = grader.check(answer["question"])
    names.clear()
    names.update(before)
    grader._log.runs = runs
    return {**answer, "state": feedback.cards[0].state, "text": repr(feedback)}


def main():
    sys.path.insert(0, "")
    plt.switch_backend("agg")
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    said = []
    for steps in json.load(sys.stdin):
        shell.reset(new_session=False)
        for step in steps:
            if isinstance(step, str):
                run(shell, step)
            else:
                said.append(check(shell, step))
    Path(sys.argv[1]).write_text(json.dumps(said), encoding="utf-8")


if __name__ == "__main__":
    main()
