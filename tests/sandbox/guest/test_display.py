import ast

import pytest

from autograder.sandbox.guest.display import omit_plotting


def rewritten(source):
    tree = ast.parse(source)
    omit_plotting(tree.body)
    return ast.unparse(tree)


def test_an_omitted_plot_still_works_out_its_arguments():
    source = "for n in sizes:\n    plt.plot(simulate(n), label=names.pop())"
    assert rewritten(source) == source.replace("plt.plot", "get_ipython().screen.note_plot")


@pytest.mark.parametrize(
    "line",
    [
        "top = plt.ylim()[1]",
        "plt.savefig('a.png')",
        "plt.style.use('bmh')",
        "def f():\n    plt.grid()",
    ],
)
def test_a_cell_that_may_need_its_figure_is_left_alone(line):
    source = ast.unparse(ast.parse(f"plt.plot(x)\n{line}"))
    assert rewritten(source) == source
