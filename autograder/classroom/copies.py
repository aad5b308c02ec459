"""Find the pairs of students who share what two honest students hardly ever do.

An index leads from each rare feature to its few holders, so the work grows with the size of the
class and not with the number of its pairs. benchmarks/copies.py measures how often it is wrong.
"""

import hashlib
import json
import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import chain, combinations, product
from typing import Literal

from autograder.course.question import Question
from autograder.grading.result import Result
from autograder.notebooks.cells import Cells

# A pair is listed once the strengths of its matches add up to this.
LISTED = 1
MOST_HOLDERS = 12
# With fewer words and signs than this in their answers, two notebooks may be equal by chance.
LEAST_WORK = 20


@dataclass(frozen=True)
class Traits:
    """What is compared of one notebook. It is stored with its result, as reading files is slow."""

    # Equal for notebooks with the same answers, code, run numbers and saved outputs.
    identity: str
    # The attempted answers, by question.
    answers: Mapping[str, str]
    # The saved outputs that no seed can have fixed, by their cell's code.
    outputs: Mapping[str, str]
    # The text of the cells whose ids were drawn at random, by id.
    cells: Mapping[str, str]


@dataclass(frozen=True)
class Match:
    kind: Literal["notebook", "outputs", "cell_id", "code", "wording"]
    strength: float
    # What each of the two notebooks has, and the question that it answers, if any.
    texts: tuple[str, str] = ("", "")
    question: str = ""
    # The rare names in shared code.
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Pair:
    # The students' keys. Their order says nothing of who copied whom.
    students: tuple[str, ...]
    matches: tuple[Match, ...]

    @property
    def strength(self) -> float:
        return round(sum(match.strength for match in self.matches), 6)


# Matches, each after the indexes of its two notebooks.
Found = Iterator[tuple[int, int, Match]]

SEED = re.compile(
    r"(?:seed|default_rng|Random(?:State)?|SeedSequence|PCG64|MT19937|PRNGKey)\(\s*(?!None)[^\s)]"
    r"|(?:seed|random_state)\s*=\s*(?!None)\S",
    re.I,
)
# Jupyter draws a new cell's id at random. The build and some other tools work ids out or count them.
NOT_DRAWN = re.compile(r"answer-.*|[0-9a-f]{12}|.{0,5}|\d{1,7}|[A-Za-z_ -]+[-_ ]\d{1,4}|cell\d+")
PICTURE_DATA = re.compile(r";base64,[\w+/=%]+")
LONGEST_EXCERPT = 500


def describe_work(result: Result, saved: Cells, digest: str = "") -> str:
    """Give the traits of a graded notebook as JSON. If its file was not kept, `digest` stands for it."""
    attempted = [question for question in result.questions if question.outcome != "not_attempted"]
    answers = {question.name: PICTURE_DATA.sub("", question.answer) for question in attempted}
    pictures = "".join(question.pictures_digest for question in attempted)
    return json.dumps(vars(describe_cells(answers, saved, pictures if saved else digest)))


def describe_cells(answers: Mapping[str, str], saved: Cells, rest: str = "") -> Traits:
    """Take what is compared from a saved notebook. `rest` is what else the same work must share."""
    code = [cell for cell in saved if cell.is_code]
    seeded = [cell for cell in code if SEED.search(COMMENT.sub("", cell.source))]
    unseeded = code
    if seeded:
        seeded_at = min(cell.run_order for cell in seeded)
        unseeded = [cell for cell in code[: code.index(seeded[0])] if cell.run_order < seeded_at]
    # A name that is typed in a Markdown cell or a comment does not make it other work.
    runs = [(COMMENT.sub("", c.source).strip(), c.run_order, c.saved_text) for c in code]
    whole = ascii((answers, [run for run in runs if run[0]], rest))
    return Traits(
        identity=hashlib.sha256(whole.encode()).hexdigest(),
        answers=answers,
        outputs={c.source: c.saved_text[-LONGEST_EXCERPT:] for c in unseeded if c.saved_text},
        cells={c.id: c.source[:LONGEST_EXCERPT] for c in saved if not NOT_DRAWN.fullmatch(c.id)},
    )


