"""Who may use the site: each marker's link, the check of every request, and the team's page."""

import getpass
import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from filelock import FileLock
from flask import Blueprint, abort, current_app, g, render_template, request, session, url_for
from pydantic import BaseModel, Field, ValidationError
from werkzeug import Response
from werkzeug.utils import redirect

from autograder.classroom.review.layout import done, list_sections, require_owner
from autograder.disk import replacing
from autograder.errors import UserError

views = Blueprint("team", __name__)

FILE_NAME = ".review-links.json"
LONGEST_NAME = 60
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
        return hashlib.sha256(f"form {self.token}".encode()).hexdigest()


class Team(BaseModel):
    links: list[Link]
    cookie_key: str = Field(default_factory=_make_token)
    # The port of the last review, which is part of the links that were handed out.
    port: int = 0


class Links:
    """The links of a results folder. They are secrets, so they are kept apart from the gradebook."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        with self.changing():
            pass

    @property
    def owner(self) -> Link:
        return next(link for link in self.read().links if link.is_owner)

    def read(self) -> Team:
        try:
            return Team.model_validate_json(self._path.read_bytes())
        except FileNotFoundError:
            return Team(links=[Link(name=_find_login_name(), is_owner=True)])
        except ValidationError:
            raise UserError(
                f"{self._path} is damaged. Delete it, and invite markers again."
            ) from None

    def find(self, token: str) -> Link | None:
        for link in self.read().links:
            if secrets.compare_digest(link.token.encode(), token.encode(errors="replace")):
                return link
        return None

    @contextmanager
    def changing(self) -> Iterator[Team]:
        with FileLock(self._path.with_suffix(".lock")):
            team = self.read()
            yield team
            with replacing(self._path) as draft:
                draft.touch(mode=0o600)
                draft.write_text(team.model_dump_json(indent=1), encoding="utf-8")


def _find_login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run under a user id that has no name
        return f"user {os.getuid()}"


def get_links() -> Links:
    links: Links = current_app.extensions["links"]
    return links


def admit() -> Response | None:
    """Refuse a request that has no valid link, or that one of our own pages did not make."""
    g.nonce = secrets.token_urlsafe(16)
    _check_host()
    token = request.args.get("token")
    link = get_links().find(token or session.get("token", ""))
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
        rest = [(name, value) for name, value in request.args.items() if name != "token"]
        return redirect(f".{request.path}?{urlencode(rest)}".removesuffix("?"), 303)
    return None


def _check_host() -> None:
    public = urlsplit(current_app.config["PUBLIC_URL"])
    if urlsplit(request.host_url).hostname not in (*LOOPBACK_NAMES, public.hostname or "localhost"):
        abort(
            403, "This review has another address. Behind a proxy, start it with `--url ADDRESS`."
        )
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
    if not secrets.compare_digest(given.encode(errors="replace"), link.form_secret.encode()):
        abort(403, "This did not come from a page of your link. Reload the page.")


def restrict(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", POLICY.format(nonce=g.get("nonce", "")))
    response.headers.update(HEADERS)
    is_static = (
        request.endpoint in ("static", "overview.shared_style") and response.status_code < 400
    )
    response.headers["Cache-Control"] = "private, max-age=86400" if is_static else "no-store"
    return response


@views.get("/team")
def team() -> str:
    return render_template(
        "team.html",
        links=get_links().read().links if g.link.is_owner else [],
        address=current_app.config["PUBLIC_URL"] or request.host_url,
        sections=list_sections(),
    )


@views.post("/invite")
def invite() -> Response:
    require_owner()
    with get_links().changing() as team:
        name = _read_new_name(team.links)
        team.links.append(Link(name=name, section=request.form.get("section", "")))
    return done(url_for(".team"), f"Send {name} their link.")


@views.post("/withdraw")
def withdraw() -> Response:
    """Withdraw a link. The owner's own is replaced by a new one."""
    require_owner()
    name = request.form["name"]
    with get_links().changing() as team:
        if name == g.link.name:
            own = next(link for link in team.links if link.is_owner)
            own.token = session["token"] = _make_token()
        else:
            team.links = [link for link in team.links if link.name != name]
    return done(url_for(".team"), f"The old link of {name} no longer works. Their marks stay.")


@views.post("/rename")
def rename() -> Response:
    require_owner()
    with get_links().changing() as team:
        own = next(link for link in team.links if link.is_owner)
        own.name = _read_new_name([link for link in team.links if link is not own])
    return done(url_for(".team"), f"Your marks now carry the name {own.name}.")


def _read_new_name(others: list[Link]) -> str:
    name = " ".join(request.form["name"].split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise UserError(f"Give a name of up to {LONGEST_NAME} characters.")
    if any(link.name.casefold() == name.casefold() for link in others):
        raise UserError(f"{name} has a link already. Two markers need two names.")
    return name
