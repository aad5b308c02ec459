"""A made-up master as it is written for Otter Assign, with saved outputs and Otter's config."""

from tests.grading.adopted.made_up import SECRET, cell, write_notebook

CONFIG = """# ASSIGNMENT CONFIG
name: lab-01
config_file: shared.yml
requirements: requirements.txt
export_cell: {pdf: false}
generate: {seed: 7, points_possible: 20, show_stdout: true}
autograder_files: [key.txt]"""
HIDDEN = f"""\"\"\" # BEGIN TEST CONFIG
hidden: true
points: 3
failure_message: Try a large number.
\"\"\" # END TEST CONFIG
assert double({SECRET}) == int(open('key.txt').read())"""


def showing(source, text):
    output = {"output_type": "execute_result", "data": {"text/plain": text}, "metadata": {}}
    return cell(source) | {"outputs": [output | {"execution_count": 1}]}


def block(name, *cells):
    return [cell(f"# BEGIN {name}", "raw"), *cells, cell(f"# END {name}", "raw")] if cells else []


def question(settings, solution, *tests):
    return [
        cell(f"# BEGIN QUESTION\n{settings}", "raw"),
        cell("Answer this.", "markdown"),
        *block("SOLUTION", *filter(None, [solution])),
        *block("TESTS", *tests),
        cell("# END QUESTION", "raw"),
    ]


CELLS = [
    cell(CONFIG, "raw"),
    "import otter\nimport random\ngrader = otter.Notebook()",
    *question(
        "name: q1\npoints: 4\ncheck_cell: false",
        "def double(n):\n    return 2 * n  # SOLUTION",
        showing("double(2)", "4"),
        HIDDEN,
    ),
    *question(
        "name: q2\npoints: {each: 2}",
        "random.seed(7)  # SEED\ndraw = random.random()  # SOLUTION",
        "0 < draw < 1",
        showing("# HIDDEN\nround(draw, 3)", "0.324"),
    ),
    *question(
        "name: q3", "draw = int(open('one.txt').read()) / 2  # SOLUTION", "assert draw == 0.5"
    ),
    *question("name: q4", None, "# HIDDEN\nassert double(-1) == -2"),
    *question("name: q5\nmanual: true\npoints: 0", cell("Because.", "markdown")),
]


def write(root, cells=CELLS):
    folder = write_notebook(root / "solutions" / "lab" / "lab.ipynb", cells).parent
    (folder / "shared.yml").write_text("files: [one.txt]\nsolutions_pdf: true")
    (folder / "one.txt").write_text("1")
    (folder / "key.txt").write_text(str(2 * int(SECRET)))
    return folder
