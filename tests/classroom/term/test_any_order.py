"""The same downloads, in any order and any number of times, give one gradebook."""

import random
from dataclasses import replace

import pytest

NAMES = ("ann", "bob", "cat", "dan", "eve")
WEEKS = ("doubling", "tripling")
FILE_NAMES = {
    "canvas": "{name}_{late}{id}_{number}_hw.ipynb",
    "moodle": "{name}_{week}{id}_assignsubmission_file/hw.ipynb",
    "blackboard": "HW{week}_{name}_attempt_2026-03-{day:02}-09-00-00_hw.ipynb",
}


def made_up_term(folder, lms, chance):
    """Three downloads of each week, as students hand in, hand in again, and make mistakes."""
    downloads, number, expected = [], 100, {}
    for week, assignment in enumerate(WEEKS, start=1):
        latest = {}
        for day in (1, 2, 3):
            for index, name in enumerate(NAMES, start=1):
                if day < 3 and chance.random() < 0.4:
                    continue
                points, accident = chance.randrange(1, 5), chance.random()
                content = folder.work(points, assignment)
                # Only the last two students slip, so that most of a full download is sound.
                if index > 3 and day > 1 and accident < 0.6:
                    content = folder.work(9, WEEKS[2 - week]) if day == 3 else b"{cut off"
                else:
                    expected[name, assignment] = points
                number += 1
                late = "LATE_" if day == 3 else ""
                parts = {"name": name, "id": index, "week": week, "day": day}
                latest[name] = FILE_NAMES[lms].format(**parts, late=late, number=number), content
            if latest:
                downloads.append(folder.zip(f"{week}-{day}.zip", dict(latest.values()), day))
    return downloads, expected


@pytest.mark.parametrize("lms", FILE_NAMES)
@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))]
)
def test_order_and_repeats_change_no_grade(folder, lms, seed):
    chance = random.Random(f"{lms}{seed}")
    downloads, expected = made_up_term(folder, lms, chance)
    counts = "latest" if seed == 0 else chance.choice(["latest", "best", "latest on time"])
    policy = f"counts: {counts}\nlate_penalty: 10% per day\npenalise_canvas: yes\n"
    policy += "assignments:\n  tripling:\n    due: 2026-03-02 12:00 UTC\n"

    def gradebook(name, runs):
        own = replace(folder, name=name)
        own.policy(policy)
        for paths in runs:
            own.grade(*paths)
        with own.store() as store:
            points = {
                (it.student, it.assignment): got.questions[0].score for it, got in store.results()
            }
        late = {key: it.late for key, it in own.submissions().items()}
        return points, late, [own.totals(week) for week in WEEKS], sorted(set(own.concerns()))

    at_once = gradebook("at once", [downloads])
    if counts == "latest":
        assert {(key[:3], week): it for (key, week), it in at_once[0].items()} == expected
    assert gradebook("backwards", [[each] for each in reversed(downloads)]) == at_once
    shuffled = chance.sample(downloads * 2, k=2 * len(downloads))
    runs = [shuffled[start : start + 2] for start in range(0, len(shuffled), 2)]
    assert gradebook("shuffled", runs) == at_once
