from autograder.sandbox.guest.substitutes import put_in_place

SOLUTION = """
import math

class Tax:
    def on(self, price, rate=RATE):
        return math.floor(sum(helper(price)) * rate)
"""


def test_a_solution_keeps_its_own_names_and_follows_the_notebooks(tmp_path):
    notebook = {"RATE": 0.5, "math": "hard", "sum": 0, "helper": None}
    put_in_place(compile(SOLUTION, "solution", "exec"), ["Tax"], [], notebook, tmp_path)
    assert (notebook["math"], notebook["sum"]) == ("hard", 0)
    notebook["helper"] = lambda price: [price, 1]
    assert notebook["Tax"]().on(8) == 4
