"""Take version 0.2.0 and today's through the same random term, and compare their tables.

    uv run python -m benchmarks.old_against_new [FIRST_SEED [LAST_SEED [STEPS]]]

Each step is done to three folders: one that the release keeps, one that today's version keeps, and
one that today's version takes over from the release halfway. Each student's first difference is
printed after the step that led to it, and the exit code is the number of terms that have one. All
students are made up.

These differences are meant. Most are because 0.2.0 kept marks by student, and moved them.

- A mark or an override holds up only a later attempt, and under `counts: best` none.
- A mark stays with its work through a join, a split and their taking back. So does its taking back.
- A mark that waits does so for a whole group, and for a student who is joined to its work.
- A mark that is given on one member's page is theirs alone, even if they handed the work in.
- A choice of attempt holds under any of a student's names.
- Work that is split off gets neither its first name's group nor whoever got an earlier split.
- An accepted stray waits for its time of handing in, if a rule needs that.
"""

import random
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby, product
from pathlib import Path

from benchmarks.released import ReleasedReview, install_release
from tests.classroom.driver import (
    Folder,
    Refused,
    as_number,
    blackboard,
    canvas,
    moodle,
    write_weeks,
)

NAMES = ("ann", "bob", "cat", "dan")
WEEKS = ("hw1", "hw2")
WORDS = ("", "It is the mean.", "As for a die.", "I do not know.")
DECISIONS = ["choose", "accept", "dismiss", "split", "take_back"]
DIFFERS = "!!"
SCORE_COLUMNS = ("score", "possible", "outcome")


@dataclass
class Step:
    """A command, or else an action in the review. What it gives is compared too."""

    words: str
    action: Callable
    in_review: bool = False


def grade(folder: Folder, path: Path | None = None, policy: str = "") -> None:
    if policy:
        folder.policy(policy)
    folder.grade(*filter(None, [path]))


