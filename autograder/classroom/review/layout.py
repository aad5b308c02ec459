"""What every page of the review is built with.

A view reads `g.book`, and changes it only inside `change()`. `g.link` is the marker, `g.section`
the section that they chose, and `g.names` shows or hides names.

Every address has one part, such as `/mark`, and the rest is its query. Pages can then link to one
another by relative addresses, which work under any path of a proxy.

A form is made with `parts.form`, and its view ends with `done`, or raises a `UserError`. The
error is shown over the page, which keeps what was typed. An element with `{{ live("id") }}` is
brought up to date every few seconds.
"""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, cast

from flask import Response, abort, current_app, flash, g, request, url_for
from markupsafe import Markup

from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.grades import transaction
from autograder.classroom.gradebook.records import AssignmentInfo, Person
from autograder.classroom.pages.names import code_name
from autograder.errors import UserError

NOT_HERE = "These results have no such assignment, question or student."
PAGE_SIZE = 50
# A condition for a query that has a `student` column and the parameter `:section`.
IN_SECTION = "(:section = '' OR student IN (SELECT key FROM people WHERE section = :section))"
# Pages that hold students' work get no script, and an origin that can reach nothing.
SANDBOXED = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'self'"
)


@dataclass(frozen=True)
class Choice:
    """A button that sends a refused form again with these fields, or else opens an address."""

    words: str
    fields: Mapping[str, str] = field(default_factory=dict)
    address: str = ""


class Refusal(UserError):
    """Nothing was changed, and the marker is offered a way on."""

    def __init__(self, message: str, choice: Choice) -> None:
        super().__init__(message)
        self.choice = choice


@dataclass(frozen=True)
class Paging:
    number: int
    total: int

    @property
    def last(self) -> int:
        return max(1, math.ceil(self.total / PAGE_SIZE))

    @property
    def start(self) -> int:
        return (self.number - 1) * PAGE_SIZE

    @property
    def stop(self) -> int:
        return min(self.start + PAGE_SIZE, self.total)


def read_paging(total: int) -> Paging:
    """Give the page that the address asks for, or the nearest that there is."""
    asked = request.args.get("page", 1, type=int)
    return Paging(max(1, min(asked, Paging(1, total).last)), total)


def get_book() -> Gradebook:
    return cast(Gradebook, g.book)


@contextmanager
def change() -> Iterator[Gradebook]:
    """Change the gradebook in one transaction, and have the tables and pages follow."""
    with transaction(get_book()):
        yield get_book()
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


def here(**changes: object) -> str:
    """Give this page's address, with its query changed. None takes a parameter out."""
    query: dict[str, Any] = {**request.args.to_dict(), "token": None, **changes}
    known = {name: value for name, value in query.items() if name[:1] != "_" and name != "endpoint"}
    return url_for(request.endpoint or "overview.home", **known)


def live(element_id: str) -> Markup:
    """Give the attributes of an element that an open page keeps up to date."""
    g.live_parts.append(element_id)
    swap = Markup(' hx-swap-oob="morph"') if g.polling else ""
    return Markup('id="%s"%s') % (element_id, swap)


def read_back(default: str) -> str:
    """Give the page that a form wants to go back to, if it is one of ours."""
    back = request.values.get("back", "")
    return back if back.startswith("./") and back.isprintable() else default


def read_number(name: str) -> float | None:
    """Read a number that was typed with a point or a comma. It is None if the field is blank."""
    typed = request.form.get(name, "").strip()
    if not typed:
        return None
    try:
        number = float(typed.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise UserError(f"“{typed[:20]}” is not a number.")
    return number


def list_sections() -> list[str]:
    query = "SELECT DISTINCT section FROM people WHERE listed AND section != '' ORDER BY section"
    return [section for (section,) in get_book().run(query)]


def find_assignment() -> AssignmentInfo:
    """Give the assignment that the address names."""
    return get_book().assignments().get(request.args.get("assignment", "")) or abort(404, NOT_HERE)


def find_person(code: str | None = None) -> Person:
    """Give the student whose code name is given, or else is the address's `id`."""
    code = code or request.args.get("id", "")
    keys: dict[str, str] = current_app.extensions.setdefault("keys by code name", {})
    if code not in keys:
        keys.update({code_name(key): key for (key,) in get_book().run("SELECT key FROM people")})
    return get_book().person(keys.get(code, "")) or abort(404, NOT_HERE)
