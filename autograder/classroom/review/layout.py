"""What every page of the review is built with.

A view reads `book`, and changes it only inside `change()`. `g.link` is the marker,
`g.section` the section that they chose, and `g.names` shows or hides names.

Every address has one part, such as `/mark`, and the rest is its query. Pages can then link to one
another by relative addresses, which work under any path of a proxy.

A form is made with `parts.form`, and its view ends with `done`, or raises a `UserError`. The
error is shown over the page, which keeps what was typed. An element with `{{ live("id") }}` is
brought up to date every few seconds.
"""

import math
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Generic, TypeVar, cast
from urllib.parse import urlencode

from flask import Response, abort, flash, g, request
from markupsafe import Markup
from werkzeug.local import LocalProxy

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.grades import transaction
from autograder.classroom.gradebook.marks import Conflict
from autograder.classroom.gradebook.records import AssignmentInfo, make_digest, make_storable
from autograder.classroom.pages.names import code_name
from autograder.errors import UserError

# Each request has a connection of its own, as it has its own `request`.
book = cast(Gradebook, LocalProxy(lambda: g.book))
T = TypeVar("T")
NOT_HERE = "These results have no such assignment, question or student."
PAGE_SIZE = 50
LONGEST_TEXT = 10_000
# A condition for `select`, on a table that has a `student` column.
IN_SECTION = "(:section = '' OR student IN (SELECT student FROM people WHERE section = :section))"
# Pages that hold students' work get no script, and an origin that can reach nothing.
SANDBOXED = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'self'"
)


class Refusal(Conflict):
    """Offers a button, which sends the form again with these fields or, with none, reloads the page."""

    def __init__(self, message: str, button: str = "Show it", **fields: str) -> None:
        super().__init__(message)
        self.button, self.fields = button, fields


class Page(Generic[T]):
    """The part of a long list that the address asks for, or the nearest that there is."""

    def __init__(self, listed: Sequence[T]) -> None:
        self.total = len(listed)
        self.last = max(1, math.ceil(self.total / PAGE_SIZE))
        self.number = max(1, min(request.args.get("page", 1, type=int), self.last))
        self.start = (self.number - 1) * PAGE_SIZE
        self.items = listed[self.start : self.start + PAGE_SIZE]


def select(query: str, **values: object) -> list[sqlite3.Row]:
    """Give a query's rows. `:section` is the marker's."""
    return book.run(query, section=g.section, **values).fetchall()


@contextmanager
def change(*, is_mark: bool = False) -> Iterator[None]:
    """Change the gradebook in one transaction, and have the tables and pages follow."""
    with transaction(book, is_mark=is_mark):
        yield
    g.publisher.follow()


def done(address: str, message: str = "") -> Response:
    """End a form's request by opening another page, with a message at its top."""
    if message:
        flash(message)
    if "HX-Request" in request.headers:
        return Response(status=204, headers={"HX-Redirect": address})
    return Response(status=303, headers={"Location": address})


def sandboxed(page: str) -> Response:
    headers = {"Content-Security-Policy": SANDBOXED}
    return Response(page.encode(errors="replace"), headers=headers, mimetype="text/html")


def require_owner() -> None:
    if not g.link.is_owner:
        abort(403, "Only the owner of this review can do that.")


def require_seen(now: object, news: str) -> None:
    """Refuse a form whose `seen` is not the digest of what it would replace now."""
    if request.form["seen"] != make_digest(now):
        raise Refusal(f"Nothing was saved. {news}", "Save mine in its place", seen=make_digest(now))


def here(**changes: object) -> str:
    """Give this page's address, with its query changed. None takes a parameter out."""
    query = {**request.args.to_dict(), "token": None, **changes}
    given = {name: value for name, value in query.items() if value is not None}
    return f".{request.path}?{urlencode(given)}".removesuffix("?")


def live(element_id: str) -> Markup:
    """Give the attributes of an element that an open page keeps up to date."""
    g.live_parts.append(element_id)
    swap = Markup(' hx-swap-oob="morph"') if g.polling else ""
    return Markup('id="%s"%s') % (element_id, swap)


def read_back(default: str) -> str:
    """Give the page that a form wants to go back to, if it is one of ours."""
    back = request.values.get("back", "")
    return back if back.startswith("./") and back.isprintable() else default


def read_number(name: str) -> float:
    """Read a field's number, which was typed with a point or a comma."""
    typed = request.form.get(name, "").strip()
    with suppress(ValueError):
        if math.isfinite(number := float(typed.replace(",", "."))):
            return number
    raise UserError(f"“{typed[:20]}” is not a number." if typed else f"Give the {name}.")


def read_words(name: str) -> str:
    words = make_storable(request.form.get(name, "").replace("\r\n", "\n").strip())
    if len(words) > LONGEST_TEXT:
        raise UserError(f"That is over {LONGEST_TEXT:,} characters long.")
    return words


def list_sections() -> list[str]:
    query = "SELECT DISTINCT section FROM people WHERE section != '' ORDER BY section"
    return book.fetch_column(query)


def find_assignment() -> AssignmentInfo:
    """Give the assignment that the address names."""
    return book.assignments().get(request.args.get("assignment", "")) or abort(404, NOT_HERE)


def find_student() -> str:
    """Give the key of the student whose code name is the address's `id`."""
    code, keys = request.args.get("id"), book.fetch_column("SELECT key FROM people")
    return next((key for key in keys if code_name(key) == code), "") or abort(404, NOT_HERE)
