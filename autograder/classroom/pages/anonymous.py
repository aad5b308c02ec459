"""Keep a student's name out of what is shown, even where they typed it themselves."""

import builtins
import hashlib
import keyword
import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache

from autograder.classroom.results.records import AssignmentInfo, Person, Submission

HIDDEN = "[name]"
EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.(?:edu|com|org|net|[a-z]{2})\b")
WORD = re.compile(r"(?:[^\W\d_][\u0300-\u036f]*)+|\d+")
SHORTEST_ID = 4
# Everyday words of answers and code, which may also be part of a name: Helen's `len`.
COMMON = " ".join(
    [
        "the one but can its was out per has her his are right wrong python np pd plt mean var ran",
        *keyword.kwlist,
        *dir(builtins),
    ]
)


def code_name(key: str) -> str:
    """What stands for a student in addresses. It also shuffles the class."""
    return hashlib.sha256(key.encode()).hexdigest()[:16]


def alias(key: str) -> str:
    return f"Student {code_name(key)[:6]}"


def name_hider(
    student: Person, submission: Submission, assignment: AssignmentInfo
) -> Callable[[str], str]:
    """A function that takes this student's name, ids and files, and any email, out of a text."""
    files = {submission.path, submission.file, *submission.passed_over}
    files -= {f"{assignment.name}.ipynb", ""}
    own = set(_words([student.name, student.key, student.lms_id]))
    course = _familiar_words(assignment)
    # Canvas gives `lovelaceada`, with nothing to show where one name ends.
    joined = "".join(_words([student.name])) if student.lms == "canvas" else ""

    def hide_word(match: re.Match[str]) -> str:
        word = _bare(match[0])
        if word.isdigit():
            return HIDDEN if word in own and len(word) >= SHORTEST_ID else match[0]
        capital, familiar = match[0][0].isupper(), word in course
        if word in own:
            named = len(word) > 1 and (capital or not familiar)
        else:
            at_an_end = joined.startswith(word) or joined.endswith(word)
            likely = (capital and (at_an_end or len(word) > 3)) or (at_an_end and len(word) > 2)
            named = likely and len(word) > 1 and word in joined and not familiar
        return HIDDEN if named else match[0]

    def hide(text: str) -> str:
        for file in sorted(files, key=len, reverse=True):
            text = text.replace(file, "[file]")
        return WORD.sub(hide_word, EMAIL.sub(HIDDEN, text))

    return hide


@lru_cache
def _familiar_words(assignment: AssignmentInfo) -> frozenset[str]:
    texts = [f"{each.prompt} {each.model_answer}" for each in assignment.questions]
    return frozenset(_words([COMMON, *texts]))


def _words(texts: Iterable[str]) -> list[str]:
    return [_bare(word) for text in texts for word in WORD.findall(text)]


def _bare(word: str) -> str:
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
