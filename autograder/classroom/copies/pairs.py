"""Find the pairs of students who share what is rare in their class.

An index leads from each rare phrase to its few holders, so the work grows with the size of the
class and not with the number of its pairs.
"""

import logging
import math
import re
from array import array
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Literal

from autograder.classroom.gradebook.sheets import Sheet
from autograder.classroom.pages.render import lift_pictures
from autograder.classroom.pages.report import placeless
from autograder.grading.result import CellResult, QuestionResult

log = logging.getLogger(__name__)

# Traces: what a student left in a notebook that another could have only by chance or by copying

TraceKind = Literal["written", "picture", "comments", "added_cell", "cell_id", "wrong_result"]

MOST_CELLS = 200
LONGEST_TEXT = 20_000
# The build's ids, even those of an earlier handout: an answer's, or 12 digits of a cell's hash.
HANDED_OUT_ID = re.compile(r"answer-.*|[0-9a-f]{12}")
# Jupyter and Colab draw a new cell's id at random, but some tools number the cells.
COUNTED_ID = re.compile(r".{0,5}|\d{1,7}|[A-Za-z_ -]+[-_ ]\d{1,4}|cell\d+")
COMMENT = re.compile(r"(?:^|\s)#(.*)")


@dataclass(frozen=True)
class CopyTrace:
    kind: TraceKind
    # A question's name, or empty for a cell that answers none.
    question: str
    text: str
    is_code: bool = False
    # What must be equal in two notebooks. Where it is empty, the text's phrases are compared.
    key: str = ""
    # Its index among the notebook's cells, for a cell that answers no question.
    cell: int | None = None


def traces(sheet: Sheet, cells: Sequence[CellResult]) -> Iterator[CopyTrace]:
    prose = {each.name for each in sheet.assignment.questions if each.is_prose}
    answers = [score.automatic for score in sheet.scores]
    for result in answers:
        yield from _in_answer(result, is_prose=result.name in prose)
    answering = {index for result in answers for index in result.answer_cells}
    own = (
        (index, cell)
        for index, cell in enumerate(cells)
        if not cell.unchanged and not HANDED_OUT_ID.fullmatch(cell.id)
    )
    for index, cell in islice(own, MOST_CELLS):
        text = _text(cell.source)
        if not COUNTED_ID.fullmatch(cell.id):
            yield CopyTrace("cell_id", "", text, cell.is_code, key=cell.id, cell=index)
        if index not in answering and not any(text.strip() in each.answer for each in answers):
            yield CopyTrace("added_cell", "", text, cell.is_code, cell=index)


def _in_answer(result: QuestionResult, *, is_prose: bool) -> Iterator[CopyTrace]:
    name, text = result.name, _text(result.answer)
    if is_prose:
        yield CopyTrace("written", name, text)
        if result.pictures_digest:
            yield CopyTrace("picture", name, text, key=f"{name} {result.pictures_digest}")
        return
    # Right code is often equal by chance, but the remarks in it are not.
    if comments := COMMENT.findall(text):
        yield CopyTrace("comments", name, "\n".join(f"#{line}" for line in comments))
    # A hint means that the mistake is a well-known one.
    if result.outcome in ("partial", "failed") and not result.hint:
        yield CopyTrace("wrong_result", name, text, True, key=f"{name} {placeless(result.message)}")


def _text(source: str) -> str:
    return lift_pictures(source)[0][:LONGEST_TEXT]


# Overlapping phrases, which still match after a word here and there is changed

# In prose only words count. In code every sign does, so it takes more of them to say as much.
WORD = {False: re.compile(r"\w+"), True: re.compile(r"\w+|[^\w\s]")}
PHRASE_LENGTH = {False: 5, True: 10}
MOST_WORDS = 3_000


def phrases(text: str, *, is_code: bool) -> list[int]:
    """A hash of the phrase that starts at each word. It holds within one process only."""
    words = [match[0].casefold() for match in _words(text, is_code)]
    return list(map(hash, zip(*(words[at:] for at in range(PHRASE_LENGTH[is_code])), strict=False)))


