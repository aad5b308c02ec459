"""Keep students' names out of what is shown, even where they typed them themselves.

A whole name is hidden however it is written. One word of a name may be an everyday word too, so it
is hidden only where it reads as a name. What staff wrote is never changed.
"""

import builtins
import hashlib
import json
import keyword
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import pairwise, permutations
from pathlib import Path
from typing import Any
from urllib.parse import quote

from anyascii import anyascii

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.records import AssignmentInfo, Person
from autograder.classroom.gradebook.sheets import Score, Sheet
from autograder.classroom.lms.downloads import find_lms
from autograder.classroom.pages.render import SVG, SVG_TEXT
from autograder.grading.result import CellResult, MimeBundle

# The ways in which names may be typed

# Chinese, Japanese and Korean names have no spaces around them, so each character is a word.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
CAPITALS = "".join(filter(str.isupper, map(chr, range(0x2000))))
SMALL_LETTER = rf"(?:[^\W\d_{CAPITALS}{UNSPACED}]|[\u0300-\u036f])"
# Capitals and digits start new words too: `GraceHopper_hw1` has four.
WORD = re.compile(rf"[{UNSPACED}]|[{CAPITALS}]+{SMALL_LETTER}*|{SMALL_LETTER}+|\d+")
MOST_PARTS = 5
# So many letters spell no name by chance. And `gracehopper` may be two names, where `grace` is one.
LONG_NAME = 7


def simplify(text: str) -> str:
    """Give a text in plain small letters, so that `Łukasz` is `lukasz`."""
    return anyascii(text).lower()


class Spellings:
    """The ways in which some names may be typed, simplified and with nothing between their words."""

    def __init__(self, people: Iterable[Person], aliases: Iterable[str] = ()) -> None:
        # Two or more of one person's names in any order, and user names such as `ghopper`.
        self.whole: set[str] = set()
        # An id, or one of a person's names, alone or with an initial.
        self.parts: set[str] = set()
        # Canvas gives `hoppergrace`, with nothing to show where one name ends. Any cut may be right.
        self.guesses: set[str] = set()
        for person in people:
            self._add_person(person)
        for alias in aliases:
            user_name = simplify("".join(WORD.findall(alias.partition("@")[0])))
            if user_name.isdigit() or (user_name.isalpha() and len(user_name) < LONG_NAME):
                self.parts.add(user_name)
            else:
                self.whole.add(user_name)

    @cached_property
    def long(self) -> list[str]:
        return [name for name in self.whole | self.parts | self.guesses if len(name) >= LONG_NAME]

    def _add_person(self, person: Person) -> None:
        words = [simplify(word) for word in WORD.findall(person.name)]
        names = [word for word in words if not word.isdigit()][:MOST_PARTS]
        self.parts.update(_add_initials(names), re.findall(r"\d+", f"{person.key} {person.lms_id}"))
        if len(words) > 1:
            self.whole.add("".join(words))
        for count in range(2, len(names) + 1):
            self.whole.update(map("".join, permutations(names, count)))
        self.whole.update(one[0] + other for one, other in permutations(names, 2) if len(other) > 4)
        if len(names) == 1 and (find_lms(person.lms).joins_names or len(names[0]) >= LONG_NAME):
            (name,) = names
            for cut in range(2, len(name) - 1):
                self.whole.update([name, name[cut:] + name[:cut]])
                self.guesses.update(_add_initials([name[:cut], name[cut:]]))


def _add_initials(names: list[str]) -> list[str]:
    """Give these names, and each with the initial of another before or after it."""
    pairs = [(one[:1], other) for one, other in permutations(names, 2) if len(other) > 1]
    return names + [both for initial, name in pairs for both in (initial + name, name + initial)]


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
GAP = re.compile(r"[ \t\xa0,._*'\u2019+-]{0,3}")
SEVERAL_HIDDEN = re.compile(rf"\[name\](?:{GAP.pattern}\[name\])+")
BEFORE_A_PERSON = re.compile(r"\b(?:work\w* with|thanks(?: to)?|help from|asked|partner:?) $", re.I)
AFTER_A_PERSON = re.compile(r" (?:and (?:I|me)|helped|told|said|showed me|explained|suggested)\b")
SHORTEST_OWN_ID, SHORTEST_OTHER_ID = 4, 6
Word = re.Match[str]


