"""Cut a text into overlapping phrases, which still match after a word here and there is changed."""

import re
from collections.abc import Collection
from itertools import islice, pairwise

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
