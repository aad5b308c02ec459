"""A student who asks NumPy for one number at a time, which is the slowest common way."""

import numpy as np


def gauss_sum(n):
    return np.cumsum(np.arange(n + 1))[-1]


def proportion_heads(n):
    heads = 0
    for _ in range(n):
        heads = heads + np.random.randint(0, 2)
    return heads / n


def biased_heads(n, p):
    return np.mean([np.random.binomial(1, p) for _ in range(n)])


def estimate_pi(n):
    inside = []
    for _ in range(n):
        x, y = np.random.uniform(-1, 1), np.random.uniform(-1, 1)
        inside.append(np.sqrt(x**2 + y**2) < 1)
    return 4 * np.mean(inside)


def average_rolls(sizes):
    means = np.array([])
    for n in sizes:
        means = np.append(means, np.mean([np.random.randint(1, 7) for _ in range(n)]))
    return means


def simulated_chance(k, n, p, reps):
    return np.mean([np.sum(np.random.rand(n) < p) == k for _ in range(reps)])


def guess_cups(cups, milk_first):
    truth = np.arange(cups) < milk_first
    return np.sum(np.random.permutation(truth) == truth)


def monty_hall(n, switch):
    wins = 0
    for _ in range(n):
        car, pick = np.random.choice([1, 2, 3]), np.random.choice([1, 2, 3])
        opened = np.random.choice([door for door in [1, 2, 3] if door not in (car, pick)])
        wins += (6 - pick - opened if switch else pick) == car
    return wins / n


def many_doors(n, doors):
    wins = 0
    for _ in range(n):
        car, pick = np.random.choice(doors), np.random.choice(doors)
        opened = np.random.choice([door for door in range(doors) if door not in (car, pick)])
        left = [door for door in range(doors) if door not in (pick, opened)]
        wins += np.random.choice(left) == car
    return wins / n


def doubled_medians(gap, n, studies):
    estimates = np.zeros(studies)
    for study in range(studies):
        estimates[study] = 2 * np.median([gap * np.random.rand() for _ in range(n)])
    return estimates


def sample_means(mu, n, studies):
    return np.array([np.mean([np.random.poisson(mu) for _ in range(n)]) for _ in range(studies)])


def shuffled_slopes(x, y, reps):
    return np.array([np.polyfit(x, np.random.permutation(y), 1)[0] for _ in range(reps)])
