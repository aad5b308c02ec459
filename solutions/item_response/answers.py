"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right("right_then_wrong", "two-decimals", "right_then_wrong = 0.61"),
    right("right_then_wrong", "by-symmetry", "right_then_wrong = expit(2.25) * expit(0.75)"),
    wrong(
        "right_then_wrong",
        "both-right",
        "right_then_wrong = expit(2.25) * expit(-0.75)",
        hint="both right",
    ),
    wrong(
        "right_then_wrong",
        "no-mean",
        "right_then_wrong = expit(1.5) * (1 - expit(-1.5))",
        hint="mean ability",
    ),
    wrong(
        "right_then_wrong", "added", "right_then_wrong = expit(2.25) + expit(0.75)", hint="multiply"
    ),
    wrong(
        "right_then_wrong",
        "first-only",
        "right_then_wrong = expit(2.25)",
        hint="first answer alone",
    ),
    right(
        "simulate_answers",
        "true-and-false",
        """
        def simulate_answers(abilities, difficulty, mean_ability):
            p = expit(abilities - difficulty + mean_ability)
            return rng.random(len(p)) < p
        """,
    ),
    right(
        "simulate_answers",
        "plain-python",
        """
        def simulate_answers(abilities, difficulty, mean_ability):
            import math, random
            return [int(random.random() < 1 / (1 + math.exp(difficulty - a - mean_ability))) for a in abilities]
        """,
    ),
    right(
        "simulate_answers",
        "slow-choice",
        """
        def simulate_answers(abilities, difficulty, mean_ability):
            p = expit(abilities - difficulty + mean_ability)
            return np.array([rng.choice([1, 0], p=[each, 1 - each]) for each in p])
        """,
    ),
    right(
        "simulate_answers",
        "logistic-noise",
        """
        def simulate_answers(abilities, difficulty, mean_ability):
            return (abilities + mean_ability + rng.logistic(size=len(abilities)) > difficulty).astype(float)
        """,
    ),
    wrong(
        "simulate_answers",
        "probabilities",
        """
        def simulate_answers(abilities, difficulty, mean_ability):
            p = expit(abilities - difficulty + mean_ability)
            return p
        """,
        hint="probabilities",
    ),
    wrong(
        "simulate_answers",
        "rounded",
        """
        def simulate_answers(abilities, difficulty, mean_ability):
            p = expit(abilities - difficulty + mean_ability)
            return np.round(p)
        """,
        hint="at random",
    ),
    wrong(
        "simulate_answers",
        "one-draw",
        """
        def simulate_answers(abilities, difficulty, mean_ability):
            p = expit(abilities - difficulty + mean_ability)
            return rng.random() < p
        """,
        hint="shares one draw",
    ),
    wrong(
        "simulate_answers",
        "reversed",
        """
        def simulate_answers(abilities, difficulty, mean_ability):
            p = expit(abilities - difficulty + mean_ability)
            return rng.random(len(p)) > p
        """,
        hint="swapped",
    ),
    wrong(
        "simulate_answers",
        "seed-inside",
        """
        def simulate_answers(abilities, difficulty, mean_ability):
            p = expit(abilities - difficulty + mean_ability)
            return np.random.default_rng(3).binomial(1, p)
        """,
        hint="seed outside",
    ),
    wrong(
        "simulate_answers",
        "average-student",
        """
        def simulate_answers(abilities, difficulty, mean_ability):
            p = expit(abilities - difficulty + mean_ability)
            return rng.binomial(1, p.mean(), size=len(p))
        """,
        hint="own ability",
    ),
    wrong(
        "simulate_answers",
        "sorted",
        """
        def simulate_answers(abilities, difficulty, mean_ability):
            p = expit(abilities - difficulty + mean_ability)
            return np.sort(rng.binomial(1, p))
        """,
        hint="order",
    ),
    wrong(
        "simulate_answers",
        "adds-difficulty",
        """
        def simulate_answers(abilities, difficulty, mean_ability):
            return rng.binomial(1, expit(abilities + difficulty + mean_ability))
        """,
        hint="Subtract the difficulty",
    ),
    wrong(
        "simulate_answers",
        "no-mean",
        """
        def simulate_answers(abilities, difficulty, mean_ability):
            return rng.binomial(1, expit(abilities - difficulty))
        """,
        hint="is missing",
    ),
    wrong(
        "simulate_answers",
        "fixed-mean",
        """
        def simulate_answers(abilities, difficulty, mean_ability):
            return rng.binomial(1, expit(abilities - difficulty + 0.75))
        """,
        hint="0.75",
    ),
    right(
        "nudge_difficulty",
        "loop",
        """
        def nudge_difficulty(difficulty, chances, answers):
            gap = -difficulty
            for chance, answer in zip(chances, answers):
                gap += chance - answer
            return difficulty + 4 * gap / (len(chances) + 4)
        """,
    ),
    right(
        "nudge_difficulty",
        "in-place",
        """
        def nudge_difficulty(difficulty, chances, answers):
            difficulty += (chances.sum() - np.count_nonzero(answers) - difficulty) / (answers.size / 4 + 1)
            return difficulty
        """,
    ),
    wrong(
        "nudge_difficulty",
        "nudge-alone",
        """
        def nudge_difficulty(difficulty, chances, answers):
            return (sum(chances) - sum(answers) - difficulty) / (len(answers) / 4 + 1)
        """,
        hint="nudge alone",
    ),
    wrong(
        "nudge_difficulty",
        "no-prior",
        """
        def nudge_difficulty(difficulty, chances, answers):
            return difficulty + (sum(chances) - sum(answers)) / (len(answers) / 4 + 1)
        """,
        hint="prior's pull",
    ),
    wrong(
        "nudge_difficulty",
        "backwards",
        """
        def nudge_difficulty(difficulty, chances, answers):
            return difficulty + (sum(answers) - sum(chances) - difficulty) / (len(answers) / 4 + 1)
        """,
        hint="observed from expected",
    ),
    wrong(
        "nudge_difficulty",
        "fixed-size",
        """
        def nudge_difficulty(difficulty, chances, answers):
            return difficulty + (sum(chances) - sum(answers) - difficulty) / 76
        """,
        hint="class of 300",
    ),
    right(
        "plot_recovery",
        "two-ends",
        """
        def plot_recovery(truth, estimates):
            plt.plot(truth, estimates, "o")
            plt.plot([-3, 3], [-3, 3], "--")
            plt.xlabel("x")
            plt.ylabel("y")
        """,
    ),
    right(
        "plot_recovery",
        "axline",
        """
        def plot_recovery(truth, estimates):
            plt.scatter(truth, estimates)
            plt.axline((0, 0), slope=1)
            plt.xlabel("x")
            plt.ylabel("y")
        """,
    ),
    wrong(
        "plot_recovery",
        "swapped",
        """
        def plot_recovery(truth, estimates):
            plt.scatter(estimates, truth)
            plt.plot(truth, truth)
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="swapped",
    ),
    wrong(
        "plot_recovery",
        "no-line",
        """
        def plot_recovery(truth, estimates):
            plt.scatter(truth, estimates)
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="no straight line",
    ),
    wrong(
        "plot_recovery",
        "fitted-line",
        """
        def plot_recovery(truth, estimates):
            plt.scatter(truth, estimates)
            plt.plot(truth, np.polyval(np.polyfit(truth, estimates, 1), truth))
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="fitted line",
    ),
    wrong(
        "plot_recovery",
        "level-axline",
        """
        def plot_recovery(truth, estimates):
            plt.scatter(truth, estimates)
            plt.axline((0, 0), slope=0)
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="no straight line",
    ),
    right("shift_everything", "capital", 'shift_everything = "A"'),
    right("shift_everything", "in-brackets", 'shift_everything = "(a)"'),
    wrong("shift_everything", "up", 'shift_everything = "b"', hint="both changes"),
    wrong("shift_everything", "down", 'shift_everything = "c"', hint="both changes"),
    wrong("shift_everything", "mixed", 'shift_everything = "d"', hint="same amount"),
    right(
        "plot_recovery",
        "diagonal-of-the-axes",
        """
        def plot_recovery(truth, estimates):
            ax = plt.gca()
            ax.scatter(truth, estimates)
            ends = min(*truth, *estimates) - 0.2, max(*truth, *estimates) + 0.2
            ax.set(xlim=ends, ylim=ends, xlabel="Truth", ylabel="Estimate")
            ax.plot([0, 1], [0, 1], transform=ax.transAxes)
        """,
    ),
    wrong(
        "nudge_difficulty",
        "no-brackets-on-top",
        """
        def nudge_difficulty(difficulty, chances, answers):
            return difficulty + chances.sum() - answers.sum() - difficulty / (len(answers) / 4 + 1)
        """,
        hint="whole top",
    ),
    wrong(
        "nudge_difficulty",
        "everyone-observed",
        """
        def nudge_difficulty(difficulty, chances, answers):
            return difficulty + (chances.sum() - len(answers) - difficulty) / (len(answers) / 4 + 1)
        """,
        hint="number of right answers",
    ),
    right(
        "next_chance",
        "average",
        "next_chance = np.average(expit(levels - 0.25), weights=ability_weights)",
    ),
    wrong(
        "next_chance",
        "mean-level",
        "next_chance = expit(ability_weights @ levels - 0.25)",
        hint="one level only",
    ),
    wrong(
        "right_then_wrong",
        "brackets-left-out",
        "right_then_wrong = expit(2.25) * 1 - expit(-0.75)",
        hint="round 1 - p",
    ),
    wrong(
        "simulate_answers",
        "no-expit",
        """
        def simulate_answers(abilities, difficulty, mean_ability):
            return rng.binomial(1, abilities - difficulty + mean_ability)
        """,
        hint="need `expit`",
    ),
    wrong(
        "nudge_difficulty",
        "no-sums",
        """
        def nudge_difficulty(difficulty, chances, answers):
            return difficulty + (chances - answers - difficulty) / (len(answers) / 4 + 1)
        """,
        hint="for each student",
    ),
    wrong(
        "plot_recovery",
        "points-as-pairs",
        """
        def plot_recovery(truth, estimates):
            plt.scatter(truth, estimates)
            plt.plot([-3, -3], [3, 3])
            plt.xlabel("t")
            plt.ylabel("e")
        """,
        hint="both x values",
    ),
    wrong(
        "nudge_difficulty",
        "all-over",
        """
        def nudge_difficulty(difficulty, chances, answers):
            return (difficulty + chances.sum() - answers.sum() - difficulty) / (
                len(answers) / 4 + 1
            )
        """,
        hint="outside the fraction",
    ),
    wrong(
        "nudge_difficulty",
        "n-from-sum",
        """
        def nudge_difficulty(difficulty, chances, answers):
            return difficulty + (chances.sum() - answers.sum() - difficulty) / (
                answers.sum() / 4 + 1
            )
        """,
        hint="Use `len`",
    ),
    wrong(
        "next_chance",
        "products",
        "next_chance = np.sum(ability_products * expit(levels - 1 + 0.75))",
        hint="do not add up to 1",
    ),
    wrong(
        "right_then_wrong",
        "both-right-earns-half",
        "right_then_wrong = expit(2.25) * expit(-0.75)",
        hint="both right",
        share=0.5,
    ),
    wrong(
        "simulate_answers",
        "one-draw-earns-half",
        "def simulate_answers(abilities, d, mean): return rng.random() < expit(abilities - d + mean)",
        hint="one draw",
        share=0.5,
    ),
    wrong(
        "plot_recovery",
        "corner-to-corner",
        """
        def plot_recovery(truth, estimates):
            plt.scatter(truth, estimates)
            plt.plot([min(truth), max(truth)], [min(estimates), max(estimates)])
            plt.gca().set(xlabel="Truth", ylabel="Estimate")
        """,
        share=0.5,
    ),
]
