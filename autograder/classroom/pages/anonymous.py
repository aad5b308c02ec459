"""Keep students' names out of what is shown, even where they typed them themselves.

A whole name is hidden however it is written. One word of a name may be an everyday word too, so it
is hidden only where it reads as a name.
"""

import builtins
import hashlib
import keyword
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from autograder.classroom.pages.spellings import Spellings, Word, spellings, words_in
from autograder.classroom.results.records import AssignmentInfo, Person, Submission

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
MOST_WORDS = 6
SHORTEST_OWN_ID, SHORTEST_OTHER_ID = 4, 6
# A shorter name turns up inside other words by chance.
SHORTEST_INSIDE, LONGEST_WORD = 7, 60


def code_name(key: str) -> str:
    """What stands for a student in addresses. It also shuffles the class."""
    return hashlib.sha256(key.encode()).hexdigest()[:16]


def alias(key: str) -> str:
    return f"Student {code_name(key)[:6]}"


def name_hider(
    student: Person,
    submission: Submission,
    assignment: AssignmentInfo,
    classmates: Spellings | None = None,
    *,
    strict: bool = False,
) -> Callable[[str], str]:
    """A function that takes names, ids, home folders, emails and file names out of a student's text.

    `strict` is for text that the class will see. It hides classmates' names in lower case too.
    """
    files = {submission.path, submission.file, *submission.passed_over}
    files -= {f"{assignment.name}.ipynb", ""}
    others = filter(None, [submission.handed_in_by, submission.group])
    own = spellings((student, *(Person(name, name) for name in others)))
    finder = NameFinder(own, classmates or spellings(()), *_vocabulary(assignment), strict)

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
                # An initial may stand in the middle, and a Canvas name may hold a middle name.
                if self._is_whole(run + words[last].bare) or (
                    len(run) > 2
                    and len(words[last].bare) > 2
                    and self._starts_own(words[last].bare + run)
                ):
                    named[first : last + 1] = [True] * (last + 1 - first)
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

    def _starts_own(self, letters: str) -> bool:
        return len(letters) >= SHORTEST_INSIDE and any(
            name.startswith(letters) for name in self.own.joined
        )

    def _is_name(self, word: Word, text: str) -> bool:
        bare, own, others = word.bare, self.own, self.others
        if bare.isdigit():
            return (bare in own.ids and len(bare) >= SHORTEST_OWN_ID) or (
                bare in others.ids and len(bare) >= SHORTEST_OTHER_ID
            )
        if len(bare) < 2 or bare in self.course_names:
            return False
        capital = text[word.start].isupper()
        proper = capital and not _opens_a_sentence(word, text)
        if bare in self.everyday:
            return proper and (
                bare in own.parts
                or (len(bare) > 2 and (bare in others.parts or bare in own.guesses))
            )
        if bare in own.parts or self._holds_whole(bare):
            return True
        if bare in own.guesses:
            return capital or len(bare) > 2
        if capital and len(bare) > 3 and any(bare in name for name in own.joined):
            return True
        if bare in others.parts:
            return capital or self.strict
        return bare in others.guesses and (proper or (self.strict and (capital or len(bare) > 3)))

    def _holds_whole(self, bare: str) -> bool:
        """As `bygracehopper` does."""
        size = min(len(bare), LONGEST_WORD)
        if self._is_whole(bare) or any(
            self._starts_own(bare[cut:] + bare[:cut]) for cut in range(3, size - 2)
        ):
            return True
        return any(
            self._is_whole(bare[start:end])
            for start in range(size - SHORTEST_INSIDE + 1)
            for end in range(start + SHORTEST_INSIDE, size + 1)
        )


def _opens_a_sentence(word: Word, text: str) -> bool:
    """As in "Will it converge?", where the capital says nothing."""
    before = text[max(word.start - 8, 0) : word.start].rstrip(" \t*_#>\"'(`")
    return before[-1:] in ".!?\n" and bool(re.match(r",? [a-z\d`$]", text[word.end : word.end + 3]))


@lru_cache
def _vocabulary(assignment: AssignmentInfo) -> tuple[frozenset[str], frozenset[str]]:
    """Everyday words, and the names that the questions use."""
    common = Path(__file__).with_name("common_words.txt").read_text(encoding="utf-8")
    everyday = {*common.split(), *map(str.lower, [*keyword.kwlist, *dir(builtins)])}
    texts = [assignment.title]
    for each in assignment.questions:
        texts += [each.name, each.prompt, each.model_answer, *(item.text for item in each.rubric)]
    text = "\n".join(texts)
    words = list(words_in(text))
    names = {
        word.bare
        for word in words
        if text[word.start].isupper() and not _opens_a_sentence(word, text)
    }
    return frozenset(everyday | {word.bare for word in words}), frozenset(names - everyday)