def words_covered(starts: list[int], *, is_code: bool) -> int:
    """How many words stand in the phrases that start at these places, which are in order."""
    length = PHRASE_LENGTH[is_code]
    gaps = (after - before for before, after in pairwise(starts))
    return length + sum(min(gap, length) for gap in gaps)


def split_by_sharing(text: str, other: str, *, is_code: bool) -> list[tuple[str, bool]]:
    """The whole text in pieces, each with whether the other text has it too."""
    theirs: Collection[int] = set(phrases(other, is_code=is_code))
    words = _words(text, is_code)
    spans: list[tuple[int, int]] = []
    for at, phrase in enumerate(phrases(text, is_code=is_code)):
        if phrase in theirs:
            start, end = words[at].start(), words[at + PHRASE_LENGTH[is_code] - 1].end()
            spans.append((spans.pop()[0] if spans and start <= spans[-1][1] else start, end))
    pieces, done = [], 0
    for start, end in spans:
        pieces += [(text[done:start], False), (text[start:end], True)]
        done = end
    return [*pieces, (text[done:], False)]


def _words(text: str, is_code: bool) -> list[re.Match[str]]:
    return list(islice(WORD[is_code].finditer(text), MOST_WORDS))


# Pairs

# A pair is listed once the weights of its matches add up to this.
LISTED = 1
MOST_HOLDERS = 12
# For prose and for code: the fewest shared words that count at all, and that are enough alone.
FEWEST_WORDS = {False: 14, True: 30}
ENOUGH_WORDS = {False: 25, True: 60}
# Honest answers to one question share stray phrases, so this much of the shorter must be shared,
MOSTLY = 0.6
# unless the shared words are this many times enough.
PLENTY = 4
# Wrong code of fewer words and signs than this is soon typed alike by two strangers.
LONG_CODE = 40
# But not with a number of three digits or more, other than a round one, that nobody was given.
ODD_NUMBER = re.compile(r"[1-9]\.?\d[\d.]*[1-9]")
REMARK = re.compile(r'#.*|"""[^"]*"""')


@dataclass(frozen=True)
class Match:
    first: CopyTrace
    second: CopyTrace
    weight: float
    # The words in shared rare phrases; 0 for a match of keys.
    words: int = 0


@dataclass(frozen=True)
class Pair:
    # The students' keys. Their order says nothing of who copied whom.
    first: str
    second: str
    matches: tuple[Match, ...]

    @property
    def weight(self) -> float:
        return sum(match.weight for match in self.matches)


@dataclass(frozen=True, eq=False)
class Held:
    """One student's trace, with the things by which the index knows it."""

    student: str
    trace: CopyTrace
    features: Sequence[Hashable]


