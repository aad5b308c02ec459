"""One assignment on Canvas, through its REST API."""

import hashlib
import re
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from urllib.parse import unquote_plus, urlencode

from autograder.classroom.lms import canvas
from autograder.classroom.lms.facts import ON_TIME, Enrolment, Identity, Label, Lateness, Status
from autograder.classroom.lms.sending import Target
from autograder.classroom.lms.web import (
    Connection,
    FeedbackFile,
    Json,
    LmsAssignment,
    LmsGrade,
    RemoteFile,
    Reply,
    RequestRefused,
    TokenRefused,
    map_requests,
)
from autograder.errors import UserError

# The assignment's own page, a page below it, or SpeedGrader.
ADDRESS = re.compile(
    r"/courses/(?P<course>\d+)/"
    r"(?:assignments/|gradebook/speed_grader\?(?:.*&)?assignment_id=)(?P<assignment>\d+)"
)
HOW_TO_GET_A_TOKEN = "In Canvas, make one under Account, Settings, New Access Token."
MOST_READ_ONE_BY_ONE = 30


class CanvasAssignment(LmsAssignment):
    def __init__(self, address: str, token: str) -> None:
        ids = ADDRESS.search(address)
        assert ids, "the caller chose this class by the address"
        self._connection = Connection(address, token)
        self._api = f"{self._connection.origin}/api/v1"
        self._course = f"{self._api}/courses/{ids['course']}"
        self._url = f"{self._course}/assignments/{ids['assignment']}"
        self.address = self._url.replace("/api/v1", "", 1)
        self._settings = settings = self._call(
            "GET", f"{self._url}?override_assignment_dates=false"
        )
        self.target = Target(
            lms=canvas.LMS,
            title=settings["name"],
            column=ids["assignment"],
            points=Decimal(str(settings.get("points_possible") or 0)),
            spreads_group_grades=not settings.get("grade_group_students_individually"),
            deducts_for_lateness=self._has_late_policy(),
        )
        self.is_anonymous = bool(settings.get("anonymize_students"))
        self.shows_receipts = not settings.get("post_manually")
        if settings.get("grading_type") in ("pass_fail", "not_graded"):
            self.closed = "it is not graded in points"
        elif settings.get("moderated_grading"):
            self.closed = "its grading is moderated"

    def read_class(self) -> None:
        groups = dict(self._list_group_members())
        sections = {one["id"]: one["name"] for one in self._list(f"{self._course}/sections")}
        # The list of students leaves out Canvas's own Test Student, who has a submission too.
        query = {"include[]": ["enrollments", "email"], "enrollment_type[]": "student"}
        users = {user["id"]: user for user in self._list(f"{self._course}/users", query)}
        self.students, self.files = {}, []
        for work in self._list(f"{self._url}/submissions", {"include[]": "submission_history"}):
            if user := users.get(work["user_id"]):
                student = self._identify(user, work, sections)
                group = groups.get(user["id"], "")
                self.students[str(user["id"])] = Enrolment(student, group, _read_status(work))
                self.files += _list_files(student, work)

    def download(self, url: str, size: int) -> bytes:
        return self._request("GET", url).content

    def read_grades(self, users: Collection[str]) -> dict[str, LmsGrade]:
        if len(users) <= MOST_READ_ONE_BY_ONE:
            urls = [
                f"{self._url}/submissions/{user}?include[]=submission_comments" for user in users
            ]
            found = map_requests(partial(self._call, "GET"), urls)
        else:
            found = self._list(f"{self._url}/submissions", {"include[]": "submission_comments"})
        grades = {str(submission["user_id"]): _read_grade(submission) for submission in found}
        return {user: grade for user, grade in grades.items() if user in users}

    def post(
        self, user: str, held: LmsGrade, score: float | None, file: FeedbackFile | None
    ) -> None:
        url = f"{self._url}/submissions/{user}"
        form: Json = {}
        if score is not None:
            # Otherwise a number that is also a grade in the course's scheme is read as that grade.
            form |= {"submission[posted_grade]": score, "prefer_points_over_scheme": "true"}
        if file:
            form["comment[text_comment]"] = (
                "Course staff have attached a page. Open it in a browser."
            )
            form["comment[file_ids][]"] = self._upload(f"{url}/comments/files", file)
        self._call("PUT", url, form)

    def _has_late_policy(self) -> bool:
        reply = self._connection.request("GET", f"{self._course}/late_policy")
        if reply.status != 200:
            # A course that never had one gives 404. If we may not look, it may have one.
            return reply.status != 404
        return bool(reply.read_json()["late_policy"]["late_submission_deduction_enabled"])

    def _identify(self, user: Json, submission: Json, sections: Mapping[int, str]) -> Identity:
        # Only this assignment's two names for a student share it, so they join once it is revealed.
        link = f"canvas-user:{user['id']}:{self.target.column}"
        if self.is_anonymous:
            code = submission.get("anonymous_id") or hashlib.sha256(link.encode()).hexdigest()[:8]
            key = f"{canvas.LMS.anonymous_prefix}{code}"
            return Identity(key, key, canvas.LMS.name, key, aliases=(link,))
        aliases = [link, *(user.get(field) for field in ("email", "login_id", "sis_user_id"))]
        section_ids = [enrolment["course_section_id"] for enrolment in user.get("enrollments", ())]
        return canvas.identify(
            user["sortable_name"],
            str(user["id"]),
            aliases=list(filter(None, aliases)),
            section=", ".join(sorted({sections[id] for id in section_ids if id in sections})),
        )

    def _list_group_members(self) -> Iterator[tuple[int, str]]:
        if category := self._settings.get("group_category_id"):
            for group in self._list(f"{self._api}/group_categories/{category}/groups"):
                for user in self._list(f"{self._api}/groups/{group['id']}/users"):
                    yield user["id"], group["name"]

    def _upload(self, url: str, file: FeedbackFile) -> int:
        ticket = self._call("POST", url, {"name": file.name, "size": len(file.content)})
        store, form = ticket["upload_url"], ticket["upload_params"]
        reply = self._connection.request("POST", store, form, file, token_in="")
        if reply.status >= 400:
            raise RequestRefused(
                f"Canvas's file store refused the file, with status {reply.status}."
            )
        return int(reply.read_json()["id"])

    def _list(self, url: str, query: Json | None = None) -> list[Json]:
        url += "?" + urlencode({"per_page": 100, **(query or {})}, doseq=True)
        items, visited = [], set()
        while url and url not in visited:
            visited.add(url)
            reply = self._request("GET", url)
            items += reply.read_json()
            url = reply.next_page
        return items

    def _call(self, method: str, url: str, form: Json | None = None) -> Json:
        answer: Json = self._request(method, url, form).read_json()
        return answer

    def _request(self, method: str, url: str, form: Json | None = None) -> Reply:
        reply = self._connection.request(method, url, form)
        origin = self._connection.origin
        if reply.status == 401 and "WWW-Authenticate" in reply.headers:
            raise TokenRefused(f"{origin} does not accept this token. {HOW_TO_GET_A_TOKEN}")
        if reply.status in (401, 403):
            raise RequestRefused("Canvas does not let this token's owner grade here.")
        if reply.status == 404:
            raise RequestRefused(f"{origin} has no such assignment or file. Check the address.")
        if reply.status >= 500:
            raise UserError(f"{origin} failed with status {reply.status}. Try again later.")
        if reply.status >= 400:
            said = self._connection.quote(reply.content.decode(errors="replace"))
            raise RequestRefused(f"Canvas refused: {said}.")
        return reply


