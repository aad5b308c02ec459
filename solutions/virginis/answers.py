"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right("virginis", "second-name", "virginis = herschel"),
    right("virginis", "read-again", 'virginis = pd.read_csv("data/virginis_interp.csv")'),
    right("virginis", "constructor", "virginis = pd.DataFrame(herschel)"),
    wrong("virginis", "not-called", "virginis = herschel.copy", hint="brackets"),
    wrong("virginis", "head", "virginis = herschel.head()", hint="first few"),
    wrong("virginis", "quotes", 'virginis = "herschel"', hint="no quotes"),
    wrong("virginis", "column", 'virginis = herschel["velocity"]', hint="one column"),
    wrong("virginis", "rounded", "virginis = herschel.round(1)", hint="not right"),
    right("average_velocity", "numpy", "average_velocity = np.mean(virginis.velocity)"),
    right(
        "average_velocity",
        "by-hand",
        'average_velocity = sum(herschel["velocity"]) / len(herschel)',
    ),
    right(
        "average_velocity",
        "table-of-one-column",
        'average_velocity = herschel[["velocity"]].mean()',
    ),
    wrong(
        "average_velocity",
        "speed",
        'average_velocity = herschel["velocity"].abs().mean()',
        hint="Keep the sign",
    ),
    wrong(
        "average_velocity",
        "median",
        'average_velocity = herschel["velocity"].median()',
        hint="median",
    ),
    wrong(
        "average_velocity", "sum", 'average_velocity = herschel["velocity"].sum()', hint="the sum"
    ),
    wrong(
        "average_velocity", "all-columns", "average_velocity = herschel.mean()", hint="every column"
    ),
    wrong(
        "average_velocity",
        "over-time",
        "average_velocity = (84.33333 - 160) / 110",
        hint="whole time",
    ),
    wrong("average_velocity", "rounded", "average_velocity = -0.94", hint="unrounded"),
    wrong(
        "average_velocity",
        "thirteen",
        'average_velocity = herschel["velocity"].sum() / 13',
        hint="14 rows",
    ),
    right(
        "velocity_since",
        "loop",
        """
        def velocity_since(table, year):
            kept = []
            for i in range(len(table)):
                if table["year"][i] >= year:
                    kept.append(table["velocity"][i])
            return sum(kept) / len(kept)
        """,
    ),
    right(
        "velocity_since",
        "query",
        """
        def velocity_since(table, year):
            return np.mean(table.query("year >= @year").velocity)
        """,
    ),
    right(
        "velocity_since",
        "by-label",
        """
        def velocity_since(table, year):
            return table.set_index("year").loc[year:, "velocity"].mean()
        """,
    ),
    wrong(
        "velocity_since",
        "strict",
        """
        def velocity_since(table, year):
            return table[table["year"] > year]["velocity"].mean()
        """,
        hint="counts too",
    ),
    wrong(
        "velocity_since",
        "earlier",
        """
        def velocity_since(table, year):
            return table[table["year"] <= year]["velocity"].mean()
        """,
        hint="earlier years",
    ),
    wrong(
        "velocity_since",
        "one-year",
        """
        def velocity_since(table, year):
            return table[table["year"] == year]["velocity"].mean()
        """,
        hint="one year only",
    ),
    wrong(
        "velocity_since",
        "global",
        """
        def velocity_since(table, year):
            return herschel[herschel["year"] >= year]["velocity"].mean()
        """,
        hint="not from `herschel`",
    ),
    wrong(
        "velocity_since",
        "filter-unused",
        """
        def velocity_since(table, year):
            later = table[table["year"] >= year]
            return table["velocity"].mean()
        """,
        hint="all rows",
    ),
    wrong(
        "velocity_since",
        "over-all-rows",
        """
        def velocity_since(table, year):
            return table[table["year"] >= year]["velocity"].sum() / len(table)
        """,
        hint="rows that you keep",
    ),
    wrong(
        "velocity_since",
        "rounded",
        """
        def velocity_since(table, year):
            return round(table[table["year"] >= year]["velocity"].mean(), 2)
        """,
        hint="unrounded",
    ),
    right(
        "plot_velocity",
        "scatter",
        """
        def plot_velocity(table):
            plt.scatter(table.year, table.velocity)
            plt.xlabel("Year")
            plt.ylabel("Velocity")
            plt.show()
        """,
    ),
    right(
        "plot_velocity",
        "pandas",
        """
        def plot_velocity(table):
            table.plot(x="year", y="velocity", ylabel="Velocity")
        """,
    ),
    wrong(
        "plot_velocity",
        "angle",
        """
        def plot_velocity(table):
            plt.plot(table.year, table.posangle)
            plt.xlabel("Year")
            plt.ylabel("Velocity")
        """,
        hint="the angle",
    ),
    wrong(
        "plot_velocity",
        "swapped",
        """
        def plot_velocity(table):
            plt.plot(table.velocity, table.year)
            plt.xlabel("Year")
            plt.ylabel("Velocity")
        """,
        hint="swapped",
    ),
    wrong(
        "plot_velocity",
        "no-years",
        """
        def plot_velocity(table):
            plt.plot(table.velocity)
            plt.xlabel("Year")
            plt.ylabel("Velocity")
        """,
        hint="x values",
    ),
    wrong(
        "plot_velocity",
        "no-labels",
        """
        def plot_velocity(table):
            plt.plot(table.year, table.velocity)
        """,
        hint="xlabel",
    ),
    wrong(
        "plot_velocity",
        "global",
        """
        def plot_velocity(table):
            plt.plot(herschel.year, herschel.velocity)
            plt.xlabel("Year")
            plt.ylabel("Velocity")
        """,
        hint="never uses `table`",
    ),
    wrong(
        "early_distance",
        "with-1750",
        'early_distance = herschel[herschel["year"] <= 1750]["distance"].mean()',
        hint="not before",
    ),
    wrong(
        "average_velocity",
        "angle",
        'average_velocity = herschel["posangle"].mean()',
        hint="another column",
    ),
    wrong(
        "velocity_since",
        "every-column",
        'def velocity_since(table, year): return table[table["year"] >= year].mean()',
        hint="every column",
    ),
    wrong(
        "velocity_since",
        "mean-of-the-mask",
        'def velocity_since(table, year): return np.mean(table["year"] >= year)',
        hint="share of rows",
    ),
    wrong(
        "plot_velocity",
        "labels-after-show",
        """
        def plot_velocity(table):
            plt.plot(table.year, table.velocity)
            plt.show()
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="comes last",
    ),
    wrong(
        "velocity_since",
        "compare-name",
        """
        def velocity_since(table, year):
            return table["velocity" >= year].mean()
        """,
        hint="name of the column",
    ),
    wrong(
        "early_distance",
        "median",
        "early_distance = herschel[herschel.year < 1750].distance.median()",
        hint="`median` is not what you need",
    ),
    wrong(
        "velocity_since",
        "over-distinct-values",
        """
        def velocity_since(table, year):
            later = table[table.year >= year].velocity
            return later.sum() / len(later.unique())
        """,
        hint="same velocity",
    ),
    wrong(
        "velocity_since",
        "fixed-last-year",
        """
        def velocity_since(table, year):
            return table[table.year.between(year, 2000)].velocity.mean()
        """,
        hint="latest year",
    ),
    wrong(
        "velocity_since",
        "mask-from-herschel",
        'def velocity_since(table, year): return table[herschel["year"] >= year]["velocity"].mean()',
        hint="`herschel`",
        share=0.5,
    ),
    wrong(
        "velocity_since",
        "two-decimals",
        "def velocity_since(table, year): return table[table.year >= year].velocity.mean().round(2)",
        hint="unrounded",
        share=0.75,
    ),
    right(
        "plot_velocity",
        "years-as-dates-by-pandas",
        """
        def plot_velocity(table):
            plt.plot(pd.to_datetime(table["year"], format="%Y"), table["velocity"])
            plt.gca().set(xlabel="Year", ylabel="Velocity")
        """,
    ),
    wrong(
        "plot_velocity",
        "swapped-earns-half",
        """
        def plot_velocity(table):
            plt.plot(table["velocity"], table["year"])
            plt.gca().set(xlabel="Velocity", ylabel="Year")
        """,
        hint="swapped",
        share=0.5,
    ),
]
