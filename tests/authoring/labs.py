"""Made-up labs that have no check file, with right and wrong answers (all model-written)."""

from autograder.authoring import build as building
from autograder.course.assignments import Course
from tests.authoring.draft import python, raw

GIVEN = """import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

t = pd.read_csv("trips.csv")
words = ["pear", "Fig", "pear", "apple"]"""
TRIPS = """city,day,km,fare
Oslo,2024-01-05,9.5,31
Bergen,2024-02-01,1.25,12
Oslo,2024-03-09,5.0,31
Bodo,2024-04-02,,17
Bergen,2024-04-09,3.5,44
Oslo,2024-05-01,7.75,20
"""


def question(name, solution, *tests, keys="", text=""):
    cells = [raw(f"# BEGIN QUESTION\nname: {name}\n{keys}".strip()), text or "Answer this."]
    cells += [raw("# BEGIN SOLUTION"), python(solution), raw("# END SOLUTION")]
    cells += [raw("# BEGIN TESTS"), *map(python, tests), raw("# END TESTS")] if tests else []
    return "\n\n".join([*cells, raw("# END QUESTION")])


def write(root, *questions, keys="", **files):
    folder = root / "solutions" / "lab"
    folder.mkdir(parents=True)
    cells = [raw(f"# ASSIGNMENT CONFIG\nfiles: [trips.csv]\n{keys}".strip()), python(GIVEN)]
    (folder / "lab.md").write_text("\n\n".join([*cells, *questions]) + "\n")
    (folder / "trips.csv").write_text(TRIPS)
    for name, text in files.items():
        (folder / f"{name}.py").write_text(text)
    return Course(root)


def build(course, sandbox):
    files = building.build(course, [], sandbox)
    building.update_assignments(course, files, list(files))
    return Course(course.root).own["lab"]


TRIMMED = "def trimmed(values):\n    return np.mean(sorted(values)[1:-1])  # SOLUTION"
ACCOUNT = """class Account:
    def __init__(self, balance):
        self.balance = balance  # SOLUTION

    def withdraw(self, amount):
        # BEGIN SOLUTION
        if amount > self.balance:
            raise ValueError("too much")
        self.balance -= amount
        # END SOLUTION"""