def find_copies(class_work: Mapping[str, Traits], questions: Sequence[Question]) -> list[Pair]:
    """Give the pairs among one assignment's work by student, with the strongest first."""
    by_identity: dict[str, list[str]] = defaultdict(list)
    for student, work in class_work.items():
        if len(re.findall(r"\w+|\S", " ".join(work.answers.values()))) >= LEAST_WORK:
            by_identity[work.identity].append(student)
    # Equal notebooks count as one, so that a ring of copies does not make its traces common.
    owners = list(by_identity.values())
    works = [class_work[ring[0]] for ring in owners]
    pairs = [
        Pair(students, (Match("notebook", math.inf),))
        for ring in owners
        for students in (
            combinations(ring, 2) if len(ring) <= MOST_HOLDERS else product(ring[:1], ring[1:])
        )
    ]
    matches: dict[tuple[int, int], list[Match]] = defaultdict(list)
    for one, other, match in chain(
        _match_outputs(works),
        _match_cell_ids(works),
        _match_code(works, questions),
        _match_wording(works, questions),
    ):
        matches[one, other].append(match)
    for (one, other), found in matches.items():
        for students in product(owners[one][:MOST_HOLDERS], owners[other][:MOST_HOLDERS]):
            pairs.append(Pair(students, tuple(found)))
    return sorted((p for p in pairs if p.strength >= LISTED), key=lambda pair: -pair.strength)


