"""A check's view of the student's notebook: `student.name` is whatever they stored as `name`."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..protocol.arguments import Arguments, Kept, Keywords, with_leaves
from ..protocol.plain import Opaque
from ..protocol.probe import Lookup
from .answer import Answer as Answer
from .judging import Judging as Judging
from .plot import Plot
from .verdict import Failure
from .wording import show, show_call

# In a result of up to this many items, each can be expected or used as a handle by itself.
MAX_NAMED_PARTS = 100


class Call:
    """In `on`, one call with keyword arguments: `Call([3, 1], reverse=True)`."""

    def __init__(self, /, *by_position: Any, **by_name: Any) -> None:
        given = (*by_position, Keywords(by_name)) if by_name else by_position
        self.arguments: Arguments = with_leaves(given, _as_argument)


def _as_argument(value: Any) -> Any:
    if not isinstance(value, Handle):
        return value
    (answer := answer_of(value)).look_up()
    return Kept(answer.key, answer.name)


def argument_lists(on: Iterable[Any]) -> list[Arguments]:
    """In `on`, a tuple is a call's several arguments, and anything else is its only one."""
    calls = [
        each if isinstance(each, Call) else Call(*each) if isinstance(each, tuple) else Call(each)
        for each in on
    ]
    if not calls:
        raise ValueError("`on` lists no calls")
    return [call.arguments for call in calls]


class Handle:
    """Stands for something of the student's, which stays in their process.

    Its attributes and items are handles too. A call gives plain data or, for an object, a handle.
    """

    def __init__(self, answer: Answer) -> None:
        self._answer = answer

    @property
    def value(self) -> Any:
        """As plain data."""
        return self._answer.value

    def plot(self, /, *by_position: Any, **by_name: Any) -> Plot:
        """What one call draws."""
        return self._answer.plot(Call(*by_position, **by_name).arguments)

    def attribute(self, name: str) -> "Handle":
        """For the names that a handle has itself, such as `value` and `__len__`."""
        return Handle(self._answer.part(name, is_item=False))

    def __getattr__(self, name: str) -> "Handle":
        if name.startswith("__") or name == "_answer":
            raise AttributeError(f'for this name, write `.attribute("{name}")`')
        return self.attribute(name)

    def __getitem__(self, key: Any) -> "Handle":
        return Handle(self._answer.part(key, is_item=True))

    def __call__(self, /, *by_position: Any, **by_name: Any) -> Any:
        answer, arguments = self._answer, Call(*by_position, **by_name).arguments
        call, seen = show_call(answer.name, arguments), answer.observe(arguments)
        if seen.crash:
            answer.crashed(call, seen.crash)
        # A method may well do its work and return nothing.
        if seen.result is None and not answer.found:
            answer.returned_nothing(call, seen.printed)
        return _received(answer.in_full(seen.result), call.strip("`"), answer.judging, seen.key)

    # Without these, `if account.balance != 10` would be true whatever the balance.
    def __eq__(self, other: object) -> Any:
        return self.value == (other.value if isinstance(other, Handle) else other)

    def __ne__(self, other: object) -> Any:
        return self.value != (other.value if isinstance(other, Handle) else other)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __iter__(self) -> Iterator[Any]:
        if isinstance(value := self.value, Opaque) or not isinstance(value, Iterable):
            raise Failure(f"`{self._answer.name}` is {show(value)}; it should hold several items.")
        return iter(value)

    def __repr__(self) -> str:
        return f"`{self._answer.name}`"


def _received(data: Any, name: str, judging: Judging, key: str = "") -> Any:
    """A call's result for the check: plain data, with a handle in place of each object in it."""
    if isinstance(data, Opaque) and not data.rows:
        key = key or data.key
    handle = Handle(Answer(name, judging, Lookup("value", data, key), from_call=True))
    if isinstance(data, list) and len(data) <= MAX_NAMED_PARTS:
        data = [_received(item, f"{name}[{i}]", judging) for i, item in enumerate(data)]
    elif isinstance(data, dict) and len(data) <= MAX_NAMED_PARTS:
        data = {
            k: _received(item, f"{name}[{show(k, width=30)}]", judging) for k, item in data.items()
        }
    if key and not isinstance(data, list):
        return handle
    result = _Fields(data, handle) if key else data
    judging.returned.append((result, name))
    return result


class _Fields(list[Any]):
    """The items of a named tuple or a kind of list, whose attributes can be reached too."""

    def __init__(self, items: list[Any], handle: Handle) -> None:
        super().__init__(items)
        self._handle = handle

    def __getattr__(self, name: str) -> Handle:
        # NumPy and pandas try these on whatever they are given.
        if name.startswith("_") or name in ("dtype", "keys", "ndim", "shape", "to_numpy"):
            raise AttributeError(name)
        return self._handle.attribute(name)


def answer_of(handle: Handle) -> Answer:
    return handle._answer


class Student:
    def __init__(self, judging: Judging) -> None:
        self.__judging = judging

    def __getattr__(self, name: str) -> Handle:
        return Handle(Answer(name, self.__judging))
