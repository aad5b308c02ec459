"""Who recruited whom in a respondent-driven sample."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np

from smac._checks import Ints, whole_number


@dataclass(frozen=True)
class ReferralTree:
    """`referrers[i]` is the earlier respondent who recruited respondent i, or None for a starter.

    A starter is not coded as -1 or 0, because either would index a real respondent.

    >>> tree = ReferralTree((None, None, 0, 2))
    >>> len(tree), tree.starters, tree.recruits, tree.recruiters
    (4, array([0, 1]), array([2, 3]), array([0, 2]))
    """

    referrers: tuple[int | None, ...]

    def __post_init__(self) -> None:
        if len(self.referrers) == 0:
            raise ValueError("A referral tree needs at least one respondent.")
        for i, referrer in enumerate(self.referrers):
            if referrer is not None and not (isinstance(referrer, Integral) and 0 <= referrer < i):
                raise ValueError(
                    f"The referrer of respondent {i} must be an earlier respondent "
                    f"or None, not {referrer!r}."
                )

    def __len__(self) -> int:
        return len(self.referrers)

    @cached_property
    def starters(self) -> Ints:
        """The respondents whom nobody recruited."""
        return np.flatnonzero([referrer is None for referrer in self.referrers])

    @cached_property
    def recruits(self) -> Ints:
        """All the other respondents, in order."""
        return np.flatnonzero([referrer is not None for referrer in self.referrers])

    @cached_property
    def recruiters(self) -> Ints:
        """The referrer of each of `recruits`."""
        return np.array([self.referrers[i] for i in self.recruits], dtype=np.int64)


def referral_tree(n: int = 200, starters: int = 1, recruits: int = 3) -> ReferralTree:
    """`n` respondents, filled wave by wave, each of whom brings in `recruits` more.

    >>> referral_tree(7, starters=1, recruits=2).referrers
    (None, 0, 0, 1, 1, 2, 2)
    """
    whole_number("recruits", recruits, minimum=1)
    if whole_number("starters", starters, minimum=1) > whole_number("n", n, minimum=1):
        raise ValueError(f"{n} respondents cannot include {starters} starters.")
    return ReferralTree((None,) * starters + tuple(i // recruits for i in range(n - starters)))
