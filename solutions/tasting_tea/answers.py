"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right(
        "binomial_chance",
        "scipy",
        """
        def binomial_chance(k, n, p):
            return stats.binom.pmf(k, n, p)
        """,
    ),
    right(
        "binomial_chance",
        "factorials",
        """
        def binomial_chance(k, n, p):
            ways = math.factorial(n) / (math.factorial(k) * math.factorial(n - k))
            return ways * p**k * (1 - p) ** (n - k)
        """,
    ),
    right(
        "binomial_chance",
        "own-factorial",
        """
        def binomial_chance(k, n, p):
            def factorial(m):
                return np.prod(np.arange(2, m + 1), dtype=float)
            return factorial(n) / factorial(k) / factorial(n - k) * p**k * (1 - p) ** (n - k)
        """,
    ),
    wrong(
        "binomial_chance",
        "one-order",
        """
        def binomial_chance(k, n, p):
            return p**k * (1 - p) ** (n - k)
        """,
        hint="number of orders",
    ),
    wrong(
        "binomial_chance",
        "swapped",
        """
        def binomial_chance(k, n, p):
            return stats.binom.pmf(k, n, 1 - p)
        """,
        hint="k failures",
    ),
    wrong(
        "binomial_chance",
        "cdf",
        """
        def binomial_chance(k, n, p):
            return stats.binom.cdf(k, n, p)
        """,
        hint="or fewer",
    ),
    wrong(
        "binomial_chance",
        "fair",
        """
        def binomial_chance(k, n, p):
            return math.comb(n, k) / 2**n
        """,
        hint="Use `p`",
    ),
    wrong(
        "binomial_chance",
        "comb-backwards",
        """
        def binomial_chance(k, n, p):
            return math.comb(k, n) * p**k * (1 - p) ** (n - k)
        """,
        hint="trials first",
    ),
    wrong(
        "binomial_chance",
        "no-failures",
        """
        def binomial_chance(k, n, p):
            return math.comb(n, k) * p**k
        """,
        hint="must fail",
    ),
    wrong(
        "binomial_chance",
        "rounded",
        """
        def binomial_chance(k, n, p):
            return round(stats.binom.pmf(k, n, p), 3)
        """,
        hint="unrounded",
    ),
    right(
        "simulated_chance",
        "plain-python",
        """
        def simulated_chance(k, n, p, reps):
            import random
            hits = 0
            for _ in range(reps):
                successes = 0
                for _ in range(n):
                    successes += random.random() < p
                hits += successes == k
            return hits / reps
        """,
    ),
    right(
        "simulated_chance",
        "matrix",
        """
        def simulated_chance(k, n, p, reps):
            return np.mean(rng.choice([1, 0], size=(reps, n), p=[p, 1 - p]).sum(axis=1) == k)
        """,
    ),
    right(
        "simulated_chance",
        "bernoulli-sets",
        """
        def simulated_chance(k, n, p, reps):
            return np.mean([rng.binomial(1, p, size=n).sum() == k for _ in range(reps)])
        """,
    ),
    right(
        "simulated_chance",
        "scipy",
        """
        def simulated_chance(k, n, p, reps):
            return list(stats.binom.rvs(n, p, size=reps)).count(k) / reps
        """,
    ),
    wrong(
        "simulated_chance",
        "or-more",
        """
        def simulated_chance(k, n, p, reps):
            return np.mean(rng.binomial(n, p, size=reps) >= k)
        """,
        hint="or more",
    ),
    wrong(
        "simulated_chance",
        "count",
        """
        def simulated_chance(k, n, p, reps):
            return np.sum(rng.binomial(n, p, size=reps) == k)
        """,
        hint="Divide it by `reps`",
    ),
    wrong(
        "simulated_chance",
        "average",
        """
        def simulated_chance(k, n, p, reps):
            return np.mean(rng.binomial(n, p, size=reps))
        """,
        hint="average number",
    ),
    wrong(
        "simulated_chance",
        "exact",
        """
        def simulated_chance(k, n, p, reps):
            return stats.binom.pmf(k, n, p)
        """,
        hint="exact chance",
    ),
    wrong(
        "simulated_chance",
        "fair",
        """
        def simulated_chance(k, n, p, reps):
            return np.mean(rng.binomial(n, 0.5, size=reps) == k)
        """,
        hint="Use `p`",
    ),
    wrong(
        "simulated_chance",
        "failures",
        """
        def simulated_chance(k, n, p, reps):
            return np.mean(rng.binomial(n, 1 - p, size=reps) == k)
        """,
        hint="k failures",
    ),
    wrong(
        "simulated_chance",
        "single-trials",
        """
        def simulated_chance(k, n, p, reps):
            return np.mean(rng.binomial(1, p, size=reps) == k)
        """,
        hint="all n trials",
    ),
    wrong(
        "simulated_chance",
        "fixed-reps",
        """
        def simulated_chance(k, n, p, reps):
            return np.mean(rng.binomial(n, p, size=1000) == k)
        """,
        hint="never uses `reps`",
    ),
    wrong(
        "simulated_chance",
        "tenths",
        """
        def simulated_chance(k, n, p, reps):
            return np.mean(rng.binomial(n, round(p, 1), size=reps) == k)
        """,
        hint="one decimal",
    ),
    wrong(
        "simulated_chance",
        "rounded",
        """
        def simulated_chance(k, n, p, reps):
            return round(np.mean(rng.binomial(n, p, size=reps) == k), 3)
        """,
        hint="unrounded",
    ),
    wrong(
        "simulated_chance",
        "seed-inside",
        """
        def simulated_chance(k, n, p, reps):
            return np.mean(np.random.default_rng(1).binomial(n, p, size=reps) == k)
        """,
        hint="seed outside",
    ),
    right(
        "guess_cups",
        "shuffled-labels",
        """
        def guess_cups(cups, milk_first):
            truth = np.arange(cups) < milk_first
            return np.sum(rng.permutation(truth) == truth)
        """,
    ),
    right(
        "guess_cups",
        "plain-python",
        """
        def guess_cups(cups, milk_first):
            import random
            picked = random.sample(range(cups), milk_first)
            return sum((cup in picked) == (cup < milk_first) for cup in range(cups))
        """,
    ),
    right(
        "guess_cups",
        "scipy",
        """
        def guess_cups(cups, milk_first):
            return cups - 2 * (milk_first - stats.hypergeom(cups, milk_first, milk_first).rvs())
        """,
    ),
    wrong(
        "guess_cups",
        "found-only",
        """
        def guess_cups(cups, milk_first):
            found = rng.hypergeometric(milk_first, cups - milk_first, milk_first)
            return found
        """,
        hint="only the milk-first",
    ),
    wrong(
        "guess_cups",
        "doubled",
        """
        def guess_cups(cups, milk_first):
            found = rng.hypergeometric(milk_first, cups - milk_first, milk_first)
            return 2 * found
        """,
        hint="equally many",
    ),
    wrong(
        "guess_cups",
        "one-label-per-miss",
        """
        def guess_cups(cups, milk_first):
            found = rng.hypergeometric(milk_first, cups - milk_first, milk_first)
            return cups - (milk_first - found)
        """,
        hint="spoils two",
    ),
    wrong(
        "guess_cups",
        "wrong-labels",
        """
        def guess_cups(cups, milk_first):
            truth = np.arange(cups) < milk_first
            return np.sum(rng.permutation(truth) != truth)
        """,
        hint="wrong labels",
    ),
    wrong(
        "guess_cups",
        "share",
        """
        def guess_cups(cups, milk_first):
            truth = np.arange(cups) < milk_first
            return np.mean(rng.permutation(truth) == truth)
        """,
        hint="share of the cups",
    ),
    wrong(
        "guess_cups",
        "coin-tosses",
        """
        def guess_cups(cups, milk_first):
            return rng.binomial(cups, 0.5)
        """,
        hint="each cup separately",
    ),
    wrong(
        "guess_cups",
        "labels-with-replacement",
        """
        def guess_cups(cups, milk_first):
            truth = np.arange(cups) < milk_first
            return np.sum(rng.choice(truth, size=cups) == truth)
        """,
        hint="without replacement",
    ),
    wrong(
        "guess_cups",
        "cups-with-replacement",
        """
        def guess_cups(cups, milk_first):
            found = np.sum(rng.choice(cups, size=milk_first) < milk_first)
            return cups - 2 * (milk_first - found)
        """,
        hint="same cup twice",
    ),
    wrong(
        "guess_cups",
        "all-cups-as-one-kind",
        """
        def guess_cups(cups, milk_first):
            return cups - 2 * (milk_first - rng.hypergeometric(milk_first, cups, milk_first))
        """,
        hint="each kind",
    ),
    wrong(
        "guess_cups",
        "shuffles-the-truth",
        """
        def guess_cups(cups, milk_first):
            truth = np.arange(cups) < milk_first
            guess = truth
            rng.shuffle(guess)
            return np.sum(guess == truth)
        """,
        hint="Shuffle a copy",
    ),
    wrong(
        "guess_cups",
        "always-half",
        """
        def guess_cups(cups, milk_first):
            truth = np.arange(cups) < cups // 2
            return np.sum(rng.permutation(truth) == truth)
        """,
        hint="never uses `milk_first`",
    ),
    right(
        "tea_p_value",
        "counting",
        """
        def tea_p_value(cups_correct, cups, milk_first):
            ways = 0
            for missed in range((cups - cups_correct) // 2 + 1):
                ways += math.comb(milk_first, missed) * math.comb(cups - milk_first, missed)
            return ways / math.comb(cups, milk_first)
        """,
    ),
    right(
        "tea_p_value",
        "one-minus-cdf",
        """
        def tea_p_value(cups_correct, cups, milk_first):
            found = milk_first - (cups - cups_correct) / 2
            return 1 - stats.hypergeom(cups, milk_first, milk_first).cdf(found - 1)
        """,
    ),
    right(
        "tea_p_value",
        "fisher",
        """
        def tea_p_value(cups_correct, cups, milk_first):
            missed = (cups - cups_correct) // 2
            table = [[milk_first - missed, missed], [missed, cups - milk_first - missed]]
            return stats.fisher_exact(table, alternative="greater").pvalue
        """,
    ),
    right(
        "tea_p_value",
        "every-choice",
        """
        def tea_p_value(cups_correct, cups, milk_first):
            from itertools import combinations
            picks = combinations(range(cups), milk_first)
            missed = [sum(cup >= milk_first for cup in pick) for pick in picks]
            return np.mean(cups - 2 * np.array(missed) >= cups_correct)
        """,
    ),
    wrong(
        "tea_p_value",
        "exactly",
        """
        def tea_p_value(cups_correct, cups, milk_first):
            found = milk_first - (cups - cups_correct) // 2
            return stats.hypergeom(cups, milk_first, milk_first).pmf(found)
        """,
        hint="Better scores",
    ),
    wrong(
        "tea_p_value",
        "more-than",
        """
        def tea_p_value(cups_correct, cups, milk_first):
            found = milk_first - (cups - cups_correct) // 2
            return stats.hypergeom(cups, milk_first, milk_first).sf(found)
        """,
        hint="score itself",
    ),
    wrong(
        "tea_p_value",
        "lower-tail",
        """
        def tea_p_value(cups_correct, cups, milk_first):
            found = milk_first - (cups - cups_correct) // 2
            return stats.hypergeom(cups, milk_first, milk_first).cdf(found)
        """,
        hint="worse one",
    ),
    wrong(
        "tea_p_value",
        "binomial",
        """
        def tea_p_value(cups_correct, cups, milk_first):
            return stats.binom.sf(cups_correct - 1, cups, 0.5)
        """,
        hint="binomial chance",
    ),
    wrong(
        "tea_p_value",
        "halved",
        """
        def tea_p_value(cups_correct, cups, milk_first):
            return stats.hypergeom(cups, milk_first, milk_first).sf(cups_correct // 2 - 1)
        """,
        hint="equally many",
    ),
    wrong(
        "tea_p_value",
        "score-as-found",
        """
        def tea_p_value(cups_correct, cups, milk_first):
            return stats.hypergeom(cups, milk_first, milk_first).sf(cups_correct - 1)
        """,
        hint="that she found",
    ),
    wrong(
        "tea_p_value",
        "order-of-r",
        """
        def tea_p_value(cups_correct, cups, milk_first):
            found = milk_first - (cups - cups_correct) // 2
            return stats.hypergeom(milk_first, cups - milk_first, milk_first).sf(found - 1)
        """,
        hint="all cups first",
    ),
    wrong(
        "tea_p_value",
        "two-sided-fisher",
        """
        def tea_p_value(cups_correct, cups, milk_first):
            missed = (cups - cups_correct) // 2
            table = [[milk_first - missed, missed], [missed, cups - milk_first - missed]]
            return stats.fisher_exact(table).pvalue
        """,
        hint="two-sided",
    ),
    wrong(
        "tea_p_value",
        "doubled",
        """
        def tea_p_value(cups_correct, cups, milk_first):
            found = milk_first - (cups - cups_correct) // 2
            return 2 * stats.hypergeom(cups, milk_first, milk_first).sf(found - 1)
        """,
        hint="two-sided",
    ),
    wrong(
        "tea_p_value",
        "simulated",
        """
        def tea_p_value(cups_correct, cups, milk_first):
            return np.mean([guess_cups(cups, milk_first) >= cups_correct for _ in range(2000)])
        """,
        hint="do not simulate",
    ),
    wrong(
        "two_or_more",
        "more-than",
        "two_or_more = stats.hypergeom(12, 5, 4).sf(2)",
        hint="leaves 2 out",
    ),
    wrong(
        "cups_found",
        "halved",
        "def cups_found(cups_correct, cups, milk_first): return cups_correct // 2",
        hint="equally many",
    ),
    wrong(
        "binomial_chance",
        "power-unbracketed",
        "def binomial_chance(k, n, p): return math.comb(n, k) * p**k * (1 - p)**n - k",
        hint="round n - k",
    ),
    wrong(
        "simulated_chance",
        "over-n",
        "def simulated_chance(k, n, p, reps): return sum(rng.binomial(n, p, reps) == k) / n",
        hint="divide by n",
    ),
    wrong(
        "simulated_chance",
        "one-draw-at-the-exact-chance",
        """
        def simulated_chance(k, n, p, reps):
            return rng.binomial(reps, stats.binom.pmf(k, n, p)) / reps
        """,
        hint="Run each",
    ),
    wrong(
        "simulated_chance",
        "whole-percents",
        """
        def simulated_chance(k, n, p, reps):
            return np.mean((rng.integers(100, size=(reps, n)) < 100 * p).sum(axis=1) == k)
        """,
        hint="whole percent",
    ),
    wrong(
        "tea_p_value",
        "one-label-per-miss",
        """
        def tea_p_value(cups_correct, cups, milk_first):
            found = milk_first - (cups - cups_correct)
            return stats.hypergeom(cups, milk_first, milk_first).sf(found - 1)
        """,
        hint="spoils two",
    ),
    wrong(
        "simulated_chance",
        "brackets-left-out",
        """
        def simulated_chance(k, n, p, reps):
            return np.mean(rng.binomial(n, p, size=reps)) == k
        """,
        hint="inside the brackets",
    ),
    wrong(
        "guess_cups",
        "found-for-missed",
        """
        def guess_cups(cups, milk_first):
            return cups - 2 * rng.hypergeometric(milk_first, cups - milk_first, milk_first)
        """,
        hint="those missed",
    ),
    wrong(
        "tea_p_value",
        "adds-one-for-sf",
        """
        def tea_p_value(cups_correct, cups, milk_first):
            f = milk_first - (cups - cups_correct) // 2
            return stats.hypergeom(cups, milk_first, milk_first).sf(f + 1)
        """,
        hint="You add 1",
    ),
    wrong(
        "binomial_chance",
        "1-p-bracket",
        """
        def binomial_chance(k, n, p):
            return math.comb(n, k) * p**k * 1 - p ** (n - k)
        """,
        hint="round 1 - p",
    ),
    wrong(
        "simulated_chance",
        "k-n-swapped",
        """
        def simulated_chance(k, n, p, reps):
            return np.mean(rng.binomial(k, p, size=reps) == n)
        """,
        hint="takes n first",
    ),
    wrong(
        "tea_p_value",
        "fixed-bag",
        "def tea_p_value(right, cups, milk): return stats.hypergeom.sf(milk - (cups - right) // 2 - 1, 8, 4, 4)",
        hint="Fisher's 8 cups",
    ),
    wrong(
        "binomial_chance",
        "drawn",
        "def binomial_chance(k, n, p): return rng.binomial(n, p)",
        hint="draw nothing",
    ),
    wrong(
        "simulated_chance",
        "n-and-reps-swapped",
        "def simulated_chance(k, n, p, reps): return np.mean(rng.binomial(reps, p, size=n) == k)",
        hint="changed places",
    ),
    wrong(
        "binomial_chance",
        "factorial-overflows",
        """
        def binomial_chance(k, n, p):
            def factorial(m):
                return np.prod(np.arange(2, m + 1))
            return factorial(n) / factorial(k) / factorial(n - k) * p**k * (1 - p) ** (n - k)
        """,
        hint="overflow",
    ),
    wrong(
        "binomial_chance",
        "top-factors-overflow",
        """
        def binomial_chance(k, n, p):
            ways = np.prod(np.arange(n - k + 1, n + 1)) / math.factorial(k)
            return ways * p**k * (1 - p) ** (n - k)
        """,
        hint="overflow",
    ),
    right(
        "binomial_chance",
        "lists-the-orders",
        """
        def binomial_chance(k, n, p):
            from itertools import combinations
            return sum(p**k * (1 - p) ** (n - k) for _ in combinations(range(n), k))
        """,
    ),
    wrong(
        "binomial_chance",
        "one-order-earns-half",
        "def binomial_chance(k, n, p): return p**k * (1 - p) ** (n - k)",
        hint="one order",
        share=0.5,
    ),
    wrong(
        "simulated_chance",
        "fair-earns-half",
        "def simulated_chance(k, n, p, reps): return np.mean(rng.binomial(n, 0.5, size=reps) == k)",
        hint="half of the time",
        share=0.5,
    ),
    wrong(
        "guess_cups",
        "found-earns-half",
        "def guess_cups(cups, milk): return rng.hypergeometric(milk, cups - milk, milk)",
        hint="only the milk-first",
        share=0.5,
    ),
    wrong(
        "tea_p_value",
        "own-score-left-out",
        "def tea_p_value(right, cups, milk): return stats.hypergeom(cups, milk, milk).sf(milk - (cups - right) // 2)",
        hint="leave out the score",
        share=0.5,
    ),
    wrong(
        "binomial_chance",
        "k-choose-n",
        """
        def binomial_chance(k, n, p):
            return math.comb(k, n)*p**k*(1-p)**(n-k)
        """,
        hint="trials first",
        share=0.5,
    ),
    wrong(
        "binomial_chance",
        "always-nought",
        """
        def binomial_chance(k, n, p):
            return 0
        """,
        share=0,
    ),
]