@dataclass
class Term:
    """Makes up steps that fit what the release's folder now holds."""

    old: Folder
    chance: random.Random
    lms: str
    day: int = 0
    # For each week and name, the last file that they gave the LMS.
    latest: dict = field(default_factory=dict)
    downloads: list = field(default_factory=list)
    rules: dict = field(default_factory=dict)
    exported: dict = field(default_factory=dict)

    def make_steps(self) -> Iterator[Step]:
        yield self.download()
        commands = [self.download, self.download, self.email, self.repeat, self.policy, self.export]
        actions = (
            [self.mark] * 4 + [self.override] * 2 + [self.decide] * 4 + [self.join, self.rubric]
        )
        while True:
            for _ in range(self.chance.randrange(1, 6)):
                yield self.chance.choice(actions)()
            yield self.chance.choice(commands)()

    def make_work(self, week: str) -> tuple[str, dict]:
        points, words = self.chance.randrange(2, 9), self.chance.choice(WORDS)
        if self.chance.random() < 0.1:
            return f"{week} in doubt {words!r}", self.old.in_doubt(words, week)
        return f"{week} {points} {words!r}", self.old.work(points, words, week)

    def download(self) -> Step:
        self.day += 1
        week, told = self.chance.choice(WEEKS), []
        latest = self.latest.setdefault(week, {})
        for number, name in enumerate(NAMES, start=1):
            if name not in latest or self.chance.random() < 0.4:
                is_stray = number == len(NAMES) and self.chance.random() < 0.3
                what, work = self.make_work(WEEKS[week == "hw1"] if is_stray else week)
                file = week + blackboard(name, f"{self.day:02}-09-00")
                if self.lms == "canvas":
                    late = "LATE_" * (self.day > 2)
                    file = canvas(f"{name}_{late}{number}", 10 * self.day + number)
                elif self.lms == "moodle":
                    file = moodle(self.key(name, week))
                latest[name] = file, work
                told.append(f"{name} {what}")
        path = self.old.zip(f"{self.day}.zip", dict(latest.values()), self.day)
        self.downloads.append(path)
        return Step(f"grade {path.name}: {'; '.join(told)}", partial(grade, path=path))

    def email(self) -> Step:
        self.day += 1
        week = self.chance.choice(WEEKS)
        name = self.chance.choice(
            [self.key(self.chance.choice(NAMES), week), "alex", "alex", "sam"]
        )
        what, work = self.make_work(week)
        path = self.old.plain(f"mail{self.day}", {f"{name}.ipynb": work})
        return Step(f"grade {path.name}: {name} {what}", partial(grade, path=path))

    def repeat(self) -> Step:
        path = self.chance.choice(self.downloads)
        return Step(f"grade {path.name} again", partial(grade, path=path))

    def key(self, name: str, week: str = "hw2") -> str:
        """Moodle's ids differ from week to week."""
        prefix = week[-1] if self.lms == "moodle" else ""
        return name if self.lms == "blackboard" else f"{name}_{prefix}{NAMES.index(name) + 1}"

    def policy(self) -> Step:
        ann, bob = self.key("ann"), self.key("bob")
        choices = {
            "counts": ["latest", "best", "latest on time"],
            "late_penalty": ["none", "10%", "10% per day"],
            "assignments": [
                "{hw1: {due: 2026-03-02 17:00 -05:00}}",
                f"{{hw1: {{due: 2026-03-01 17:00 -05:00}}, hw2: {{groups: {{A: [{ann}, {bob}]}}}}}}",
            ],
        }
        if self.lms == "moodle":
            # Under a late rule its work now waits for a worksheet, where 0.2.0 took it as on time.
            choices.update(counts=["latest", "best"], late_penalty=["none"])
        for setting in self.chance.sample(sorted(choices), 2):
            self.rules[setting] = self.chance.choice(choices[setting])
        text = "".join(f"{setting}: {value}\n" for setting, value in self.rules.items())
        return Step(f"policy {self.rules}", partial(grade, policy=text))

    def export(self) -> Step:
        """The LMS's gradebook has what the release last exported."""
        week = self.chance.choice(sorted(self.latest))
        held = dict(self.exported.setdefault(week, {}))
        column, key = f"{week} [Total Pts: 10 Score] |7", "Username"
        text = f"Last Name,First Name,Username,{column}\n"
        text += "".join(f"{name},A,{name},{held.get(name, '')}\n" for name in NAMES)
        if self.lms == "canvas":
            column, key = f"{week} (7)", "SIS Login ID"
            text = f"Student,ID,SIS Login ID,{column}\n    Points Possible,,,10\n"
            text += "".join(f"{it},{n},{it},{held.get(it, '')}\n" for n, it in enumerate(NAMES, 1))
        elif self.lms == "moodle":
            column, key = "Grade", "Full name"
            text = "Identifier,Full name,Grade,Maximum Grade,Last modified (grade)\n"
            for name in NAMES:
                text += (
                    f"Participant {self.key(name, week)[-2:]},{name},{held.get(name, '')},10,-\n"
                )

        def export(folder: Folder) -> dict:
            rows = folder.export(text, "--assignment", week, code=None)
            grades = held | {
                row[key]: as_number(row[column]) for row in rows if row[key] and row[column]
            }
            if folder is self.old:
                self.exported[week] = grades
            return grades

        return Step(f"export {week}", export)

    def pick_sheet(self) -> tuple[str, str]:
        sheets = {(row["student"], row["assignment"]) for row in self.old.table("scores")}
        return self.chance.choice(sorted(sheet for sheet in sheets if sheet[1]))

    def mark(self) -> Step:
        student, week = self.pick_sheet()
        given = self.chance.choice(
            [{"met": [0]}, {"met": [1]}, {"met": [0, 1]}, {"score": 0.5}, {}]
        )
        return self.act("mark", student, f"why_{week}", **given)

    def override(self) -> Step:
        student, week = self.pick_sheet()
        score = self.chance.choice([None, 0, 3.5, 7.5])
        return self.act("mark", student, f"f_{week}", score, "Explained.")

    def decide(self) -> Step:
        """Press one of the buttons that the release's page for some student will then have."""
        students = sorted({row["student"] for row in self.old.table("files")} - {""})
        self.chance.shuffle(students)
        kinds = self.chance.sample(DECISIONS, len(DECISIONS))
        step = Step("no decision", lambda review: None, in_review=True)

        def choose_and_press(review: ReleasedReview) -> object:
            pages = {}
            for student in students:
                # One whose name a join has just ended has no page.
                with suppress(LookupError, Refused):
                    pages[student] = review.attempts(student)
            for kind, student in product(kinds, pages):
                if pages[student].select(f"[data-kind={kind}]"):
                    chosen = self.act("press", student, kind)
                    step.words, step.action = chosen.words, chosen.action
                    return step.action(review)
            step.action = lambda review: None
            return None

        step.action = choose_and_press
        return step

    def join(self) -> Step:
        plain = [row["student"] for row in self.old.table("gradebook")]
        other = self.chance.choice([key for key in plain if key[:3] not in NAMES] or plain)
        return self.act("join", self.key(self.chance.choice(NAMES)), other, confirm=True)

    def rubric(self) -> Step:
        question, place = f"why_{self.pick_sheet()[1]}", self.chance.randrange(2)
        return self.act("edit_item", question, place, points=self.chance.choice([0.25, 0.5, 1.5]))

    def act(self, method: str, *arguments: object, **options: object) -> Step:
        def act(review: object) -> str:
            try:
                getattr(review, method)(*arguments, **options)
            except (Refused, LookupError):
                return "refused"
            return ""

        return Step(f"{method} {arguments} {options or ''}", act, in_review=True)


