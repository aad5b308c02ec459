import pytest

from autograder.kit import expect, fail

ACCOUNT = """
class Account:
    def __init__(self, name, balance=0):
        self.name, self.balance, self.value = name, balance, 7
    def deposit(self, amount):
        if amount < 0:
            raise ValueError("negative")
        self.balance += amount
    def doubled(self):
        return 2 * self.balance
    def __len__(self):
        return 3
def richer(a, b):
    return a if a.balance > b.balance else b
mine = Account("Bo", 1)
"""


def uses_an_account(student):
    account = student.Account("Ada", balance=10)
    account.deposit(5)
    expect(account.balance).to_equal(15)
    expect(account.name).to_equal("Ada")
    expect(account.doubled()).to_equal(30)
    expect(account.deposit).to_raise(ValueError, on=[-1])
    expect(account.attribute("value")).to_equal(7)
    expect(account.attribute("__len__")).to_match([3], on=[()])
    expect(student.richer(student.mine, account).name).to_equal("Ada")
    if account.balance != 15:
        fail("A handle compares as its value.")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("", "", None),
        (
            "+= amount",
            "= amount",
            "`Account('Ada', balance=10).balance` gave 5; it should give 15.",
        ),
        ("= name,", "= name.lower(),", "only in letter case"),
        ("2 * self", "3 * self", ".doubled()` gave 45"),
        ("def deposit", "def deposits", "has no `deposit`. There is a 'deposits'"),
        ("amount < 0", "False", "should raise ValueError"),
        ("return 2 * self.balance", "...", "not attempted"),
        ("else b", "else 1", "gave 1, which has no `name`"),
        (
            "a.balance > b",
            "a.balance < b",
            "`richer(mine, Account('Ada', balance=10)).name` gave 'Bo'",
        ),
    ],
)
def test_an_object_is_used_through_its_handle(says, old, new, words):
    says(ACCOUNT.replace(old, new), uses_an_account, words)


def test_an_untouched_class_is_not_attempted(judge):
    source = "class Account:\n    def __init__(self):\n        ...\n    def given(self): return 1"
    assert judge(source, uses_an_account).cause == "stub"


def test_a_check_leaves_the_notebooks_own_object_as_it_was(says):
    def deposits(student):
        student.mine.deposit(5)
        expect(student.mine.balance).to_equal(6)
        expect(student.balance_now()).to_equal(1)

    says(ACCOUNT + "def balance_now(): return mine.balance", deposits, None)


def test_the_fields_of_a_named_tuple_can_be_reached(says):
    def reads(student):
        expect(student.f()).to_equal([1, 2])
        expect(student.f().slope).to_equal(2)

    source = "from collections import namedtuple\ndef f(): return namedtuple('L', 'at slope')(1, 2)"
    says(source, reads, None)


def test_each_part_of_a_result_can_be_judged(says):
    def unpacks(student):
        account, fee = student.opened()
        expect(account.balance).to_equal(1)
        expect(fee).to_equal(3)

    says(
        ACCOUNT + "def opened(): return mine, 2", unpacks, "`opened()[1]` gave 2; it should give 3."
    )


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("LinearRegression().fit([[0], [1]], [1, 3])", None),
        ("LinearRegression().fit([[0], [1]], [1, 4])", "`model.coef_` is [3]"),
        ("LinearRegression()", "only after its `fit`"),
        ("[2.0]", "`model` is [2], which has no `coef_`."),
    ],
)
def test_a_fitted_model_is_judged_by_what_it_holds_and_predicts(says, model, words):
    def fitted(student):
        expect(student.model.coef_).to_equal([2.0])
        expect(student.model.predict).to_match([[5.0]], on=[[[2]]])

    says(f"from sklearn.linear_model import LinearRegression\nmodel = {model}", fitted, words)


def test_expect_refuses_a_value_that_is_not_the_students(judge):
    with pytest.raises(TypeError, match="expect takes"):
        judge("", lambda student: expect(3).to_equal(3))


def test_a_method_that_only_says_pass_is_judged(says):
    source = """
        class Bin:
            def add(self, item): {}
            def total(self): return 0
    """

    def adds(student):
        empty = student.Bin()
        empty.add(2)
        expect(empty.total()).to_equal(0)

    says(source.format("pass"), adds, None)
    assert says(source.format("..."), adds, "not attempted").cause == "stub"
