"""Talk to an LMS's web API: what each LMS's client gives, its requests, and its token.

A token goes only to the site that it is for, and never into an address or a message.
"""

import ipaddress
import json
import logging
import os
import re
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeVar
from urllib.parse import urljoin, urlsplit

import platformdirs
import requests

from autograder.classroom.lms.facts import Enrolment, Label
from autograder.errors import UserError

log = logging.getLogger(__name__)
T = TypeVar("T")
R = TypeVar("R")

TOKEN_VARIABLE = "SMAC_TOKEN"
REQUEST_SECONDS = 60
MOST_REPLY_BYTES = 200_000_000
MOST_REDIRECTS = 5
# The pauses before each new try of a throttled request, unless the LMS names its own.
THROTTLE_PAUSES = (1, 2, 4, 8, 15, 30, 60, 60)
# Few enough that Canvas's default allowance is not used up by the running requests alone.
REQUESTS_AT_ONCE = 4
# The files that we give students. The digest of its content tells whether the LMS has one already.
FEEDBACK_NAME = re.compile(r"smac-(feedback|receipt)-[0-9a-f]{8}\.html")


class TokenRefused(UserError):
    """The LMS does not know the token."""


class RequestRefused(UserError):
    """The LMS answered, and would not do this one thing."""


@dataclass(frozen=True)
class RemoteFile:
    """A file that a student handed in, before it is downloaded."""

    label: Label
    # Equal for files that were handed in together, and new each time that anything changes.
    hand_in: str
    url: str
    size: int

    @property
    def path(self) -> str:
        return f"{self.hand_in}/{self.label.name}"


@dataclass(frozen=True)
class LmsGrade:
    """What the LMS holds now for one student."""

    # As it was entered, before any deduction of the LMS's own.
    score: float | None
    # Whether they are excused, or the grade is locked.
    closed: bool = False
    feedback_names: frozenset[str] = frozenset()
    # Why no file can be added to their feedback. Empty if one can.
    feedback_closed: str = ""


@dataclass(frozen=True)
class FeedbackFile:
    name: str
    content: bytes
    # One sentence, for an LMS that shows the file as a comment.
    comment: str


class LmsAssignment(Protocol):
    """One assignment on an LMS. Students are known by their user ids."""

    lms: str
    # In its one plain spelling.
    address: str
    title: str
    points: float
    # What `smac export` calls its column, so that each knows the grades that the other sent.
    column: str
    # Why it takes no grade in points from us. Empty if it takes one.
    closed: str
    takes_bonus: bool
    is_anonymous: bool
    # Whether a grade for one member of a group goes to all of them.
    spreads_group_grades: bool
    # Whether the LMS takes a late penalty by itself; None for one that never can.
    deducts_for_lateness: bool | None
    # Whether a student sees feedback that comes with no grade.
    shows_receipts: bool
    # Why `list_students` could not give the ids that downloads have, if it could not.
    why_no_download_ids: str

    def list_students(self) -> dict[str, Enrolment]: ...

    def list_files(self, students: Mapping[str, Enrolment]) -> list[RemoteFile]: ...

    def download(self, file: RemoteFile) -> bytes: ...

    def read_grades(self, users: Collection[str]) -> dict[str, LmsGrade]: ...

    def post(self, user: str, score: float | None, feedback: FeedbackFile | None) -> None:
        """Give a score, a file or both. All else that the LMS holds for the student stays."""


@dataclass(frozen=True)
class Reply:
    status: int
    content: bytes
    headers: Mapping[str, str]
    next_page: str

    def read_json(self) -> Any:
        try:
            return json.loads(self.content)
        except ValueError:
            raise UserError(
                f"The site answered with status {self.status} and not as an LMS's API does. "
                "Check the address, or try again later."
            ) from None


