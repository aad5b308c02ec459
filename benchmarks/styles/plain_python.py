"""A student who knows some Python and no NumPy: lists, loops and the standard library."""

import math
import random
import statistics


def gauss_sum(n):
    total = 0
    while n > 0:
        total += n
        n -= 1
    return total


def sum_of_squares(n):
    return sum([k * k for k in range(n + 1)])


def proportion_heads(n):
    flips = [random.choice("HT") for _ in range(n)]
    return flips.count("H") / n


def biased_heads(n, p):
    flips = random.choices("HT", weights=[p, 1 - p], k=n)
    return flips.count("H") / n


def estimate_pi(n):
    hits = 0
    for _ in range(n):
        if math.hypot(random.uniform(-1, 1), random.uniform(-1, 1)) <= 1:
            hits += 1
    return 4 * hits / n


def average_rolls(sizes):
    return [statistics.fmean(random.randint(1, 6) for _ in range(n)) for n in sizes]


def simulated_chance(k, n, p, reps):
    counts = [sum(random.random() < p for _ in range(n)) for _ in range(reps)]
    return counts.count(k) / reps


def guess_cups(cups, milk_first):
    truth = ["milk"] * milk_first + ["tea"] * (cups - milk_first)
    guess = random.sample(truth, cups)
    return sum(guess[at] == truth[at] for at in range(cups))


def monty_hall(n, switch):
    wins = 0
    for _ in range(n):
        car, pick = random.randrange(3), random.randrange(3)
        opened = random.choice(list({0, 1, 2} - {car, pick}))
        if switch:
            (pick,) = {0, 1, 2} - {pick, opened}
        wins += pick == car
    return wins / n


def many_doors(n, doors):
    wins = 0
    for _ in range(n):
        car, pick = random.randrange(doors), random.randrange(doors)
        opened = random.choice(list(set(range(doors)) - {car, pick}))
        wins += random.choice(list(set(range(doors)) - {pick, opened})) == car
    return wins / n


def doubled_medians(gap, n, studies):
    samples = [[random.uniform(0, gap) for _ in range(n)] for _ in range(studies)]
    return [2 * statistics.median(sample) for sample in samples]


def shuffled_slopes(x, y, reps):
    x, y, slopes = [float(each) for each in x], [float(each) for each in y], []
    for _ in range(reps):
        random.shuffle(y)
        slopes.append(statistics.linear_regression(x, y).slope)
    return slopes
