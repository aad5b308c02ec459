"""The answers that are marked in one go: their order, what is left, and who has which open."""

import time
from bisect import bisect_left, bisect_right, insort
from dataclasses import dataclass, field

from autograder.classroom.results.marks.book import MarkKey
from autograder.classroom.review.board.rows import Entry, Topic, digest

# A browser lets a tab in the background call only once a minute.
HOLD_SECONDS = 90
Rank = tuple[int, str]
# The entries with one answer and one mark, by their ids.
Group = dict[str, Entry]


@dataclass
class Pile:
    """Equal answers. They are one group, unless some were marked apart."""

    rank: Rank
    groups: dict[str, Group] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return sum(map(len, self.groups.values()))

    @property
    def leaders(self) -> list[Entry]:
        return [next(iter(group.values())) for group in self.groups.values()]

    @property
    def unmarked(self) -> Entry | None:
        return next((each for each in self.leaders if not each.marked), None)


@dataclass(frozen=True)
class Hold:
    """One open page's claim on the answer that it shows."""

    # Empty if it shows none, or one that another page holds.
    basis: str
    marker: str
    turn: int
    until: float


def entry_id(key: MarkKey) -> str:
    return digest(*key)


class Queue:
    def __init__(self, topic: Topic) -> None:
        self.topic, self.id = topic, digest(topic)
        self.entries: dict[str, Entry] = {}
        self.marked = 0
        self._piles: dict[str, Pile] = {}
        # Both are sorted: all piles, and those with an unmarked answer.
        self._order: list[Rank] = []
        self._open: list[Rank] = []

    @property
    def left(self) -> int:
        return len(self.entries) - self.marked

    @property
    def length(self) -> int:
        return len(self._order)

    def change(self, old: Entry | None, new: Entry | None) -> None:
        """Add, replace or remove one student's entry. A pile keeps its place while it lasts."""
        if old:
            groups = self._piles[old.basis].groups
            del self.entries[entry_id(old.key)], groups[old.seen][entry_id(old.key)]
            if not groups[old.seen]:
                del groups[old.seen]
            self.marked -= old.marked
        if new:
            pile = self._piles.setdefault(new.basis, Pile((0, new.basis)))
            self.entries[entry_id(new.key)] = new
            pile.groups.setdefault(new.seen, {})[entry_id(new.key)] = new
            self.marked += new.marked
        for basis in {each.basis for each in (old, new) if each}:
            pile = self._piles[basis]
            _keep(self._order, pile.rank, bool(pile.groups))
            _keep(self._open, pile.rank, bool(pile.unmarked))
            if not pile.groups:
                del self._piles[basis]

    def mark_alike(self, members: Group, seen: str, marked: bool) -> None:
        """Move some of one group to the group that has their new mark."""
        first = next(iter(members.values()))
        pile, before = self.pile(first), first.seen
        self.marked += (marked - first.marked) * len(members)
        for key, entry in members.items():
            del pile.groups[before][key]
            entry.seen, entry.marked = seen, marked
        pile.groups.setdefault(seen, {}).update(members)
        if not pile.groups[before]:
            del pile.groups[before]
        _keep(self._open, pile.rank, bool(pile.unmarked))

    def put_largest_first(self) -> None:
        for basis, pile in self._piles.items():
            pile.rank = (-pile.size, basis)
        self._order = sorted(pile.rank for pile in self._piles.values())
        self._open = [rank for rank in self._order if self._piles[rank[1]].unmarked]

    def pile(self, entry: Entry) -> Pile:
        return self._piles[entry.basis]

    def pile_at(self, position: int) -> Pile:
        return self._piles[self._order[position % len(self._order)][1]]

    def position(self, entry: Entry) -> int:
        return bisect_left(self._order, self.pile(entry).rank)

    def group(self, basis: str, seen: str) -> Group:
        return self._piles[basis].groups.get(seen, {}) if basis in self._piles else {}

    def step(self, entry: Entry, by: int) -> Entry:
        """The group after this one for 1, and the one before it for -1."""
        pile = self.pile(entry)
        at = list(pile.groups).index(entry.seen) + by
        if 0 <= at < len(pile.groups):
            return pile.leaders[at]
        return self.pile_at(self.position(entry) + by).leaders[0 if by > 0 else -1]

    def next_unmarked(self, after: Entry | None, held: dict[str, str]) -> Entry | None:
        """The next that is not in `held`, going round to the start."""
        start = bisect_right(self._open, self.pile(after).rank) if after else 0
        for at in range(start, start + len(self._open)):
            _, basis = self._open[at % len(self._open)]
            if basis not in held:
                return self._piles[basis].unmarked
        return None


class Holds:
    """Who has which answer open, in any queue. A page that stops calling loses its hold."""

    def __init__(self) -> None:
        self._by_tab: dict[str, Hold] = {}

    def of_others(self, tab: str) -> dict[str, str]:
        """The marker's name, by the answer's basis."""
        now = time.monotonic()
        self._by_tab = {key: hold for key, hold in self._by_tab.items() if hold.until > now}
        return {hold.basis: hold.marker for key, hold in self._by_tab.items() if key != tab}

    def take(self, tab: str, turn: int, entry: Entry | None, marker: str) -> None:
        """Let go of the last answer, and hold this one unless another page does."""
        if tab in self._by_tab and turn < self._by_tab[tab].turn:
            return  # a later request of this page has overtaken this one
        basis = entry.basis if entry and entry.basis not in self.of_others(tab) else ""
        self._by_tab[tab] = Hold(basis, marker, turn, time.monotonic() + HOLD_SECONDS)


def _keep(ranks: list[Rank], rank: Rank, wanted: bool) -> None:
    at = bisect_left(ranks, rank)
    there = ranks[at : at + 1] == [rank]
    if wanted and not there:
        insort(ranks, rank)
    elif there and not wanted:
        del ranks[at]
