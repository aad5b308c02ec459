"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right("deadliest_day", "text", 'deadliest_day = "1854-09-02"'),
    right(
        "deadliest_day",
        "sorted",
        'deadliest_day = days.sort_values("deaths").iloc[-1]["date"].date()',
    ),
    right(
        "deadliest_day",
        "series-of-one",
        'deadliest_day = days[days["deaths"] == days["deaths"].max()]["date"]',
    ),
    wrong("deadliest_day", "attacks", 'deadliest_day = days.loc[row, "date"]', hint="most attacks"),
    wrong(
        "deadliest_day", "count", 'deadliest_day = days["deaths"].max()', hint="number of deaths"
    ),
    wrong("deadliest_day", "label", 'deadliest_day = days["deaths"].idxmax()', hint="row's label"),
    wrong("deadliest_day", "latest", 'deadliest_day = days["date"].max()', hint="last date"),
    wrong("deadliest_day", "day-after", 'deadliest_day = "1854-09-03"', hint="not right"),
    right(
        "attacks_from",
        "loop",
        """
        def attacks_from(table, start):
            total = 0
            for date, attacks in zip(table["date"], table["attacks"]):
                if date >= pd.Timestamp(start):
                    total += attacks
            return total
        """,
    ),
    right(
        "attacks_from",
        "drop-then-not-before",
        """
        def attacks_from(table, start):
            known = table.dropna()
            return known[~(known.date < start)].attacks.sum()
        """,
    ),
    right(
        "attacks_from",
        "where",
        """
        def attacks_from(table, start):
            return np.where(table["date"] >= start, table["attacks"], 0).sum()
        """,
    ),
    wrong(
        "attacks_from",
        "not-before",
        """
        def attacks_from(table, start):
            return table[~(table.date < start)].attacks.sum()
        """,
        hint="no date",
    ),
    wrong(
        "attacks_from",
        "total-minus-before",
        """
        def attacks_from(table, start):
            return table.attacks.sum() - table[table.date < start].attacks.sum()
        """,
        hint="no date",
    ),
    wrong(
        "attacks_from",
        "strict",
        """
        def attacks_from(table, start):
            return table[table.date > start].attacks.sum()
        """,
        hint="counts too",
    ),
    wrong(
        "attacks_from",
        "deaths",
        """
        def attacks_from(table, start):
            return table[table.date >= start].deaths.sum()
        """,
        hint="the deaths",
    ),
    wrong(
        "attacks_from",
        "rows",
        """
        def attacks_from(table, start):
            return len(table[table.date >= start])
        """,
        hint="number of days",
    ),
    wrong(
        "attacks_from",
        "global",
        """
        def attacks_from(table, start):
            return days[days.date >= start].attacks.sum()
        """,
        hint="Work from `table`",
    ),
    wrong(
        "attacks_from",
        "drops-the-last-row",
        """
        def attacks_from(table, start):
            table = table.iloc[:-1]
            return table[~(table.date < start)].attacks.sum()
        """,
        hint="not their position",
    ),
    right(
        "plot_daily_deaths",
        "list-of-colours",
        """
        def plot_daily_deaths(table, start):
            colours = np.where(table.date < start, "tab:blue", "tab:orange")
            plt.vlines(table.date, 0, table.deaths, colors=colours)
            plt.xlabel("Date")
            plt.ylabel("Deaths")
        """,
    ),
    right(
        "plot_daily_deaths",
        "bars",
        """
        def plot_daily_deaths(table, start):
            plt.bar(table.date, table.deaths, color=np.where(table.date < start, "blue", "orange"))
            plt.axvline(pd.Timestamp(start))
            plt.xlabel("Date")
            plt.ylabel("Deaths")
        """,
    ),
    right(
        "plot_daily_deaths",
        "stem",
        """
        def plot_daily_deaths(table, start):
            for part, colour in [(table[table.date < start], "C0"), (table[table.date >= start], "C1")]:
                plt.stem(part.date, part.deaths, linefmt=colour)
            plt.xlabel("Date")
            plt.ylabel("Deaths")
        """,
    ),
    right(
        "plot_daily_deaths",
        "one-by-one",
        """
        def plot_daily_deaths(table, start):
            for day in table.itertuples():
                plt.vlines(day.date, 0, day.deaths, color="C0" if day.date < pd.Timestamp(start) else "C1")
            plt.xlabel("Date")
            plt.ylabel("Deaths")
        """,
    ),
    right(
        "plot_daily_deaths",
        "two-point-lines",
        """
        def plot_daily_deaths(table, start):
            for day in table.itertuples():
                plt.plot([day.date] * 2, [0, day.deaths], "C0" if day.date < pd.Timestamp(start) else "C1")
            plt.xlabel("Date")
            plt.ylabel("Deaths")
        """,
    ),
    wrong(
        "plot_daily_deaths",
        "dots-swapped",
        """
        def plot_daily_deaths(table, start):
            plt.vlines(table.date, 0, table.deaths, colors=np.where(table.date < start, "C0", "C1"))
            plt.scatter(table.deaths, table.date)
            plt.xlabel("Date")
            plt.ylabel("Deaths")
        """,
        hint="dates first",
    ),
    wrong(
        "plot_daily_deaths",
        "on-their-side",
        """
        def plot_daily_deaths(table, start):
            plt.hlines(table.date, 0, table.deaths, colors=np.where(table.date < start, "C0", "C1"))
            plt.xlabel("Date")
            plt.ylabel("Deaths")
        """,
        hint="on the x axis",
    ),
    wrong(
        "plot_daily_deaths",
        "start-is-early",
        """
        def plot_daily_deaths(table, start):
            colours = np.where(table.date <= start, "tab:blue", "tab:orange")
            plt.vlines(table.date, 0, table.deaths, colors=colours)
            plt.xlabel("Date")
            plt.ylabel("Deaths")
        """,
        hint="belongs with the later",
    ),
    wrong(
        "plot_daily_deaths",
        "start-left-out",
        """
        def plot_daily_deaths(table, start):
            for part, colour in [(table[table.date < start], "C0"), (table[table.date > start], "C1")]:
                plt.vlines(part.date, 0, part.deaths, color=colour)
            plt.xlabel("Date")
            plt.ylabel("Deaths")
        """,
        hint="neither group",
    ),
    wrong(
        "plot_daily_deaths",
        "attacks",
        """
        def plot_daily_deaths(table, start):
            colours = np.where(table.date < start, "tab:blue", "tab:orange")
            plt.vlines(table.date, 0, table.attacks, colors=colours)
            plt.xlabel("Date")
            plt.ylabel("Deaths")
        """,
        hint="the attacks",
    ),
    wrong(
        "plot_daily_deaths",
        "one-colour",
        """
        def plot_daily_deaths(table, start):
            plt.vlines(table.date, 0, table.deaths)
            plt.xlabel("Date")
            plt.ylabel("Deaths")
        """,
        hint="one colour of its own",
    ),
    wrong(
        "plot_daily_deaths",
        "fixed-date",
        """
        def plot_daily_deaths(table, start):
            colours = np.where(table.date < "1854-09-08", "tab:blue", "tab:orange")
            plt.vlines(table.date, 0, table.deaths, colors=colours)
            plt.xlabel("Date")
            plt.ylabel("Deaths")
        """,
        hint="with `start`",
    ),
    wrong(
        "plot_daily_deaths",
        "no-labels",
        """
        def plot_daily_deaths(table, start):
            colours = np.where(table.date < start, "tab:blue", "tab:orange")
            plt.vlines(table.date, 0, table.deaths, colors=colours)
        """,
        hint="xlabel",
    ),
    right(
        "nearest_pump",
        "loop",
        """
        def nearest_pump(table, x, y):
            best, shortest = None, 100
            for _, pump in table.iterrows():
                distance = ((pump["x"] - x) ** 2 + (pump["y"] - y) ** 2) ** 0.5
                if distance < shortest:
                    best, shortest = pump["pump"], distance
            return best
        """,
    ),
    right(
        "nearest_pump",
        "adds-a-column",
        """
        def nearest_pump(table, x, y):
            table["gap"] = np.hypot(table.x - x, table.y - y)
            return table.sort_values("gap").iloc[0]["pump"]
        """,
    ),
    right(
        "nearest_pump",
        "series-of-one",
        """
        def nearest_pump(table, x, y):
            gaps = (table.x - x) ** 2 + (table.y - y) ** 2
            return table[gaps == gaps.min()]["pump"]
        """,
    ),
    wrong(
        "nearest_pump",
        "row-label",
        """
        def nearest_pump(table, x, y):
            gaps = (table.x - x) ** 2 + (table.y - y) ** 2
            return gaps.idxmin()
        """,
        hint="row's label",
    ),
    wrong(
        "nearest_pump",
        "row-plus-one",
        """
        def nearest_pump(table, x, y):
            gaps = (table.x - x) ** 2 + (table.y - y) ** 2
            return gaps.idxmin() + 1
        """,
        hint="not always numbered",
    ),
    wrong(
        "nearest_pump",
        "farthest",
        """
        def nearest_pump(table, x, y):
            gaps = (table.x - x) ** 2 + (table.y - y) ** 2
            return table.pump[gaps.idxmax()]
        """,
        hint="farthest",
    ),
    wrong(
        "nearest_pump",
        "name",
        """
        def nearest_pump(table, x, y):
            gaps = (table.x - x) ** 2 + (table.y - y) ** 2
            return table.label[gaps.idxmin()]
        """,
        hint="pump's name",
    ),
    wrong(
        "nearest_pump",
        "distance",
        """
        def nearest_pump(table, x, y):
            gaps = (table.x - x) ** 2 + (table.y - y) ** 2
            return np.sqrt(gaps.min())
        """,
        hint="a distance",
    ),
    wrong(
        "nearest_pump",
        "city-blocks",
        """
        def nearest_pump(table, x, y):
            return table.pump[(abs(table.x - x) + abs(table.y - y)).idxmin()]
        """,
        hint="square each",
    ),
    wrong(
        "nearest_pump",
        "swapped",
        """
        def nearest_pump(table, x, y):
            return table.pump[np.hypot(table.x - y, table.y - x).idxmin()]
        """,
        hint="swap x and y",
    ),
    wrong(
        "nearest_pump",
        "only-x",
        """
        def nearest_pump(table, x, y):
            return table.pump[abs(table.x - x).idxmin()]
        """,
        hint="only x",
    ),
    wrong(
        "nearest_pump",
        "doubled",
        """
        def nearest_pump(table, x, y):
            return table.pump[((table.x - x) * 2 + (table.y - y) * 2).idxmin()]
        """,
        hint="two stars",
    ),
    wrong(
        "nearest_pump",
        "global",
        """
        def nearest_pump(table, x, y):
            return pumps.pump[np.hypot(pumps.x - x, pumps.y - y).idxmin()]
        """,
        hint="Work from `table`",
    ),
    wrong("deadliest_day", "no-year", 'deadliest_day = "2 September"', hint="year"),
    wrong(
        "deadliest_day",
        "whole-row",
        'deadliest_day = days.loc[days["deaths"].idxmax()]',
        hint="whole row",
    ),
    right(
        "plot_daily_deaths",
        "pandas-bar",
        """
        def plot_daily_deaths(table, start):
            colours = np.where(table["date"] < start, "tab:blue", "tab:orange")
            table.plot.bar(x="date", y="deaths", color=list(colours), legend=False, ylabel="Deaths")
        """,
    ),
    wrong(
        "plot_daily_deaths",
        "only-before",
        """
        def plot_daily_deaths(table, start):
            early = table[table.date < start]
            plt.vlines(early.date, 0, early.deaths)
            plt.xlabel("x")
            plt.ylabel("y")
        """,
        hint="later ones too",
    ),
    wrong(
        "pump_distances",
        "no-root",
        "pump_distances = (pumps.x - 12) ** 2 + (pumps.y - 10) ** 2",
        hint="square root",
    ),
    wrong(
        "nearest_pump",
        "whole-row",
        "def nearest_pump(table, x, y): return table.loc[np.hypot(table.x - x, table.y - y).idxmin()]",
        hint="whole row",
    ),
    wrong(
        "plot_daily_deaths",
        "global",
        """
        def plot_daily_deaths(table, start):
            plt.vlines(dated.date, 0, dated.deaths, colors=np.where(dated.date < start, "C0", "C1"))
        """,
        hint="never uses `table`",
    ),
    wrong(
        "attacks_from",
        "two-slips",
        "def attacks_from(table, start): return table[table.date > start]['deaths'].sum()",
        hint="the column `deaths` does not belong",
    ),
    wrong(
        "pump_distances",
        "root-closes-early",
        "pump_distances = np.sqrt((pumps.x - 12) ** 2) + (pumps.y - 10) ** 2",
        hint="closes too early",
    ),
    wrong(
        "plot_daily_deaths",
        "stems-from-one",
        """
        def plot_daily_deaths(table, start):
            plt.vlines(table.date, 1, table.deaths, colors=np.where(table.date < start, "b", "r"))
            plt.xlabel("Date")
            plt.ylabel("Deaths")
        """,
        hint="from 0 up",
    ),
    wrong(
        "attacks_from",
        "fixed-last-day",
        """
        def attacks_from(table, start):
            return table[table.date.between(start, "1854-09-30")].attacks.sum()
        """,
        hint="latest days",
    ),
    wrong(
        "attacks_from",
        "distinct-counts",
        """
        def attacks_from(table, start):
            return table[table.date >= start].attacks.unique().sum()
        """,
        hint="same number",
    ),
    wrong(
        "deadliest_day",
        "row-of-the-example",
        'deadliest_day = days.loc[row, "date"]',
        hint="most attacks",
        share=0.25,
    ),
    wrong(
        "attacks_from",
        "after-earns-half",
        "def attacks_from(table, start): return table[table.date > start].attacks.sum()",
        hint="counts too",
        share=0.5,
    ),
    wrong(
        "plot_daily_deaths",
        "attacks-in-one-half",
        """
        def plot_daily_deaths(table, start):
            before, after = table[table["date"] < start], table[table["date"] >= start]
            plt.vlines(before["date"], 0, before["deaths"], color="tab:blue")
            plt.vlines(after["date"], 0, after["attacks"], color="tab:orange")
            plt.gca().set(xlabel="Date", ylabel="Deaths")
        """,
        hint="later days show the attacks",
        share=0.5,
    ),
    wrong(
        "plot_daily_deaths",
        "late-colour-earns-half",
        """
        def plot_daily_deaths(table, start):
            before, after = table[table["date"] <= start], table[table["date"] > start]
            plt.vlines(before["date"], 0, before["deaths"], color="tab:blue")
            plt.vlines(after["date"], 0, after["deaths"], color="tab:orange")
            plt.gca().set(xlabel="Date", ylabel="Deaths")
        """,
        hint="belongs with the later",
        share=0.5,
    ),
    wrong(
        "nearest_pump",
        "farthest-earns-half",
        "def nearest_pump(table, x, y): return table.pump[np.hypot(table.x - x, table.y - y).idxmax()]",
        hint="farthest",
        share=0.5,
    ),
    wrong(
        "nearest_pump",
        "best-never-updated",
        """
        def nearest_pump(table, x, y):
            best = 1000
            for i, r in table.iterrows():
                d = ((r["x"]-x)**2 + (r["y"]-y)**2)**.5
                if d < best:
                    answer = r["pump"]
            return answer
        """,
        hint="last pump",
        share=0,
    ),
]
