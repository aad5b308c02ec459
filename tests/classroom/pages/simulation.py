"""How often the report's flags and intervals are right: `python -m tests.classroom.pages.simulation`."""

import numpy as np

from autograder.classroom.pages.difficulty import difficulties, strong_students_fail


def simulate(rng, students, questions, *, spread=1.0, uneven=0.0, first_slope=None):
    """Answers and true difficulties. `uneven` is the sd of the questions' log slopes."""
    ability = rng.normal(0, spread, (students, 1))
    difficulty = rng.uniform(-2, 1, questions)
    slope = rng.lognormal(0, uneven, questions)
    if first_slope is not None:
        slope[0], difficulty[0] = first_slope, 0.75
    chance = 1 / (1 + np.exp(difficulty - 0.75 - slope * ability))
    return (rng.random(chance.shape) < chance).astype(float), difficulty


def false_alarms(rng, runs, *size, **options):
    """The share of classes with any flag, though every question is sound."""
    flags = [strong_students_fail(simulate(rng, *size, **options)[0]) for _ in range(runs)]
    return np.mean([bool(each) for each in flags])


def power(rng, runs, *size, slope):
    classes = (simulate(rng, *size, first_slope=slope)[0] for _ in range(runs))
    return np.mean([0 in strong_students_fail(each) for each in classes])


def coverage(rng, runs, *size):
    hits = []
    for _ in range(runs):
        responses, truth = simulate(rng, *size)
        estimate, sd = difficulties(responses)
        hits.extend(abs(estimate - (truth - truth.mean())) < 1.96 * sd)
    return np.mean(hits)


if __name__ == "__main__":
    rng = np.random.default_rng(1)
    print(
        "students questions | false alarms: model, uneven, equals | found: flat, reversed | cover"
    )
    for size in [(30, 5), (200, 5), (200, 20), (1000, 5), (1000, 20)]:
        sound = [{}, {"uneven": 0.3}, {"spread": 0.2}]
        rates = [false_alarms(rng, 1000, *size, **options) for options in sound]
        rates += [power(rng, 300, *size, slope=slope) for slope in (0, -1)]
        print(*size, *(f"{rate:.1%}" for rate in [*rates, coverage(rng, 200, *size)]), sep="\t")