def _list_files(student: Identity, submission: Json) -> Iterator[RemoteFile]:
    for attempt in submission.get("submission_history") or [submission]:
        time = _read_time(attempt.get("submitted_at"))
        for file in attempt.get("attachments") or ():
            label = Label((student,), _restore_name(file), time=time, number=attempt["attempt"])
            yield RemoteFile(label, f"{student.lms_id}-{label.number}", file["url"], file["size"])


def _read_grade(submission: Json) -> LmsGrade:
    comments = submission.get("submission_comments") or ()
    files = (file for comment in comments for file in comment.get("attachments") or ())
    return LmsGrade(
        score=submission.get("entered_score", submission.get("score")),
        closed=bool(submission.get("excused")),
        feedback_names=frozenset(file["display_name"] for file in files),
    )


def _restore_name(attachment: Json) -> str:
    """Take off the number that Canvas adds to a name that it has had before."""
    shown: str = attachment["display_name"]
    restored = canvas.REPEAT.sub("", shown)
    was_renamed = unquote_plus(attachment.get("filename", "")).endswith(restored)
    return restored if was_renamed or shown.endswith(".py") else shown


def _read_time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def _read_status(submission: Json) -> Status:
    time = _read_time(submission.get("submitted_at"))
    # A teacher's word on the latest attempt outranks its time.
    lateness = None
    if submission.get("late_policy_status") == "late":
        by = timedelta(seconds=submission.get("seconds_late") or 0)
        lateness = Lateness(by, by)
    elif time and submission.get("late_policy_status"):
        lateness = ON_TIME
    due = _read_time(submission.get("cached_due_date"))
    return Status(time, lateness, due, excused=bool(submission.get("excused")))
