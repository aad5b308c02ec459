"""Talk to an LMS's web API: what each LMS's client gives, its requests, and its token.

A token goes only to the site that it is for, and never into an address or a message.
"""

import ipaddress
import json
import logging
import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urljoin, urlsplit

import platformdirs
import requests

from autograder.classroom.lms.facts import Enrolment, Label
from autograder.classroom.lms.sending import Target
from autograder.errors import UserError

log = logging.getLogger(__name__)
T = TypeVar("T")
R = TypeVar("R")
Json = dict[str, Any]

TOKEN_VARIABLE = "SMAC_TOKEN"
HEADER = "Authorization"
REQUEST_SECONDS = 60
MOST_REPLY_BYTES = 200_000_000
# The pauses before each new try of a throttled request, unless the LMS names its own.
THROTTLE_PAUSES = (1, 2, 4, 8, 15, 30, 60, 60)
# Few enough that Canvas's default allowance is not used up by the running requests alone.
REQUESTS_AT_ONCE = 4


class TokenRefused(UserError):
    """The LMS does not know the token."""


class RequestRefused(UserError):
    """The LMS answered, and would not do this one thing."""


@dataclass(frozen=True)
class RemoteFile:
    """A file that a student handed in, before it is downloaded."""

    label: Label
    # A folder's name: equal for files that were handed in together, and new when anything changes.
    hand_in: str
    url: str
    size: int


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
    # What a post must send again, since the LMS would otherwise drop it.
    to_keep: Json = field(default_factory=dict, compare=False)

    @property
    def shown(self) -> str:
        return "" if self.score is None else f"{self.score:.2f}"


@dataclass(frozen=True)
class FeedbackFile:
    name: str
    content: bytes


class LmsAssignment(ABC):
    """One assignment on an LMS. Students are known by their user ids."""

    # In its one plain spelling.
    address: str
    target: Target
    is_anonymous: bool
    # Whether a student sees feedback that comes with no grade.
    shows_receipts: bool
    # Why it takes no grade in points from us. Empty if it takes one.
    closed = ""
    # `read_class` finds the last three.
    students: dict[str, Enrolment]
    files: list[RemoteFile]
    # Whether the token may see the ids that the LMS's downloads have.
    has_download_ids = True

    @abstractmethod
    def read_class(self) -> None:
        """List the students, and the files that they have handed in."""

    @abstractmethod
    def download(self, url: str, size: int) -> bytes: ...

    @abstractmethod
    def read_grades(self, users: Collection[str]) -> dict[str, LmsGrade]: ...

    @abstractmethod
    def post(
        self, user: str, held: LmsGrade, score: float | None, file: FeedbackFile | None
    ) -> None:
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

    def __init__(self, address: str, token: str) -> None:
        if token and not re.fullmatch(r"[!-~]+", token):
            raise TokenRefused("That is not a token: it has spaces or unusual letters.")
        self.origin = find_origin(address)
        self._token = token
        self._session = requests.Session()
        # A proxy from the environment would read a plain request, token and all.
        self._session.trust_env = self.origin.startswith("https:")

    def request(
        self,
        method: str,
        url: str,
        form: Json | None = None,
        file: FeedbackFile | None = None,
        token_in: str = HEADER,
    ) -> Reply:
        """Make a request, wait out throttling, and fetch whatever it redirects to.

        The token goes in the header, or in the form's field `token_in`, or nowhere if that is empty.
        """
        for pause in THROTTLE_PAUSES:
            reply = self._send(method, url, form or {}, file, token_in)
            # Older versions of Canvas throttle with 403.
            is_old_style = reply.status == 403 and b"Rate Limit Exceeded" in reply.content
            if reply.status == 429 or is_old_style:
                named = reply.headers.get("Retry-After", "")
                time.sleep(min(int(named), max(THROTTLE_PAUSES)) if named.isdecimal() else pause)
            elif 300 <= reply.status < 400 and "Location" in reply.headers:
                url = urljoin(url, reply.headers["Location"])
                method, form, file, token_in = "GET", None, None, HEADER
            else:
                return reply
        raise UserError(f"{self.origin} keeps redirecting or asking us to wait. Try again later.")

    def quote(self, said: object) -> str:
        """Give the LMS's own words in a form that is fit for a message."""
        words = " ".join(str(said).split())
        return (words.replace(self._token, "...") if self._token else words)[:200].rstrip(".")

    def _send(
        self, method: str, url: str, form: Json, file: FeedbackFile | None, token_in: str
    ) -> Reply:
        origin = find_origin(url)
        if self.origin.startswith("https:") and not origin.startswith("https:"):
            raise UserError(f"{self.origin} points to {origin}, which is not private.")
        headers = {}
        if self._token and origin == self.origin:
            if token_in == HEADER:
                headers[HEADER] = f"Bearer {self._token}"
            elif token_in:
                form = form | {token_in: self._token}
        log.debug("%s %s%s", method, origin, urlsplit(url).path)
        try:
            with self._session.request(
                method,
                url,
                data=form,
                files={"file": (file.name, file.content)} if file else None,
                headers=headers,
                # Without this, a password from ~/.netrc would take the token's place.
                auth=lambda request: request,
                timeout=REQUEST_SECONDS,
                allow_redirects=False,
                stream=True,
            ) as response:
                next_page = response.links.get("next", {}).get("url", "")
                content = _read_body(response, origin)
                return Reply(response.status_code, content, response.headers, next_page)
        except requests.exceptions.SSLError:
            problem = "has a certificate that is not trusted here"
        except requests.Timeout:
            problem = f"gave no answer in {REQUEST_SECONDS} seconds"
        except requests.RequestException:
            problem = "can't be reached. Check the address and the network"
        raise UserError(f"{origin} {problem}.")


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
    with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
        return list(pool.map(request, items))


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