@dataclass(frozen=True)
class Hider:
    """Takes names, ids, home folders, emails and file names out of what one student wrote."""

    own: Spellings
    others: Spellings
    vocabulary: tuple[set[str], set[str]]
    files: Iterable[str] = ()
    # For text that the class will see: it hides classmates' names in lower case too.
    strict: bool = False

    def __call__(self, text: str) -> str:
        pieces = PICTURE_DATA.split(text)
        pieces[::2] = map(self._hide_names, pieces[::2])
        return "".join(pieces)

    def _hide_names(self, text: str) -> str:
        for file in sorted(self.files, key=len, reverse=True):
            text = text.replace(file, "[file]")
        text = HOME.sub(rf"\1{HIDDEN}", EMAIL.sub(HIDDEN, text))
        words = list(WORD.finditer(text))
        starts = {word.start() for word in words if self._is_name(word)}
        starts.update(word.start() for word in self._find_whole_names(words))
        text = WORD.sub(lambda word: HIDDEN if word.start() in starts else word[0], text)
        return SEVERAL_HIDDEN.sub(HIDDEN, text)

    def _find_whole_names(self, words: list[Word]) -> Iterator[Word]:
        for first in range(len(words)):
            run, letters = [words[first]], simplify(words[first][0])
            for before, word in pairwise(words[first : first + MOST_PARTS + 1]):
                if not GAP.fullmatch(word.string, before.end(), word.start()):
                    break
                run.append(word)
                longer = letters + simplify(word[0])
                if self._is_whole(longer):
                    yield from run
                # An initial may stand in the middle.
                if len(word[0]) > 1 or not word[0].isupper():
                    letters = longer

    def _is_whole(self, letters: str) -> bool:
        # `s1` is a variable more often than a name.
        return len(letters) > 3 and (letters in self.own.whole or letters in self.others.whole)

    def _is_name(self, word: Word) -> bool:
        bare, capital = simplify(word[0]), word[0][0].isupper()
        own, others = self.own, self.others
        everyday, course_names = self.vocabulary
        if bare.isdigit():
            # A list's numbers are stored without their leading zeros.
            forms = {bare, bare.lstrip("0")}
            is_others = len(bare) >= SHORTEST_OTHER_ID and not forms.isdisjoint(others.parts)
            return is_others or (len(bare) >= SHORTEST_OWN_ID and not forms.isdisjoint(own.parts))
        # "Monty [name]" would give a student called Hall away.
        if len(bare) < 2 or bare in course_names:
            return False
        is_own = bare in own.parts or (len(bare) > 2 and bare in own.guesses)
        is_known = is_own or bare in others.parts
        is_possible = is_known or bare in own.guesses or bare in others.guesses
        # Two letters are too often one end of a joined name.
        is_likely = is_known or (is_possible and len(bare) > 2)
        if bare in everyday:
            if not (capital and is_likely):
                return False
            return _tells_of_a_person(word) or (is_known and not _opens_a_sentence(word))
        if is_own or self._is_whole(bare) or any(name in bare for name in own.long):
            return True
        # Canvas joins middle names too.
        if capital and len(bare) > 3 and any(bare in name for name in own.long):
            return True
        if self.strict and is_likely:
            return True
        return is_possible and (capital or _tells_of_a_person(word))


def _opens_a_sentence(word: Word) -> bool:
    """Say whether a word starts a sentence, as in "Will it converge?", where a capital says nothing."""
    before = word.string[max(word.start() - 8, 0) : word.start()].rstrip(" \t*_#>\"'(`")
    after = word.string[word.end() : word.end() + 3]
    return before[-1:] in ".!?\n" and bool(re.match(r",? [a-z\d`$]", after))


def _tells_of_a_person(word: Word) -> bool:
    """Say whether the words around it make it a person, as in "thanks to noor" or "Will helped me"."""
    before = word.string[max(word.start() - 20, 0) : word.start()]
    return bool(BEFORE_A_PERSON.search(before) or AFTER_A_PERSON.match(word.string, word.end()))


@lru_cache
def read_vocabulary(assignment: AssignmentInfo) -> tuple[set[str], set[str]]:
    """Give the everyday words, and the names that the questions use."""
    common = Path(__file__).with_name("common_words.txt").read_text(encoding="utf-8")
    everyday = {*common.split(), *map(str.lower, [*keyword.kwlist, *dir(builtins)])}
    texts = [assignment.title]
    for question in assignment.questions:
        texts += [question.name, question.prompt, question.model_answer]
        texts += [item.text for item in question.rubric]
    words = list(WORD.finditer("\n".join(texts)))
    names = [word[0] for word in words if word[0][0].isupper() and not _opens_a_sentence(word)]
    return everyday | {simplify(word[0]) for word in words}, set(map(simplify, names)) - everyday


