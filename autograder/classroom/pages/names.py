"""Keep students' names out of what is shown, even where they typed them themselves.

A whole name is hidden however it is written. One word of a name may be an everyday word too, so it
is hidden only where it reads as a name.
"""

import builtins
import hashlib
import keyword
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import pairwise, permutations
from pathlib import Path

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.records import AssignmentInfo, Person, Submission
from autograder.classroom.lms.downloads import find_lms

Hider = Callable[[str], str]

# The ways in which names may be typed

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
    """The ways in which some names may be typed, in lower case and with nothing between their words."""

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

    @cached_property
    def long(self) -> list[str]:
        """The names that would not turn up inside another word by chance."""
        return [
            name for name in self.whole | self.parts | self.guesses if len(name) >= SHORTEST_JOINED
        ]


def words_in(text: str) -> Iterator[Word]:
    """Split a text into words, also at capitals and digits: `GraceHopper_hw1` has four."""
    for match in LETTERS_OR_DIGITS.finditer(text):
        run, start = match[0], match.start()
        humps = (
            []
            if run[1:].islower()
            else [at for at in range(1, len(run)) if run[at].isupper() and run[at - 1].islower()]
        )
        for first, last in pairwise([0, *humps, len(run)]):
            yield Word(start + first, start + last, _bare(run[first:last]))


def read_spellings(book: Gradebook) -> Spellings:
    """Spell the names of the whole class, those of its roster among them."""
    aliases = [alias for (alias,) in book.run("SELECT alias FROM aliases")]
    return spell_names(book.people().values(), aliases)


def spell_names(people: Iterable[Person], aliases: Iterable[str] = ()) -> Spellings:
    """List the ways in which these people's names may be typed.

    `aliases` are their email addresses, user names and numbers.
    """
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
        if len(names) == 1 and (
            find_lms(person.lms).joins_names or len(names[0]) >= SHORTEST_JOINED
        ):
            name = names[0]
            joined.append(name)
            whole.add(name)
            for cut in range(2, len(name) - 1):
                whole.add(name[cut:] + name[:cut])
                ends = [name[:cut], name[cut:]]
                guesses.update(ends, _with_initials(ends))
    for alias in aliases:
        user_name = "".join(word.bare for word in words_in(alias.partition("@")[0]))
        if user_name.isdigit():
            ids.add(user_name)
        elif not user_name.isalpha() or len(user_name) >= SHORTEST_JOINED:
            whole.add(user_name)
        else:
            parts.add(user_name)
    # `s1` is a variable more often than a name.
    whole = {name for name in whole if len(name) > 3 or not name.isascii()}
    return Spellings(
        frozenset(whole), frozenset(parts), frozenset(guesses), tuple(joined), frozenset(ids)
    )


def _with_initials(names: list[str]) -> list[str]:
    pairs = [(one[0], other) for one, other in permutations(names, 2) if len(other) > 1]
    return [joined for initial, name in pairs for joined in (initial + name, name + initial)]


def _bare(word: str) -> str:
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(_plain(letter) for letter in letters if not unicodedata.combining(letter))


def _plain(letter: str) -> str:
    """Give the plain letter for one such as `ø` or `ł`, which only its Unicode name takes apart."""
    match = PLAIN_LETTER.match(unicodedata.name(letter, ""))
    return match[1].lower() if match else letter


# Finding them in a text

HIDDEN = "[name]"
EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.(?:edu|com|org|net|[a-z]{2})\b")
# A home folder's name may hold spaces, but only a slash after them shows that it does.
HOME = re.compile(
    r"([/\\](?:users|home)[/\\]{1,2})(?:[\w.@-]+(?: [\w.-]+){1,3}(?=[/\\])|[\w.@-]+)", re.I
)
# Letters that spell a name by chance must not cost a picture.
PICTURE_DATA = re.compile(r"(;base64,[\w+/=%]+)")
# What may stand between the words of one name.
GAP = re.compile(r"(?:[ \t\xa0,._*'\u2019+-]|%20){0,3}")
BEFORE_A_PERSON = re.compile(r"\b(?:work\w* with|thanks(?: to)?|help from|asked|partner:?) $", re.I)
AFTER_A_PERSON = re.compile(r" (?:and (?:I|me)|helped|told|said|showed me|explained|suggested)\b")
MOST_WORDS = 6
SHORTEST_OWN_ID, SHORTEST_OTHER_ID = 4, 6


@cache
def code_name(key: str) -> str:
    """What stands for a student in addresses. It also shuffles the class."""
    return hashlib.sha256(key.encode()).hexdigest()[:16]


def make_pseudonym(key: str) -> str:
    return f"Student {code_name(key)[:6]}"


