"""A made-up class, honest or with planted copies: `python -m tests.classroom.copies.made_up_class`.

Its sentences are model-written. Honest students are made to be alike: they say the same few things
in the same few ways, quote the question and a lecture, and try out the same lines of code.
"""

import random
import re
import time
from dataclasses import dataclass, replace

from autograder.classroom.copies.pairs import likely_copies
from autograder.classroom.gradebook.records import AssignmentInfo, Person
from autograder.course.question import Question
from autograder.grading.result import CellResult, QuestionResult
from tests.classroom.review.made_up import unstored_sheet

ASKED = "Explain in your own words why the share of heads settles down as the number of flips grows, although the count of heads strays further from half."
LECTURE = "The law of large numbers says that the average of many independent draws comes as close as we like to the expected value, with a probability that tends to one."
SHORT = [
    "Because of the law of large numbers.",
    "The standard deviation of the share is proportional to one over the square root of n.",
    "It converges to 0.5.",
    "I don't know.",
]
# A choice in braces is the likelier the earlier it stands.
IDEAS = [
    "{As|When|If|Once|The more} {the number of flips|n|the sample size|the amount of tosses|our count of trials} {grows|increases|gets larger|goes up|becomes big}, {the share|the proportion|the fraction|the ratio|the percentage} of heads {gets closer to|approaches|converges to|settles near|tends towards} {0.5|one half|50%|the true probability|a half}.",
    "{This is|That happens|It is|This works|We see this} because {each flip|every toss|a single flip|one result|any one coin} {has|carries|gets|holds} {less|a smaller|very little|much less|hardly any} {weight|effect|influence|impact|say} {on the average|in the total|overall|on the mean|in the end}.",
    "{The count|The number of heads|The total|The raw count|The difference} {can still|will|may|tends to|is able to} {be far from|stray from|drift away from|move further from|wander off} {half|n/2|the middle|what we expect|the expected value} {since|because|as|given that} {its spread|the standard deviation|the error|the gap|its variation} {grows like|is about|scales with|increases with|follows} {the square root of n|sqrt(n)|root n|the root of the flips}.",
    "{In|From|Looking at|On|According to} {the plot|my simulation|the graph|the figure above|our results}, {the line|the curve|the share|it|the blue line} {jumps around|is noisy|moves a lot|goes up and down|varies wildly} {at first|at the start|in the beginning|early on|for small n} {and then|but later|but then|and eventually|until it} {flattens out|levels off|becomes stable|calms down|stays flat}.",
    "{For example|For instance|Say|To illustrate|As an example}, {with|after|in|out of|for} {10|100|20|50|4} {flips|tosses|trials|throws} {I got|we could get|you might see|there were|it gave} {7|60|6|55|3|12} heads, {but|while|whereas|and|yet} {with|after|at|for} {1000|10000|a million|5000|500} {it was|the share was|I had|we get|it came to} {about|only|close to|nearly|roughly} {0.51|0.5|0.498|0.503|half}.",
    "{The coin|A coin|It|The process|Chance} {has no memory|does not remember|is independent|does not correct itself|never makes up for it}, {so|and|which means|therefore|meaning} {early luck|a streak|an early run|extra heads|the imbalance} {is just|gets|is simply|will be|ends up} {diluted|averaged out|swamped|outweighed|washed out} {by later flips|over time|in the long run|by the rest|as we go on}.",
    "{So|Therefore|Overall|In conclusion|Thus} {dividing by n|taking the average|the division|using a proportion|the denominator} {makes|causes|leaves|keeps} {the error|the difference|the noise|the gap|the randomness} {smaller|shrink|go to zero|tiny|less important} {in the long run|over time|for large n|eventually|each time}.",
]
REMARKS = "{# loop over|# go through|# repeat for|# for} {the flips|each flip|every trial|all n|the tosses} {and count|and add up|to count|and keep} {the heads|heads|the ones|successes}\n{# return|# give back|# now get|# compute} {the share|the proportion|the average|the result|my answer}"
TRIED = [
    "print(share({10|100|1000|5|10000}))",
    "for {i|n|k|size} in [{10, 100, 1000|10, 100, 1000, 10000|1, 10, 100|5, 50, 500}]:\n    print({share(n)|n, share(n)|round(share(n), 3)})",
    "{results|xs|shares|values|out} = [share({100|1000|10|50}) for {_|i|k} in range({1000|100|500|10000})]\nplt.hist({results|xs|shares}, bins={20|30|10|50})\nplt.xlabel('{Share|Share of heads|proportion|p|heads}')\nplt.ylabel('{Count|Frequency|count|n}')\nplt.show()",
]
STARTER = "# Write your function here. It takes the number of flips, and gives back the share of them that land heads, as a number from zero to one."
CODED = ["share", "spread", "longest"]
INFO = AssignmentInfo(
    "coins",
    "Flipping coins",
    (
        *(Question(name, 2, False, "", model_answer=STARTER) for name in CODED),
        *(Question(name, 2, True, "", prompt=ASKED) for name in ("why", "why_again")),
    ),
    "1",
)


@dataclass(frozen=True)
class Work:
    written: tuple[str, ...]
    # Each coded answer, with the wrong value that it gives or None.
    coded: tuple[tuple[str, int | None], ...]
    added: tuple[CellResult, ...] = ()