def find_origin(address: str) -> str:
    """Give an address's scheme, host and port, and refuse one that is not private on its way."""
    try:
        parts = urlsplit(address)
        host, port = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or parts.username is not None or "\\" in parts.netloc:
        raise UserError("That is not a web address. Copy the assignment's from your browser.")
    if parts.scheme != "https" and not (parts.scheme == "http" and _is_loopback(host)):
        raise UserError(
            f"The address of {host} must start with https://, to keep the token private."
        )
    named_port = "" if port in (None, {"https": 443, "http": 80}[parts.scheme]) else f":{port}"
    return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{named_port}"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Connection:
    """Makes requests to one site, and to the file stores that it points to."""

    def __init__(self, origin: str, token: str, *, token_field: str = "") -> None:
        """The token goes in the form's `token_field` or, without one, in a header."""
        if token and not re.fullmatch(r"[!-~]+", token):
            raise TokenRefused("That is not a token: it has spaces or unusual letters.")
        self.origin = origin
        self._token = token
        self._token_field = token_field
        self._session = requests.Session()
        # A proxy from the environment would read a plain request, token and all.
        self._session.trust_env = origin.startswith("https:")

    def request(
        self,
        method: str,
        url: str,
        form: Mapping[str, object] | None = None,
        file: FeedbackFile | None = None,
        *,
        with_token: bool = True,
    ) -> Reply:
        """Make a request, wait out throttling, and fetch whatever it redirects to."""
        for _ in range(MOST_REDIRECTS):
            reply = self._send_patiently(method, url, form or {}, file, with_token)
            if not (300 <= reply.status < 400 and "Location" in reply.headers):
                return reply
            url = urljoin(url, reply.headers["Location"])
            method, form, file, with_token = "GET", None, None, True
        raise UserError(f"{self.origin} redirects without end. Check the address.")

    def quote(self, said: object) -> str:
        """Give the LMS's own words in a form that is fit for a message."""
        words = " ".join(str(said).split())
        return (words.replace(self._token, "...") if self._token else words)[:200].rstrip(".")

    def _send_patiently(
        self,
        method: str,
        url: str,
        form: Mapping[str, object],
        file: FeedbackFile | None,
        with_token: bool,
    ) -> Reply:
        for pause in THROTTLE_PAUSES:
            reply = self._send(method, url, form, file, with_token)
            # Older versions of Canvas throttle with 403.
            is_old_style = reply.status == 403 and b"Rate Limit Exceeded" in reply.content
            if reply.status != 429 and not is_old_style:
                return reply
            named = reply.headers.get("Retry-After", "")
            time.sleep(min(int(named), max(THROTTLE_PAUSES)) if named.isdecimal() else pause)
        raise UserError(f"{self.origin} has asked us to slow down for minutes. Try again later.")

    def _send(
        self,
        method: str,
        url: str,
        form: Mapping[str, object],
        file: FeedbackFile | None,
        with_token: bool,
    ) -> Reply:
        origin = find_origin(url)
        if self.origin.startswith("https:") and not origin.startswith("https:"):
            raise UserError(f"{self.origin} points to {origin}, which is not private.")
        token = self._token if with_token and origin == self.origin else ""
        if token and self._token_field and method == "POST":
            form = {**form, self._token_field: token}

        def authorise(request: requests.PreparedRequest) -> requests.PreparedRequest:
            if token and not self._token_field:
                request.headers["Authorization"] = f"Bearer {token}"
            return request

        log.debug("%s %s%s", method, origin, urlsplit(url).path)
        try:
            with self._session.request(
                method,
                url,
                data=dict(form),
                files={"file": (file.name, file.content)} if file else None,
                auth=authorise,
                timeout=REQUEST_SECONDS,
                allow_redirects=False,
                stream=True,
            ) as response:
                next_page = response.links.get("next", {}).get("url", "")
                content = _read_body(response, origin)
                return Reply(response.status_code, content, response.headers, next_page)
        except requests.exceptions.SSLError:
            raise UserError(f"The certificate of {origin} is not trusted here.") from None
        except requests.Timeout:
            raise UserError(f"{origin} gave no answer in {REQUEST_SECONDS} seconds.") from None
        except requests.RequestException:
            raise UserError(
                f"{origin} can't be reached. Check the address and the network."
            ) from None


def _read_body(response: requests.Response, origin: str) -> bytes:
    content, deadline = bytearray(), time.monotonic() + REQUEST_SECONDS
    for chunk in response.iter_content(8192):
        content += chunk
        if len(content) > MOST_REPLY_BYTES:
            raise UserError(f"{origin} sent more than {MOST_REPLY_BYTES // 10**6} MB in one reply.")
        if time.monotonic() > deadline:
            raise requests.Timeout
    return bytes(content)


def map_requests(request: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Make a request for each item, a few at a time. The first error stops those not yet begun."""
    pool = ThreadPoolExecutor(REQUESTS_AT_ONCE)
    try:
        return list(pool.map(request, items))
    finally:
        pool.shutdown(cancel_futures=True)


def locate_token_file(origin: str) -> Path:
    return platformdirs.user_config_path("smac") / "tokens" / re.sub(r"[:/]+", "_", origin)


def find_token(origin: str) -> str:
    """Give the token from the environment, or else the one kept for this site, or else nothing."""
    if token := os.environ.get(TOKEN_VARIABLE, "").strip():
        return token
    path = locate_token_file(origin)
    if not path.exists():
        return ""
    if path.stat().st_mode & 0o077:
        raise UserError(f"Others can read the token in {path}. Delete it, and make a new token.")
    return path.read_text(encoding="utf-8").strip()


def keep_token(origin: str, token: str) -> Path:
    """Write a site's token to a file that its owner alone can read."""
    path = locate_token_file(origin)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.touch(mode=0o600, exist_ok=False)
    path.write_text(token, encoding="utf-8")
    return path