def _share_rare(features: Iterable[Iterable[int]]) -> Iterator[tuple[int, int, set[int]]]:
    """Give each two notebooks that share rare features, and those features.

    A feature is rare if at most 2 of 5 notebooks have it, 4 of 30, or 10 of 300.
    """
    import numpy as np

    # An array takes a fifth of a set's room, and a large class has millions of phrases.
    held = [array("q", set(own)) for own in features]
    most = max(2, min(math.isqrt(len(held)) // 2 + 2, len(held) // 2, MOST_HOLDERS))
    values, counts = np.unique(np.fromiter(chain.from_iterable(held), "q"), return_counts=True)
    rare = set(values[(counts > 1) & (counts <= most)].tolist())
    holders: dict[int, list[int]] = defaultdict(list)
    for index, own in enumerate(held):
        shared: dict[int, set[int]] = defaultdict(set)
        for feature in rare.intersection(own):
            for earlier in holders[feature]:
                shared[earlier].add(feature)
            holders[feature].append(index)
        yield from ((earlier, index, common) for earlier, common in shared.items())


# A cell's output is random if this many notebooks show it, and few of their pairs agree on it.
FEWEST_RUNS, MOST_AGREEMENT = 5, 0.1
# Equal outputs are enough alone if one class in this many would have such a pair by chance.
ONE_CLASS_IN = 100


def _match_outputs(works: Sequence[Traits]) -> Found:
    """The class itself tells which outputs are random, and how often two of them agree by chance."""
    shown: dict[str, Counter[str]] = defaultdict(Counter)
    for work in works:
        for source, output in work.outputs.items():
            shown[source][output] += 1
    chances = {}
    for source, counts in shown.items():
        pairs = math.comb(counts.total(), 2)
        agreeing = sum(math.comb(count, 2) for count in counts.values())
        # The copy is itself one of the pairs that agree.
        if counts.total() >= FEWEST_RUNS and agreeing - 1 < MOST_AGREEMENT * pairs:
            chances[source] = agreeing / pairs
    drawn = [{item for item in work.outputs.items() if item[0] in chances} for work in works]
    for one, other, _ in _share_rare(map(hash, own) for own in drawn):
        equal = sorted(drawn[one] & drawn[other])
        # One slip can fix a few outputs, but leaves the others to chance.
        if 2 * len(equal) <= min(len(drawn[one]), len(drawn[other])):
            continue
        surprise = -sum(math.log(chances[source]) for source, _ in equal)
        strength = (surprise - math.log(math.comb(len(works), 2))) / math.log(ONE_CLASS_IN)
        if strength > 0:
            text = "\n\n".join(f">>> {source}\n{output}" for source, output in equal)
            yield one, other, Match("outputs", strength, (text, text))


# Two who share more ids than this began from another release of the handout.
MOST_ADDED_CELLS = 8


def _match_cell_ids(works: Sequence[Traits]) -> Found:
    for one, other, shared in _share_rare(map(hash, work.cells) for work in works):
        ids = [cell_id for cell_id in works[one].cells if hash(cell_id) in shared]
        # In a class of two or three, the handout's own ids are rare too.
        if len(ids) <= MOST_ADDED_CELLS and len(works) > 3:
            mine, theirs = (
                "\n\n".join(map(works[at].cells.__getitem__, ids)) for at in (one, other)
            )
            yield one, other, Match("cell_id", LISTED, (mine, theirs))


# A name after a dot is a library's choice, and not the student's.
NAME = re.compile(r"(?<![.\w])[^\W\d]\w+")
COMMENT = re.compile(r"(?:^|(?<=\s))#.*")


def _match_code(works: Sequence[Traits], questions: Sequence[Question]) -> Found:
    """Match equal code that has rare names. A name counts once, since a habit or a slip recurs."""
    coded = [question.name for question in questions if not question.is_prose]
    given = {name for text in _list_given(questions) for name in NAME.findall(text)}
    codes = [
        {name: COMMENT.sub("", work.answers.get(name, "")) for name in coded} for work in works
    ]
    own_names = (set(NAME.findall(" ".join(code.values()))) - given for code in codes)
    for one, other, unused in _share_rare(map(hash, names) for names in own_names):
        for question in coded:
            mine, theirs = codes[one][question], codes[other][question]
            if "".join(mine.split()) != "".join(theirs.split()):
                continue
            if names := sorted({name for name in NAME.findall(mine) if hash(name) in unused}):
                unused.difference_update(map(hash, names))
                texts = (works[one].answers[question], works[other].answers[question])
                # One idiom brings a few names with it, so one answer alone needs nine.
                yield one, other, Match("code", (3 + len(names)) / 12, texts, question, (*names,))


# Shared words count from the first number, and are enough alone at the second. A sentence that two
# students quote from a lecture lies between them.
FEWEST_WORDS, ENOUGH_WORDS = 14, 50
# Honest answers to one question share stray phrases, so this much of the shorter must be shared.
MOSTLY = 0.6


def _match_wording(works: Sequence[Traits], questions: Sequence[Question]) -> Found:
    """Match the rare phrases of written answers, and of the comments in coded ones."""
    given = {phrase for text in _list_given(questions) for phrase in _hash_phrases(text)}
    prose = {question.name for question in questions if question.is_prose}
    texts = [
        {
            q: text if q in prose else "\n".join(COMMENT.findall(text))
            for q, text in w.answers.items()
        }
        for w in works
    ]
    phrases = [{q: array("q", _hash_phrases(text)) for q, text in own.items()} for own in texts]
    for one, other, unused in _share_rare(set(chain(*own.values())) - given for own in phrases):
        if len(unused) <= FEWEST_WORDS - PHRASE_LENGTH:
            continue
        for question in sorted(phrases[one].keys() & phrases[other].keys()):
            mine, theirs = phrases[one][question], phrases[other][question]
            shared = unused.intersection(mine, theirs)
            starts = {mine.index(phrase) for phrase in shared}
            words = len({start + step for start in starts for step in range(PHRASE_LENGTH)})
            shorter = min(len(mine), len(theirs)) + PHRASE_LENGTH - 1
            if words >= max(FEWEST_WORDS, min(MOSTLY * shorter, 2 * ENOUGH_WORDS)):
                unused.difference_update(shared)
                both = (texts[one][question], texts[other][question])
                yield one, other, Match("wording", words / ENOUGH_WORDS, both, question)


def _list_given(questions: Sequence[Question]) -> list[str]:
    """Give the questions' own text. A coded solution holds the starter code and its comments."""
    return [f"{q.prompt}\n{'' if q.is_prose else q.model_answer}" for q in questions]


# Overlapping phrases still match after a word here and there is changed.
PHRASE_LENGTH = 5
MOST_WORDS = 3_000


def _hash_phrases(text: str) -> list[int]:
    """Hash the phrase that starts at each word. A hash holds within one process only."""
    words = re.findall(r"\w+", text.casefold())[:MOST_WORDS]
    return list(map(hash, zip(*(words[at:] for at in range(PHRASE_LENGTH)), strict=False)))


def split_by_sharing(text: str, other: str) -> list[tuple[str, bool]]:
    """Give the whole text in pieces, each with whether the other text has it too."""
    mine, theirs = (re.findall(r"\w+\W*|\W+", side) for side in (text, other))
    bare = [[re.sub(r"\W", "", word).casefold() for word in side] for side in (mine, theirs)]
    return [
        ("".join(mine[start:end]), tag == "equal" and end - start >= min(PHRASE_LENGTH, len(mine)))
        for tag, start, end, _, _ in SequenceMatcher(a=bare[0], b=bare[1]).get_opcodes()
    ]