def read_tables(folder: Folder) -> dict:
    """Give each cell that a grade is in, by where it stands."""
    cells: dict = {}
    for row in folder.table("scores"):
        cells[row["student"], row["assignment"], row["question"]] = [
            row[it] for it in SCORE_COLUMNS
        ]
    for week in WEEKS:
        cells |= {(student, week, "total"): total for student, total in folder.totals(week).items()}
    for row in folder.table("files"):
        if row["status"] == "graded":
            cells[row["student"], row["assignment"], "file"] = Path(row["path"]).name, row["late"]
    return cells


def compare_tables(old: Folder, new: Folder, known: set[tuple[str, str]]) -> list[str]:
    """Give the differences for students who have had none in this folder, and add them to `known`."""
    before, now = read_tables(old), read_tables(new)
    places = [
        place
        for place in sorted(before.keys() | now.keys())
        if before.get(place) != now.get(place) and (new.name, place[0]) not in known
    ]
    known.update((new.name, place[0]) for place in places)
    return [f"{DIFFERS} {new.name}: {it} was {before.get(it)}, is {now.get(it)}" for it in places]


def try_term(course: Path, top: Path, seed: int, length: int) -> Iterator[str]:
    """Give a line for each step of one term, and for each difference."""
    chance = random.Random(seed)
    old = Folder(course, top, "old", program=install_release(), visitor=ReleasedReview)
    folders, known, done = [old, Folder(course, top, "new")], set(), 0
    steps = Term(old, chance, chance.choice(["canvas", "blackboard", "moodle"])).make_steps()
    for in_review, sitting in groupby(steps, lambda step: step.in_review):
        with ExitStack() as stack:
            users = [stack.enter_context(it.review()) if in_review else it for it in folders]
            for step in sitting:
                outcomes = [step.action(user) for user in users]
                done += 1
                yield f"{step.words} {outcomes[0] or ''}"
                if any(outcome != outcomes[0] for outcome in outcomes):
                    yield f"{DIFFERS} The outcomes are {outcomes}"
        if done >= length // 2 and len(folders) == 2:
            yield "upgrade"
            folders.append(replace(folders[1], name="upgraded"))
            shutil.copytree(old.out, folders[2].out)
            folders[2].grade()
        for new in folders[1:]:
            yield from compare_tables(old, new, known)
        if done >= length:
            return


def main(first: int = 0, last: int | None = None, length: int = 30) -> int:
    differing = 0
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        course = write_weeks(top / "course")
        Folder(course, top, program=install_release()).smac("build")
        for seed in range(first, (first if last is None else last) + 1):
            lines = list(try_term(course, top / str(seed), seed, length))
            found = any(line.startswith(DIFFERS) for line in lines)
            print(f"Seed {seed}:", *(lines if found else ["the same"]), sep="\n  ", flush=True)
            differing += found
    return differing


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