def likelier_first(rng, options):
    return rng.choices(options, [1 / rank for rank in range(1, len(options) + 1)])[0]


def filled(rng, pattern):
    return re.sub(r"\{(.*?)\}", lambda match: likelier_first(rng, match[1].split("|")), pattern)


def new_id(rng):
    return f"{rng.getrandbits(32):08x}"


def essay(rng, sentences=None):
    ideas = sorted(rng.sample(range(len(IDEAS)), sentences or rng.randint(1, 4)))
    return " ".join(filled(rng, IDEAS[at]) for at in ideas)


def honest(rng):
    def prose():
        if rng.random() < 0.2:
            return likelier_first(rng, SHORT)
        quoted = [text for text in (ASKED, LECTURE) if rng.random() < 0.1]
        return " ".join([*quoted, essay(rng)])

    def code(name):
        total, flip = filled(rng, "{heads|count|total|h|num_heads} {i|_|flip|k}").split()
        remarks = filled(rng, REMARKS) if rng.random() < 0.3 else ""
        source = f"{STARTER}\n{remarks}\ndef {name}(n):\n    {total} = 0\n    for {flip} in range(n):\n        {total} += rng.integers(2)\n"
        # One in ten makes a mistake that has no hint, from a long tail of 200.
        slip = likelier_first(rng, range(200)) if rng.random() < 0.1 else None
        return source + f"    return {total} / n" + ("" if slip is None else f" + {slip}"), slip

    added = [
        CellResult(9, filled(rng, rng.choice(TRIED)), id=new_id(rng))
        for _ in range(rng.randint(0, 3))
    ]
    return Work((prose(), prose()), tuple(map(code, CODED)), tuple(added))


def reworded(rng, text, share):
    return " ".join(
        rng.choice(["really", "thing", "then", "quite"]) if rng.random() < share else word
        for word in text.split()
    )


def shares_an_essay(changed):
    def plant(rng, source, copier):
        text = essay(rng, 3)
        return replace(source, written=(text, source.written[1])), replace(
            copier, written=(reworded(rng, text, changed), copier.written[1])
        )

    return plant


def shares_the_file(rng, source, copier):
    return source, source


def rewrites_the_prose(rng, source, copier):
    return source, replace(source, written=copier.written)


def shares_two_slips(rng, source, copier):
    slips = [rng.randrange(200, 10_000) for _ in range(2)]
    coded = (
        *((f"{text} + {slip}", slip) for (text, _), slip in zip(source.coded, slips, strict=False)),
        source.coded[2],
    )
    return replace(source, coded=coded), replace(copier, coded=coded)


PLANTS = {
    "the whole file": shares_the_file,
    "the file, with the prose written afresh": rewrites_the_prose,
    "one answer of three sentences": shares_an_essay(0),
    "the same, with 1 word in 10 changed": shares_an_essay(0.1),
    "the same, with 1 word in 4 changed": shares_an_essay(0.25),
    "code with two odd mistakes": shares_two_slips,
}


def graded(student, work, **submitted):
    """A sheet and its cells, as grading would give them."""
    cells = [CellResult(0, ASKED, unchanged=True, is_code=False, id="0123456789ab")]
    results = []
    for name, (source, slip) in zip(CODED, work.coded, strict=True):
        verdict = (
            (2, "passed", "All checks passed.")
            if slip is None
            else (0, "failed", f"`{name}(10)` gave {slip}.5.")
        )
        results.append(QuestionResult(name, 2, *verdict, answer=source, answer_cells=(len(cells),)))
        cells.append(CellResult(len(cells), source, id=f"answer-{name}"))
    for name, text in zip(("why", "why_again"), work.written, strict=True):
        results.append(
            QuestionResult(
                name,
                2,
                None,
                "needs_review",
                "",
                written=True,
                answer=text,
                answer_cells=(len(cells),),
            )
        )
        cells.append(CellResult(0, text, is_code=False, id=f"answer-{name}"))
    return unstored_sheet(student, INFO, results, **submitted), (*cells, *work.added)


def listed(works):
    people = [Person(f"{at:04}", f"{at:04}") for at in range(len(works))]
    found = likely_copies(map(graded, people, works))
    return {(int(pair.first), int(pair.second)) for pair in found}


def false_alarms(seed, students=300):
    rng = random.Random(seed)
    return len(listed([honest(rng) for _ in range(students)]))


def share_found(seed, plant, students=300, pairs=10):
    rng = random.Random(seed)
    works = [honest(rng) for _ in range(students)]
    planted = {(at, at + 1) for at in range(0, 2 * pairs, 2)}
    for source, copier in sorted(planted):
        works[source], works[copier] = plant(rng, works[source], works[copier])
    return len(planted & listed(works)) / pairs


if __name__ == "__main__":
    for size in (30, 300):
        alarms = [false_alarms(seed, size) for seed in range(100, 140)]
        print(f"honest classes of {size}: {sum(alarms)} pairs in 40 classes, at most {max(alarms)}")
    for name, plant in PLANTS.items():
        print(f"{name}: {sum(share_found(seed, plant) for seed in range(100, 110)) / 10:.0%}")
    for size in (300, 3000):
        started = time.process_time()
        false_alarms(0, size)
        print(f"{size} students, made and compared: {time.process_time() - started:.2f} s of CPU")
