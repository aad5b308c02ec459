"""Find the pairs. An index leads from each rare phrase to its few holders, so the work grows with
the size of the class and not with the number of its pairs.
"""

import logging
import math
import re
from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from autograder.classroom.copies.phrases import PHRASE_LENGTH, WORD, phrases, words_covered
from autograder.classroom.copies.traces import CopyTrace, traces
from autograder.classroom.results.sheets import Sheet
from autograder.grading.result import CellResult

log = logging.getLogger(__name__)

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
