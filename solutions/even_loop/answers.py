"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right(
        "sum_evens",
        "for-step-two",
        """
        def sum_evens(n):
            total = 0
            for k in range(2, n + 1, 2):
                total = total + k
            return total
        """,
    ),
    right(
        "sum_evens",
        "while-countdown",
        """
        def sum_evens(n):
            total = 0
            while n > 0:
                if not n % 2:
                    total += n
                n -= 1
            return total
        """,
    ),
    right(
        "sum_evens",
        "accumulator-named-sum",
        """
        def sum_evens(n):
            sum = 0
            for k in range(0, n + 1, 2):
                sum += k
            return sum
        """,
    ),
    right(
        "sum_evens",
        "sum-in-comment-and-docstring",
        '''
        def sum_evens(n):
            """Same result as sum(range(2, n + 1, 2)), done by hand."""
            total = 0  # np.sum(...) is not allowed here
            for k in range(2, n + 1, 2):
                total += k
            return total
        ''',
    ),
    right(
        "sum_evens",
        "checks-itself-with-sum",
        """
        def sum_evens(n):
            total = 0
            for k in range(2, n + 1, 2):
                total += k
            return total

        print(sum_evens(20) == sum(range(2, 21, 2)))
        """,
    ),
    right(
        "sum_evens",
        "loop-in-helper",
        """
        def my_sum(values):
            total = 0
            for v in values:
                total += v
            return total

        def sum_evens(n):
            return my_sum(range(2, n + 1, 2))
        """,
    ),
    right(
        "sum_evens",
        "filter-then-loop",
        """
        def sum_evens(n):
            evens = [k for k in range(1, n + 1) if k & 1 == 0]
            total = 0
            for k in evens:
                total += k
            return total
        """,
    ),
    right(
        "sum_evens",
        "boolean-multiplier",
        """
        def sum_evens(n):
            total = 0
            for k in range(n + 1):
                total += k * (k % 2 == 0)
            return total
        """,
    ),
    right(
        "sum_evens",
        "global-reset-each-call",
        """
        def sum_evens(n):
            global even_total
            even_total = 0
            for k in range(2, n + 1, 2):
                even_total += k
            return even_total
        """,
    ),
    right(
        "sum_evens",
        "list-of-totals",
        """
        def sum_evens(n):
            totals = [0]
            for k in range(2, n + 1, 2):
                totals.append(totals[-1] + k)
            return totals[-1]
        """,
    ),
    right(
        "sum_evens",
        "one-line-loop",
        """
        def sum_evens(n):
            total = 0
            for k in np.arange(2, n + 1, 2): total = np.add(total, k)
            return total
        """,
    ),
    right(
        "sum_evens",
        "adds-in-helper",
        """
        def sum_evens(n):
            def add(a, b):
                return a + b

            total = 0
            for k in range(0, n + 1, 2):
                total = add(total, k)
            return total
        """,
    ),
    right(
        "sum_evens",
        "total-in-a-dict",
        """
        def sum_evens(n):
            state = {"total": 0}
            for k in range(2, n + 1, 2):
                state["total"] += k
            return state["total"]
        """,
    ),
    right(
        "sum_evens",
        "doubles-at-the-end",
        """
        def sum_evens(n):
            half = 0
            for k in range(n // 2 + 1):
                half += k
            return 2 * half
        """,
    ),
    right(
        "sum_evens",
        "while-true",
        """
        def sum_evens(n):
            total = k = 0
            while True:
                k += 2
                if k > n:
                    return total
                total += k
        """,
    ),
    right(
        "sum_evens",
        "checks-itself-inside",
        """
        def sum_evens(n):
            total = 0
            for k in range(2, n + 1, 2):
                total += k
            assert total == sum(range(2, n + 1, 2))
            return total
        """,
    ),
    right(
        "sum_evens",
        "cached",
        """
        import functools

        @functools.cache
        def sum_evens(n):
            total = 0
            for k in range(0, n + 1, 2):
                total += k
            return total
        """,
    ),
    right(
        "sum_evens",
        "remembers-in-a-dict",
        """
        known = {}
        def sum_evens(n):
            if n in known:
                return known[n]
            total = 0
            for k in range(0, n + 1, 2):
                total += k
            known[n] = total
            return total
        """,
    ),
    right(
        "sum_evens",
        "pairs-the-ends",
        """
        def sum_evens(n):
            low, high, total = 2, n - n % 2, 0
            while low < high:
                total += low + high
                low, high = low + 2, high - 2
            return total + (low if low == high else 0)
        """,
    ),
    wrong(
        "sum_evens",
        "overshoots-odd-n",
        """
        def sum_evens(n):
            total = k = 0
            while k < n:
                k += 2
                total += k
            return total
        """,
        hint="When n is odd",
    ),
    wrong(
        "sum_evens",
        "first-n-evens",
        """
        def sum_evens(n):
            total = 0
            for k in range(1, n + 1):
                total += 2 * k
            return total
        """,
        hint="first n even",
    ),
    wrong(
        "sum_evens",
        "tests-parity-of-n",
        """
        def sum_evens(n):
            total = 0
            for k in range(1, n + 1):
                if n % 2 == 0:
                    total += k
            return total
        """,
        hint="whether n is even",
    ),
    wrong(
        "sum_evens",
        "addition-not-stored",
        """
        def sum_evens(n):
            total = 0
            for k in range(2, n + 1, 2):
                total + k
            return total
        """,
        hint="thrown away",
    ),
    wrong(
        "sum_evens",
        "prints-only",
        """
        def sum_evens(n):
            total = 0
            for k in range(2, n + 1, 2):
                total += k
            print(total)
        """,
        hint="Use `return`",
        share=0.5,
    ),
    wrong(
        "sum_evens",
        "infinite-loop",
        """
        def sum_evens(n):
            total, k = 0, 1
            while k <= n:
                if k % 2 == 0:
                    total += k
                    k += 1
            return total
        """,
        hint="only inside the `if`",
    ),
    wrong(
        "sum_evens",
        "rule-builtin-sum",
        """
        def sum_evens(n):
            return sum(k for k in range(n + 1) if k % 2 == 0)
        """,
        hint="no summing function",
    ),
    wrong(
        "sum_evens",
        "rule-array-method",
        """
        import numpy as np

        def sum_evens(n):
            return np.arange(0, n + 1, 2).sum()
        """,
        hint="no summing function",
    ),
    wrong(
        "sum_evens",
        "rule-closed-formula",
        """
        def sum_evens(n):
            half = n // 2
            return half * (half + 1)
        """,
        hint="not a formula",
    ),
    wrong(
        "sum_evens",
        "rule-imported-alias",
        """
        from math import fsum as add_up
        def sum_evens(n):
            evens = []
            for k in range(2, n + 1, 2):
                evens.append(k)
            return add_up(evens)
        """,
        hint="`fsum`",
    ),
    wrong(
        "sum_evens",
        "rule-reduce",
        """
        import functools

        def sum_evens(n):
            return functools.reduce(lambda a, b: a + b, range(0, n + 1, 2))
        """,
        hint="`reduce`",
    ),
    wrong(
        "sum_evens",
        "stops-early",
        """
        def sum_evens(n):
            total = 0
            for k in range(2, n, 2):
                total += k
            return total
        """,
        hint="left out",
    ),
    wrong(
        "sum_evens",
        "idle-loop",
        """
        def sum_evens(n):
            for k in range(n):
                pass
            return n // 2 * (n // 2 + 1)
        """,
        hint="loop itself",
    ),
    wrong(
        "sum_evens",
        "loop-result-unused",
        """
        def sum_evens(n):
            total = 0
            for k in range(2, n + 1, 2):
                total += k
            return n // 2 * (n // 2 + 1)
        """,
        hint="loop itself",
    ),
    wrong(
        "sum_evens",
        "formula-in-loop",
        """
        def sum_evens(n):
            total = 0
            for k in range(n // 2 + 1):
                total = k * (k + 1)
            return total
        """,
        hint="loop itself",
    ),
    wrong(
        "sum_evens",
        "counts-then-formula",
        """
        def sum_evens(n):
            evens = 0
            for k in range(2, n + 1, 2):
                evens += 1
            return evens * (evens + 1)
        """,
        hint="loop itself",
    ),
    wrong(
        "sum_evens",
        "sum-in-loop",
        """
        def sum_evens(n):
            total = 0
            for k in range(2, n + 1, 2):
                total = sum([total, k])
            return total
        """,
        hint="no summing function",
    ),
    wrong(
        "sum_evens",
        "matrix-product",
        """
        def sum_evens(n):
            evens = []
            for k in range(2, n + 1, 2):
                evens.append(k)
            return np.array(evens) @ np.ones(len(evens))
        """,
        hint="loop itself",
    ),
    wrong(
        "sum_evens",
        "recursion",
        """
        def sum_evens(n):
            return 0 if n < 2 else n - n % 2 + sum_evens(n - n % 2 - 2)
        """,
        hint="recursion",
    ),
    right(
        "test_sum_evens",
        "returns-a-verdict",
        """
        def test_sum_evens(candidate):
            return candidate(100) == 2550 and candidate(7) == 12
        """,
    ),
    right(
        "test_sum_evens",
        "against-own-function",
        """
        def test_sum_evens(candidate):
            for n in range(200):
                assert candidate(n) == sum(range(0, n + 1, 2))
        """,
    ),
    right(
        "test_sum_evens",
        "by-keyword-and-large",
        """
        def test_sum_evens(candidate):
            assert candidate(n=10**6) == 250000500000
            assert candidate(n=9) == 20
        """,
    ),
    right(
        "test_sum_evens",
        "raises-its-own-error",
        """
        def test_sum_evens(candidate):
            if candidate(8) != 20 or candidate(3) != 2:
                raise ValueError("wrong")
        """,
    ),
    wrong(
        "test_sum_evens",
        "only-even-n",
        """
        def test_sum_evens(candidate):
            assert candidate(100) == 2550
        """,
        hint="odd n",
    ),
    wrong(
        "test_sum_evens",
        "only-odd-n",
        """
        def test_sum_evens(candidate):
            assert candidate(7) == 12
        """,
        hint="even n",
    ),
    wrong(
        "test_sum_evens",
        "wrong-expectation",
        """
        def test_sum_evens(candidate):
            assert candidate(10) == 25
        """,
        hint="by hand",
    ),
    wrong(
        "test_sum_evens",
        "ignores-candidate",
        """
        def test_sum_evens(candidate):
            assert sum_evens(10) == 30
        """,
        hint="never calls",
    ),
    wrong(
        "test_sum_evens",
        "rejects-everything",
        """
        def test_sum_evens(candidate):
            assert candidate(4) > 10**6
        """,
        hint="rejects a right",
    ),
    wrong(
        "test_sum_evens",
        "only-prints",
        """
        def test_sum_evens(candidate):
            print(candidate(10) == 30, candidate(5) == 6)
        """,
        hint="Printing",
    ),
    wrong(
        "count_dear",
        "adds-the-costs",
        "def count_dear(costs): return sum(c for c in costs if c > 5)",
        hint="add 1",
    ),
    wrong(
        "test_triple",
        "three",
        "def test_triple(candidate): assert candidate(3) == 9",
        hint="squares",
    ),
    wrong(
        "sum_evens",
        "down-from-n",
        """
        def sum_evens(n):
            total = 0
            for k in range(n, 0, -2):
                total += k
            return total
        """,
        hint="down from n",
    ),
    wrong(
        "sum_evens",
        "counter-first",
        """
        def sum_evens(n):
            total = k = 0
            while k <= n:
                k += 2
                total += k
            return total
        """,
        hint="one even number too many",
    ),
    wrong(
        "sum_evens",
        "collects-then-sums",
        """
        def sum_evens(n):
            terms = []
            for k in range(1, n + 1):
                term = k if k % 2 == 0 else 0
                terms.append(term)
            return sum(terms)
        """,
        hint="no summing function",
    ),
    wrong(
        "sum_evens",
        "quotient",
        """
        def sum_evens(n):
            total = 0
            for k in range(1, n + 1):
                if k / 2 == 0:
                    total += k
            return total
        """,
        hint="another sign than `/`",
    ),
    wrong(
        "test_sum_evens",
        "tuple-assert",
        """
        def test_sum_evens(candidate):
            assert (candidate(6) == 12, "six")
            assert (candidate(7) == 12, "seven")
        """,
        hint="never fail",
    ),
    wrong(
        "test_sum_evens",
        "claims-joined-by-or",
        """
        def test_sum_evens(candidate):
            assert candidate(6) == 12 or candidate(7) == 12
        """,
        hint="its own `assert`",
    ),
    wrong(
        "sum_evens",
        "else-starts-again",
        """
        def sum_evens(n):
            total = 0
            for k in range(1, n + 1):
                if k % 2 == 0:
                    total += k
                else:
                    total = 0
            return total
        """,
        hint="back to 0",
    ),
    wrong(
        "sum_evens",
        "one-short-earns-half",
        """
        def sum_evens(n):
            total = 0
            for k in range(n):
                if k % 2 == 0:
                    total += k
            return total
        """,
        hint="left out",
        share=0.5,
    ),
    wrong(
        "sum_evens",
        "printed-formula",
        """
        def sum_evens(n):
            print(n // 2 * (n // 2 + 1))
        """,
        share=0,
    ),
]