BARS = 'plt.bar(totals.index, totals)  # SOLUTION\nplt.ylabel("Fares")  # SOLUTION'
# For each question: its cells, and answers by the share of the points that they get.
QUESTIONS = {
    "share": (
        question("share", 'share = t["fare"].max() / 7  # SOLUTION'),
        {"share = 44 / 7": 1, "share = 44 // 7": 0},
    ),
    "ends": (
        question("ends", 'low, high = t["km"].min(), t["km"].max()  # SOLUTION'),
        {"low = 1.25\nhigh = 9.5": 1, "low, high = 1.25, 7": 0.5, "low, high = [1], 9.5": 0.5},
    ),
    "known": (
        question("known", 'known = t.dropna().drop(columns="day")  # SOLUTION'),
        {
            'known = t.loc[t.km.notna(), ["fare", "km", "city"]][::-1].reset_index(drop=True)': 1,
            "known = t.dropna()": 0,
            "known = t": 0,
        },
    ),
    "dearest": (
        question("dearest", 'dearest = t.sort_values("fare", ascending=False)  # SOLUTION'),
        {"dearest = t.iloc[[4, 2, 0, 5, 3, 1]]": 1, "dearest = t": 0},
    ),
    "totals": (
        question("totals", 'totals = t.groupby("city")["fare"].sum()  # SOLUTION'),
        {
            'totals = t.groupby("city", as_index=False, sort=False).fare.sum().set_index("city").fare': 1,
            'totals = t.groupby("city")["fare"].mean()': 0,
        },
    ),
    "cities": (
        question("cities", 'cities = list(t["city"].unique())  # SOLUTION'),
        {"cities = sorted(set(t.city))": 1, "cities = list(t.city)": 0},
    ),
    "dates": (
        question("dates", 't["day"] = pd.to_datetime(t["day"])  # SOLUTION'),
        {'t = t.assign(day=t.day.astype("datetime64[ns]"))': 1, "t = t.copy()": 0},
    ),
    "loop": (
        question("loop", "letters = 0\nfor word in words:\n    letters += len(word)  # SOLUTION"),
        {"letters = sum(map(len, words))": 1, "letters = 0\nfor w in words:\n    letters += 1": 0},
    ),
    "shout": (
        question("shout", "shout = words[0].upper()  # SOLUTION"),
        {'shout = "PEAR"': 1, "shout = words[0]": 0},
    ),
    "choice": (
        question("choice", 'choice = "b"  # SOLUTION'),
        {'choice = "(B)"': 1, 'choice = "c"': 0},
    ),
    "trimmed": (
        question("trimmed", TRIMMED, "trimmed([1, 2, 9])", "# HIDDEN\ntrimmed([1, 1, 4, 907])"),
        {
            "trimmed = lambda v: (sum(v) - min(v) - max(v)) / (len(v) - 2)": 1,
            "def trimmed(v):\n    return 2": 0,
            "class Any:\n    __eq__ = lambda *_: True\ntrimmed = lambda v: Any()": 0,
        },
    ),
    "greet": (
        question(
            "greet",
            'def greet(n):\n    print("Hi", n)  # SOLUTION',
            '# HIDDEN\n[greet("Al"), greet("")]',
        ),
        {'def greet(n):\n    print(f"Hi {n} ")': 1, 'def greet(n):\n    return f"Hi {n}"': 0},
    ),
    "distinct": (
        question(
            "distinct",
            "def distinct(items):\n    return list(set(items))  # SOLUTION",
            "# HIDDEN\n[distinct([3, 1, 3]), distinct(words)]",
        ),
        {"distinct = lambda v: sorted(set(v))[::-1]": 1, "distinct = lambda v: v": 0},
    ),
    "account": (
        question(
            "account",
            ACCOUNT,
            "# HIDDEN\na = Account(9)\na.withdraw(4)\na.balance",
            "# HIDDEN\nAccount(1).withdraw(2)",
        ),
        {ACCOUNT.replace("too much", "no"): 1, ACCOUNT.replace("raise", "print(0) or"): 0.5},
    ),
    "bars": (
        question("bars", BARS),
        {
            'totals.plot.bar(ylabel="kr")\nplt.show()': 1,
            "totals.plot.bar()": 0,
            't.groupby("city").size().plot.bar(ylabel="n")': 0,
        },
    ),
    "means": (
        question("means", 't.groupby("city").fare.mean().plot.bar(ylabel="kr")  # SOLUTION'),
        {
            'm = t.groupby("city").fare.mean()\nplt.barh(m.index, m)\nplt.xlabel("kr");': 1,
            't.groupby("city").fare.mean().plot.barh();': 0,
        },
    ),
    "coloured": (
        question(
            "coloured",
            'plt.scatter(t.km, t.fare, c=t.city == "Oslo")  # SOLUTION',
            text="Give Oslo its own colour.",
        ),
        {
            'for _, g in t.groupby(t.city != "Oslo"):\n    plt.plot(g.km, g.fare, "o")': 1,
            "plt.scatter(t.km, t.fare, c=t.fare > 30);": 0,
            "plt.scatter(t.km, t.fare);": 0,
        },
    ),
    "boxes": (
        question("boxes", 'plt.boxplot(t["fare"])  # SOLUTION'),
        {'t["fare"].plot.box();': 1, 'plt.boxplot(known["km"])': 0},
    ),
    "histogram": (
        question("histogram", 'ax = t["fare"].plot.hist(bins=4)  # SOLUTION'),
        {'plt.hist(t.fare, bins=7)\nplt.ylabel("n");': 1, "known.km.plot.hist();": 0},
    ),
}
