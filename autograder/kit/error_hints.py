"""What the error messages of Python and its libraries mean, in a beginner's terms."""

import re

# The first pattern that is found in "Kind: text ⏎ the student's line" gives the hint.
HINTS = {
    # A cell that is not Python.
    r"^SyntaxError.*⏎.*\bprint\s+[^\s(=]": "That is Python 2. Write `print(...)`, with brackets.",
    r"^SyntaxError.*⏎ *else +if\b": "Python writes `else if` as `elif`.",
    r"^SyntaxError.*⏎.*=[<>]": "The `=` comes second: write `>=` or `<=`.",
    r"^SyntaxError.*forgot a comma": "Two things stand side by side. Is a `*` or a comma missing?",
    r"^SyntaxError.*expected ':'": "A line that starts a `def`, `if`, `else` or loop ends in a colon.",
    r"^SyntaxError.*meant '=='.*⏎ *(if|elif|while|assert)\b": "To compare, write `==`, not `=`.",
    r"^SyntaxError.*(never closed|unmatched|does not match|unexpected EOF|incomplete input)": (
        "The brackets don't pair up. Count those that open and those that close."
    ),
    r"^SyntaxError.*unterminated": "Text needs the same kind of quote at both of its ends.",
    r"^SyntaxError.*invalid (non-printable )?character": (
        "Python can't read that sign, which often comes with pasted text. Type the line afresh."
    ),
    r"^SyntaxError.*invalid (decimal|imaginary) literal": (
        "Python never multiplies by itself: write `2 * n`, not `2n`."
    ),
    r"^SyntaxError.*'return' outside": "Indent the `return`, so that it is inside the function.",
    r"^IndentationError: expected": "Indent the lines under a `:` by four more spaces.",
    r"^(Indentation|Tab)Error": "Lines of one block must start with the same number of spaces.",
    # Python itself.
    r"'ellipsis'|ellipsis\.__format__": "There is still a `...` to fill in.",
    r"^TypeError[^⏎]*(\^|bitwise_xor|'rxor'|'xor')": (
        "In Python `^` is not a power. Write `x ** 2` for a square."
    ),
    r"^TypeError[^⏎]*(for [&|]:|bitwise_(and|or)|'r(and|or)_')": (
        "`&` and `|` are worked out before `<` and `==`. Put brackets round each comparison."
    ),
    r"expected a sequence of integers.*⏎(?!.*size *=).*\.(normal|uniform|poisson|binomial)\(": (
        "The number of draws comes last, and must be a whole number. Check the order of the arguments."
    ),
    r"float\d*' object cannot be interpreted as an integer|expected a sequence of integers": (
        "A count must be a whole number, and here it is a float, such as `n / 2` or `1e3`."
    ),
    r"indices must be integers[^⏎]*float|slice indices must be|only integers, slices": (
        "A position must be a whole number. `/` gives a float, and `//` a whole number."
    ),
    r"^TypeError[^⏎]*'(function|method|builtin_function_or_method)'(?! object is not subs)": (
        "That is a function, not its result. To call it, put brackets after its name."
    ),
    r"^TypeError.*object is not iterable.*⏎.*(?<!\.)\bsum\([^()]*,": (
        "`sum` takes one list or array of all the numbers, not its two ends or its separate items."
    ),
    r"""^TypeError.*not supported between.*'str'.*⏎.*\[ *["']\w+["'] *[<>]""": (
        'That compares the name of the column. Compare the column itself: `table[table["a"] > 1]`.'
    ),
    r"^TypeError.*'(numpy.)?(int|float)\d*' (object is not (iterable|subs)|has no len)|to scalar var": (
        "That is one number, and this line treats it as a list of them."
    ),
    r"object is not callable.*⏎.*[\d)] *\(": "Python never multiplies by itself: put `*` before the bracket.",
    r"list assignment index out of range": "The list has no such position yet. Add to it with `.append`.",
    r"^TypeError[^⏎]*('list' and '|' and 'list'|sequence by non-int|concatenate list|pow\(\): 'range')": (
        "A list can't do arithmetic item by item. Turn it into an array with `np.array`."
    ),
    r"NoneType": "Something here is `None`, as from `sort`, `shuffle` or a function without `return`.",
    r"^TypeError: (?!DataFrame|Series|NDFrame|Generator)[A-Z]\w*\.\w+\(\) takes "
    r"(0 positional arguments but 1|1 positional argument but 2) ": (
        "A method is also given its own object. Its `def` needs `self` first, and then the rest."
    ),
    # Random draws.
    r"Generator' object has no attribute": "`rng` calls its draws `integers`, `random`, `normal` and `choice`.",
    r"(?i:probabilities are not non-negative)": "A chance in `p` is below 0. The opposite of p is `1 - p`.",
    r"from an empty sequence|a cannot be empty": (
        "The list to choose from is empty. `print` what it is made from: is an item missing there? "
        "`range(a, b)` leaves `b` out."
    ),
    r"high - low < 0": "`uniform` takes the low end, the high end, and then the number of draws.",
    r"p < 0, p > 1": (
        "A chance must be from 0 to 1. Check the order of the arguments, and the value: log-odds "
        "need `expit` first."
    ),
    # NumPy.
    r"flexible type|not compatible with add\.reduce|StrDType|dtype\('<U"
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
    r"only (length-1|size-1|0-dimensional) arrays|cannot convert the series": (
        "This needs one number, and it was given an array."
    ),
    r"Cannot cast ufunc .* output": (
        "An array of whole numbers can't turn into decimals in place. "
        "Make a new one, as `x = x / y` does and `x /= y` does not."
    ),
    r"could not be broadcast|must have same first dimension|must be the same size|same length"
    r"|boolean index did not match|shape mismatch": (
        "These two arrays have different lengths. Print the `len` of each."
    ),
    r"Cannot interpret '.*' as a data type.*⏎.*\barray\(|array\(\) takes from": (
        "`np.array` takes one list, as in `np.array([1, 2])`. To count upwards, use `np.arange`."
    ),
    r"ndarray' object has no attribute 'append'": "An array can't grow. Start from a list, `[]`.",
    r"'(list|range|tuple)' object has no attribute '(mean|sum|std|var|max|min|size|shape)'": (
        "Only an array has that. Turn this into one with `np.array`."
    ),
    # pandas.
    r"^KeyError: (np\.int\d+\()?-?\d": (
        "Nothing has that label. In a table or a column, pick by position with `.iloc[...]`."
    ),
    r"^KeyError": "No column or key has that name. Check its spelling and its capital letters.",
    # Any other error of its kind.
    r"^IndexError[^⏎]*out of (range|bounds)": (
        "That position is past the end. Positions run from 0 to the length minus 1."
    ),
    r"^UnboundLocalError.*variable '(\w+)'.*⏎.*\b\1\(": (
        "Your function also has a variable of that name, which hides the function. Rename it."
    ),
    r"^UnboundLocalError": "This line was reached before the function gave that variable a value.",
    r"^ZeroDivisionError": "What you divide by is 0 here. `print` it, and see where it comes from.",
    r"^RecursionError": "The function calls itself without end. Check the case that stops it.",
    r"^EOFError": "No one can type during grading. Take values as arguments, not from `input()`.",
    r"^SystemExit": "`exit()` ends the whole program. Remove it; a function ends with `return`.",
    r"^ImportError: cannot import name": "The package has nothing of that name. Check the spelling.",
    r"^(ModuleNotFound|Import)Error": "That package is not available where the work is checked.",
    r"^PermissionError": "In grading, code may use only its own folder, and has no network.",
    r"^\w*MemoryError": "That needs more memory than there is. Use smaller arrays or lists.",
}


def hint_for(kind: str, text: str, line: str) -> str:
    seen = f"{kind}: {text} ⏎{line}"
    return next((hint for pattern, hint in HINTS.items() if re.search(pattern, seen)), "")