def make_hider(
    own: Spellings,
    classmates: Spellings,
    submission: Submission,
    assignment: AssignmentInfo,
    *,
    strict: bool = False,
) -> Hider:
    """Make a function that takes names, ids, home folders, emails and file names out of a text.

    `own` spells its author. `strict` is for text that the class will see, and hides classmates'
    names in lower case wherever they stand.
    """
    files = {submission.attempt.path, submission.attempt.file, *submission.passed_over}
    files -= {f"{assignment.name}.ipynb", ""}
    finder = NameFinder(own, classmates, *_vocabulary(assignment), strict)

    def hide_in(text: str) -> str:
        for file in sorted(files, key=len, reverse=True):
            text = text.replace(file, "[file]")
        text = HOME.sub(rf"\1{HIDDEN}", EMAIL.sub(HIDDEN, text))
        pieces, done = [], 0
        for start, end in finder.spans(text):
            pieces += [text[done:start], HIDDEN]
            done = end
        return "".join(pieces) + text[done:]

    def hide(text: str) -> str:
        pieces = PICTURE_DATA.split(text)
        return "".join(piece if at % 2 else hide_in(piece) for at, piece in enumerate(pieces))

    return hide


@dataclass(frozen=True)
class NameFinder:
    own: Spellings
    others: Spellings
    everyday: frozenset[str]
    # Names that the assignment itself uses. "Monty [name]" would give a student called Hall away.
    course_names: frozenset[str]
    strict: bool

    def spans(self, text: str) -> list[tuple[int, int]]:
        words = list(words_in(text))
        # Whether each word could go on the name that the word before it began.
        follows = [
            at > 0 and bool(GAP.fullmatch(text, words[at - 1].end, word.start))
            for at, word in enumerate(words)
        ]
        named = [self._is_name(word, text) for word in words]
        for first, word in enumerate(words):
            run = word.bare
            for last in range(first + 1, min(first + MOST_WORDS, len(words))):
                if not follows[last]:
                    break
                if self._is_whole(run + words[last].bare):
                    named[first : last + 1] = [True] * (last + 1 - first)
                # An initial may stand in the middle.
                if len(words[last].bare) > 1 or not text[words[last].start].isupper():
                    run += words[last].bare
        spans: list[tuple[int, int]] = []
        for at, word in enumerate(words):
            if named[at]:
                spans.append(
                    (spans.pop()[0] if follows[at] and named[at - 1] else word.start, word.end)
                )
        return spans

    def _is_whole(self, letters: str) -> bool:
        return letters in self.own.whole or letters in self.others.whole

    def _is_name(self, word: Word, text: str) -> bool:
        bare, own, others = word.bare, self.own, self.others
        if bare.isdigit():
            return (bare in own.ids and len(bare) >= SHORTEST_OWN_ID) or (
                bare in others.ids and len(bare) >= SHORTEST_OTHER_ID
            )
        if len(bare) < 2 or bare in self.course_names:
            return False
        capital = text[word.start].isupper()
        is_person = _tells_of_a_person(word, text)
        if bare in self.everyday:
            known = bare in own.parts or bare in others.parts
            if not capital:
                return False
            if is_person:
                return known or (len(bare) > 2 and (bare in own.guesses or bare in others.guesses))
            guessed = len(bare) > 2 and bare in own.guesses
            return (known or guessed) and not _opens_a_sentence(word, text)
        if bare in own.parts or self._is_whole(bare) or any(name in bare for name in own.long):
            return True
        if bare in own.guesses:
            return capital or len(bare) > 2 or is_person
        if capital and len(bare) > 3 and any(bare in name for name in own.joined):
            return True
        if bare in others.parts:
            return capital or is_person or self.strict
        return bare in others.guesses and (capital or is_person or (self.strict and len(bare) > 3))


def _opens_a_sentence(word: Word, text: str) -> bool:
    """Say whether a word starts a sentence, as in "Will it converge?", where a capital says nothing."""
    before = text[max(word.start - 8, 0) : word.start].rstrip(" \t*_#>\"'(`")
    return before[-1:] in ".!?\n" and bool(re.match(r",? [a-z\d`$]", text[word.end : word.end + 3]))


def _tells_of_a_person(word: Word, text: str) -> bool:
    """Say whether the words around it make it a person, as in "thanks to noor" or "Will helped me"."""
    before = text[max(word.start - 20, 0) : word.start]
    return bool(BEFORE_A_PERSON.search(before) or AFTER_A_PERSON.match(text, word.end))


@lru_cache
def _vocabulary(assignment: AssignmentInfo) -> tuple[frozenset[str], frozenset[str]]:
    """Everyday words, and the names that the questions use."""
    common = Path(__file__).with_name("common_words.txt").read_text(encoding="utf-8")
    everyday = {*common.split(), *map(str.lower, [*keyword.kwlist, *dir(builtins)])}
    texts = [assignment.title]
    for question in assignment.questions:
        texts += [
            question.name,
            question.prompt,
            question.model_answer,
            *(item.text for item in question.rubric),
        ]
    text = "\n".join(texts)
    words = list(words_in(text))
    names = {
        word.bare
        for word in words
        if text[word.start].isupper() and not _opens_a_sentence(word, text)
    }
    return frozenset(everyday | {word.bare for word in words}), frozenset(names - everyday)