def most_holders(students: int) -> int:
    """How many may share a thing that is still rare: 2 of 5, 4 of 30 and 10 of 300."""
    return max(2, min(math.isqrt(students) // 2 + 2, students // 2, MOST_HOLDERS))


def likely_copies(work: Iterable[tuple[Sheet, Sequence[CellResult]]]) -> list[Pair]:
    """The pairs of one assignment, with the strongest evidence first."""
    held, handed_out = _read(work)
    students = len({each.student for each in held})
    index = _rare(held, handed_out, most_holders(students))
    found: dict[tuple[str, str], list[Match]] = defaultdict(list)
    for mine in held:
        shared: dict[Held, list[int]] = defaultdict(list)
        for at, feature in enumerate(mine.features):
            for theirs in index.get(feature, ()):
                if theirs.student > mine.student:
                    shared[theirs].append(at)
        for theirs, starts in shared.items():
            if mine.trace.key:
                match = _equal_keys(
                    mine.trace, theirs.trace, len(index[mine.trace.key]), handed_out
                )
            else:
                match = _shared_phrases(mine, theirs, starts)
            if match.weight:
                found[mine.student, theirs.student].append(match)
    pairs = [Pair(*who, tuple(_distinct(matches))) for who, matches in sorted(found.items())]
    listed = [pair for pair in pairs if round(pair.weight, 6) >= LISTED]
    log.info("Compared %d notebooks, and found %d likely copies", students, len(listed))
    return sorted(listed, key=lambda pair: -pair.weight)


def _read(work: Iterable[tuple[Sheet, Sequence[CellResult]]]) -> tuple[list[Held], set[Hashable]]:
    """Everyone's traces, and the features of all that was handed out."""
    held, groups = [], set()
    texts: set[str] = set()
    handed_out: set[Hashable] = set()
    for sheet, cells in work:
        # A group's members hold one notebook, which the first of them stands for.
        if (group := sheet.submission.group) and group in groups:
            continue
        groups.add(group)
        for question in sheet.assignment.questions:
            # A coded solution holds the starter code and its comments.
            texts.update((question.prompt, "" if question.is_prose else question.model_answer))
        texts.update(cell.source for cell in cells if cell.unchanged)
        handed_out.update(cell.id for cell in cells if cell.unchanged)
        for trace in traces(sheet, cells):
            # An array takes a fifth of a list's room, and a large class has millions of phrases.
            features = (
                [trace.key] if trace.key else array("q", phrases(trace.text, is_code=trace.is_code))
            )
            held.append(Held(sheet.student.key, trace, features))
    for text in texts:
        handed_out.update(phrases(text, is_code=False), phrases(text, is_code=True))
        handed_out.update(ODD_NUMBER.findall(text))
    return held, handed_out


def _rare(held: list[Held], handed_out: set[Hashable], most: int) -> dict[Hashable, list[Held]]:
    """Each rare feature, with one trace of each student who has it."""
    holders: dict[Hashable, list[Held]] = defaultdict(list)
    wanted = _repeated(held) - handed_out
    for each in held:
        for feature in wanted.intersection(each.features):
            known = holders[feature]
            if len(known) <= most and not (known and known[-1].student == each.student):
                known.append(each)
    return {feature: known for feature, known in holders.items() if 2 <= len(known) <= most}


def _repeated(held: list[Held]) -> set[Hashable]:
    """Every key, and the phrases that occur twice. Most occur once, and need no place in the index."""
    import numpy as np

    every = np.fromiter((it for each in held if not each.trace.key for it in each.features), "q")
    every.sort()
    twice = np.unique(every[1:][every[1:] == every[:-1]])
    return {*twice.tolist(), *(each.trace.key for each in held if each.trace.key)}


def _shared_phrases(mine: Held, theirs: Held, starts: list[int]) -> Match:
    is_code = mine.trace.is_code
    # A phrase that one text repeats counts once.
    starts = sorted({mine.features[at]: at for at in reversed(starts)}.values())
    words = words_covered(starts, is_code=is_code)
    shorter = min(len(mine.features), len(theirs.features)) + PHRASE_LENGTH[is_code] - 1
    needed = max(FEWEST_WORDS[is_code], min(MOSTLY * shorter, PLENTY * ENOUGH_WORDS[is_code]))
    weight = words / ENOUGH_WORDS[is_code] if words >= needed else 0
    return Match(mine.trace, theirs.trace, weight, words)


def _equal_keys(
    first: CopyTrace, second: CopyTrace, holders: int, handed_out: set[Hashable]
) -> Match:
    if first.kind == "cell_id":
        return Match(first, second, LISTED)
    if first.kind == "picture":
        # Two who run the same code may paste the same plot.
        return Match(first, second, 1 / 2)
    code, other = (REMARK.sub("", each.text) for each in (first, second))
    words = WORD[True].findall(code)
    if words != WORD[True].findall(other):
        return Match(first, second, 1 / 3)
    unlikely = len(words) >= LONG_CODE or set(ODD_NUMBER.findall(code)) - handed_out
    return Match(first, second, LISTED if unlikely and holders == 2 else 1 / 2)


def _distinct(matches: list[Match]) -> Iterator[Match]:
    """The strongest first. One slip can fail several questions of one cell, and counts once."""
    seen = set()
    for match in sorted(matches, key=lambda match: -match.weight):
        identity = (match.first.kind, match.first.text, match.first.cell)
        if identity not in seen:
            seen.add(identity)
            yield match
