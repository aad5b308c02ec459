"""Who may use the site: each marker's link, the check of every request, and the team's page."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock
from flask import Blueprint, abort, current_app, g, render_template, request, session
from pydantic import BaseModel, Field, ValidationError
from werkzeug import Response

from autograder.classroom.gradebook.records import make_digest
from autograder.classroom.review.layout import done, here, require_owner
from autograder.disk import replacing
from autograder.errors import UserError

views = Blueprint("team", __name__)

FILE_NAME = ".review-links.json"
LONGEST_NAME = 60
STATIC = ("static", "overview.shared_style")
LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")
# Scripts need the page's nonce. Behind Jupyter, 'self' would also be any file that it serves.
POLICY = (
    "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'self'; connect-src 'self'; "
    "img-src data:; frame-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    # A page that opens ours in a window can't reach into it, even from the same origin.
    "Cross-Origin-Opener-Policy": "noopener-allow-popups",
    "Referrer-Policy": "same-origin",
    # By this an open page tells the review's replies from a proxy's.
    "X-Review": "smac",
}


def _make_token() -> str:
    return secrets.token_urlsafe(24)


class Link(BaseModel):
    """One marker's way in."""

    name: str
    token: str = Field(default_factory=_make_token)
    is_owner: bool = False
    # The section that their pages start with. It is no limit on what they may mark.
    section: str = ""

    @property
    def form_secret(self) -> str:
        """A secret that only this marker's own pages hold."""
        return make_digest("form", self.token)


class Team(BaseModel):
    """A results folder's links, the owner's first. They are secrets, so they are not in its gradebook."""

    links: list[Link]
    cookie_key: str = Field(default_factory=_make_token)
    # The port of the last review, which is part of the links that were handed out.
    port: int = 0


def read_team(folder: Path) -> Team:
    try:
        return Team.model_validate_json((folder / FILE_NAME).read_bytes())
    except FileNotFoundError:
        return Team(links=[Link(name=os.environ.get("USER") or "Owner", is_owner=True)])
    except ValidationError:
        raise UserError(f"{folder / FILE_NAME} is damaged. Delete it, and invite again.") from None


@contextmanager
def changing_team(folder: Path) -> Iterator[Team]:
    with FileLock((folder / FILE_NAME).with_suffix(".lock")):
        yield (team := read_team(folder))
        with replacing(folder / FILE_NAME) as draft:
            draft.touch(mode=0o600)
            draft.write_text(team.model_dump_json(indent=1), encoding="utf-8")


def admit() -> Response | None:
    """Refuse a request that has no valid link, or that one of our own pages did not make."""
    g.nonce = secrets.token_urlsafe(16)
    _check_host()
    token = request.args.get("token")
    given = token or session.get("token", "")
    g.team = read_team(current_app.config["FOLDER"])
    link = next((link for link in g.team.links if _is_secret(given, link.token)), None)
    if link is None:
        abort(403, "This needs a link that is still valid. Ask whoever runs this review for one.")
    g.link = link
    if not token:
        _check_sender(link)
        return None
    if session.get("token") != token:
        session.clear()
        session.update(token=token, section=link.section, browser=_make_token())
        session.permanent = True
    if request.method == "GET" and request.headers.get("Sec-Fetch-Mode") == "navigate":
        # The cookie has the token now, so it need not stay in the address bar.
        return done(here())
    return None


def _check_host() -> None:
    public = urlsplit(current_app.config["PUBLIC_URL"])
    if urlsplit(request.host_url).hostname not in (*LOOPBACK_NAMES, public.hostname or "localhost"):
        abort(403, "This review has another address. Behind a proxy, start it with `--url`.")
    origin = request.headers.get("Origin")
    if origin and origin.partition("://")[2] not in {request.host, public.netloc.lower()} - {""}:
        abort(403, "This came from another site. Behind a proxy, start the review with `--url`.")


def _check_sender(link: Link) -> None:
    """Ask for the form secret, unless the browser only opens a page or loads one of its parts.

    The cookie is not enough: any page of the same host sends it, and on a JupyterHub that may
    be a student's.
    """
    # A download has no destination either, but no script gets to read it.
    is_opened = request.headers.get("Sec-Fetch-Mode") == "navigate"
    by_script = request.headers.get("Sec-Fetch-Dest") == "empty" and not is_opened
    if request.method in ("GET", "HEAD") and not by_script:
        return
    given = request.headers.get("X-Form-Secret") or request.form.get("form_secret", "")
    if not _is_secret(given, link.form_secret):
        abort(403, "This did not come from a page of your link. Reload the page.")


def _is_secret(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def restrict(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", POLICY.format(nonce=g.get("nonce", "")))
    response.headers.update(HEADERS)
    is_static = request.endpoint in STATIC and response.status_code < 400
    response.headers["Cache-Control"] = "private, max-age=86400" if is_static else "no-store"
    return response


@views.get("/team")
def team() -> str:
    links = g.team.links if g.link.is_owner else []
    address = current_app.config["PUBLIC_URL"] or request.host_url
    return render_template("team.html", links=links, address=address)


@views.post("/team")
def change_team() -> Response:
    """Invite a marker, withdraw a link, or rename the owner. The owner's link gives way to a new one."""
    require_owner()
    kind, name = request.form["kind"], " ".join(request.form["name"].split())
    with changing_team(current_app.config["FOLDER"]) as team:
        owner, *others = team.links
        if kind == "withdraw":
            team.links = [owner, *(link for link in others if link.name != name)]
            if name == owner.name:
                owner.token = session["token"] = _make_token()
            return done("./team", f"The old link of {name} no longer works. Their marks stay.")
        if not 0 < len(name) <= LONGEST_NAME:
            raise UserError(f"Give a name of up to {LONGEST_NAME} characters.")
        taken = [link.name.casefold() for link in (others if kind == "rename" else team.links)]
        if name.casefold() in taken:
            raise UserError(f"{name} has a link already. Two markers need two names.")
        if kind == "rename":
            owner.name = name
            return done("./team", f"Your marks now carry the name {name}.")
        team.links.append(Link(name=name, section=request.form.get("section", "")))
    return done("./team", f"Send {name} their link.")
