"""What the report quotes. It is for showing to a class, so it names no one in the class."""

import re

from markupsafe import Markup

from autograder.classroom.pages.anonymous import name_hider
from autograder.classroom.pages.render.prose import markdown
from autograder.classroom.pages.render.sanitise import lift_pictures
from autograder.classroom.pages.render.text import notice, python_source, with_code
from autograder.classroom.pages.report.tally import QuestionTally, SharedMistake
from autograder.classroom.pages.spellings import spellings
from autograder.classroom.results.records import Person

LONGEST_EXAMPLE = 1_200
# A name drawn in a picture can't be hidden.
PICTURE = re.compile(r"!\[[^\]]{0,200}\]\([^)]{0,400}\)|<img\b[^>]{0,400}>", re.IGNORECASE)


class Quoter:
    def __init__(self, people: tuple[Person, ...]) -> None:
        self._class = spellings(people)

    def heading(self, tally: QuestionTally, group: SharedMistake) -> Markup:
        """A hint, item or comment is staff's wording, which loses only what reads as a name."""
        quotes_student = tally.unexplained.get(group.text) is group
        return with_code(name_hider(*group.author, self._class, strict=quotes_student)(group.text))

    def message(self, group: SharedMistake) -> Markup:
        return with_code(self._hidden(group, group.message))

    def answer(self, tally: QuestionTally, group: SharedMistake) -> Markup:
        if not group.answer:
            return Markup()
        text = PICTURE.sub("(a picture)", lift_pictures(group.answer)[0])
        # Hidden first, since half of a name would not be known for one.
        text = self._hidden(group, text[: 2 * LONGEST_EXAMPLE])
        shown = (markdown if tally.question.is_prose else python_source)(text[:LONGEST_EXAMPLE])
        return shown + notice("Cut short.") if len(text) > LONGEST_EXAMPLE else shown

    def _hidden(self, group: SharedMistake, text: str) -> str:
        return name_hider(*group.author, self._class, strict=True)(text)
