"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right(
        "line_log_likelihood",
        "by-hand",
        """
        def line_log_likelihood(x, y, alpha, beta, sigma):
            import math
            total = 0
            for a, b in zip(x, y):
                z = (b - alpha - beta * a) / sigma
                total += -z * z / 2 - math.log(sigma * math.sqrt(2 * math.pi))
            return total
        """,
    ),
    right(
        "line_log_likelihood",
        "log-of-each-density",
        """
        def line_log_likelihood(x, y, alpha, beta, sigma):
            return np.log(stats.norm.pdf(y - alpha - beta * x, scale=sigma)).sum()
        """,
    ),
    right(
        "line_log_likelihood",
        "scipy-point-by-point",
        """
        def line_log_likelihood(x, y, alpha, beta, sigma):
            return sum(stats.norm.logpdf(b, alpha + beta * a, sigma) for a, b in zip(x, y))
        """,
    ),
    wrong(
        "line_log_likelihood",
        "densities",
        """
        def line_log_likelihood(x, y, alpha, beta, sigma):
            return np.sum(stats.norm.pdf(y, alpha + beta * x, sigma))
        """,
        hint="Add their logs",
    ),
    wrong(
        "line_log_likelihood",
        "variance",
        """
        def line_log_likelihood(x, y, alpha, beta, sigma):
            return np.sum(stats.norm.logpdf(y, alpha + beta * x, sigma**2))
        """,
        hint="do not square",
    ),
    wrong(
        "line_log_likelihood",
        "no-sigma",
        """
        def line_log_likelihood(x, y, alpha, beta, sigma):
            return np.sum(stats.norm.logpdf(y, alpha + beta * x))
        """,
        hint="Pass sigma",
    ),
    wrong(
        "line_log_likelihood",
        "no-sum",
        """
        def line_log_likelihood(x, y, alpha, beta, sigma):
            return stats.norm.logpdf(y, alpha + beta * x, sigma)
        """,
        hint="Add them up",
    ),
    wrong(
        "line_log_likelihood",
        "log-of-product",
        """
        def line_log_likelihood(x, y, alpha, beta, sigma):
            return np.log(np.prod(stats.norm.pdf(y, alpha + beta * x, sigma)))
        """,
        hint="rounded to 0",
    ),
    wrong(
        "line_log_likelihood",
        "swapped",
        """
        def line_log_likelihood(x, y, alpha, beta, sigma):
            return np.sum(stats.norm.logpdf(y, beta + alpha * x, sigma))
        """,
        hint="is the intercept",
    ),
    right(
        "posterior_weights",
        "lists",
        """
        def posterior_weights(prior, likelihood):
            products = [p * k for p, k in zip(prior, likelihood)]
            total = sum(products)
            return [each / total for each in products]
        """,
    ),
    right(
        "posterior_weights",
        "through-logs",
        """
        def posterior_weights(prior, likelihood):
            logs = np.log(prior) + np.log(likelihood)
            scaled = np.exp(logs - logs.max())
            return scaled / scaled.sum()
        """,
    ),
    wrong(
        "posterior_weights",
        "products",
        """
        def posterior_weights(prior, likelihood):
            return prior * likelihood
        """,
        hint="their total",
    ),
    wrong(
        "posterior_weights",
        "added",
        """
        def posterior_weights(prior, likelihood):
            return (prior + likelihood) / np.sum(prior + likelihood)
        """,
        hint="Multiply",
    ),
    wrong(
        "posterior_weights",
        "no-prior",
        """
        def posterior_weights(prior, likelihood):
            return likelihood / likelihood.sum()
        """,
        hint="leaves out the prior",
    ),
    wrong(
        "posterior_weights",
        "wrong-total",
        """
        def posterior_weights(prior, likelihood):
            return prior * likelihood / np.sum(likelihood)
        """,
        hint="not of the likelihoods",
    ),
    right(
        "shade_positive",
        "where",
        """
        def shade_positive(mean, sd):
            t = np.linspace(mean - 4 * sd, mean + 4 * sd, 200)
            d = stats.norm.pdf(t, mean, sd)
            plt.plot(t, d)
            plt.fill_between(t, d, where=t > 0)
            plt.axvline(0)
            plt.xlabel("x")
            plt.ylabel("y")
        """,
    ),
    right(
        "shade_positive",
        "axes-and-mask",
        """
        def shade_positive(mean, sd):
            t = np.linspace(mean - 4 * sd, mean + 4 * sd, 200)
            d = stats.norm.pdf(t, mean, sd)
            fig, ax = plt.subplots()
            ax.plot(t, d)
            ax.fill_between(t[t >= 0], 0, d[t >= 0], label="positive")
            ax.legend()
            ax.set(xlabel="theta", ylabel="Density")
            plt.show()
        """,
    ),
    right(
        "shade_positive",
        "zero-height-on-the-left",
        """
        def shade_positive(mean, sd):
            t = np.linspace(mean - 4 * sd, mean + 4 * sd, 200)
            d = stats.norm.pdf(t, mean, sd)
            plt.plot(t, d)
            plt.fill_between(t, d * (t > 0))
            plt.xlabel("x")
            plt.ylabel("y")
        """,
    ),
    wrong(
        "shade_positive",
        "left-side",
        """
        def shade_positive(mean, sd):
            t = np.linspace(mean - 4 * sd, mean + 4 * sd, 200)
            d = stats.norm.pdf(t, mean, sd)
            plt.plot(t, d)
            plt.fill_between(t, d, where=t < 0)
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="left of 0",
    ),
    wrong(
        "shade_positive",
        "from-the-mean",
        """
        def shade_positive(mean, sd):
            t = np.linspace(mean - 4 * sd, mean + 4 * sd, 200)
            d = stats.norm.pdf(t, mean, sd)
            plt.plot(t, d)
            plt.fill_between(t, d, where=t > mean)
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="starts at the mean",
    ),
    wrong(
        "shade_positive",
        "no-shading",
        """
        def shade_positive(mean, sd):
            t = np.linspace(mean - 4 * sd, mean + 4 * sd, 200)
            d = stats.norm.pdf(t, mean, sd)
            plt.plot(t, d)
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="fill_between",
    ),
    wrong(
        "shade_positive",
        "no-labels",
        """
        def shade_positive(mean, sd):
            t = np.linspace(mean - 4 * sd, mean + 4 * sd, 200)
            d = stats.norm.pdf(t, mean, sd)
            plt.plot(t, d)
            plt.fill_between(t, d, where=t > 0)
        """,
        hint="xlabel",
    ),
    wrong(
        "shade_positive",
        "fixed-range",
        """
        def shade_positive(mean, sd):
            t = np.linspace(-3, 5, 200)
            d = stats.norm.pdf(t, mean, sd)
            plt.plot(t, d)
            plt.fill_between(t, d, where=t > 0)
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="both ends",
    ),
    right(
        "chance_positive",
        "loop",
        """
        def chance_positive(values, weights):
            total = 0
            for value, weight in zip(values, weights):
                if value > 0:
                    total += weight
            return total
        """,
    ),
    right(
        "chance_positive",
        "weighted-average",
        """
        def chance_positive(values, weights):
            return np.average(values > 0, weights=weights)
        """,
    ),
    right(
        "chance_positive",
        "opposite",
        """
        def chance_positive(values, weights):
            return 1 - weights[values <= 0].sum()
        """,
    ),
    wrong(
        "chance_positive",
        "counts-zero",
        """
        def chance_positive(values, weights):
            return weights[values >= 0].sum()
        """,
        hint="exactly 0",
    ),
    wrong(
        "chance_positive",
        "unweighted",
        """
        def chance_positive(values, weights):
            return np.mean(values > 0)
        """,
        hint="equally",
    ),
    wrong(
        "chance_positive",
        "adds-values",
        """
        def chance_positive(values, weights):
            return values[values > 0].sum()
        """,
        hint="add the values",
    ),
    wrong(
        "chance_positive",
        "masks-weights",
        """
        def chance_positive(values, weights):
            return weights[weights > 0].sum()
        """,
        hint="by their values",
    ),
    wrong(
        "line_log_likelihood",
        "log-of-sum",
        """
        def line_log_likelihood(x, y, alpha, beta, sigma):
            return np.log(stats.norm.pdf(y, alpha + beta * x, sigma).sum())
        """,
        hint="each log first",
    ),
    wrong(
        "line_log_likelihood",
        "scores-x",
        """
        def line_log_likelihood(x, y, alpha, beta, sigma):
            return stats.norm.logpdf(x, alpha + beta * x, sigma).sum()
        """,
        hint="You score x",
    ),
    wrong(
        "posterior_weights",
        "rounded",
        """
        def posterior_weights(prior, likelihood):
            return np.round(prior * likelihood / (prior * likelihood).sum(), 3)
        """,
        hint="rounded",
    ),
    wrong(
        "posterior_weights",
        "as-logs",
        """
        def posterior_weights(prior, likelihood):
            products = prior * np.exp(likelihood)
            return products / products.sum()
        """,
        hint="not logs",
    ),
    wrong(
        "chance_positive",
        "count",
        """
        def chance_positive(values, weights):
            return np.sum(values > 0)
        """,
        hint="number of candidates",
    ),
    right("chance_fair", "by-counting", "chance_fair = 125 / (32 + 125 + 128)"),
    wrong("chance_fair", "likelihood", "chance_fair = 0.5**3", hint="likelihood"),
    right("point_log_density", "two-decimals", "point_log_density = -2.23"),
    wrong(
        "point_log_density",
        "density",
        "point_log_density = stats.norm.pdf(6, 7, 0.5)",
        hint="logpdf",
    ),
    wrong(
        "shade_positive",
        "no-curve",
        """
        def shade_positive(mean, sd):
            right = np.linspace(0, mean + 4 * sd, 200)
            plt.fill_between(right, stats.norm.pdf(right, mean, sd))
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="does not draw",
    ),
    wrong(
        "shade_positive",
        "standard-curve",
        """
        def shade_positive(mean, sd):
            t = np.linspace(mean - 4 * sd, mean + 4 * sd, 200)
            plt.plot(t, stats.norm.pdf(t, 0, 1))
            right = np.linspace(0, mean + 4 * sd, 200)
            plt.fill_between(right, stats.norm.pdf(right, mean, sd))
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="does not draw",
    ),
    wrong(
        "shade_positive",
        "short-curve",
        """
        def shade_positive(mean, sd):
            t = np.linspace(-4, 4, 200)
            plt.plot(t, stats.norm.pdf(t, mean, sd))
            right = np.linspace(0, mean + 4 * sd, 200)
            plt.fill_between(right, stats.norm.pdf(right, mean, sd))
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="both ends",
    ),
    wrong(
        "shade_positive",
        "few-points",
        """
        def shade_positive(mean, sd):
            t = np.linspace(mean - 4 * sd, mean + 4 * sd)
            plt.plot(t, stats.norm.pdf(t, mean, sd))
            right = np.linspace(0, mean + 4 * sd, 200)
            plt.fill_between(right, stats.norm.pdf(right, mean, sd))
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="200 or more",
    ),
    wrong(
        "shade_positive",
        "on-its-side",
        """
        def shade_positive(mean, sd):
            t = np.linspace(mean - 4 * sd, mean + 4 * sd, 200)
            d = stats.norm.pdf(t, mean, sd)
            plt.plot(t, d)
            plt.fill_between(d, t, where=t > 0)
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="values first",
    ),
    wrong(
        "posterior_weights",
        "wrong-total",
        """
        def posterior_weights(prior, likelihood):
            return prior * likelihood / np.sum(prior) * np.sum(likelihood)
        """,
        hint="these very products",
    ),
    wrong(
        "posterior_weights",
        "coin-total",
        """
        def posterior_weights(prior, likelihood):
            return prior * likelihood / np.sum(coin_products)
        """,
        hint="these very products",
    ),
    wrong(
        "shade_positive",
        "shade-standard-normal",
        """
        def shade_positive(mean, sd):
            t = np.linspace(mean - 4 * sd, mean + 4 * sd, 200)
            p = np.linspace(0, mean + 4 * sd, 200)
            plt.plot(t, stats.norm.pdf(t, mean, sd))
            plt.fill_between(p, stats.norm.pdf(p))
            plt.xlabel("x")
            plt.ylabel("d")
        """,
        hint="without `mean` and `sd`",
    ),
    wrong(
        "line_log_likelihood",
        "brackets-left-out",
        """
        def line_log_likelihood(x, y, alpha, beta, sigma):
            return np.sum(stats.norm.logpdf(y, (alpha + beta) * x, sigma))
        """,
        hint="Only beta",
    ),
    wrong(
        "chance_positive",
        "roles-swapped",
        """
        def chance_positive(values, weights):
            return np.sum(values[weights > 0])
        """,
        hint="all the values",
    ),
    wrong(
        "shade_positive",
        "standard-normal",
        """
        def shade_positive(mean, sd):
            whole = np.linspace(mean - 4*sd, mean + 4*sd, 200)
            part = np.linspace(0, mean + 4*sd, 200)
            plt.plot(whole, stats.norm.pdf(whole))
            plt.fill_between(part, stats.norm.pdf(part), alpha=0.4)
            plt.xlabel("x")
            plt.ylabel("Density")
        """,
        hint="does not draw the normal curve",
    ),
    wrong(
        "shade_positive",
        "shading-stops-short",
        """
        def shade_positive(mean, sd):
            whole = np.linspace(mean - 4 * sd, mean + 4 * sd, 200)
            part = np.linspace(0, mean + 3 * sd, 200)
            plt.plot(whole, stats.norm.pdf(whole, mean, sd))
            plt.fill_between(part, stats.norm.pdf(part, mean, sd))
            plt.xlabel("Value")
            plt.ylabel("Density")
        """,
        hint="stops too soon",
    ),
    right(
        "shade_positive",
        "thin-lines",
        """
        def shade_positive(mean, sd):
            x = np.linspace(mean - 4 * sd, mean + 4 * sd, 400)
            y = stats.norm.pdf(x, mean, sd)
            plt.plot(x, y)
            plt.vlines(x[x > 0], 0, y[x > 0])
            plt.xlabel("Value")
            plt.ylabel("Density")
        """,
    ),
    wrong(
        "line_log_likelihood",
        "log-of-the-product-earns-half",
        "def line_log_likelihood(x, y, a, b, s): return np.log(np.prod(stats.norm.pdf(y, a + b * x, s)))",
        hint="rounded to 0",
        share=0.5,
    ),
    wrong(
        "posterior_weights",
        "guard-against-zero",
        "def posterior_weights(p, k): return p * k / (np.sum(p * k) + 1e-10)",
        share=0.75,
    ),
    wrong(
        "chance_positive",
        "zero-earns-half",
        "def chance_positive(values, weights): return weights[values >= 0].sum()",
        hint="exactly 0",
        share=0.5,
    ),
    wrong(
        "shade_positive",
        "standard-shading-earns-half",
        """
        def shade_positive(mean, sd):
            whole, part = np.linspace(mean - 4 * sd, mean + 4 * sd, 200), np.linspace(0, mean + 4 * sd, 200)
            plt.plot(whole, stats.norm.pdf(whole, mean, sd))
            plt.fill_between(part, stats.norm.pdf(part))
            plt.gca().set(xlabel="Value", ylabel="Density")
        """,
        hint="half of a bell",
        share=0.5,
    ),
]