# Hiding them in a results folder


@cache
def code_name(key: str) -> str:
    """Give what stands for a student in addresses. It also shuffles the class."""
    return hashlib.sha256(key.encode()).hexdigest()[:16]


@lru_cache(maxsize=1)
def _spell_class(people: str, aliases: str) -> Spellings:
    """Spell a class that is given as JSON. That takes a second, so it is kept until a name changes."""
    return Spellings((Person(*row) for row in json.loads(people)), json.loads(aliases))


@dataclass(frozen=True)
class NameFilter:
    """Gives what is to be shown of students: as it is or, if `hidden`, with nothing to know them by."""

    book: Gradebook
    hidden: bool

    def label(self, key: str) -> str:
        return f"Student {code_name(key)[:6]}" if self.hidden else key

    def text(self, key: str, assignment: str, text: str, *, strict: bool = False) -> str:
        return self._make_hider(key, assignment, strict=strict)(text) if self.hidden else text

    def cells(self, sheet: Sheet, cells: Sequence[CellResult]) -> Sequence[CellResult]:
        if not self.hidden:
            return cells
        hide = self._make_hider(sheet.student.key, sheet.assignment.name)
        return [_hide_in_cell(cell, hide) for cell in cells]

    def sheet(self, sheet: Sheet) -> Sheet:
        if not self.hidden:
            return sheet
        hide = self._make_hider(sheet.student.key, sheet.assignment.name)
        label, attempt = self.label(sheet.student.key), sheet.submission.attempt
        # A time, or the due time of an extension, would tell whose it is too.
        submission = replace(sheet.submission, passed_over=(), time=None, due=None, group="")
        return replace(
            sheet,
            student=Person(label, label),
            submission=replace(submission, attempt=replace(attempt, file="[file]")),
            result=replace(sheet.result, notes=tuple(map(hide, sheet.result.notes))),
            scores=tuple(_hide_in_score(score, hide) for score in sheet.scores),
        )

    def _make_hider(self, key: str, assignment: str, *, strict: bool = False) -> Hider:
        people, files = self.book.known_as(key), set()
        for submission in self.book.submissions(student=key, assignment=assignment):
            attempt = submission.attempt
            people += [Person(name, name) for name in {attempt.student, submission.group} - {key}]
            files |= {attempt.path, attempt.file} - {f"{assignment}.ipynb", ""}
        own = Spellings(people, self.book.aliases(key))
        vocabulary = read_vocabulary(self.book.assignments()[assignment])
        return Hider(own, self._classmates, vocabulary, files, strict)

    @cached_property
    def _classmates(self) -> Spellings:
        query = """SELECT json_group_array(json_array(key, name, lms, lms_id)),
            (SELECT json_group_array(alias) FROM aliases) FROM people"""
        return _spell_class(*self.book.run(query).fetchone())


def _hide_in_cell(cell: CellResult, hide: Hider) -> CellResult:
    # A picture's file may be named after its owner. Its address must still lead to it.
    source, attachments = cell.source, {}
    for number, (name, bundle) in enumerate(cell.attachments.items()):
        for spelling in (name, quote(name, safe="/()'")):
            source = source.replace(f"attachment:{spelling}", f"attachment:picture-{number}")
        attachments[f"picture-{number}"] = _hide_in_bundle(bundle, hide)
    return replace(
        cell,
        source=source if cell.unchanged else hide(source),
        outputs=tuple(replace(out, data=_hide_in_bundle(out.data, hide)) for out in cell.outputs),
        errors=tuple(map(hide, cell.errors)),
        attachments=attachments,
    )


def _hide_in_bundle(bundle: MimeBundle, hide: Hider) -> MimeBundle:
    texts = {kind: hide(text) for kind, text in bundle.items() if kind.startswith("text/")}
    if SVG in bundle:
        texts[SVG] = SVG_TEXT.sub(lambda text: hide(text[0]), bundle[SVG])
    return bundle | texts


def _hide_in_score(score: Score, hide: Hider) -> Score:
    def hide_in(record: Any, *fields: str) -> Any:
        return record and replace(record, **{name: hide(getattr(record, name)) for name in fields})

    result = replace(
        hide_in(score.automatic, "answer", "message", "hint"),
        checks=tuple(hide_in(check, "problem", "hint") for check in score.automatic.checks),
        doubt=hide_in(score.automatic.doubt, "reason", "evidence"),
    )
    message = score.message.replace(score.automatic.message, result.message)
    return replace(score, automatic=result, mark=hide_in(score.mark, "answer"), message=message)
