"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right("savings", "decimal", "savings = 500 * 1.04**10"),
    right("savings", "to-the-penny", "savings = round(500 * pow(1.04, 10), 2)"),
    wrong("savings", "times-ten", "savings = 500 * (1 + 4 / 100) * 10", hint="two stars"),
    wrong("savings", "no-brackets", "savings = 500 * 1 + 4 / 100**10", hint="brackets"),
    wrong("savings", "power-of-all", "savings = (500 * 1.04) ** 10", hint="only to the bracket"),
    wrong("savings", "simple", "savings = 500 + 10 * 20", hint="interest on the interest"),
    wrong("savings", "caret", "savings = 500 * (1 + 4 / 100) ^ 10", hint="not a power"),
    wrong("savings", "interest-only", "savings = 500 * 1.04**10 - 500", hint="interest alone"),
    right("two_days", "list", "two_days = [temperatures[1], temperatures[4]]"),
    right("two_days", "tuple", "two_days = temperatures[1], temperatures[-3]"),
    right("two_days", "stepped-slice", "two_days = temperatures[1:5:3]"),
    wrong("two_days", "from-one", "two_days = temperatures[[2, 5]]", hint="counts from 0"),
    wrong("two_days", "slice", "two_days = temperatures[1:5]", hint="colon"),
    wrong("two_days", "positions", "two_days = [1, 4]", hint="not temperatures"),
    wrong("two_days", "reversed", "two_days = temperatures[[4, 1]]", hint="Tuesday comes first"),
    wrong("two_days", "other-days", "two_days = temperatures[[1, 3]]", hint="other days"),
    right("warm_days", "above-17", "warm_days = temperatures[temperatures > 17]"),
    right("warm_days", "comprehension", "warm_days = [t for t in temperatures if t >= 18]"),
    wrong("warm_days", "strict", "warm_days = temperatures[temperatures > 18]", hint="counts too"),
    wrong("warm_days", "mask", "warm_days = temperatures >= 18", hint="which days"),
    wrong("warm_days", "cool", "warm_days = temperatures[temperatures <= 18]", hint="coldest"),
    wrong(
        "warm_days",
        "sorted",
        "warm_days = np.sort(temperatures[temperatures >= 18])",
        hint="Do not sort",
    ),
    right("temperature_sd", "method", "temperature_sd = temperatures.std(ddof=1)"),
    right(
        "temperature_sd",
        "by-hand",
        "temperature_sd = (sum((temperatures - np.mean(temperatures)) ** 2) / 6) ** 0.5",
    ),
    wrong("temperature_sd", "over-n", "temperature_sd = np.std(temperatures)", hint="ddof=1"),
    wrong(
        "temperature_sd",
        "variance",
        "temperature_sd = np.var(temperatures, ddof=1)",
        hint="square root",
    ),
    wrong("temperature_sd", "die", "temperature_sd = np.std(die, ddof=1)", hint="`die`"),
    wrong("temperature_sd", "rounded", "temperature_sd = 4.23", hint="unrounded"),
    right("mean_sleep", "mask", "mean_sleep = np.mean(sleep[sleep >= 0])"),
    right("mean_sleep", "by-hand", "mean_sleep = (7.5 + 6 + 8.5 + 0 + 9.5) / 5"),
    wrong("mean_sleep", "gaps-kept", "mean_sleep = np.mean(sleep)", hint="Leave them out"),
    wrong(
        "mean_sleep", "gaps-as-zero", "mean_sleep = np.nansum(sleep) / len(sleep)", hint="0 hours"
    ),
    wrong("mean_sleep", "zero-dropped", "mean_sleep = np.mean(sleep[sleep > 0])", hint="ferry"),
    wrong("mean_sleep", "median", "mean_sleep = np.nanmedian(sleep)", hint="median"),
    right("dict_lookup", "capital", 'dict_lookup = "A"'),
    right("dict_lookup", "bracketed", 'dict_lookup = "(a)"'),
    wrong("dict_lookup", "from-one", 'dict_lookup = "b"', hint="counts from 0"),
    wrong("dict_lookup", "by-position", 'dict_lookup = "c"', hint="no positions"),
    wrong("dict_lookup", "no-quotes", 'dict_lookup = "d"', hint="variable"),
    right("week_minutes", "hours", "week_minutes = 168 * 60"),
    wrong("week_minutes", "one-day", "week_minutes = 24 * 60", hint="one day"),
    wrong("savings", "forty-percent", "savings = 500 * 1.4**10", hint="40%"),
    wrong("savings", "one-year", "savings = 500 * 1.04", hint="one year"),
    right("two_days", "dict", 'two_days = {"Tuesday": temperatures[1], "Friday": temperatures[4]}'),
    wrong(
        "two_days",
        "dict-of-other-days",
        'two_days = {"Tue": temperatures[2], "Fri": temperatures[5]}',
        hint="counts from 0",
    ),
    wrong("two_days", "added", "two_days = temperatures[1] + temperatures[4]", hint="one number"),
    wrong(
        "warm_days", "exactly", "warm_days = temperatures[temperatures == 18]", hint="exactly 18"
    ),
    wrong("warm_days", "count", "warm_days = np.sum(temperatures >= 18)", hint="a count"),
    wrong(
        "temperature_sd",
        "root-of-the-top",
        "temperature_sd = np.sqrt(np.sum((temperatures - temperatures.mean()) ** 2)) / 6",
        hint="under the square root",
    ),
    wrong("mean_sleep", "sum", "mean_sleep = np.nansum(sleep)", hint="the sum"),
    wrong(
        "warm_days", "where", "warm_days = np.where(temperatures >= 18)", hint="Those are positions"
    ),
    wrong("warm_days", "wrong-array", "warm_days = die[die >= 18]", hint="Nothing is kept"),
    wrong(
        "temperature_sd",
        "bare-n-minus-1",
        "temperature_sd = np.sqrt(np.sum((temperatures - np.mean(temperatures)) ** 2) / 7 - 1)",
        hint="brackets round n - 1",
    ),
]
