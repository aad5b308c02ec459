"""The ways in which the names of some people may be typed."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, permutations

from autograder.classroom.results.records import Person

# Chinese, Japanese and Korean names have no spaces around them, so each character is a word.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
LETTERS_OR_DIGITS = re.compile(rf"[{UNSPACED}]|(?:[^\W\d_{UNSPACED}][\u0300-\u036f]*)+|\d+")
PLAIN_LETTER = re.compile(r"LATIN SMALL (?:LETTER|LIGATURE) (?:DOTLESS )?([A-Z]{1,2})\b")
MOST_PARTS = 5
# A folder called `gracehopper` may be two names, and one called `grace` is not.
SHORTEST_JOINED = 7


@dataclass(frozen=True)
class Word:
    start: int
    end: int
    # In lower case, with no accents.
    bare: str


@dataclass(frozen=True)
class Spellings:
    """All are bare, with nothing between their words."""

    # Two or more of one person's names, in any order.
    whole: frozenset[str]
    # One of a person's names, alone or with an initial.
    parts: frozenset[str]
    # Canvas gives `hoppergrace`, with nothing to show where one name ends. These are its two ends,
    # and the user names that they would make,
    guesses: frozenset[str]
    # and these are such names as they came.
    joined: tuple[str, ...]
    ids: frozenset[str]


def words_in(text: str) -> Iterator[Word]:
    """`GraceHopper_hw1` has four."""
    for match in LETTERS_OR_DIGITS.finditer(text):
        run, start = match[0], match.start()
        humps = (
            []
            if run[1:].islower()
            else [at for at in range(1, len(run)) if run[at].isupper() and run[at - 1].islower()]
        )
        for first, last in pairwise([0, *humps, len(run)]):
            yield Word(start + first, start + last, _bare(run[first:last]))


@lru_cache(maxsize=2048)
def spellings(people: tuple[Person, ...]) -> Spellings:
    whole: set[str] = set()
    parts: set[str] = set()
    guesses: set[str] = set()
    ids: set[str] = set()
    joined = []
    for person in people:
        typed = [word.bare for word in words_in(person.name)]
        names = [word for word in typed if not word.isdigit()][:MOST_PARTS]
        ids.update(
            word.bare for word in words_in(f"{person.key} {person.lms_id}") if word.bare.isdigit()
        )
        parts.update(names)
        parts.update(
            _bare(run) for run in LETTERS_OR_DIGITS.findall(person.name) if not run.isdigit()
        )
        if len(typed) > 1:
            whole.add("".join(typed))
        for count in range(2, len(names) + 1):
            whole.update(map("".join, permutations(names, count)))
        # User names, such as `ghopper`.
        whole.update(one[0] + other for one, other in permutations(names, 2) if len(other) > 4)
        # Shorter ones, and those with the initial last, may be everyday words.
        parts.update(_with_initials(names))
        if len(names) == 1 and (person.lms == "canvas" or len(names[0]) >= SHORTEST_JOINED):
            name = names[0]
            joined.append(name)
            whole.add(name)
            for cut in range(2, len(name) - 1):
                whole.add(name[cut:] + name[:cut])
                ends = [name[:cut], name[cut:]]
                guesses.update(ends, _with_initials(ends))
    # `s1` is a variable more often than a name.
    whole = {name for name in whole if len(name) > 3 or not name.isascii()}
    return Spellings(
        frozenset(whole), frozenset(parts), frozenset(guesses), tuple(joined), frozenset(ids)
    )


def _with_initials(names: list[str]) -> list[str]:
    pairs = [(one[0], other) for one, other in permutations(names, 2) if len(other) > 1]
    return [each for initial, name in pairs for each in (initial + name, name + initial)]


def _bare(word: str) -> str:
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(_plain(letter) for letter in letters if not unicodedata.combining(letter))


def _plain(letter: str) -> str:
    """Unicode does not take `ø` or `ł` apart, but its names for them give the plain letter."""
    match = PLAIN_LETTER.match(unicodedata.name(letter, ""))
    return match[1].lower() if match else letter
