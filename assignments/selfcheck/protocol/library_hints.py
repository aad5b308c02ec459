"""What the error messages of NumPy, pandas and the other libraries mean, in a beginner's terms."""

# The patterns are part of `error_hints.HINTS`, and their order counts.
LIBRARY_HINTS = {
    # Random draws.
    r"Generator' object has no attribute 'randint'": "With `rng`, that is `rng.integers`.",
    r"Generator' object has no attribute 'rand'": "With `rng`, that is `rng.random`.",
    r"Generator' object has no attribute '(randn|gauss)'": "With `rng`, that is `rng.normal`.",
    r"Generator' object has no attribute '(choices|sample)'": "With `rng`, that is `rng.choice`.",
    r"module '(numpy\.)?random' has no attribute '(integers|normal|binomial|poisson)'": (
        "That belongs to the notebook's `rng`. Write `rng.` in front of it instead."
    ),
    r"^TypeError.*(Random\.\w+\(\)|random\(\) takes no).*⏎.*(?<!\.)\brandom\.": (
        "Python's `random` makes one draw at a time. For many at once, use `rng` with `size=`."
    ),
    r"(?i:probabilities do not sum to 1)": "The chances in `p` must add up to 1.",
    r"(?i:probabilities are not non-negative)": "A chance in `p` is below 0. The opposite of p is `1 - p`.",
    r"larger sample than population": "With `replace=False` there are not that many to draw.",
    r"from an empty sequence|a cannot be empty": (
        "The list to choose from is empty. `print` what it is made from: is an item missing there? "
        "`range(a, b)` leaves `b` out."
    ),
    r"a must be a (sequence or an integer|positive integer)|'a' (must|cannot)": (
        "Give `choice` the things to choose from in one list, in square brackets."
    ),
    r"Cannot cast (array data|scalar).*⏎.*binomial\(": (
        "`binomial` takes the number of tries first, which is a whole number, and then the chance."
    ),
    r"low >= high|high <= 0": "`integers(a, b)` leaves `b` out, so `b` must be larger than `a`.",
    r"high - low < 0": "`uniform` takes the low end, the high end, and then the number of draws.",
    r"scale < 0": "The second argument is a standard deviation, and it came out below 0.",
    r"p < 0, p > 1": (
        "A chance must be from 0 to 1. Check the order of the arguments, and the value: log-odds "
        "need `expit` first."
    ),
    # Arguments.
    r"normal\(\) got an unexpected keyword": (
        "`normal` calls the mean `loc`, and the sd `scale`. Or give them in that order, with no names."
    ),
    r"dropna\(\) takes": "Give the columns by name, in a list: `dropna(subset=[...])`.",
    r"polyfit\(\) missing": "`np.polyfit` also needs the degree, which is 1 for a straight line.",
    r"[vh]lines\(\) missing": (
        "Those lines need three arguments: where they stand, where they start and where they end."
    ),
    r"^TypeError[^⏎]*missing \d required positional argument": (
        "That call has too few arguments. Compare it with the function's `def` line, or an example."
    ),
    r"^TypeError[^⏎]*got an unexpected keyword argument": (
        "That function has no argument of this name. Check the spelling, and that the name stands "
        "inside the right function's brackets."
    ),
    r"(agg function failed|does not support operation 'mean').*⏎.*groupby\([^()]*\)\.\w+\(": (
        "That works on every column, and some hold text. Pick your column first, in square brackets."
    ),
    # NumPy.
    r"flexible type|not compatible with add\.reduce|StrDType|dtype\('<U|string dtype|dtype 'str'"
    r"|^TypeError[^⏎]*('(int|float)' and '(numpy\.)?str_?'|'(numpy\.)?str_?' and '(int|float)'"
    r"|concatenate str|convert string)": (
        "Numbers and text are mixed here, and letters can't be added up. To count one letter, "
        'compare first, as in `flips == "H"`. A number is written without quotes.'
    ),
    r"truth value of an? (array|Series).*⏎.*\bax[vh]line\(": (
        "That draws one line, so it needs one number, and it was given a whole array."
    ),
    r"truth value of an? (array|Series).*⏎.*[<>=] *[\w.]+ *[&|] *[\w.]+ *[<>=!]": (
        "`&` and `|` are worked out before `<` and `==`. Put brackets round each comparison."
    ),
    r"truth value of an? (array|Series|DataFrame)": (
        "`if`, `and`, `or` and `a < x < b` take one value, not a whole array. Use a loop, or join "
        "comparisons as in `(a < x) & (x < b)`."
    ),
    r"(only (length-1|size-1|0-dimensional) arrays|cannot convert the series).*⏎.*\bmath\.": (
        "`math` works on one number at a time. For an array, use the function of `np`."
    ),
    r"only (length-1|size-1|0-dimensional) arrays|cannot convert the series": (
        "This needs one number, and it was given an array. Pick an item, as in `x[0]`."
    ),
    r"Cannot cast ufunc .* output": (
        "An array of whole numbers can't turn into decimals in place. Write `x = x - y`, not `x -= y`."
    ),
    r"inhomogeneous shape": "Each row of an array must have as many items as the others.",
    r"negative integer powers": "Make the number a float first, as in `2.0 ** -k`.",
    r"operands could not be broadcast.*⏎.*[\w)\]] *- *\w": (
        "Arithmetic pairs two arrays item by item, and these have different lengths. `print` each. "
        "If you mean one number, such as a mean or a slope, work that out or pick it first."
    ),
    r"could not be broadcast|must have same first dimension|must be the same size|same length"
    r"|boolean index did not match|shape mismatch": (
        "These two arrays have different lengths. Print the `len` of each."
    ),
    r"Cannot interpret '\d+' as a data type.*⏎.*\barray\(\d+, *\d+\)": (
        "To count from one number to another, use `np.arange`. `np.array` takes a list: `[1, 2]`."
    ),
    r"Cannot interpret '.*' as a data type|array\(\) takes from|only integer scalar arrays.*⏎.*concat": (
        "Put the values in one list, in square brackets: `np.array([1, 2])`, `np.zeros([2, 3])`."
    ),
    r"^AxisError.*⏎.*axis": "The array has fewer axes than that. They are counted from 0.",
    r"^AxisError.*⏎.*\b(std|var)\(.*, *1\)": "Give that 1 by its name: `ddof=1`.",
    r"^AxisError": "The second argument here is an axis. Put all the numbers in one array.",
    r"ndarray' object has no attribute 'append'": "An array can't grow. Start from a list, `[]`.",
    r"no attribute '(len|length)'": "For the number of items, write `len(x)`.",
    r"'numpy' has no attribute 'product'": "In NumPy, that is `np.prod`.",
    r"ndarray' object has no attribute 'count'": "To count, add up a comparison: `np.sum(x == 1)`.",
    r"'(list|range|tuple)' object has no attribute '(mean|sum|std|var|max|min|size|shape)'": (
        "Only an array has that. Turn this into one with `np.array`."
    ),
    # Matplotlib.
    r"`bins` must": "The second argument of `plt.hist` is its bins: their number, or their edges in order.",
    # pandas.
    r"Invalid comparison between dtype=datetime|^TypeError[^⏎]*'Timestamp'": (
        'Dates go with dates. Make one with `pd.Timestamp("2020-12-31")`.'
    ),
    r"^KeyError: \(": "To pick several columns, put them in a list: `table[[a, b]]`.",
    r"^KeyError: (np\.int\d+\()?-?\d": (
        "Nothing has that label. In a table or a column, pick by position with `.iloc[...]`."
    ),
    r"^KeyError": "No column or key has that name. Check its spelling and its capital letters.",
}
